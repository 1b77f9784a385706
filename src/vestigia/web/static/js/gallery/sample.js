// One enrolled sample, close up.

import { get, samplePicture } from "../api.js";
import { imagePath, labelOf, putOnBench } from "../bench/images.js";
import { facts, h } from "../dom.js";
import { ask, guarded } from "../notices.js";
import { go } from "../session.js";
import { ppi } from "../words.js";
import { askToEditSample, askToRemove, askToRemoveSample } from "./editing.js";

/** Where nothing else gives the scale, the file's own tag is looked up. */
function scaleOf(gallery, { scale: [value, source], images }) {
  if (value) return `${ppi(value)} (${source})`;
  const text = h("span", "…");
  get(imagePath({ page: 0, ...images[0] })).then(
    ({ tagged_ppi: { [gallery.kind]: tagged } }) =>
      (text.textContent = tagged ? `${ppi(tagged)} (tag)` : "Unknown"),
    () => (text.textContent = "Unknown"),
  );
  return text;
}

const imageFacts = (image) => [
  ["File", [labelOf(image), image.side, image.view].filter(Boolean).join(", ")],
  [
    "Recipe",
    Object.keys(image.recipe ?? {})
      .filter((step) => step !== "size")
      .join(", "),
  ],
  ["SHA-256", h("code", image.sha256)],
];

export function showSample(gallery, sample, subjectSamples) {
  const picture = h("img", {
    src: samplePicture(gallery.id, sample.content, { longest: 1200 }),
    alt: sample.sample,
  });
  const told = facts([
    ["Sample", sample.sample],
    ...Object.entries(sample.columns),
    ["Same pattern as", sample.same_pattern_as.join(", ")],
    ["Scale", scaleOf(gallery, sample)],
    ...sample.images.flatMap(imageFacts),
  ]);
  function instead(label, action) {
    const onclick = guarded(() => {
      dialog.close();
      return action();
    });
    return h("button", { type: "button", onclick }, label);
  }
  const dialog = ask({
    title: sample.subject,
    body: h(".sample-detail", picture, told),
    extra: h(
      ".row.away",
      instead("Edit", () => askToEditSample(gallery, sample)),
      subjectSamples > 1 && instead("Remove sample", () => askToRemoveSample(gallery, sample)),
      instead("Remove subject", () => askToRemove(gallery, [sample.subject])),
    ),
    action: "Use as probe",
    submit: () => putOnBench(sample.images).then(() => go("photograph")),
  });
}
