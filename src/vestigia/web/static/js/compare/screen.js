// The Compare screen: one candidate at a time, with the examiner's conclusion beside it.

import { address, get, post } from "../api.js";
import { NOT_OPEN } from "../chooser.js";
import { conclusionFields, draftOf } from "../conclusion.js";
import { emptyState, facts, fill, h, isTyping } from "../dom.js";
import { iconButton } from "../icons.js";
import { guarded } from "../notices.js";
import {
  candidatePath,
  candidatePicture,
  isEnrolled,
  noSearchYet,
  openSearch,
  partPath,
  renamed,
  reportButtons,
  standing,
  unrecordedBanner,
} from "../searches.js";
import { session } from "../session.js";
import { Viewport } from "../viewport.js";
import { mirroredFlag, scoreOf, sentence, thresholdFlag, when } from "../words.js";
import { Alignment, alignmentPanel, nudges } from "./alignment.js";
import { pairPanes } from "./panes.js";
import { view, viewToolbar } from "./toolbar.js";

// Evidence is drawn again once the examiner has stopped nudging for this long.
const NUDGE_PAUSE_MS = 450;

const preload = (path) =>
  h("img", { src: address(path) })
    .decode()
    .catch(() => {});

export async function compareScreen(signal, id = session.search, ...wanted) {
  if (!id) return noSearchYet();
  let search = await openSearch(id);
  const all = () =>
    search.parts.flatMap((part) =>
      part.record.candidates.map((candidate) => ({ part, candidate })),
    );
  const [gallery, rank] = wanted.length
    ? [wanted[0], Number(wanted[1])]
    : (session.candidate ?? []);
  const found = all().findIndex(
    ({ part, candidate }) => part.gallery === gallery && candidate.rank === rank,
  );
  if (wanted.length && found < 0) throw new Error(NOT_OPEN);
  let place = Math.max(0, found);
  let [shown, current] = [new AbortController(), null];
  const linked = new Viewport();
  const toolbar = viewToolbar(
    () => current?.panes.refresh(),
    () => current?.panes.fit(),
  );
  const [strip, area, panel] = [h("aside.strip.dark"), h(".area"), h("aside.panel")];

  function showStrip() {
    const item = ({ part, candidate }, number) => [
      search.parts.length > 1 && candidate.rank === 1 && h("small.heading", part.name),
      stripItem(part, candidate, number === place, () => step(number - place)),
    ];
    fill(strip, all().map(item));
    strip.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  }

  function showPanel() {
    const { part, candidate } = all()[place];
    const recorded = (updated) => {
      search = updated;
      showStrip();
      showPanel();
    };
    const previous = Object.assign(
      iconButton("left", "Previous candidate (←)", () => step(-1)),
      { disabled: place === 0 },
    );
    const next = Object.assign(
      iconButton("right", "Next candidate (→)", () => step(1)),
      { disabled: place === all().length - 1 },
    );
    const heading = h(
      ".row",
      h("span.rank", candidate.rank),
      h("h1.grow", candidate.subject),
      previous,
      next,
    );
    const sections = [
      h("section.stack", heading, candidateFacts(part, candidate)),
      current?.alignmentPanel,
      conclusionPanel(part, candidate, recorded),
    ];
    fill(panel, h(".steps", sections), h("section", reportButtons(search)));
  }

  async function show() {
    const { part, candidate } = all()[place];
    session.candidate = [part.gallery, candidate.rank];
    history.replaceState(null, "", `#/compare/${id}/${part.gallery}/${candidate.rank}`);
    shown.abort();
    const { signal } = (shown = new AbortController());
    showStrip();
    // Until the next pair is ready, nothing can be concluded on the last one's pictures.
    area.inert = panel.inert = true;
    current = null;
    /** @type {any} */
    const opened = await openPair(part, candidate, linked, signal).catch((error) => ({ error }));
    if (signal.aborted) return;
    current = opened.error ? null : opened;
    fill(
      area,
      current?.panes.element ??
        emptyState("The pair cannot be shown", sentence(opened.error.message)),
    );
    toolbar.posed.hidden = !candidate.pose;
    toolbar.set({});
    current?.panes.fit();
    area.inert = panel.inert = false;
    showPanel();
  }

  function step(by) {
    if (!by || !all()[place + by]) return;
    place += by;
    guarded(show)();
  }

  function onKey(event) {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
    const key = event.key.toUpperCase();
    if (event.key in steps) step(steps[event.key]);
    else if (key === "F") toolbar.set({ flicker: !view.flicker });
    else if (key === "0") current?.panes.fit();
    else return current?.actions?.find((action) => action[2] === key)?.[3]();
    event.preventDefault();
  }

  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => shown.abort());
  await show();
  return h(".compare", strip, h("section.stage.dark", toolbar.element, area), panel);
}

async function openPair(part, candidate, linked, signal) {
  if (part.probe_erased) throw new Error("the probe's image has been erased");
  if (!isEnrolled(part, candidate))
    throw new Error(`${candidate.subject} has been removed from the gallery`);
  const path = candidatePath(part, candidate);
  const paths = { probe: `${partPath(part)}/probe`, reference: `${path}/reference` };
  const [pair] = await Promise.all([get(path), ...Object.values(paths).map(preload)]);
  if (signal.aborted) return null;
  const draft = draftOf(part, candidate.subject);
  const alignment = candidate.pose && new Alignment(pair.matrix, draft, pair.probe);
  view.inverted = pair.opposite;
  const panes = pairPanes({
    pair,
    paths,
    viewing: part.record.images[0].recipe?.viewing,
    alignment,
    view,
    linked,
    signal,
  });

  let pause;
  const drawEvidence = guarded(async () => {
    const { matrix } = draft;
    if (signal.aborted) return;
    const pictures = await post(`${path}/evidence`, { matrix });
    if (!signal.aborted && matrix === draft.matrix) panes.showEvidence(pictures);
  });
  drawEvidence();
  if (!alignment) return { panes };
  alignment.addEventListener("change", () => {
    panes.refresh();
    clearTimeout(pause);
    pause = setTimeout(drawEvidence, NUDGE_PAUSE_MS);
  });
  const actions = nudges(alignment, linked);
  return {
    panes,
    actions,
    alignmentPanel: alignmentPanel(alignment, actions, pair, view, panes.refresh),
  };
}

function stripItem(part, candidate, isCurrent, onclick) {
  const conclusion = standing(part, candidate.subject);
  return h(
    "button",
    { onclick, ariaCurrent: String(isCurrent), title: candidate.subject },
    isEnrolled(part, candidate) &&
      h("img", { src: candidatePicture(part, candidate), alt: "", loading: "lazy" }),
    h("small", h("b", candidate.rank), " ", candidate.subject),
    candidate.pose?.mirrored && mirroredFlag(),
    conclusion && h("span.tick", { title: conclusion.finding }, "✎"),
  );
}

const candidateFacts = (part, candidate) =>
  facts([
    ["Score", [scoreOf(candidate), " in ", part.name, " ", thresholdFlag(candidate)]],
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

function conclusionPanel(part, { subject }, recorded) {
  const { elements, record } = conclusionFields(part, subject);
  const last = standing(part, subject);
  const button = h("button", last ? "Record a revised conclusion" : "Record conclusion");
  const onsubmit = guarded(async (event) => {
    event.preventDefault();
    button.disabled = true;
    recorded(await record().finally(() => (button.disabled = false)));
  });
  return h(
    "form.stack",
    { onsubmit },
    h("h2", "Your conclusion"),
    elements,
    button,
    last &&
      h(
        ".banner.good",
        { role: "status" },
        `Recorded: ${last.finding}. ${last.examiner}, ${when(last.time)}.`,
      ),
    unrecordedBanner(part),
  );
}
