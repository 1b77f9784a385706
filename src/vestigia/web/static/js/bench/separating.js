// The Marks tool: the shoe marks that the software finds, outlined for the examiner to pick one.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { boxAround, centre, isInside } from "../geometry.js";
import { guarded } from "../notices.js";
import { label, line } from "./drawing.js";
import { imagePath } from "./images.js";

const closed = (points) => [...points, points[0]];

export function marksTool(editor, { isShoe }) {
  let found = null; // Until it is asked for
  let latest = null;
  const isPicked = (outline) => String(outline) === String(editor.recipe.outline);
  const areSeveral = () => found?.length > 1;
  const pick = (outline) => editor.edit({ outline });

  /** Each mark, then the parts of it that may be marks themselves. */
  const choices = () =>
    (found ?? []).flatMap(({ outline, parts }, n) => [
      { name: `${n + 1}`, outline },
      ...parts.map((part, m) => ({ name: `${n + 1}${"ab"[m]}`, outline: part, isPart: true })),
    ]);

  async function look() {
    found ??= [];
    const { paint, ppi, ruler, rectangle, angle_deg, crop, colour } = editor.recipe;
    const steps = { paint, ppi, ruler, rectangle, angle_deg, crop, colour };
    const mine = (latest = post(imagePath(editor.image, "/marks"), steps));
    const marks = await mine;
    if (latest !== mine) return;
    found = marks;
    editor.announce();
  }

  const outlined = ({ fromPhoto }, { name, outline }) => {
    const points = outline.map(fromPhoto);
    return [line(closed(points), "proposed"), label(centre(boxAround(points)), name)];
  };

  const buttons = h(".row.wrap");
  let listed = null;
  return {
    name: "Marks",
    icon: "marks",
    isHidden: () => !isShoe() && !editor.recipe.outline,
    controls: [
      buttons,
      h(
        ".row",
        h("button.link", { onclick: () => pick(undefined) }, "Keep every mark"),
        h("button.link.away", { onclick: guarded(look) }, "Look again"),
      ),
    ],
    status() {
      if (editor.recipe.outline) return "One picked";
      return areSeveral() && h("span.flag.waiting", `${found.length} found: pick one`);
    },
    hint: () =>
      choices().length > 1
        ? "Click the mark to search. Letters name the parts of an outline that may be two marks."
        : "No second mark was found. If there is one, crop to the mark that you want.",
    refresh() {
      // The offer is a convenience: without it, a crop still works.
      if (!found && isShoe()) look().catch(() => {});
      if (listed === found) return;
      listed = found;
      const button = ({ name, outline }) =>
        h("button", { ariaLabel: `Mark ${name}`, onclick: () => pick(outline) }, name);
      fill(buttons, choices().length > 1 && choices().map(button));
    },
    /** A second click goes on to the next outline round the same point. */
    click({ photo }) {
      const around = choices().filter(({ outline }) => isInside(photo, outline));
      const next = around.findIndex(({ outline }) => isPicked(outline)) + 1;
      if (around.length) pick(around[next % around.length].outline);
    },
    draw: (pen) =>
      choices().length > 1 &&
      choices()
        .filter(({ outline }) => !isPicked(outline))
        .map((choice) => outlined(pen, choice)),
    drawAside: (pen) =>
      areSeveral() &&
      !editor.recipe.outline &&
      !editor.recipe.crop &&
      choices()
        .filter(({ isPart }) => !isPart)
        .map((choice) => outlined(pen, choice)),
  };
}
