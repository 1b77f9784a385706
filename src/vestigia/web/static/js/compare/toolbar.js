// How the pair is shown, and what a drag on it does.

import { checkbox, h, slider } from "../dom.js";
import { iconButton } from "../icons.js";

const LAYOUTS = { all: "All", beside: "Side by side", overlay: "Overlay", evidence: "Evidence" };
/** Each with its label and its key. */
export const TOOLS = {
  pan: ["Pan", "P"],
  move: ["Move", "G"],
  feature: ["Feature", "C"],
  measure: ["Measure", "L"],
};

/** Kept from one candidate to the next. `captions` holds places for evidence on its way. */
export const view = {
  layout: "all",
  tool: "pan",
  opacity: 1,
  colour: true,
  flicker: false,
  captions: [],
};

/** `bench()` gives the pair that is open, if one is. */
export function viewToolbar(bench) {
  function set(changes) {
    Object.assign(view, changes);
    refresh();
    bench()?.panes.refresh();
  }
  const choice = (name, value, text, title = "") =>
    h("button", { name, value, title, onclick: () => set({ [name]: value }) }, text);
  const layouts = Object.entries(LAYOUTS).map(([value, text]) => choice("layout", value, text));
  const tools = Object.entries(TOOLS).map(([value, [text, key]]) =>
    choice("tool", value, text, `Key: ${key}`),
  );
  const opacity = slider(0, 1, 0.05, {
    ariaLabel: "Opacity",
    title: "Opacity of the probe",
    oninput: () => set({ opacity: opacity.valueAsNumber }),
  });
  const colour = checkbox("Colour", {
    title: "The probe in orange, the reference in blue",
    // In grey, a fully opaque probe would hide the reference.
    onchange: ({ target }) => set({ colour: target.checked, opacity: target.checked ? 1 : 0.5 }),
  });
  const flicker = checkbox("Flicker", {
    title: "Key: F",
    onchange: ({ target }) => set({ flicker: target.checked }),
  });
  const invert = checkbox("Invert", {
    title: "For a probe that is light on dark",
    onchange: ({ target }) => bench()?.opinion.edit({ inverted: target.checked }),
  });
  const posed = h(".row.wrap.posed", h(".segments", layouts), opacity, colour, flicker, invert);

  function refresh() {
    for (const button of [...layouts, ...tools])
      button.ariaPressed = String(button.value === view[button.name]);
    opacity.value = view.opacity;
    [colour.control.checked, flicker.control.checked] = [view.colour, view.flicker];
    invert.control.checked = Boolean(bench()?.isInverted());
    posed.hidden = tools[1].hidden = !bench()?.actions.length;
  }
  const ownPixels = {
    title: "The scan's own pixels (1)",
    onclick: () => bench()?.panes.showOwnPixels(),
  };
  const element = h(
    ".row.wrap.toolbar",
    h(".segments", tools),
    posed,
    h("button.square.away", ownPixels, "1:1"),
    iconButton("fit", "Fit to the window (0)", () => bench()?.panes.fit()),
  );
  return { element, set, refresh };
}
