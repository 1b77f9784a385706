// Which gallery a screen is about.

import { get } from "./api.js";
import { select } from "./dom.js";
import { go, session } from "./session.js";

/** The one that the address names, and never another; without an ID, the one last browsed. */
export function meantGallery(screen, galleries, id) {
  const named = galleries.find((each) => each.id === (id ?? session.gallery));
  const gallery = id ? named : (named ?? galleries[0]);
  if (gallery) {
    session.gallery = gallery.id;
    history.replaceState(null, "", `#/${screen}/${gallery.id}`);
  }
  return gallery;
}

export const NOT_OPEN = "the gallery that this link names is not open; it may have been deleted";

/**
 * Resolves to the gallery that `id` names, a control that reopens `screen` on another, and them all.
 * Without an ID, one that `suits` the screen comes before the one last browsed.
 */
export async function chooseGallery(screen, id, signal, suits = (_gallery) => true) {
  const galleries = await get("/galleries");
  signal.throwIfAborted();
  const gallery = meantGallery(
    screen,
    !id && galleries.some(suits) ? galleries.filter(suits) : galleries,
    id,
  );
  if (!gallery)
    throw new Error(id ? NOT_OPEN : "there is no gallery yet; create one under Galleries");
  const onchange = ({ target }) => go(screen, target.value);
  const options = galleries.map((each) => [each.id, each.name]);
  return [
    gallery,
    select(options, { ariaLabel: "Gallery", value: gallery.id, onchange }),
    galleries,
  ];
}
