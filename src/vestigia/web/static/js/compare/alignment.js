// The probe's place on the reference, which the examiner may nudge.

import { checkbox, fill, h } from "../dom.js";
import { anticlockwise, apply, around, fromRows, poseOf, shift, toRows } from "../geometry.js";
import { iconButton } from "../icons.js";
import { poseLine } from "../words.js";

const [TURN_DEG, GROWTH] = [0.5, 1.005];
// The library counts from the centre of a picture's first pixel, a browser from its corner.
const HALF = [0.5, 0.5];

export class Alignment extends EventTarget {
  /** `draft.matrix` holds the examiner's alignment, or null while the method's stands. */
  constructor(methodsRows, draft, probe) {
    super();
    this.methodsRows = methodsRows;
    this.draft = draft;
    this.probe = probe;
  }

  get matrix() {
    return around(HALF, fromRows(this.draft.matrix ?? this.methodsRows));
  }

  move(across, down) {
    this.#then(shift(across, down));
  }

  /** Turn, grow or mirror the probe about its own centre. */
  inPlace(change) {
    this.#then(around(apply(this.matrix, [this.probe.width / 2, this.probe.height / 2]), change));
  }

  reset() {
    this.#set(null);
  }

  #then(change) {
    this.#set(toRows(around([-0.5, -0.5], change.multiply(this.matrix))));
  }

  #set(matrix) {
    this.draft.matrix = matrix;
    this.dispatchEvent(new Event("change"));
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

export function alignmentPanel(alignment, actions, pair, view, changed) {
  const state = h(".row.wrap");
  const reset = h("button.link.away", { onclick: () => alignment.reset() }, "Reset");
  function refresh() {
    const { a, b, c, d } = alignment.matrix;
    // How much the probe had to be enlarged beyond its stated scale: a hint of another size.
    const growth = (Math.sqrt(Math.abs(a * d - b * c)) * pair.probe.ppi) / pair.reference.ppi;
    const size =
      pair.probe.ppi &&
      pair.reference.ppi &&
      h("span.quiet", `at ${(100 * growth).toFixed(1)}% size`);
    fill(
      state,
      poseLine(poseOf(alignment.matrix)),
      size,
      alignment.draft.matrix && h("span.flag", "By hand"),
    );
    reset.disabled = !alignment.draft.matrix;
  }
  function onchange({ target }) {
    view.moving = target.checked;
    changed();
  }
  alignment.addEventListener("change", refresh);
  refresh();
  return h(
    "section.stack",
    h("h2", "Alignment"),
    state,
    h(
      ".nudges",
      actions.map(([name, label, key, action]) => iconButton(name, `${label} (${key})`, action)),
    ),
    h(
      ".row",
      checkbox("Dragging moves the probe", {
        checked: view.moving,
        onchange,
        title: "Or hold Shift",
      }),
      reset,
    ),
  );
}
