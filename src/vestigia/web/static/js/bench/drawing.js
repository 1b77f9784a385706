// What tools draw over the photograph, in the screen's pixels.

import { svg } from "../dom.js";
import { rounded } from "../geometry.js";

/** Light on a dark edge, so that it shows on any ground. */
export const line = (points, kind = "") =>
  ["halo", "line"].map((part) =>
    svg("polyline", { class: `${part} ${kind}`, points: points.join(" ") }),
  );

export const ring = ([cx, cy], r = 7) =>
  ["halo", "line"].map((part) => svg("circle", { class: part, cx, cy, r }));

export const grip = ([x, y]) =>
  svg("rect", { class: "grip", x: x - 4, y: y - 4, width: 8, height: 8 });

/** @type {(at: number[], text: string) => SVGElement} */
export const label = ([x, y], text) => svg("text", { x, y: y - 14 }, text);

/** A gesture that drags whichever of the photograph's `points` is under the pointer, if any is. */
export function dragPoint(points, at, moved, release) {
  const grabbed = points.findIndex(at.nearPhoto);
  return grabbed >= 0 && { move: (to) => moved(points.with(grabbed, rounded(to.photo))), release };
}
