// Points are [x, y], boxes [left, top, right, bottom], and maps are DOMMatrix objects.

/** @typedef {number[]} Point */
/** @typedef {number[]} Box */

export const MM_PER_INCH = 25.4;

/** From the rows of a 2 × 3 or 3 × 3 matrix. */
export const fromRows = ([[a, b, c], [d, e, f], [g, h, i] = [0, 0, 1]]) =>
  new DOMMatrix([a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]);

export const toRows = ({ a, b, c, d, e, f }) => [
  [a, c, e],
  [b, d, f],
];

/** @type {(matrix: DOMMatrix, point: Point) => Point} */
export function apply(matrix, [x, y]) {
  const point = matrix.transformPoint({ x, y });
  return [point.x / point.w, point.y / point.w];
}

export const shift = (x, y) => new DOMMatrix().translate(x, y);

/** @type {(centre: Point, matrix: DOMMatrix) => DOMMatrix} */
export const around = ([x, y], matrix) => shift(x, y).multiply(matrix).translate(-x, -y);

export const anticlockwise = (angleDeg) => new DOMMatrix().rotate(-angleDeg);

/** @type {(...ends: Point[]) => number} */
export const distance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);

/** @type {(a: Point, b: Point, share?: number) => Point} */
export const between = ([x1, y1], [x2, y2], share = 0.5) => [
  x1 + (x2 - x1) * share,
  y1 + (y2 - y1) * share,
];

/** @type {(box: Box) => Point} */
export const centre = ([left, top, right, bottom]) => between([left, top], [right, bottom]);

/** @type {(box: Box) => Point[]} */
export const corners = ([left, top, right, bottom]) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

export function boxAround(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** @type {(box: Box, limits: Box) => Box} */
export const clipped = (box, limits) =>
  box.map((value, side) => Math.min(limits[2 + (side % 2)], Math.max(limits[side % 2], value)));

/** @type {(point: Point, convex: Point[]) => boolean} */
export function isInside([x, y], convex) {
  const turns = convex.map(([x1, y1], n) => {
    const [x2, y2] = convex[(n + 1) % convex.length];
    return (x2 - x1) * (y - y1) - (y2 - y1) * (x - x1);
  });
  return turns.every((turn) => turn >= 0) || turns.every((turn) => turn <= 0);
}

export const rounded = (point) => point.map((value) => Math.round(value * 10) / 10);

/** As the library reports it: mirror first, then turn anticlockwise. */
export const poseOf = ({ a, b, c, d }) => ({
  mirrored: a * d < b * c,
  angle_deg: (Math.atan2(c, d) * 180) / Math.PI,
});

/** How much a matrix enlarges. */
export const zoomOf = ({ a, b, c, d }) => Math.sqrt(Math.abs(a * d - b * c));
