// Zoom and pan. Several elements attached to one viewport stay linked.

import { apply, centre, distance, shift } from "./geometry.js";

const MARGIN_PX = 14;
const CLICK_SLOP_PX = 4;
const ZOOM_PER_WHEEL_PX = 0.0018;
const [MIN_ZOOM, MAX_ZOOM] = [0.005, 64];

export function pointerIn(element, event) {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

export class Viewport extends EventTarget {
  zoom = 1;
  middle = [0, 0];
  #elements = [];
  #fitted = null; // The box to keep in view through a resize, until the user moves
  #resizes = new ResizeObserver(() => (this.#fitted ? this.fit(this.#fitted) : this.#changed()));

  /** From the shared frame to an attached element's pixels. */
  matrix({ clientWidth, clientHeight }) {
    const [x, y] = this.middle;
    return shift(clientWidth / 2, clientHeight / 2)
      .scale(this.zoom)
      .translate(-x, -y);
  }

  at(element, event) {
    return apply(this.matrix(element).inverse(), pointerIn(element, event));
  }

  fit(box) {
    const { clientWidth, clientHeight } =
      this.#elements.find((element) => element.clientWidth) ?? {};
    const across = (clientWidth - 2 * MARGIN_PX) / (box[2] - box[0]);
    const down = (clientHeight - 2 * MARGIN_PX) / (box[3] - box[1]);
    this.zoom = Math.max(MIN_ZOOM, Math.min(across, down) || 1);
    [this.middle, this.#fitted] = [centre(box), box];
    this.#changed();
  }

  magnify(factor, about = this.middle) {
    const zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, this.zoom * factor));
    this.#move(
      about.map((value, axis) => value + ((this.middle[axis] - value) * this.zoom) / zoom),
      zoom,
    );
  }

  /**
   * `press(event)` may claim a left-button drag by returning { move, release }. Any other drag
   * pans, and `click(event)` gets a press that did not move.
   */
  attach(element, { press, click = null, signal }) {
    this.#elements.push(element);
    this.#resizes.observe(element);
    signal.addEventListener("abort", () => {
      this.#resizes.unobserve(element);
      this.#elements = this.#elements.filter((other) => other !== element);
    });
    element.oncontextmenu = element.ondragstart = (event) => event.preventDefault();
    element.addEventListener("wheel", (event) => this.#wheel(element, event), { passive: false });
    element.onpointerdown = (down) => {
      if (down.target.closest("button")) return;
      const gesture = (down.button === 0 && press?.(down)) || this.#panning(down, click);
      element.setPointerCapture(down.pointerId);
      element.onpointermove = gesture.move;
      element.onpointerup = element.onpointercancel = (up) => {
        element.onpointermove = element.onpointerup = element.onpointercancel = null;
        gesture.release?.(up);
      };
    };
  }

  #wheel(element, event) {
    event.preventDefault();
    this.magnify(Math.exp(-event.deltaY * ZOOM_PER_WHEEL_PX), this.at(element, event));
  }

  #panning(down, click) {
    const [x, y] = this.middle;
    let moved = false;
    return {
      move: (event) => {
        moved ||= distance([down.x, down.y], [event.x, event.y]) > CLICK_SLOP_PX;
        if (moved)
          this.#move([x - (event.x - down.x) / this.zoom, y - (event.y - down.y) / this.zoom]);
      },
      release: () => moved || down.button !== 0 || click?.(down),
    };
  }

  #move(middle, zoom = this.zoom) {
    [this.middle, this.zoom, this.#fitted] = [middle, zoom, null];
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
