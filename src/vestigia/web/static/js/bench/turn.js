// The Turn tool.

import { h, slider } from "../dom.js";
import { distance } from "../geometry.js";
import { iconButton } from "../icons.js";
import { turned } from "../words.js";
import { label, line } from "./drawing.js";

const MIN_DRAG_PX = 20;

/** From −180 to 180, to a tenth of a degree. */
const tidy = (angleDeg) => Math.round((angleDeg - 360 * Math.round(angleDeg / 360)) * 10) / 10;

export function turnTool(editor) {
  let arrow = null;
  const angle = () => editor.recipe.angle_deg ?? 0;
  const turnBy = (degrees) => editor.edit({ angle_deg: tidy(angle() + degrees) });
  // Sliding to the right turns clockwise, as a dial does.
  const oninput = () => editor.preview({ angle_deg: tidy(-dial.valueAsNumber) });
  const dial = slider(-180, 180, 0.5, {
    ariaLabel: "Angle",
    oninput,
    onchange: () => editor.settle(),
  });

  function release() {
    const [[x1, y1], [x2, y2]] = arrow;
    const isMeant = distance(...arrow) >= MIN_DRAG_PX;
    arrow = null;
    turnBy(isMeant ? (Math.atan2(x2 - x1, y1 - y2) * 180) / Math.PI : 0);
  }

  return {
    name: "Turn",
    icon: "clockwise",
    controls: [
      h(
        ".row",
        iconButton("anticlockwise", "Quarter turn anticlockwise", () => turnBy(90)),
        dial,
        iconButton("clockwise", "Quarter turn clockwise", () => turnBy(-90)),
      ),
      h("button.link", { onclick: () => turnBy(-angle()) }, "Turn it back"),
    ],
    status: () => (angle() ? turned(angle()) : ""),
    hint: () =>
      "Drag along the trace, towards the end that should point up. If you are sure of it, untick Any rotation.",
    refresh() {
      dial.value = -angle();
    },
    press({ screen }) {
      arrow = [screen, screen];
      return { move: (to) => (arrow[1] = to.screen), release };
    },
    draw: () => arrow && [line(arrow), label(arrow[1], "up")],
  };
}
