// The Compare screen: one candidate at a time, with the examiner's opinion beside it.

import { caseLink, findingOf, reportButtons } from "../casework/actions.js";
import { opinionFields, opinionState, recordButton, redrawn } from "../casework/form.js";
import { Opinion, standing } from "../casework/opinion.js";
import { followWork, work } from "../casework/work.js";
import { NOT_OPEN } from "../chooser.js";
import { emptyState, facts, fill, h } from "../dom.js";
import { iconButton } from "../icons.js";
import { guarded } from "../notices.js";
import {
  candidatePicture,
  isEnrolled,
  noSearchYet,
  openSearch,
  renamed,
  unrecordedBanner,
} from "../searches.js";
import { session } from "../session.js";
import { scoreOf, sentence, sideFlag, thresholdFlag } from "../words.js";
import { isMarked, openPair } from "./pair.js";
import { TOOLS, view, viewToolbar } from "./toolbar.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const TYPED_IN = "dialog, textarea, input:not([type=checkbox], [type=range])";

const all = () =>
  work.search.parts.flatMap((part) =>
    part.record.candidates.map((candidate) => ({ part, candidate })),
  );

export async function compareScreen(signal, id = session.search, ...wanted) {
  if (!id) return noSearchYet();
  await openSearch(id);
  signal.throwIfAborted();
  const [gallery, rank] = wanted.length
    ? [wanted[0], Number(wanted[1])]
    : (session.candidate ?? []);
  const found = all().findIndex(
    ({ part, candidate }) => part.gallery === gallery && candidate.rank === rank,
  );
  if (wanted.length && found < 0) throw new Error(NOT_OPEN);
  let place = Math.max(0, found);
  let [shown, current, openedAs] = [new AbortController(), null, ""];
  const toolbar = viewToolbar(() => current);
  const [strip, area, panel] = [h("aside.strip.dark"), h(".area"), h("aside.panel")];

  function showStrip() {
    const item = ({ part, candidate }, number) => [
      work.search.parts.length > 1 && candidate.rank === 1 && h("small.heading", part.name),
      stripItem(part, candidate, number === place, () => step(number - place)),
    ];
    fill(strip, all().map(item));
    strip.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  }

  const opinionNow = () => new Opinion(all()[place].part.gallery, all()[place].candidate.subject);

  /** All that the open pair rests on. If any of it changes, the pair is opened again. */
  function basis() {
    const { part, candidate } = all()[place];
    const { mark } = opinionNow().value;
    return String([part.probe_erased, isEnrolled(part, candidate), work.search.closed, mark]);
  }

  function heading({ rank, subject }) {
    const stepper = (by, icon, label) =>
      Object.assign(
        iconButton(icon, label, () => step(by)),
        { disabled: !all()[place + by] },
      );
    return h(
      ".row",
      h("span.rank", rank),
      h("h1.grow", subject),
      stepper(-1, "left", "Previous candidate (←)"),
      stepper(1, "right", "Next candidate (→)"),
    );
  }

  function markChoice(opinion, { marks }, chosen) {
    const choose = (mark) => {
      if (isMarked(opinion.value) || work.search.closed) guarded(show)(mark);
      else if (mark !== opinion.value.mark) opinion.edit({ mark, inverted: null });
    };
    const button = ({ image }, mark) =>
      h(
        "button",
        {
          title: image,
          type: "button",
          ariaPressed: String(mark === chosen),
          onclick: () => choose(mark),
        },
        `Mark ${mark + 1}`,
      );
    return marks.length > 0 && h(".segments", marks.map(button));
  }

  function showPanel(opinion, candidate, mark, { signal }) {
    const about = redrawn(
      h(".stack"),
      () => [work.search.case, opinion.part.columns[candidate.subject], opinion.part.unrecorded],
      () => [candidateFacts(opinion.part, candidate), unrecordedBanner(opinion.part)],
      signal,
    );
    const title = () => (opinion.isVerifying ? "Your verification" : "Your conclusion");
    const form = h(
      "form.steps",
      { id: "opinion" },
      h("section.stack", heading(candidate), about, markChoice(opinion, candidate, mark)),
      current && [
        h("section.stack", redrawn(h("h2"), title, title, signal), opinionFields(opinion, signal)),
        current.sections,
      ],
    );
    const record = recordButton(opinion, form, signal);
    const footer = [opinionState(opinion, signal), current && record, reportButtons(work.search)];
    fill(panel, form, h("section.stack.tight", footer));
  }

  async function show(chosenMark) {
    const [{ part, candidate }, opinion] = [all()[place], opinionNow()];
    const mark = chosenMark ?? opinion.value.mark;
    session.candidate = [part.gallery, candidate.rank];
    history.replaceState(null, "", `#/compare/${id}/${part.gallery}/${candidate.rank}`);
    shown.abort();
    const mine = (shown = new AbortController());
    showStrip();
    // Until the next pair is ready, nothing can be concluded on the last one's pictures.
    area.inert = panel.inert = true;
    [current, openedAs] = [null, basis()];
    let problem;
    const opened = await openPair(opinion, candidate, mark, mine.signal).catch((error) => {
      problem = emptyState("The pair cannot be shown", sentence(error.message));
    });
    if (mine.signal.aborted) return;
    current = opened;
    fill(area, problem ?? current.panes.element);
    area.inert = panel.inert = false;
    showPanel(opinion, candidate, mark, mine);
    toolbar.set({});
    current?.panes.fit();
  }

  function step(by) {
    if (!by || !all()[place + by]) return;
    place += by;
    guarded(show)();
  }

  function onKey(event) {
    const { target, key } = event;
    if (target.closest?.(TYPED_IN) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(STEPS, key) && !/^\S$/.test(key)) return;
    if (target.type === "range" && Object.hasOwn(STEPS, key)) return;
    // A closed list would take the key as a choice. Space opens it, for choosing by keyboard.
    if (target.matches?.("select")) target.blur();
    event.preventDefault();
    const letter = key.toUpperCase();
    const tool = Object.keys(TOOLS).find((name) => TOOLS[name][1] === letter);
    if (Object.hasOwn(STEPS, key)) step(STEPS[key]);
    else if (tool) toolbar.set({ tool });
    else if (letter === "F") toolbar.set({ flicker: !view.flicker });
    else if (key === "0") current?.panes.fit();
    else if (key === "1") current?.panes.showOwnPixels();
    else current?.actions.find((action) => action[2] === letter)?.[3]();
  }

  function follow({ type }) {
    if (!all()[place]) return;
    if (basis() !== openedAs) return guarded(show)();
    if (type === "change") showStrip();
    toolbar.refresh();
  }

  addEventListener("keydown", onKey, { signal });
  work.addEventListener("edit", follow, { signal });
  followWork(follow, signal);
  signal.addEventListener("abort", () => shown.abort());
  await show();
  return h(".compare", strip, h("section.stage.dark", toolbar.element, area), panel);
}

function stripItem(part, candidate, isCurrent, onclick) {
  const conclusion = standing(part, candidate.subject);
  return h(
    "button",
    { onclick, ariaCurrent: String(isCurrent), title: candidate.subject },
    isEnrolled(part, candidate) &&
      h("img", { src: candidatePicture(part, candidate), alt: "", loading: "lazy" }),
    h("small", h("b", candidate.rank), " ", candidate.subject),
    sideFlag(candidate),
    conclusion && h("span.tick", { title: findingOf(conclusion) }, "✎"),
  );
}

const candidateFacts = (part, candidate) =>
  facts([
    ["Probe", [part.record.probe, work.search.case && [", case ", caseLink(work.search.case)]]],
    ["Score", [scoreOf(candidate), " in ", part.name, " ", thresholdFlag(candidate)]],
    ["Foot", candidate.foot && `The ${candidate.foot} foot`],
    ["Now called", renamed(part, candidate)],
    ["Same pattern", candidate.same_pattern_as.join(", ")],
    ["Sample", candidate.sample !== candidate.subject && candidate.sample],
    ...(isEnrolled(part, candidate) ? Object.entries(part.columns[candidate.subject]) : []),
    [
      "Parts",
      Object.entries(candidate.parts)
        .map(([name, value]) => `${name} ${Number(value.toPrecision(3))}`)
        .join(", "),
    ],
  ]);
