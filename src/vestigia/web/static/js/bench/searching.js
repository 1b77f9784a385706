// Searching the sample on the bench, or adding it to a gallery.

import { post } from "../api.js";
import { checkbox, field, fill, h, select } from "../dom.js";
import { enrolmentFields } from "../gallery/enrolment.js";
import { appliedFilter, filterOf } from "../gallery/filter.js";
import { holdsMarks } from "../gallery/marks.js";
import { outcomeText, problemsOf } from "../gallery/outcomes.js";
import { ask, clearWarnings, guarded, tell, warn } from "../notices.js";
import { runSearch } from "../searches.js";
import { go, redraw, session } from "../session.js";
import { dismiss, follow } from "../tasks.js";
import { described, probeOf, sampleOf } from "./images.js";

/** The ticked galleries that can be searched. At first, all of the kind last browsed. */
export function chosenGalleries(galleries) {
  const usable = galleries.filter(({ samples }) => samples);
  if (session.galleries) return usable.filter(({ id }) => session.galleries.includes(id));
  const browsed = usable.find(({ id }) => id === session.gallery) ?? usable[0];
  // A shoe is searched in marks, and a mark in soles, so the two are never ticked together unasked.
  return usable.filter(
    (each) => each.kind === browsed.kind && holdsMarks(each) === holdsMarks(browsed),
  );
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
        images: probeOf(editor.image).map(described),
        case: session.case,
        ...options,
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
    h(".row.wrap", optionChecks(options)),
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

export function askToKeep(image, galleries) {
  const choices = galleries.filter(({ error }) => !error).map(({ id, name }) => [id, name]);
  // No gallery is chosen beforehand: a scene mark among the references would mislead every search.
  const gallery = select([["", "Choose…"], ...choices], { required: true });
  const fields = enrolmentFields({ withScale: false });
  ask({
    title: `Add ${image.name} to a gallery`,
    body: [
      h("p.quiet", "The original is enrolled together with its recipe."),
      field("Gallery", gallery),
      fields.elements,
    ],
    action: "Enrol",
    async submit() {
      const sample = {
        files: sampleOf(image).map(described),
        one_sample: true,
        keep_uploads: true,
      };
      const task = await follow(
        {},
        await post(`/galleries/${gallery.value}/enrolments`, { ...sample, ...fields.read() }),
      );
      const problem = task.error ?? task.result?.failures[0]?.error;
      if (problem || !problemsOf(task).length) await dismiss(task);
      if (problem) throw new Error(problem);
      tell(outcomeText(task));
      for (const notice of problemsOf(task)) warn(notice);
      redraw(); // The list of galleries has changed.
    },
  });
}
