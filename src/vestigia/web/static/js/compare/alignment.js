// The probe's place on the reference, which the examiner may nudge.

import { redrawn } from "../casework/form.js";
import { h } from "../dom.js";
import {
  anticlockwise,
  apply,
  around,
  fromRows,
  poseOf,
  shift,
  toRows,
  zoomOf,
} from "../geometry.js";
import { iconButton } from "../icons.js";
import { poseLine } from "../words.js";

const [TURN_DEG, GROWTH] = [0.5, 1.005];
// The library counts from the centre of a picture's first pixel, a browser from its corner.
const HALF = [0.5, 0.5];

export class Alignment {
  /** The opinion's `matrix` is the examiner's alignment, or null while the method's stands. */
  constructor(pair, opinion) {
    this.pair = pair;
    this.opinion = opinion;
  }

  get matrix() {
    return around(HALF, fromRows(this.opinion.value.matrix ?? this.pair.matrix));
  }

  /** The reference's pixels to each of the probe's. */
  get zoom() {
    return zoomOf(this.matrix);
  }

  move(across, down) {
    this.#then(shift(across, down));
  }

  /** Turn, grow or mirror the probe about its own centre. */
  inPlace(change) {
    const { width, height } = this.pair.probe;
    this.#then(around(apply(this.matrix, [width / 2, height / 2]), change));
  }

  #then(change) {
    this.opinion.edit({ matrix: toRows(around([-0.5, -0.5], change.multiply(this.matrix))) });
  }
}

/** Each is [icon, label, key, action]. A move is one pixel of the screen, whatever the zoom. */
export function nudges(alignment, viewport) {
  const move = (across, down) => () => alignment.move(across / viewport.zoom, down / viewport.zoom);
  const change = (matrix) => () => alignment.inPlace(matrix);
  return [
    ["left", "Move left", "A", move(-1, 0)],
    ["right", "Move right", "D", move(1, 0)],
    ["up", "Move up", "W", move(0, -1)],
    ["down", "Move down", "S", move(0, 1)],
    ["anticlockwise", "Turn anticlockwise", "Q", change(anticlockwise(TURN_DEG))],
    ["clockwise", "Turn clockwise", "E", change(anticlockwise(-TURN_DEG))],
    ["less", "Shrink", "Z", change(new DOMMatrix().scale(1 / GROWTH))],
    ["add", "Enlarge", "X", change(new DOMMatrix().scale(GROWTH))],
    ["mirror", "Mirror", "M", change(new DOMMatrix().flipX())],
  ];
}

export function alignmentPanel(alignment, actions, signal) {
  const { pair, opinion } = alignment;
  function state() {
    // How much the probe had to be enlarged beyond its stated scale: a hint of another size.
    const growth = (alignment.zoom * pair.probe.ppi) / pair.reference.ppi;
    const hasScales = pair.probe.ppi && pair.reference.ppi;
    const onclick = () => opinion.edit({ matrix: null });
    return [
      poseLine(poseOf(alignment.matrix)),
      hasScales && h("span.quiet", `at ${(100 * growth).toFixed(1)}% size`),
      opinion.value.matrix && [
        h("span.flag", "By hand"),
        h("button.link", { type: "button", onclick }, "Reset"),
      ],
    ];
  }
  return h(
    "section.stack",
    h("h2", "Alignment"),
    redrawn(h(".row.wrap"), () => opinion.value.matrix, state, signal),
    h(
      ".nudges",
      actions.map(([name, label, key, action]) => iconButton(name, `${label} (${key})`, action)),
    ),
  );
}
