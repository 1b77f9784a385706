// The pictures of one pair. Where there is a pose, they share the reference's frame and one viewport.

import { fill, h, keepFilled, svg } from "../dom.js";
import { apply, boxAround, corners, poseOf, shift } from "../geometry.js";
import { toneFilter } from "../tone.js";
import { Viewport } from "../viewport.js";
import { mirroredFlag } from "../words.js";
import { Tiled } from "./tiled.js";
import { view } from "./toolbar.js";

// Pictures this many times as wide as high each take a whole row.
const STRIP_SHAPE = 3;
// The probe may widen the view by this share of the reference's length, at each side.
const MOST_OVERHANG = 0.08;

const boxOf = ({ width, height }) => [0, 0, width, height];

/** A whole picture that is laid as a `Tiled` one is. */
function untiled(src, { width, height }) {
  const style = { width: `${width}px`, height: `${height}px` };
  const element = h(".layer", { style }, h("img", { src, alt: "", style }));
  return { element, place: (_surface, matrix) => (element.style.transform = String(matrix)) };
}

/** `alignment` is null where the method gives no pose. */
export function pairPanes({ pair, path, mark, viewing, alignment, markings, isInverted, signal }) {
  const [element, linked] = [h(".panes"), new Viewport()];
  const cursors = new Set();
  const toFrame = (side) => (side === "probe" && alignment ? alignment.matrix : new DOMMatrix());
  const tiled = (side) => new Tiled(`${path}/tiles/${side}`, pair[side], pair.tile_px, signal);

  /** Each layer is { picture, side, query }. Markings made in the pane are on its `side`. */
  function pane(title, { layers, side = null, size = null, until = signal }) {
    const viewport = size ? new Viewport() : linked;
    const [caption, cursor] = [h("h3.row", title), h(".cursor", { hidden: true })];
    const [pictures, shapes] = [h(".layers"), svg("svg", { class: "markings" })];
    const surface = h(
      ".surface",
      fill(
        pictures,
        layers.map(({ picture }) => picture.element),
      ),
      shapes,
      cursor,
    );
    const toScreen = (of) => viewport.matrix(surface).multiply(toFrame(of));
    function draw() {
      for (const layer of layers)
        layer.picture.place(surface, toScreen(layer.side), { mark, ...layer.query?.() });
      const placing = (of) => (size && of !== side ? null : toScreen(of));
      fill(shapes, markings.shapes(side, placing));
    }
    function press(down) {
      if (alignment && !size && (view.tool === "move" || down.shiftKey))
        return dragProbe(surface, down);
      const [list, on] = [
        { feature: "features", measure: "measurements" }[view.tool],
        side ?? "reference",
      ];
      if (!list || (size && !side)) return null;
      const at = (event) => apply(toFrame(on).inverse(), viewport.at(surface, event));
      const zoom = viewport.zoom * (on === "probe" && alignment ? alignment.zoom : 1);
      return markings.gesture(list, on, at, zoom, down);
    }
    viewport.attach(surface, { signal: until, press });
    viewport.addEventListener("change", draw, { signal: until });
    const fitAlone = () => size && viewport.fit(boxOf(size));
    surface.ondblclick = () => view.tool === "pan" && (size ? fitAlone() : fit());
    if (!size) linkCursor(surface, cursor, until);
    fitAlone();
    return { element: h(".pane", caption, surface), caption, pictures, viewport, draw, fitAlone };
  }

  /** The pointer's place in one pane is marked in the others. */
  function linkCursor(surface, cursor, until) {
    cursors.add(cursor);
    until.addEventListener("abort", () => cursors.delete(cursor));
    surface.addEventListener("pointermove", (event) => {
      const transform = shift(...apply(linked.matrix(surface), linked.at(surface, event)));
      for (const other of cursors)
        Object.assign(other, { hidden: other === cursor }).style.transform = transform;
    });
    surface.onpointerleave = () => cursors.forEach((other) => (other.hidden = true));
  }

  function dragProbe(surface, down) {
    let [x, y] = linked.at(surface, down);
    const move = (event) => {
      const [nextX, nextY] = linked.at(surface, event);
      alignment.move(nextX - x, nextY - y);
      [x, y] = [nextX, nextY];
    };
    return { move };
  }

  function fit() {
    for (const each of [...fixed, ...extra]) each.fitAlone();
    if (!alignment) return;
    // A large photograph round a small trace must not shrink the comparison to nothing.
    const box = boxOf(pair.reference);
    const posed = corners(boxOf(pair.probe)).map((corner) => apply(alignment.matrix, corner));
    const [across, down] = [box[2] * MOST_OVERHANG, box[3] * MOST_OVERHANG];
    const room = [-across, -down, box[2] + across, box[3] + down];
    const reach = boxAround([...corners(box), ...posed]);
    linked.fit(reach.map((value, edge) => (edge < 2 ? Math.max : Math.min)(value, room[edge])));
  }

  /** One pixel of the screen to each of the finer picture's. */
  function showOwnPixels() {
    const zoom = Math.max(1, 1 / (alignment?.zoom ?? 1));
    for (const viewport of new Set(fixed.map((each) => each.viewport)))
      viewport.magnify(zoom / viewport.zoom);
  }

  const isTinted = () => view.colour && !view.flicker;
  const ink = (tone) => () => isTinted() && { ink: tone() };
  const [probe, under, over] = [tiled("probe"), tiled("reference"), tiled("probe")];
  const single = (title, side, picture) =>
    pane(title, { side, layers: [{ picture, side }], size: alignment ? null : pair[side] });
  const fixed = [
    single("Probe", "probe", probe),
    single("Reference", "reference", tiled("reference")),
  ];
  probe.element.style.filter = toneFilter(viewing);
  over.element.classList.add("over");
  if (alignment) {
    const layers = [
      { picture: under, side: "reference", query: ink(() => "dark") },
      { picture: over, side: "probe", query: ink(() => (isInverted() ? "light" : "dark")) },
    ];
    fixed.push(pane("Overlay", { layers }));
    fixed[2].pictures.classList.add("overlay");
  }

  function refresh() {
    const layouts = { beside: fixed.slice(0, 2), overlay: fixed.slice(2), evidence: extra };
    const chosen = (alignment && layouts[view.layout]) || [...fixed, ...extra];
    const shown = chosen.length ? chosen : fixed;
    keepFilled(
      element,
      shown.map((each) => each.element),
    );
    const isWide = pair.reference.width > 0.8 * pair.reference.height && shown.length > 2;
    const areStrips = !alignment && pair.reference.width > STRIP_SHAPE * pair.reference.height;
    const columns = isWide ? Math.ceil(Math.sqrt(shown.length)) : shown.length;
    element.style.setProperty("--columns", areStrips ? extra.length || 1 : columns);
    element.classList.toggle("strips", areStrips);
    element.dataset.tool = view.tool;
    if (alignment) styleOverlay();
    for (const each of shown) each.draw();
  }

  function styleOverlay() {
    const flag = () => poseOf(alignment.matrix).mirrored && mirroredFlag();
    fill(fixed[0].caption, "Probe", flag());
    const inverted = isInverted() && h("span.flag", "Inverted");
    fill(fixed[2].caption, "Overlay", view.layout === "overlay" && flag(), inverted);
    over.element.style.filter = isTinted()
      ? ""
      : toneFilter({ ...viewing, inverted: isInverted() });
    over.element.style.opacity = view.opacity;
    fixed[2].pictures.classList.toggle("tinted", isTinted());
    fixed[2].pictures.classList.toggle("flickering", view.flicker);
  }

  let [extra, evidenceShown] = [[], new AbortController()];
  function showEvidence(pictures) {
    evidenceShown.abort();
    evidenceShown = new AbortController();
    const until = AbortSignal.any([signal, evidenceShown.signal]);
    extra = pictures.map(({ caption, picture, on_reference, ...own }) => {
      const follows = !picture || (alignment && on_reference);
      const layers = picture ? [{ picture: untiled(picture, follows ? pair.reference : own) }] : [];
      return pane(caption, { layers, size: follows ? null : own, until });
    });
    view.captions = pictures.map(({ caption }) => caption);
    refresh();
  }

  // Places are held for the evidence that is on its way, so that the others do not jump.
  showEvidence(alignment ? view.captions.map((caption) => ({ caption })) : []);
  return { element, viewport: linked, refresh, fit, showOwnPixels, showEvidence };
}
