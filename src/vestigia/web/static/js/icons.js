// Line icons on a 24-unit square.

import { h, svg } from "./dom.js";

const PATHS = {
  add: "M12 5v14M5 12h14",
  anticlockwise: "M4 4v5h5M4.5 9A8 8 0 1 1 4.5 15",
  brush: "M20 4l-9 9M11 13c-4-2-4 4-7 6 5 2 10-2 7-6z",
  clockwise: "M20 4v5h-5M19.5 9A8 8 0 1 0 19.5 15",
  close: "M6 6l12 12M18 6L6 18",
  crop: "M7 2v15h15M2 7h15v15",
  down: "M6 9l6 6 6-6",
  drop: "M12 3c4 5 6 8 6 11a6 6 0 0 1-12 0c0-3 2-6 6-11z",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  left: "M15 6l-6 6 6 6",
  less: "M5 12h14",
  marks: "M3 3h7v14H3zM14 7h7v14h-7z",
  mirror: "M12 3v18M8 7l-5 10h5zM16 7l5 10h-5z",
  perspective: "M7 5h10l5 14H2zM12 5v14M4.5 12h15",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
  right: "M9 6l6 6-6 6",
  ruler: "M2 8h20v8H2zM6 8v3M10 8v4M14 8v3M18 8v4",
  tone: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18v18M12 8h7M12 12h9M12 16h7",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
  up: "M6 15l6-6 6 6",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: PATHS[name] }),
  );

export const iconButton = (name, label, onclick) =>
  h("button.square", { type: "button", title: label, ariaLabel: label, onclick }, icon(name));
