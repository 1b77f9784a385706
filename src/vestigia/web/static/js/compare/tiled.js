// One picture, drawn from tiles by OpenSeadragon. It has no gestures: it is told where to lie.

import { address } from "../api.js";
import { h } from "../dom.js";
import { apply, zoomOf } from "../geometry.js";

/** @type {any} */
let OpenSeadragon;
let loading;

/** It is large, so only the Compare screen loads it. */
export function loadTiling() {
  loading ??= new Promise((onload, failed) => {
    const onerror = () => failed(new Error("the viewer could not be loaded; reload the page"));
    const src = "vendor/openseadragon/openseadragon.min.js";
    document.head.append(h("script", { src, onload, onerror }));
  }).then(() => (OpenSeadragon = /** @type {any} */ (window).OpenSeadragon));
  return loading;
}

const SETTINGS = {
  drawer: "canvas",
  showNavigationControl: false,
  mouseNavEnabled: false,
  keyboardNavEnabled: false,
  tabIndex: -1,
  autoResize: false,
  preserveViewport: true,
  animationTime: 0,
  immediateRender: true,
  maxTilesPerFrame: 16,
  maxImageCacheCount: 80,
  timeout: 120_000,
};

export class Tiled {
  element = h(".tiled", { ariaBusy: "true" });
  #viewer = null;
  #shown = "";

  /** `path` gives tiles at PATH/HALVINGS/COLUMN/ROW. */
  constructor(path, { width, height }, tilePx, signal) {
    this.path = path;
    this.size = { width, height };
    this.tilePx = tilePx;
    signal.addEventListener("abort", () => this.#viewer?.destroy());
  }

  /** `matrix` takes the picture's pixels to the surface's, by a turn, a zoom and any mirroring. */
  place(surface, matrix, query) {
    const { clientWidth: across, clientHeight: down } = surface;
    if (!across || !down) return;
    const { viewport } = (this.#viewer ??= OpenSeadragon({ element: this.element, ...SETTINGS }));
    const size = new OpenSeadragon.Point(across, down);
    if (!viewport.getContainerSize().equals(size)) viewport.resize(size, false);
    this.#open(query);
    const { a, b, c, d } = matrix;
    const isMirrored = a * d < b * c;
    const [x, y] = apply(matrix.inverse(), [across / 2, down / 2]);
    this.element.classList.toggle("mirrored", isMirrored);
    viewport.setRotation((Math.atan2(b, isMirrored ? -a : a) * 180) / Math.PI, true);
    viewport.zoomTo((zoomOf(matrix) * this.size.width) / across, null, true);
    viewport.panTo(new OpenSeadragon.Point(x, y).divide(this.size.width), true);
    this.#viewer.forceRedraw();
  }

  #open(query) {
    if (this.#shown === (this.#shown = JSON.stringify(query))) return;
    const { size, tilePx, path, element } = this;
    const maxLevel = Math.max(0, Math.ceil(Math.log2(Math.max(size.width, size.height) / tilePx)));
    const getTileUrl = (level, column, row) =>
      address(`${path}/${maxLevel - level}/${column}/${row}`, query);
    const success = ({ item }) =>
      item.addHandler("fully-loaded-change", ({ fullyLoaded }) => {
        element.ariaBusy = fullyLoaded ? null : "true";
      });
    element.ariaBusy = "true";
    this.#viewer.close();
    // Tiles overlap by a pixel, or a seam between two would pass for a cut.
    const tileSource = {
      ...size,
      tileSize: tilePx,
      tileOverlap: 1,
      minLevel: 0,
      maxLevel,
      getTileUrl,
    };
    this.#viewer.addTiledImage({ tileSource, success });
  }
}
