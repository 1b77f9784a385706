// Figures and poses, put the same way on every screen.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const ppi = (value) => `${Number(value.toPrecision(4))} ppi`;

export const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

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

export const poseLine = (pose) =>
  pose && h("span.pose", turned(pose.angle_deg), pose.mirrored && mirroredFlag());

export const scoreOf = ({ score, compared_closely }) =>
  compared_closely ? score.toFixed(3) : "Not compared closely";

export const thresholdFlag = ({ passes }) =>
  passes !== null &&
  h(passes ? "span.flag.good" : "span.flag", passes ? "Passes threshold" : "Below threshold");
