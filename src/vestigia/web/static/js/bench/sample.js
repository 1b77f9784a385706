// The Sample tool: what is said of an image, and which others belong with it.

import { field, h, select } from "../dom.js";
import { picker } from "../files.js";
import { counted } from "../words.js";
import { droppedWith, newSample, sampleOf } from "./images.js";

const CAPTURES = [
  ["", "Not stated"],
  ["print", "A print, as on the floor"],
  ["lift", "A lift"],
  ["sole", "The shoe's sole"],
  ["cast", "A cast"],
];
const SIDES = [
  ["", "Unknown"],
  ["left", "Left"],
  ["right", "Right"],
];

/** `regrouped` is called when images have changed their sample. */
export function sampleTool(editor, { isShoe, receive, regrouped }) {
  const { image } = editor;
  const saying = (name) => ({
    value: image[name] ?? "",
    onchange: ({ target }) => (image[name] = target.value.trim() || null),
  });
  const capture = select(CAPTURES, {
    onchange: () => editor.edit({ capture: capture.value || undefined }),
  });
  const captureField = field("It shows", capture);
  const regroup = (text, images, sample) => {
    const onclick = () => {
      for (const each of images) each.sample = sample;
      regrouped();
    };
    return h("button.link", { onclick }, text);
  };
  const [members, apart] = [sampleOf(image), droppedWith(image).filter(isApart)];
  function isApart({ sample }) {
    return sample !== image.sample;
  }
  return {
    name: "Sample",
    icon: "add",
    controls: [
      captureField,
      h(
        ".row",
        field("Side", select(SIDES, saying("side"))),
        field("View", h("input", saying("view"))),
      ),
      picker("button.link", "Add another image to this sample", (files) =>
        receive(files, image.sample),
      ),
      apart.length > 0 &&
        regroup(
          `Make one sample with the ${counted(apart.length, "image")} dropped with it`,
          apart,
          image.sample,
        ),
      members.length > 1 && regroup("Take this image out of the sample", [image], newSample()),
    ],
    status: () =>
      [editor.recipe.capture, members.length > 1 && `${members.length} images`]
        .filter(Boolean)
        .join(", "),
    hint: () =>
      isShoe()
        ? "A lift, a sole or a cast is the mirror image of a print. Say which, to learn the foot."
        : "The prints of a walk, or several views of one subject, are searched as one sample.",
    refresh() {
      captureField.hidden = !isShoe();
      capture.value = editor.recipe.capture ?? "";
    },
  };
}
