// The Perspective tool: four corners of a known rectangle give the flat view and the scale.

import { field, h, positiveNumber } from "../dom.js";
import { between, rounded } from "../geometry.js";
import { guarded } from "../notices.js";
import { dragPoint, label, line, ring } from "./drawing.js";
import { NO_SCALE } from "./scale.js";

export function perspectiveTool(editor) {
  let corners = []; // Until they are applied
  const [width, height] = [0, 1].map(() => positiveNumber({ required: true }));
  const correct = h("button.primary", "Correct");

  const onsubmit = guarded(async (event) => {
    event.preventDefault();
    const rectangle = { corners, width_mm: width.valueAsNumber, height_mm: height.valueAsNumber };
    await editor.check({ rectangle });
    corners = [];
    editor.edit({ ...NO_SCALE, rectangle });
  });

  function takeBack() {
    startFrom(editor.recipe.rectangle);
    editor.edit({ rectangle: undefined });
  }

  function startFrom(rectangle) {
    if (rectangle) [width.value, height.value] = [rectangle.width_mm, rectangle.height_mm];
    place(rectangle?.corners ?? []);
  }

  function place(points) {
    corners = points;
    editor.announce();
  }

  const offered = () => !editor.recipe.rectangle && !corners.length && editor.reading?.rectangle;
  const offer = h(
    ".banner.offer",
    h("span.grow", "An L-shaped scale gives the corners"),
    h("button.primary", { type: "button", onclick: () => startFrom(offered()) }, "Use them"),
  );
  const back = h("button.link", { type: "button", onclick: takeBack });
  const sides = h(
    ".row.bottom",
    field("Side A (mm)", width),
    field("Side B (mm)", height),
    correct,
  );
  return {
    name: "Perspective",
    icon: "perspective",
    looksOutsideCrop: true,
    controls: h("form.stack", { onsubmit }, offer, sides, back),
    unfinished: () =>
      corners.length === 4 && "Press Correct to use the four corners, or clear them.",
    hasLoosePoints: () => corners.length > 0,
    takePointBack: () => (corners = corners.slice(0, -1)),
    status() {
      const { rectangle } = editor.recipe;
      if (offered()) return h("span.flag.waiting", "L-shaped scale found");
      return rectangle ? `${rectangle.width_mm} × ${rectangle.height_mm} mm` : "";
    },
    hint() {
      if (editor.recipe.rectangle)
        return "The view is corrected. The rectangle sets the scale, unless you set another.";
      if (corners.length === 4) return "Type the lengths of sides A and B, then press Correct.";
      return `Click corner ${corners.length + 1} of 4, going round a rectangle of known size that lies flat beside the trace.`;
    },
    refresh() {
      if (editor.recipe.rectangle) corners = []; // As after a redo
      offer.hidden = !offered();
      sides.hidden = Boolean(editor.recipe.rectangle);
      correct.disabled = corners.length < 4;
      back.textContent = editor.recipe.rectangle
        ? "Undo the correction and move the corners"
        : "Clear the corners";
    },
    press: (at) => dragPoint(corners, at, place),
    click({ photo }) {
      if (corners.length === 4 || editor.recipe.rectangle) return;
      place([...corners, rounded(photo)]);
      if (corners.length === 4) width.focus();
    },
    draw({ fromPhoto, hover }) {
      const points = (editor.recipe.rectangle?.corners ?? corners).map(fromPhoto);
      const next = points.length === 4 ? points[0] : hover?.screen;
      return [
        line(next ? [...points, next] : points),
        corners.map((corner) => ring(fromPhoto(corner))),
        ["A", "B"].map(
          (side, n) => points[n + 1] && label(between(points[n], points[n + 1]), side),
        ),
      ];
    },
  };
}
