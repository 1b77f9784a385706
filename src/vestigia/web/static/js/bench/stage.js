// The photograph as its recipe leaves it, with the current tool's marks on top.

import { fill, h, svg } from "../dom.js";
import { apply, corners, distance } from "../geometry.js";
import { iconButton } from "../icons.js";
import { toneFilter } from "../tone.js";
import { Viewport, pointerIn } from "../viewport.js";
import { imageAddress } from "./images.js";

const PAINT_CANVAS_PX = 2048;
const GRAB_PX = 11;
const ZOOM_STEP = 1.5;

/** Text that has been typed is undone by the browser. */
const hasOwnUndo = (target) =>
  target.closest?.("dialog") || (["text", "number"].includes(target.type) && target.value !== "");

/**
 * A tool may have press(at), click(at) and draw(pen). `at` is where the pointer is in the
 * photograph, the crop's frame and the screen; `pen` takes points of the first two to the screen.
 * drawAside(pen) is called while another tool is in hand, and picture() may replace the photograph.
 */
export function stage(editor, tools, currentTool, signal) {
  const { width, height } = editor.image.facts;
  const size = { width: `${width}px`, height: `${height}px` };
  const reduction = Math.min(1, PAINT_CANVAS_PX / Math.max(width, height));
  const photo = h("img", { alt: editor.image.name, style: size });
  const paint = h("canvas.paint", {
    width: Math.ceil(width * reduction),
    height: Math.ceil(height * reduction),
    style: size,
  });
  const [layer, marks] = [h(".layer", photo, paint), svg("svg", { class: "marks" })];
  const surface = h(".surface", layer, marks);
  const viewport = new Viewport();
  let [hover, painted] = [null, null];

  const fromFrame = (point) => apply(viewport.matrix(surface), point);
  const fromPhoto = (point) => fromFrame(apply(editor.matrix(), point));
  const fit = () => viewport.fit(editor.bounds);

  function locate(event) {
    const [screen, frame] = [pointerIn(surface, event), viewport.at(surface, event)];
    const near = (place) => (point) => distance(place(point), screen) <= GRAB_PX;
    const inPhoto = (across) =>
      apply(editor.matrix().inverse(), [frame[0] + across / viewport.zoom, frame[1]]);
    const photoPx = (screenPx) => distance(inPhoto(0), inPhoto(screenPx));
    return {
      screen,
      frame,
      photo: inPhoto(0),
      photoPx,
      nearPhoto: near(fromPhoto),
      nearFrame: near(fromFrame),
    };
  }

  function drawPaint(strokes = []) {
    const pen = paint.getContext("2d");
    pen.reset();
    pen.scale(paint.width / width, paint.height / height);
    Object.assign(pen, { lineCap: "round", lineJoin: "round", strokeStyle: "#e5383b" });
    for (const { points, radius_px, restore } of strokes) {
      Object.assign(pen, {
        lineWidth: 2 * radius_px,
        globalCompositeOperation: restore ? "destination-out" : "source-over",
      });
      pen.beginPath();
      pen.moveTo(points[0][0] - 0.01, points[0][1]); // A path of no length would not be drawn.
      for (const point of points) pen.lineTo(...point);
      pen.stroke();
    }
  }

  function shade(points) {
    const hole = `M${points.join("L")}z`;
    const everything = `M0,0H${surface.clientWidth}V${surface.clientHeight}H0z`;
    return [
      svg("path", { class: "shade", d: everything + hole }),
      svg("path", { class: "edge", d: hole }),
    ];
  }

  function draw() {
    const { recipe } = editor;
    layer.style.transform = viewport.matrix(surface).multiply(editor.matrix());
    const source = currentTool().picture?.() ?? imageAddress(editor.image, "/picture");
    if (photo.getAttribute("src") !== source) photo.src = source;
    photo.style.filter = toneFilter(recipe.viewing);
    if (painted !== recipe.paint) drawPaint((painted = recipe.paint));
    const pen = { fromPhoto, fromFrame, hover: hover && locate(hover) };
    fill(
      marks,
      !currentTool().looksOutsideCrop && [
        recipe.crop && shade(corners(recipe.crop).map(fromFrame)),
        recipe.outline && shade(recipe.outline.map(fromPhoto)),
      ],
      tools.map((tool) => (tool === currentTool() ? tool.draw : tool.drawAside)?.(pen)),
    );
  }

  viewport.attach(surface, {
    signal,
    press(event) {
      const gesture = currentTool().press?.(locate(event));
      return gesture && { move: (next) => gesture.move(locate(next)), release: gesture.release };
    },
    click: (event) => currentTool().click?.(locate(event)),
  });
  for (const type of ["pointermove", "pointerleave"]) {
    surface.addEventListener(type, (event) => {
      hover = type === "pointermove" ? event : null;
      draw();
    });
  }
  viewport.addEventListener("change", draw);
  editor.addEventListener("reframe", fit);

  /** A point that is no step yet goes first. */
  function stepBack() {
    if (!currentTool().hasLoosePoints?.()) return editor.undo();
    currentTool().takePointBack();
    editor.announce();
  }

  function onKey(event) {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["y", "z"].includes(key) || hasOwnUndo(event.target))
      return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) editor.redo();
    else stepBack();
  }
  addEventListener("keydown", onKey, { signal });

  const undo = iconButton("undo", "Undo (Ctrl+Z)", stepBack);
  const redo = iconButton("redo", "Redo (Ctrl+Y)", () => editor.redo());
  const toCrop = iconButton("crop", "Fit the crop to the window", () =>
    viewport.fit(editor.recipe.crop),
  );
  const hint = h("p.hint.grow");
  editor.addEventListener("change", () => {
    undo.disabled = !editor.image.undo.length && !currentTool().hasLoosePoints?.();
    redo.disabled = !editor.image.redo.length;
    toCrop.disabled = !editor.recipe.crop;
    hint.textContent = currentTool().hint();
    draw();
  });
  fit();
  const zooms = [
    iconButton("less", "Zoom out", () => viewport.magnify(1 / ZOOM_STEP)),
    iconButton("add", "Zoom in", () => viewport.magnify(ZOOM_STEP)),
    iconButton("fit", "Fit to the window", fit),
    toCrop,
  ];
  return h("section.stage.dark", h(".row.toolbar", hint, undo, redo, zooms), surface);
}
