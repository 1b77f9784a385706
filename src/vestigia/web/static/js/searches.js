// The search that is open, shared by the Candidates and Compare screens.

import { address, get, post, request, samplePicture } from "./api.js";
import { download, emptyState, h } from "./dom.js";
import { guarded } from "./notices.js";
import { session } from "./session.js";

let justRun = null; // Saves asking for a result that has only now arrived

export async function runSearch(asked) {
  justRun = await post("/searches", asked);
  return justRun;
}

export async function openSearch(id) {
  const search = justRun?.id === id ? justRun : await get(`/searches/${id}`);
  justRun = null;
  if (session.search !== id) Object.assign(session, { search: id, candidate: null });
  return search;
}

export const noSearchYet = () =>
  emptyState(
    "Nothing has been searched yet",
    "Search a photograph, or reopen a past search.",
    h("a.button.primary", { href: "#/photograph" }, "Photograph"),
    h("a.button", { href: "#/history" }, "History"),
  );

export const partPath = (part) => `/searches/${part.record.search}/galleries/${part.gallery}`;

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

/** The latest conclusion on a subject, or with null, on the whole search. */
export const standing = (part, subject) =>
  part.conclusions.findLast(
    (conclusion) => conclusion.subject === subject && conclusion.status === "standing",
  );

export const unrecordedBanner = (part) =>
  part.unrecorded &&
  h(
    ".banner.caution",
    `This is not in the gallery's history, so export the report before you stop: ${part.unrecorded}`,
  );

export function reportButtons({ id }) {
  const path = `/searches/${id}/report`;
  const save = h("button.primary.grow", "Export report");
  save.onclick = guarded(async () => {
    save.disabled = true;
    try {
      download(`report-${id}.html`, await (await request("GET", `/api${path}`)).blob());
    } finally {
      save.disabled = false;
    }
  });
  return h(".row", save, h("a.button", { href: address(path), target: "_blank" }, "Preview"));
}
