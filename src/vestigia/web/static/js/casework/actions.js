// What can be done with a whole search: report it, repeat it, or erase its probe.

import { address, erase, request } from "../api.js";
import { putOnBench, searchingStep } from "../bench/images.js";
import { download, h } from "../dom.js";
import { filterOf } from "../gallery/filter.js";
import { ask, guarded, tell, warn } from "../notices.js";
import { go, session } from "../session.js";
import { sentence, some } from "../words.js";
import { unrecorded } from "./opinion.js";
import { work } from "./work.js";

const TOPS = [10, 20, 50, 100];

/** `lacking` names the work in hand that the report would leave out. */
export function exportButtons({ path, query = {}, name, lacking }) {
  function button(label, exporting) {
    const run = async () => {
      element.disabled = true;
      await Promise.resolve(exporting()).finally(() => (element.disabled = false));
    };
    const askFirst = (left) =>
      ask({
        title: "Some work is not recorded",
        body: h("p", `A report holds only what is on record, so it would lack ${some(left)}.`),
        action: "Go on without it",
        submit: run,
      });
    const onclick = guarded(() => (lacking().length ? askFirst(lacking()) : run()));
    const element = h("button.grow", { onclick }, label);
    return element;
  }
  const saving = (format) => async () => {
    const response = await request("GET", address(path, { ...query, format }));
    download(`${name}.${format}`, await response.blob());
  };
  return h(
    ".row.exports",
    button("Export PDF", saving("pdf")),
    button("Export report", saving("html")),
    button("Preview", () => open(address(path, query), "_blank", "noopener")),
  );
}

export const reportButtons = ({ id }) =>
  exportButtons({ path: `/searches/${id}/report`, name: `report-${id}`, lacking: unrecorded });

/** The bench takes this search's own case, galleries, filters and options. */
export async function searchAgain(search, { record }) {
  const poses = searchingStep(record.conditions);
  await putOnBench(
    record.images.map((said) => ({ ...said, recipe: { ...said.recipe, ...poses } })),
  );
  const listed = Math.max(...search.parts.map((part) => part.record.candidates.length));
  const top = TOPS.find((each) => each >= listed) ?? TOPS.at(-1);
  Object.assign(session, { case: search.case, galleries: search.parts.map((p) => p.gallery) });
  session.options.top = top;
  for (const part of search.parts) filterOf({ id: part.gallery }).where = [...part.where];
  go("photograph");
}

export function askToErase(search, { record }) {
  const scope = search.case
    ? `Every search of it in case ${search.case} stays on record, but can no longer show it, nor can their reports.`
    : "This search, and any other of it that has no case and no conclusion, stays on record but can no longer show it.";
  ask({
    title: `Erase the stored copy of ${record.probe}?`,
    body: h("p", `${scope} Other cases keep it.`),
    action: "Erase",
    danger: true,
    async submit() {
      await work.act(async () => {
        const { notices, ...after } = await erase(`/searches/${search.id}/probe`);
        for (const notice of notices) warn(sentence(notice));
        if (!notices.length) tell("The image has been erased.");
        return after;
      });
    },
  });
}

export const caseLink = (number) =>
  number && h("a", { href: `#/cases/${encodeURIComponent(number)}` }, number);

/** For a card or a list: what is known of a conclusion. */
export const findingOf = ({ finding, withheld }) => (withheld ? "Awaiting verification" : finding);
