// One image's recipe while it is edited: its undo history, and the frame that it gives.

import { get, post } from "../api.js";
import {
  MM_PER_INCH,
  anticlockwise,
  apply,
  around,
  boxAround,
  centre,
  clipped,
  corners,
  distance,
  fromRows,
} from "../geometry.js";
import { imagePath } from "./images.js";

// The server's placement for each rectangle, keyed by the recipe's own object.
const placements = new WeakMap();
// For a crop that has been carried through turns, the recipe in which it was drawn.
const cropsAsDrawn = new WeakMap();

/** It sends "change" for every edit, and "reframe" as well when the photograph has moved. */
export class Editor extends EventTarget {
  #settled; // The recipe before the previews of a drag
  reading = null; // Of a ruler in the photograph, once the software has found one

  constructor(image) {
    super();
    this.image = image;
    this.#settled = image.recipe;
    this.whole = [0, 0, image.facts.width, image.facts.height];
  }

  get recipe() {
    return this.image.recipe;
  }

  /** Have the server check a recipe and work out its perspective. It must precede any edit to it. */
  async check(recipe) {
    const path = imagePath(this.image, "/placement");
    await post(path, recipe);
    if (recipe.rectangle)
      placements.set(recipe.rectangle, await post(path, { rectangle: recipe.rectangle }));
  }

  /** The reading is a convenience: without it, the examiner's own clicks still work. */
  async readRuler() {
    this.reading = await get(imagePath(this.image, "/ruler")).catch(() => null);
    this.announce();
  }

  #turn(recipe) {
    return around(centre(this.whole).map(Math.floor), anticlockwise(recipe.angle_deg ?? 0));
  }

  /** From the photograph's pixels to the frame in which the crop is measured. */
  matrix(recipe = this.recipe) {
    const turn = this.#turn(recipe);
    return recipe.rectangle
      ? turn.multiply(fromRows(placements.get(recipe.rectangle).matrix))
      : turn;
  }

  get bounds() {
    return this.#bounds(this.recipe);
  }

  #bounds(recipe) {
    const flat = placements.get(recipe.rectangle)?.bounds ?? this.whole;
    return boxAround(corners(flat).map((corner) => apply(this.#turn(recipe), corner)));
  }

  /** The scale that the recipe sets, if it sets one. */
  get ppi() {
    const { ppi, ruler, rectangle } = this.recipe;
    if (!ruler) return ppi ?? placements.get(rectangle)?.ppi;
    const ends = ruler.points.map((point) => apply(this.matrix(), point));
    return (distance(...ends) / ruler.length_mm) * MM_PER_INCH;
  }

  /** Show some steps changed, without a step in the undo history yet. */
  preview(steps) {
    const recipe = { ...this.#settled, ...steps };
    if (recipe.crop && !("crop" in steps)) recipe.crop = this.#carriedCrop(recipe);
    this.#show(recipe);
  }

  edit(steps) {
    this.preview(steps);
    this.settle();
  }

  settle() {
    if (JSON.stringify(this.recipe) !== JSON.stringify(this.#settled)) {
      this.image.undo.push(this.#settled);
      this.image.redo.length = 0;
    }
    this.#settled = this.recipe;
    this.announce();
  }

  replace(recipe) {
    this.#show(recipe);
    this.settle();
  }

  undo() {
    this.#step(this.image.undo, this.image.redo);
  }

  redo() {
    this.#step(this.image.redo, this.image.undo);
  }

  announce() {
    this.dispatchEvent(new Event("change"));
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.#settled);
    this.#settled = from.pop();
    this.#show(this.#settled);
  }

  #show(recipe) {
    const moved = String(this.matrix(recipe)) !== String(this.matrix());
    this.image.recipe = recipe;
    if (moved) this.dispatchEvent(new Event("reframe"));
    this.announce();
  }

  /** The crop keeps all that it was drawn round, however often the photograph is turned. */
  #carriedCrop(recipe) {
    const before = this.#settled;
    if (String(this.matrix(recipe)) === String(this.matrix(before))) return before.crop;
    const drawn = cropsAsDrawn.get(before.crop) ?? before;
    const onward = this.matrix(recipe).multiply(this.matrix(drawn).inverse());
    const box = boxAround(corners(drawn.crop).map((corner) => apply(onward, corner)));
    const crop = clipped(box, this.#bounds(recipe)).map(Math.round);
    cropsAsDrawn.set(crop, drawn);
    return crop[0] < crop[2] && crop[1] < crop[3] ? crop : undefined;
  }
}
