// Figures and poses, put the same way on every screen.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const ppi = (value) => `${Number(value.toPrecision(4))} ppi`;

export const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// Where the library advises a command, the page has a control for it.
const CONTROLS = {
  "'vestigia rebuild'": "Manage › Rebuild",
  "'vestigia link'": "Link scenes",
  "--view": "the photograph's View field",
};

export const inPageTerms = (text) =>
  text
    .replace(/'vestigia \w+'|--view/g, (command) => CONTROLS[command] ?? command)
    .replace("use --each-mark", "pick it under Marks on the Photograph screen");

export const sentence = (text) => inPageTerms(text).replace(/^./, (first) => first.toUpperCase());

const MOST_NAMES = 8;

export function some(names) {
  const more = names.length - MOST_NAMES;
  return names.slice(0, MOST_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

// What three lines of a card hold, and how much of that goes to each end of a longer name.
const [CARD_CHARACTERS, END_CHARACTERS] = [42, 10];

/** A long name keeps both its ends, and the part in which it first differs from `others`. */
export function shortened(name, others) {
  if (name.length <= CARD_CHARACTERS) return name;
  const shared = (other) => name.split("").findIndex((letter, at) => letter !== other[at]);
  const [middle, last] = [CARD_CHARACTERS - 2 * END_CHARACTERS, name.length - END_CHARACTERS];
  const differsAt = Math.max(0, ...others.map(shared));
  const from = Math.max(END_CHARACTERS, Math.min(differsAt - middle / 2, last - middle));
  const gap = (isSkipped) => (isSkipped ? "…" : "");
  return [
    name.slice(0, END_CHARACTERS),
    gap(from > END_CHARACTERS),
    name.slice(from, from + middle),
    gap(from + middle < last),
    name.slice(last),
  ].join("");
}

export function turned(angleDeg) {
  const whole = Math.round(Math.abs(angleDeg));
  return whole ? `${whole}° ${angleDeg > 0 ? "anticlockwise" : "clockwise"}` : "Not turned";
}

export const mirroredFlag = () =>
  h(
    "span.flag.mirrored",
    { title: "The probe fits only as its mirror image" },
    icon("mirror"),
    "Mirrored",
  );

/** Where the foot is known, it is said in place of a mirroring that would mislead. */
export function sideFlag({ pose, foot = null }) {
  if (!foot) return pose?.mirrored && mirroredFlag();
  return foot === "same" ? h("span.flag", "Same foot") : h("span.flag.mirrored", "Other foot");
}

export const poseLine = (pose, foot = null) =>
  pose && h("span.pose", turned(pose.angle_deg), sideFlag({ pose, foot }));

export const scoreOf = ({ score, compared_closely }) =>
  compared_closely ? score.toFixed(3) : "Not compared closely";

export const thresholdFlag = ({ passes }) =>
  passes !== null &&
  h(passes ? "span.flag.good" : "span.flag", passes ? "Passes threshold" : "Below threshold");

/** A search's notes. Those that say why a calibrated gallery decided nothing stand out. */
export function noteBanners(notes) {
  const refusals = notes.filter((note) => note.startsWith("No threshold applies"));
  const others = notes.filter((note) => !refusals.includes(note));
  return [
    ...refusals.map((note) => h(".banner.caution", inPageTerms(note))),
    others.length > 0 && h(".banner", inPageTerms(others.join(" "))),
  ];
}
