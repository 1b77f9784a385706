// Features and measurements: making them, drawing them on the panes, and listing them.

import { post } from "../api.js";
import { redrawn } from "../casework/form.js";
import { bound, checkbox, h, select, svg } from "../dom.js";
import { apply, between, distance, MM_PER_INCH, zoomOf } from "../geometry.js";
import { iconButton } from "../icons.js";
import { guarded } from "../notices.js";
import { sentence } from "../words.js";

const KINDS = ["cut", "wear", "hole", "stone hold", "tear", "mould detail", "other"];
const VERDICTS = ["corresponding", "differing", "not visible"];
// In pixels of the screen: the radius that a click gives, and the shortest drag that counts.
const [CLICK_RADIUS_PX, LEAST_DRAG_PX] = [12, 5];

export class Markings extends EventTarget {
  /** The one being dragged out: [list, marking]. */
  #growing = null;
  #lengths = new Map();

  constructor(opinion, pair, path) {
    super();
    this.opinion = opinion;
    this.pair = pair;
    this.path = path;
  }

  #all(list) {
    const [growingIn, growing] = this.#growing ?? [];
    return [...this.opinion.value[list], ...(growingIn === list ? [growing] : [])];
  }

  /** A gesture for `Viewport.attach`. `at` gives an event's pixel, and `zoom` the screen's to it. */
  gesture(list, side, at, zoom, down) {
    const start = at(down);
    const isDrag = (end) => distance(start, end) * zoom >= LEAST_DRAG_PX;
    const reaching = (end) => {
      if (list === "measurements")
        return { side, ends: [start, end], note: "", whole_print: false };
      const radius_px = isDrag(end) ? distance(start, end) : CLICK_RADIUS_PX / zoom;
      const kind = this.opinion.value.features.at(-1)?.kind ?? KINDS[0];
      return { side, centre: start, radius_px, kind, verdict: "", note: "" };
    };
    const show = (growing) => {
      this.#growing = growing;
      this.dispatchEvent(new Event("change"));
    };
    return {
      move: (event) => show([list, reaching(at(event))]),
      release: (up) => {
        show(null);
        if (up.type === "pointercancel" || (list === "measurements" && !isDrag(at(up)))) return;
        this.opinion.edit({ [list]: [...this.opinion.value[list], reaching(at(up))] });
      },
    };
  }

  /** What the library makes of a line: null without a scale, and undefined until it has answered. */
  length({ side, ends }) {
    const key = JSON.stringify([side, ends]);
    if (!this.#lengths.has(key)) {
      this.#lengths.set(key, undefined);
      guarded(async () => {
        const measurements = [{ side, ends, whole_print: true }];
        this.#lengths.set(key, (await post(this.path, { measurements }))[0]);
        this.dispatchEvent(new Event("change"));
      })();
    }
    return this.#lengths.get(key);
  }

  lengthText(line) {
    const [{ ppi }, pixels] = [this.pair[line.side], distance(...line.ends)];
    if (!ppi) return `${pixels.toFixed(0)} pixels`;
    const isMade = line !== this.#growing?.[1];
    return (isMade && this.length(line)?.text) || `${((pixels / ppi) * MM_PER_INCH).toFixed(1)} mm`;
  }

  /**
   * The shapes for one pane. `toScreen(side)` is a matrix, or null if that side has no place in
   * it. What was marked on another side than `own` is dashed.
   */
  shapes(own, toScreen) {
    const drawn = (list, shape) =>
      this.#all(list).map((marking, place) => {
        const matrix = toScreen(marking.side);
        const call =
          list === "features" ? marking.verdict.replace(" ", "-") || "uncalled" : "length";
        const style = `${call} ${own && marking.side !== own ? "echo" : ""}`;
        return matrix && svg("g", { class: style }, shape(marking, matrix, place + 1));
      });
    const outlined = (tag, attributes) => [
      svg(tag, { ...attributes, class: "halo" }),
      svg(tag, attributes),
    ];
    const circle = ({ centre, radius_px }, matrix, number) => {
      const [[cx, cy], r] = [apply(matrix, centre), Math.max(3, radius_px * zoomOf(matrix))];
      return [outlined("circle", { cx, cy, r }), svg("text", { x: cx + r + 4, y: cy + 5 }, number)];
    };
    const line = (marking, matrix, number) => {
      const [[x1, y1], [x2, y2]] = marking.ends.map((end) => apply(matrix, end));
      const [x, y] = between([x1, y1], [x2, y2]);
      const text = `M${number}${marking.side === own ? `: ${this.lengthText(marking)}` : ""}`;
      const label = svg("text", { x, y: y - 8, "text-anchor": "middle" }, text);
      return [outlined("line", { x1, y1, x2, y2 }), label];
    };
    return [drawn("measurements", line), drawn("features", circle)];
  }
}

export function markingsPanel(markings, signal) {
  const { opinion, pair } = markings;
  const control = (list, place, name, element) =>
    bound(
      element,
      () => opinion.value[list][place][name],
      (value) => opinion.editMarking(list, place, { [name]: value }),
    );
  const note = (list, place, label) =>
    control(
      list,
      place,
      "note",
      h("input", { placeholder: "Note", ariaLabel: `Note on ${label}` }),
    );
  const remove = (list, place, label) =>
    iconButton("close", `Remove ${label}`, () => opinion.editMarking(list, place, null));
  const options = (values) => [...new Set(values)].map((v) => [v, v ? sentence(v) : "Call it…"]);

  function feature({ kind }, place) {
    const label = `feature ${place + 1}`;
    const kinds = select(options([...KINDS, kind]), { ariaLabel: `Kind of ${label}` });
    const calls = select(options(["", ...VERDICTS]), {
      ariaLabel: `Call on ${label}`,
      required: true,
    });
    return h(
      ".marking.stack.tight",
      h(
        ".row",
        h("b", place + 1),
        control("features", place, "kind", kinds),
        control("features", place, "verdict", calls),
        remove("features", place, label),
      ),
      note("features", place, label),
    );
  }

  function measurement(line, place) {
    const [label, sizes] = [`M${place + 1}`, markings.length(line)?.shoe_sizes];
    const whole = checkbox("A whole print, from heel to toe");
    control("measurements", place, "whole_print", whole.control);
    return h(
      ".marking.stack.tight",
      h(
        ".row",
        h("b", label),
        h("span.grow", `${markings.lengthText(line)} on the ${line.side}`),
        remove("measurements", place, label),
      ),
      h("small", `Scale: ${pair[line.side].scale ?? "unknown"}`),
      sizes && [whole, line.whole_print && h("small", `Roughly ${sizes}`)],
      note("measurements", place, label),
    );
  }

  let count = Number.POSITIVE_INFINITY;
  function rows() {
    const { features, measurements } = opinion.value;
    const all = [...features.map(feature), ...measurements.map(measurement)];
    const latest =
      all[features.findLast(({ verdict }) => !verdict) ? features.length - 1 : all.length - 1];
    if (all.length > count) queueMicrotask(() => latest.scrollIntoView({ block: "nearest" }));
    count = all.length;
    return all.length ? all : h("small", "Choose Feature or Measure, and drag on a picture.");
  }
  const key = () => [
    opinion.value.features.map(({ centre }) => centre),
    opinion.value.measurements.map((line) => [line.ends, line.whole_print, markings.length(line)]),
  ];
  const list = redrawn(h(".stack"), key, rows, signal, markings);
  return h("section.stack", h("h2", "Features and measurements"), list);
}
