// Work in progress. It survives a reload, and goes when the tab is closed.

// It holds the token, so one run of the server never inherits the work of another.
const KEY = location.search;

export const session = {
  gallery: null, // The ID of the one being browsed
  filters: {}, // By gallery
  images: [], // On the bench; those with one `sample` are searched together
  current: 0,
  galleries: null, // The IDs ticked for searching
  options: { upright: false, mirror: true, top: 10 },
  case: "",
  examiner: "",
  search: null, // The ID of the one last opened
  candidate: null, // Its [gallery, rank] last compared
  drafts: {}, // Conclusions and alignments not yet recorded
  ...JSON.parse(sessionStorage.getItem(KEY)),
};

addEventListener("pagehide", () => {
  const withoutUndo = (name, value) => (name === "undo" || name === "redo" ? [] : value);
  const images = JSON.parse(JSON.stringify(session.images, withoutUndo));
  sessionStorage.setItem(KEY, JSON.stringify({ ...session, images }));
});

/** Show the same screen afresh. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

export const go = (...path) => {
  location.hash = `#/${path.join("/")}`;
};
