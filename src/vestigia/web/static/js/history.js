// The History screen.

import { get } from "./api.js";
import { chooseGallery } from "./chooser.js";
import { emptyState, h } from "./dom.js";
import { guarded } from "./notices.js";
import { sentence, when } from "./words.js";

const PAGE_EVENTS = 100;
const NOUNS = {
  enroll: "Enrolment",
  create: "Creation",
  remove: "Removal",
  erase: "Image erased",
  release: "Image taken out",
  more: "More candidates",
  filing: "Moved to a case",
  calibrate: "Calibration",
};

const row = ({ time, action, summary, search, status }) =>
  h(
    "tr",
    h("td.quiet", when(time)),
    h(
      "td",
      h(
        `span.flag.${action === "conclusion" && !status ? "concluded" : "plain"}`,
        NOUNS[action] ?? sentence(action),
      ),
    ),
    h("td.grow", summary, status && [" ", h("span.flag.waiting", sentence(status))]),
    h("td", search && h("a", { href: `#/candidates/${search}` }, "Reopen")),
  );

export async function historyScreen(signal, id) {
  const [gallery, chooser] = await chooseGallery("history", id, signal);
  const rows = h("tbody");
  let before = "";
  async function more() {
    const events = await get(`/galleries/${gallery.id}/history?limit=${PAGE_EVENTS}${before}`);
    rows.append(...events.map(row));
    earlier.hidden = events.length < PAGE_EVENTS;
    before = `&before=${events.at(-1)?.number}`;
  }
  const earlier = h("button", { onclick: guarded(more) }, "Show earlier");
  await more();
  const nothing = emptyState(
    "Nothing has happened yet",
    "Every enrolment, edit, removal, search and conclusion will be listed here.",
  );
  return h(
    "section.page",
    h(".row", h("h1.grow", "History"), chooser),
    rows.children.length ? [h("table", rows), earlier] : nothing,
  );
}
