// The search that is open, shared by the Candidates and Compare screens.

import { post, samplePicture } from "./api.js";
import { partPath, work } from "./casework/work.js";
import { emptyState, h } from "./dom.js";
import { session } from "./session.js";

let justRun = null; // Saves asking for a result that has only now arrived

export async function runSearch(asked) {
  justRun = await post("/searches", asked);
  return justRun;
}

export async function openSearch(id) {
  const search = justRun?.id === id ? work.adopt(justRun) : await work.open(id);
  justRun = null;
  if (session.search !== id) Object.assign(session, { search: id, candidate: null });
  return search;
}

export const noSearchYet = () =>
  emptyState(
    "Nothing has been searched yet",
    "Search a photograph, or reopen a past search.",
    h("a.button.primary", { href: "#/photograph" }, "Photograph"),
    h("a.button", { href: "#/cases" }, "Cases"),
  );

export const candidatePath = (part, { rank }) => `${partPath(part)}/candidates/${rank}`;

export const isEnrolled = (part, { subject }) => Object.hasOwn(part.columns, subject);

/** Of an enrolled candidate, whose sample an edit may have changed since. */
export const candidatePicture = (part, { subject }) =>
  samplePicture(part.gallery, part.now[subject][1]);

/** Its present name, if that is not the one that was listed. */
export function renamed(part, { subject }) {
  const now = Object.hasOwn(part.now, subject) && part.now[subject][0];
  return now !== subject && now;
}

export const unrecordedBanner = (part) =>
  part.unrecorded &&
  h(
    ".banner.caution",
    `This is not in the gallery's history, so export the report before you stop: ${part.unrecorded}`,
  );
