// The thumbnails of the images on the bench.

import { h } from "../dom.js";
import { picker } from "../files.js";
import { icon, iconButton } from "../icons.js";
import { ask, guarded } from "../notices.js";
import { session } from "../session.js";
import { imageAddress, labelOf, recipeFile, takeOff } from "./images.js";

function close(image, show) {
  const submit = () => takeOff(image).then(show);
  if (!recipeFile(image) && !image.side && !image.view) return submit();
  ask({
    title: `Close ${labelOf(image)}?`,
    body: h("p", "The steps taken on it are lost, unless you have saved or searched with them."),
    action: "Close it",
    danger: true,
    submit,
  });
}

export function tray(show, receive) {
  const item = (image, place) => {
    const open = guarded(() => {
      session.current = place;
      return show();
    });
    const picture = h("img", { src: imageAddress(image, "/thumbnail"), alt: "" });
    return h(
      ".held",
      h(
        "button",
        { title: labelOf(image), ariaCurrent: String(place === session.current), onclick: open },
        picture,
        h("small", image.page ? `Page ${image.page}` : image.name),
      ),
      session.images.length > 1 &&
        h("input.together", {
          type: "checkbox",
          checked: Boolean(image.ticked),
          title: "Tick several marks of one shoe to search them together",
          ariaLabel: `Search ${labelOf(image)} together with others`,
          onchange: ({ target }) => {
            image.ticked = target.checked;
            return target.checked ? open() : guarded(show)();
          },
        }),
      iconButton(
        "close",
        `Close ${labelOf(image)}`,
        guarded(() => close(image, show)),
      ),
    );
  };
  const samples = Map.groupBy(session.images.entries(), ([, image]) => image.sample);
  const groups = [...samples.values()].map((members) =>
    h(
      ".group",
      members.map(([place, image]) => item(image, place)),
    ),
  );
  return h("aside.tray.dark", groups, picker("button", [icon("add"), "Add"], receive));
}
