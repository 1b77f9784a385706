// The Cases screen: finding a case in any open gallery, and one case's page.

import { get, put } from "../api.js";
import { emptyState, fill, h } from "../dom.js";
import { guarded } from "../notices.js";
import { redraw, session } from "../session.js";
import { counted, sentence, when } from "../words.js";
import { caseLink, exportButtons } from "./actions.js";
import { askWithReason } from "./form.js";

const [PAGE_CASES, MOST_CASES] = [30, 1000];
const TYPING_PAUSE_MS = 150;
const MATCHES = { search: "Search number", file: "File name", candidate: "Listed as a candidate" };

const stateFlag = (state) =>
  state && h(state === "open" ? "span.flag.good" : "span.flag", sentence(state));

export const casesScreen = (signal, number) =>
  number ? casePage(decodeURIComponent(number)) : finder(signal);

async function finder(signal) {
  const results = h(".stack");
  const words = h("input", {
    type: "search",
    value: session.wanted,
    ariaLabel: "Find a case",
    placeholder: "Case number, file name, examiner, subject or search number",
  });
  async function show(limit = PAGE_CASES) {
    const text = (session.wanted = words.value);
    const found = await get(`/cases?${new URLSearchParams({ text, limit: String(limit) })}`);
    if (text !== words.value) return;
    const more = guarded(() => show(Math.min(MOST_CASES, 3 * limit)));
    const nothing = text.trim()
      ? emptyState("Nothing matches", "Only the open galleries are looked in.")
      : emptyState("There are no cases yet", "Type a case number when you search a photograph.");
    fill(
      results,
      found.length ? h("table", h("tbody", found.map(foundRow))) : nothing,
      found.length === limit && limit < MOST_CASES && h("button", { onclick: more }, "Show more"),
    );
  }
  let pause;
  words.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(guarded(show), TYPING_PAUSE_MS);
  };
  await show();
  setTimeout(() => signal.aborted || words.focus());
  return h("section.page", h(".row", h("h1", "Cases"), words), results);
}

const foundRow = ({ case: number, search, matched, state, exhibits, searches, time }) =>
  h(
    "tr",
    h("td", caseLink(number) || h("a", { href: `#/candidates/${search}` }, "In no case")),
    h("td", stateFlag(state)),
    h("td.grow", exhibits),
    h("td.quiet", matched !== "case" && (MATCHES[matched] ?? sentence(matched))),
    h("td.quiet", `${searches} ${searches === 1 ? "search" : "searches"}`),
    h("td.quiet", when(time)),
  );

async function casePage(number) {
  const found = await get(`/case?${new URLSearchParams({ number })}`);
  const isOpen = found.state === "open";
  const action = isOpen ? "Close case" : "Reopen case";
  const change = () =>
    askWithReason({
      title: `${action} ${found.case}?`,
      text: isOpen ? "Nothing can be searched or concluded in it until it is reopened." : "",
      action,
      needsReason: !isOpen,
      async submit(examiner, reason) {
        await put("/case", { number, state: isOpen ? "closed" : "open", examiner, reason });
        redraw();
      },
    });
  const inHand = found.searches.filter((part) => part.in_hand);
  const exports = exportButtons({
    path: "/case/report",
    query: { number },
    name: `case-${found.case}`,
    lacking: () => [...new Set(inHand.map(({ probe }) => `the work in hand on ${probe}`))],
  });
  const exhibit = ({ name, page, sha256, searches }) => [
    h(".row", h("h2", page ? `${name} page ${page}` : name), h("code.quiet.away", sha256)),
    h(
      "table",
      h("tbody", found.searches.filter((p) => searches.includes(p.search)).map(searchRow)),
    ),
  ];
  return h(
    "section.page",
    h(
      ".row.wrap",
      h("h1", `Case ${found.case}`),
      stateFlag(found.state),
      h("span.quiet.grow", counted(found.exhibits.length, "exhibit")),
      exports,
      h("button", { onclick: change }, `${action}…`),
    ),
    found.changes.map(({ state, examiner, reason, time }) =>
      h(
        "p.quiet",
        `${state === "open" ? "Reopened" : "Closed"} by ${examiner}, ${when(time)}. ${reason}`,
      ),
    ),
    found.exhibits.map(exhibit),
  );
}

function searchRow({ search, gallery, time, conclusions, in_hand }) {
  const line = ({ subject, finding, withheld, examiner, status, verification }) =>
    h(
      status === "standing" ? ".row" : ".row.quiet",
      h(
        "span",
        `${subject ?? "The whole search"}: ${withheld ? "withheld" : finding}, by ${examiner}`,
      ),
      h(
        { verified: "span.flag.good", disputed: "span.flag.waiting" }[
          status === "standing" && verification
        ] ?? "span.flag",
        sentence(status === "standing" ? verification : status),
      ),
    );
  return h(
    "tr",
    h("td", h("a", { href: `#/candidates/${search}` }, search)),
    h("td", gallery),
    h(
      "td.grow",
      h(
        ".stack.tight",
        conclusions.length ? conclusions.map(line) : h("span.quiet", "No conclusion"),
      ),
    ),
    h("td", in_hand && h("span.flag.waiting", "Work in hand")),
    h("td.quiet", when(time)),
  );
}
