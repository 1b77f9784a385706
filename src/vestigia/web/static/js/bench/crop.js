// The Crop tool.

import { h } from "../dom.js";
import { MM_PER_INCH, boxAround, centre, clipped } from "../geometry.js";
import { grip } from "./drawing.js";

const MIN_SIDE_PX = 8;
// The sides of the box, as indices into it, that each grip moves across and down.
const GRIPS = [
  [0, 1],
  [2, 1],
  [2, 3],
  [0, 3],
  [0, null],
  [2, null],
  [null, 1],
  [null, 3],
];

const gripPoint = (box, sides) =>
  sides.map((side, axis) => (side === null ? centre(box)[axis] : box[side]));

export function cropTool(editor, { taggedPpi }) {
  function show(box) {
    const crop = clipped(boxAround([box.slice(0, 2), box.slice(2)]), editor.bounds).map(Math.round);
    if (Math.min(crop[2] - crop[0], crop[3] - crop[1]) >= MIN_SIDE_PX) editor.preview({ crop });
  }

  function dragging(at) {
    const [box, [x, y]] = [editor.recipe.crop, at.frame];
    const sides = box && GRIPS.find((each) => at.nearFrame(gripPoint(box, each)));
    if (sides)
      return (to) => box.map((value, side) => (sides.includes(side) ? to[side % 2] : value));
    const isInside = box && x > box[0] && x < box[2] && y > box[1] && y < box[3];
    return isInside ? (to) => slid(box, [to[0] - x, to[1] - y]) : (to) => [x, y, ...to];
  }

  /** It stops at the photograph's edge, and keeps its size. */
  function slid(box, by) {
    const room = editor.bounds.map((limit, side) => limit - box[side]);
    return clipped([...by, ...by], room).map((offset, side) => box[side] + Math.round(offset));
  }

  return {
    name: "Crop",
    icon: "crop",
    controls: h(
      "button.link",
      { onclick: () => editor.edit({ crop: undefined }) },
      "Keep the whole photograph",
    ),
    status() {
      const [box, ppi] = [editor.recipe.crop, editor.ppi ?? taggedPpi()];
      if (!box) return "";
      const size = [box[2] - box[0], box[3] - box[1]].map((side) =>
        Math.round(ppi ? (side / ppi) * MM_PER_INCH : side),
      );
      return `${size.join(" × ")} ${ppi ? "mm" : "px"}`;
    },
    hint: () =>
      "Drag a box closely round the trace, leaving out the ruler. Drag with the right button to pan.",
    press(at) {
      const boxFor = dragging(at);
      return { move: (to) => show(boxFor(to.frame)), release: () => editor.settle() };
    },
    draw: ({ fromFrame }) =>
      editor.recipe.crop &&
      GRIPS.map((sides) => grip(fromFrame(gripPoint(editor.recipe.crop, sides)))),
  };
}
