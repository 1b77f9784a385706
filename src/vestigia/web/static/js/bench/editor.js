// One image's recipe while it is edited: its undo history, and the frame that it gives.

import { post } from "../api.js";
import {
  MM_PER_INCH,
  anticlockwise,
  apply,
  around,
  boxAround,
  centre,
  corners,
  distance,
  fromRows,
} from "../geometry.js";
import { imagePath } from "./images.js";

// The server's placement for each rectangle, keyed by the recipe's own object.
const placements = new WeakMap();

/** It sends "change" for every edit, and "reframe" as well when the photograph has moved. */
export class Editor extends EventTarget {
  #settled; // The recipe before the previews of a drag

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
    const flat = placements.get(this.recipe.rectangle)?.bounds ?? this.whole;
    return boxAround(corners(flat).map((corner) => apply(this.#turn(this.recipe), corner)));
  }

  /** The scale that the recipe sets, if it sets one. */
  get ppi() {
    const { ppi, ruler, rectangle } = this.recipe;
    if (ruler) return (distance(...ruler.points) / ruler.length_mm) * MM_PER_INCH;
    return rectangle ? placements.get(rectangle).ppi : ppi;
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

  /** The crop stays on the same part of the photograph when that is turned or corrected. */
  #carriedCrop(recipe) {
    const before = this.#settled;
    const [x, y] = apply(
      this.matrix(recipe).multiply(this.matrix(before).inverse()),
      centre(before.crop),
    );
    const half = [(before.crop[2] - before.crop[0]) / 2, (before.crop[3] - before.crop[1]) / 2];
    const quarters = Math.round(((recipe.angle_deg ?? 0) - (before.angle_deg ?? 0)) / 90);
    const [across, down] = quarters % 2 ? half.reverse() : half;
    return [x - across, y - down, x + across, y + down].map(Math.round);
  }
}
