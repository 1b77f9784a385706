// Searching the sample on the bench.

import { checkbox, fill, h, select } from "../dom.js";
import { appliedFilter, filterOf } from "../gallery/filter.js";
import { holdsMarks } from "../gallery/marks.js";
import { clearWarnings, guarded } from "../notices.js";
import { runSearch } from "../searches.js";
import { go, session } from "../session.js";
import { described, posesOf, probeOf, searchingStep } from "./images.js";

export const SHOE = "shoeprint";

/** The ticked galleries that can be searched. At first, all of the kind last browsed. */
function chosenGalleries(galleries) {
  const usable = galleries.filter(({ samples }) => samples);
  if (session.galleries) return usable.filter(({ id }) => session.galleries.includes(id));
  const browsed = usable.find(({ id }) => id === session.gallery) ?? usable[0];
  // A shoe is searched in marks, and a mark in soles, so the two are never ticked together unasked.
  return usable.filter(
    (each) => each.kind === browsed.kind && holdsMarks(each) === holdsMarks(browsed),
  );
}

/** What the image is taken to show: the kinds of the ticked galleries, or of an empty one in use. */
export function kindsInHand(galleries) {
  const browsed = galleries.find(({ id }) => id === session.gallery);
  const inUse = browsed?.kind && !browsed.samples && !session.galleries;
  return [...new Set((inUse ? [browsed] : chosenGalleries(galleries)).map(({ kind }) => kind))];
}

export const optionChecks = (options) => [
  checkbox("Any rotation", {
    checked: !options.upright,
    onchange: ({ target }) => (options.upright = !target.checked),
  }),
  checkbox("Mirrored too", {
    checked: options.mirror,
    onchange: ({ target }) => (options.mirror = target.checked),
  }),
];

/** `ready` throws if a step is half done. */
export function searchPanel(editor, galleries, ready) {
  const { options } = session;
  const together = probeOf(editor.image).filter(({ ticked }) => ticked).length;
  const label = together > 1 ? `Search ${together} together` : "Search";
  const button = h("button.primary.large.grow", label);
  const ticks = galleries.map(({ id, name, samples }) => {
    const checked = chosenGalleries(galleries).some((chosen) => chosen.id === id);
    const text = [
      h("span.name", name),
      h("small", samples ? samples.toLocaleString("en") : "empty"),
    ];
    return checkbox(text, { value: id, checked, disabled: !samples, onchange });
  });

  // They are steps of the recipe, so that a saved one gives the same ranking.
  const [anyRotation, mirroredToo] = optionChecks(posesOf(editor.recipe));
  const poses = h(".row.wrap", anyRotation, mirroredToo);
  poses.onchange = () =>
    editor.edit(
      searchingStep({ upright: !anyRotation.control.checked, mirror: mirroredToo.control.checked }),
    );
  editor.addEventListener("change", () => {
    const { upright, mirror } = posesOf(editor.recipe);
    [anyRotation.control.checked, mirroredToo.control.checked] = [!upright, mirror];
    mirroredToo.lastChild.textContent = editor.recipe.capture ? "Other foot too" : "Mirrored too";
  });

  const filters = h(".stack.tight.narrowed");
  function showFilters() {
    const chosen = chosenGalleries(galleries);
    const line = (gallery) => {
      const applied = appliedFilter(gallery);
      return applied.firstChild && [chosen.length > 1 && h("small", `In ${gallery.name}`), applied];
    };
    fill(filters, chosen.map(line));
  }
  showFilters();

  function onchange() {
    session.galleries = ticks
      .filter(({ control }) => control.checked)
      .map(({ control }) => control.value);
    showFilters();
    editor.announce();
  }

  const onsubmit = guarded(async (event) => {
    event.preventDefault();
    clearWarnings();
    ready();
    const chosen = chosenGalleries(galleries);
    if (!chosen.length)
      throw new Error("Tick a gallery to search. One that is empty needs images first.");
    Object.assign(button, { disabled: true, ariaBusy: "true", textContent: "Searching…" });
    try {
      const search = await runSearch({
        galleries: chosen.map(({ id }) => id),
        where: Object.fromEntries(chosen.map((each) => [each.id, filterOf(each).where])),
        images: probeOf(editor.image).map((image) =>
          described({ ...image, recipe: { ...image.recipe, searching: editor.recipe.searching } }),
        ),
        case: session.case,
        top: options.top,
      });
      go("candidates", search.id);
    } finally {
      Object.assign(button, { disabled: false, ariaBusy: null, textContent: label });
    }
  });

  const tops = [10, 20, 50, 100].map((top) => [top, `Top ${top}`]);
  return h(
    "form.stack.searching",
    { onsubmit },
    h("h2", "Search in"),
    h(".targets", ticks.length ? ticks : h("a", { href: "#/galleries" }, "Create a gallery first")),
    filters,
    poses,
    h(
      ".row",
      h("input", {
        value: session.case,
        placeholder: "Case reference",
        ariaLabel: "Case reference",
        oninput: ({ target }) => (session.case = target.value),
      }),
      select(tops, {
        ariaLabel: "Candidates",
        value: options.top,
        onchange: ({ target }) => (options.top = Number(target.value)),
      }),
    ),
    h(".row", button),
  );
}
