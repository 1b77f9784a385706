// The Colour tool: which mix of red, green and blue is searched.

import { h } from "../dom.js";
import { ring } from "./drawing.js";
import { imageAddress } from "./images.js";

// A click takes the mean of a square this wide, so that a camera's noise is not taken for colour.
const PICKED_PX = 3;
const MIN_COLOUR_LEVELS = 2; // As in the library

const swatch = (rgb) => h("span.swatch", { style: { background: `rgb(${rgb.join(" ")})` } });

/** The weights of the channels, if the recipe mixes them. */
const weightsOf = (colour) =>
  colour?.weights ?? colour?.ground?.map((level, channel) => level - colour.mark[channel]);

export function colourTool(editor) {
  const { image } = editor;
  let mark = null; // { rgb, photo }, until the ground is picked too
  let areAlike = false;
  let original = null;

  async function colourAt([x, y]) {
    original ??= h("img", { src: imageAddress(image, "/picture") });
    await original.decode();
    const zoom = original.naturalWidth / image.facts.width;
    const [left, top] = [x, y].map((at) => Math.floor(at * zoom - PICKED_PX / 2 + 0.5));
    const pen = new OffscreenCanvas(PICKED_PX, PICKED_PX).getContext("2d");
    pen.drawImage(original, -left, -top);
    const { data } = pen.getImageData(0, 0, PICKED_PX, PICKED_PX);
    const total = (channel) => data.reduce((sum, v, n) => (n % 4 === channel ? sum + v : sum), 0);
    return total(3) ? [0, 1, 2].map((n) => Math.round((255 * total(n)) / total(3))) : null;
  }

  async function click({ photo }) {
    const rgb = await colourAt(photo);
    if (!rgb) return; // Beside the photograph
    areAlike = mark && Math.hypot(...rgb.map((v, n) => v - mark.rgb[n])) < MIN_COLOUR_LEVELS;
    if (mark && !areAlike) return choose({ mark: mark.rgb, ground: rgb });
    mark ??= { rgb, photo };
    editor.announce();
  }

  function choose(colour) {
    [mark, areAlike] = [null, false];
    editor.edit({ colour });
  }

  return {
    name: "Colour",
    icon: "drop",
    isHidden: () => !image.facts.in_colour,
    controls: h(
      ".row",
      h("button.link", { onclick: () => choose(undefined) }, "Choose for me"),
      h("button.link.away", { onclick: () => choose("grey") }, "Plain grey"),
    ),
    unfinished: () => mark && "Click the ground beside the mark, or press Choose for me.",
    hasLoosePoints: () => Boolean(mark),
    takePointBack: () => ([mark, areAlike] = [null, false]),
    status() {
      const { colour } = editor.recipe;
      if (colour?.mark) return [swatch(colour.mark), " on ", swatch(colour.ground)];
      return colour === "grey" ? "Plain grey" : colour && "As last searched";
    },
    hint() {
      if (areAlike) return "That has the mark's own colour. Click the bare ground.";
      if (mark) return "Now click the bare ground beside it.";
      if (weightsOf(editor.recipe.colour))
        return "This is the mix that will be searched. Click the mark to pick again.";
      return "To choose the colours yourself, zoom in and click the mark, then its ground.";
    },
    picture() {
      const [red, green, blue] = (!mark && weightsOf(editor.recipe.colour)) || [];
      return red === undefined ? null : imageAddress(image, "/picture", { red, green, blue });
    },
    click,
    draw: ({ fromPhoto }) => mark && ring(fromPhoto(mark.photo)),
  };
}
