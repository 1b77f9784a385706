// What this tab has open. The server keeps a copy until it ends, from which a new tab goes on.

import { get, request } from "./api.js";

const SAVE_EVERY_MS = 1000;
// It holds the token, so one run of the server never inherits the work of another.
const KEY = location.search;

export const session = {
  gallery: null, // The ID of the one being browsed
  filters: {}, // By gallery
  images: [], // On the bench; those with one `sample` are searched together
  current: 0,
  galleries: null, // The IDs ticked for searching
  options: { top: 10 },
  case: "",
  examiner: "",
  scrolled: null, // The ID of a search, and how far down its candidates were
  search: null, // The ID of the one last opened
  candidate: null, // Its [gallery, rank] last compared
  scale: "", // That of the last conclusion
  wanted: "", // Typed on the Cases screen
  ...(JSON.parse(sessionStorage.getItem(KEY)) ?? (await get("/desk"))),
};

function snapshot() {
  const withoutUndo = (name, value) => (name === "undo" || name === "redo" ? [] : value);
  const images = JSON.parse(JSON.stringify(session.images, withoutUndo));
  return JSON.stringify({ ...session, images });
}

let saved = snapshot();

function save(options) {
  const [before, now] = [saved, (saved = snapshot())];
  if (now !== before) request("PUT", "/api/desk", JSON.parse(now), options).catch(() => {});
}

setInterval(save, SAVE_EVERY_MS);
addEventListener("pagehide", () => {
  save({ keepalive: true });
  sessionStorage.setItem(KEY, saved);
});

/** Show the same screen afresh. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

export const go = (...path) => {
  location.hash = `#/${path.join("/")}`;
};
