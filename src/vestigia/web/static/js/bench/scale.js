// The Scale tool: two clicks on a ruler, the software's reading of it, or a typed figure.

import { field, fill, h, positiveNumber } from "../dom.js";
import { between, distance, rounded } from "../geometry.js";
import { counted, ppi } from "../words.js";
import { Editor } from "./editor.js";
import { droppedWith, sampleOf } from "./images.js";
import { dragPoint, label, line, ring } from "./drawing.js";

export const NO_SCALE = { ppi: undefined, ruler: undefined };
const TICK_MM = 10;
const MOST_TICKS = 200;
// These two as in the library
const MIN_SPAN_PX = 8;
const TAG_AGREES = 0.04;

export const rulerStep = ({ points, length_mm }) => ({
  ruler: { points, length_mm, automatic: true },
});

/** A tick every centimetre shows at a glance whether the scale agrees with the ruler. */
function measure({ fromPhoto }, { points, length_mm }, kind) {
  const [start, end] = points.map(fromPhoto);
  const span = distance(start, end);
  const [nx, ny] = [((start[1] - end[1]) / span) * 6, ((end[0] - start[0]) / span) * 6];
  const count = length_mm <= TICK_MM * MOST_TICKS ? Math.floor(length_mm / TICK_MM + 1e-6) + 1 : 0;
  const ticks = Array.from({ length: count }, (_, n) =>
    between(start, end, (n * TICK_MM) / length_mm),
  );
  return [
    line([start, end], kind),
    ticks.map(([x, y]) =>
      line(
        [
          [x - nx, y - ny],
          [x + nx, y + ny],
        ],
        kind,
      ),
    ),
    length_mm && label(between(start, end), `${Number(length_mm.toFixed(1))} mm`),
  ];
}

export function scaleTool(editor, { taggedPpi }) {
  let clicked = []; // Points that have no length yet
  const points = () => (clicked.length ? clicked : (editor.recipe.ruler?.points ?? []));
  const offered = () => !editor.ppi && !clicked.length && editor.reading;
  const length = positiveNumber({ max: 1e5, oninput: useLength, onchange: () => editor.settle() });
  const typed = positiveNumber({ max: 1e5, oninput: useTyped, onchange: () => editor.settle() });
  const useReading = () => editor.edit({ ...NO_SCALE, ...rulerStep(editor.reading) });
  const offerText = h("span.grow");
  const offer = h(
    ".banner.offer",
    offerText,
    h("button.primary", { onclick: useReading }, "Confirm"),
  );
  function clear() {
    clicked = [];
    editor.edit(NO_SCALE);
  }

  function useLength() {
    const ends = points();
    const isKnown = length.value && length.validity.valid;
    clicked = isKnown ? [] : ends;
    editor.preview({
      ...NO_SCALE,
      ruler: isKnown ? { points: ends, length_mm: length.valueAsNumber } : undefined,
    });
  }

  function useTyped() {
    clicked = [];
    editor.preview({
      ...NO_SCALE,
      ppi: (typed.validity.valid && typed.valueAsNumber) || undefined,
    });
  }

  function movePoints(moved) {
    if (moved.length === 2 && distance(...moved) < MIN_SPAN_PX) return;
    if (!clicked.length)
      return editor.preview({ ruler: { points: moved, length_mm: editor.recipe.ruler.length_mm } });
    clicked = moved;
    editor.announce();
  }

  /** Those that came with it, or are of its sample, and have neither this scale nor a measured one. */
  const others = () =>
    [...new Set([...droppedWith(editor.image), ...sampleOf(editor.image)])].filter(
      (each) =>
        each !== editor.image &&
        !each.recipe.ruler &&
        !each.recipe.rectangle &&
        each.recipe.ppi !== shared(),
    );
  const shared = () => editor.recipe.ppi ?? Number(editor.ppi.toPrecision(5));
  const share = h("button.link", {
    onclick() {
      for (const image of others()) new Editor(image).edit({ ppi: shared() });
      editor.announce();
    },
  });

  editor.readRuler();

  return {
    name: "Scale",
    icon: "ruler",
    looksOutsideCrop: true,
    controls: [
      offer,
      h(".row", field("Distance (mm)", length), field("Or type ppi", typed)),
      h("button.link", { onclick: clear }, "Clear the scale"),
      share,
    ],
    unfinished: () =>
      clicked.length === 2 &&
      "Type the distance between the two points on the ruler, or clear the scale.",
    hasLoosePoints: () => clicked.length > 0,
    takePointBack: () => (clicked = clicked.slice(0, -1)),
    status() {
      const { ruler, ppi: typed } = editor.recipe;
      if (editor.ppi)
        return `${ppi(editor.ppi)}, ${ruler ? "ruler" : typed ? "typed" : "rectangle"}`;
      const agrees = Math.abs(Math.log(editor.reading?.ppi / taggedPpi())) < TAG_AGREES;
      if (editor.reading && !agrees) return h("span.flag.waiting", "Ruler to confirm");
      return taggedPpi() ? `${ppi(taggedPpi())}, file's tag` : "";
    },
    hint() {
      if (offered())
        return "A ruler was found. Confirm it if the ticks are a centimetre apart, or click two points yourself.";
      if (clicked.length === 1) return "Click a second point, far along the ruler.";
      if (clicked.length === 2) return "Type the distance between the points, in millimetres.";
      if (editor.recipe.ruler)
        return "The ticks should be a centimetre apart. Drag a point to adjust it.";
      return "Click two points far apart on the ruler. Scroll to zoom, drag to pan.";
    },
    refresh() {
      offer.hidden = !offered();
      if (offered()) {
        const what = editor.reading.is_chequered ? "Centimetre blocks give " : "The ruler reads ";
        fill(offerText, what, h("b", ppi(editor.reading.ppi)));
      }
      const count = editor.ppi && !editor.recipe.rectangle ? others().length : 0;
      share.hidden = !count;
      share.textContent = `Give this scale to the ${counted(count, "image")} that came with it`;
      length.disabled = points().length < 2;
      const lengthMm = !clicked.length && editor.recipe.ruler?.length_mm;
      if (document.activeElement !== length)
        length.value = lengthMm ? Number(lengthMm.toFixed(2)) : "";
      if (document.activeElement !== typed) typed.value = editor.recipe.ppi ?? "";
    },
    press: (at) => dragPoint(points(), at, movePoints, () => editor.settle()),
    click({ photo }) {
      if (clicked.length === 1 && distance(clicked[0], photo) < MIN_SPAN_PX) return;
      clicked = [...(clicked.length === 1 ? clicked : []), rounded(photo)];
      editor.announce();
      if (clicked.length === 2) length.focus();
    },
    draw(pen) {
      if (offered()) return measure(pen, editor.reading, "proposed");
      const rings = points().map((point) => ring(pen.fromPhoto(point)));
      if (clicked.length === 1)
        return [pen.hover && line([pen.fromPhoto(clicked[0]), pen.hover.screen]), rings];
      const ruler = clicked.length ? { points: clicked } : editor.recipe.ruler;
      return [ruler && measure(pen, ruler), rings];
    },
  };
}
