// The Paint tool, for clutter that must take no part in the score.

import { checkbox, field, h, slider } from "../dom.js";
import { distance, rounded } from "../geometry.js";
import { counted } from "../words.js";
import { ring } from "./drawing.js";

// A point every few pixels of the screen keeps a stroke smooth and its recipe small.
const SPACING_PX = 5;

export function paintTool(editor) {
  const size = slider(4, 90, 1, { value: 22 });
  const restoring = checkbox("Take paint off");

  function press(at) {
    const before = editor.recipe.paint ?? [];
    // A corrected photograph is not magnified evenly, so the brush is measured where it is.
    const radius_px = Math.max(0.5, rounded([at.photoPx(size.valueAsNumber)])[0]);
    const brush = { radius_px, restore: restoring.control.checked };
    const points = [];
    let last = null;
    function move(to) {
      if (last && distance(last, to.screen) < SPACING_PX) return;
      last = to.screen;
      points.push(to.photo.map(Math.round));
      editor.preview({ paint: [...before, { points: [...points], ...brush }] });
    }
    move(at);
    return { move, release: () => editor.settle() };
  }

  return {
    name: "Paint out",
    icon: "brush",
    controls: [
      field("Brush size", size),
      h(
        ".row",
        restoring,
        h(
          "button.link.away",
          { onclick: () => editor.edit({ paint: undefined }) },
          "Clear all paint",
        ),
      ),
    ],
    status: () => (editor.recipe.paint ? counted(editor.recipe.paint.length, "stroke") : ""),
    hint: () =>
      "Paint over labels, other traces and anything else that should take no part in the score.",
    press,
    draw: ({ hover }) => hover && ring(hover.screen, size.valueAsNumber),
  };
}
