// Adding the sample on the bench to a gallery.

import { get, post } from "../api.js";
import { field, fill, h, select } from "../dom.js";
import { enrolmentFields } from "../gallery/enrolment.js";
import { outcomeText, problemsOf } from "../gallery/outcomes.js";
import { ask, tell, warn } from "../notices.js";
import { redraw } from "../session.js";
import { dismiss, follow } from "../tasks.js";
import { ppi } from "../words.js";
import { Editor } from "./editor.js";
import { described, imagePath, labelOf, sampleOf } from "./images.js";
import { rulerStep } from "./scale.js";
import { SHOE, kindsInHand } from "./searching.js";

const ANSWERS = [
  ["", "Choose…"],
  ["yes", "Yes, I have checked it"],
  ["unsure", "I cannot tell: enrol it as unconfirmed"],
];

/** The scale that an image would be enrolled at, if nobody has vouched for it. */
async function unconfirmedScale(image, kind) {
  const { recipe, facts } = image;
  if (recipe.ppi || recipe.ruler || recipe.rectangle) return null;
  const reading = kind === SHOE && (await get(imagePath(image, "/ruler")));
  if (reading) return { image, said: `the ruler reads ${ppi(reading.ppi)}`, ...rulerStep(reading) };
  const tag = facts.tagged_ppi[kind];
  return tag ? { image, said: `the file's tag says ${ppi(tag)}`, ppi: tag } : null;
}

export function askToKeep(image, galleries) {
  const kinds = kindsInHand(galleries);
  const offered = galleries.filter(
    ({ error, kind }) => !error && (!kinds.length || !kind || kinds.includes(kind)),
  );
  const [fields, scales] = [enrolmentFields({ withScale: false }), h(".stack.tight")];
  // No gallery is chosen beforehand: a scene mark among the references would mislead every search.
  const gallery = select([["", "Choose…"], ...offered.map(({ id, name }) => [id, name])], {
    required: true,
    onchange: () => (asking = askAboutScales()),
  });
  let asking = null;

  async function askAboutScales() {
    const id = gallery.value;
    const kind = offered.find((each) => each.id === id)?.kind ?? SHOE;
    const all = await Promise.all(sampleOf(image).map((each) => unconfirmedScale(each, kind)));
    const unconfirmed = all.filter(Boolean);
    const said = unconfirmed.map((each) => h("li", `${labelOf(each.image)}: ${each.said}`));
    const answer = select(ANSWERS, { required: true });
    if (id === gallery.value)
      fill(
        scales,
        said.length > 0 && [h(".banner.caution", h("ul", said)), field("Is that right?", answer)],
      );
    return { unconfirmed, answer };
  }

  ask({
    title: `Add ${image.name} to a gallery`,
    body: [
      h("p.quiet", "The original is enrolled together with its recipe."),
      field("Gallery", gallery),
      scales,
      fields.elements,
    ],
    action: "Enrol",
    async submit() {
      const { unconfirmed, answer } = await asking;
      if (unconfirmed.length && !answer.value)
        throw new Error("say whether the scale is right, or cancel and set it");
      for (const { image, ppi, ruler } of answer.value === "yes" ? unconfirmed : [])
        new Editor(image).edit({ ppi, ruler });
      const sample = {
        files: sampleOf(image).map(described),
        one_sample: true,
        keep_uploads: true,
      };
      redraw();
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
