// Opening one pair: its panes, and the parts of the panel that belong to its pictures.

import { get, post } from "../api.js";
import { work } from "../casework/work.js";
import { fill, h } from "../dom.js";
import { guarded } from "../notices.js";
import { candidatePath, isEnrolled } from "../searches.js";
import { Alignment, alignmentPanel, nudges } from "./alignment.js";
import { Markings, markingsPanel } from "./markings.js";
import { pairPanes } from "./panes.js";
import { loadTiling } from "./tiled.js";

// Evidence is drawn again once the examiner has stopped nudging for this long.
const NUDGE_PAUSE_MS = 450;

export const isMarked = ({ matrix, features, measurements }) =>
  Boolean(matrix || features.length || measurements.length);

const UNMARKED = { matrix: null, inverted: null, features: [], measurements: [] };

const onlyToLookAt = (value) => ({ value, edit() {}, editMarking() {} });

export async function openPair(written, candidate, mark, signal) {
  const { part } = written;
  if (part.probe_erased) throw new Error("the probe's image has been erased");
  if (!isEnrolled(part, candidate))
    throw new Error(`the candidate ${candidate.subject} has been removed from the gallery`);
  const path = candidatePath(part, candidate);
  const about = (what) => `${path}${what}?mark=${mark}`;
  const [pair] = await Promise.all([get(about("")), loadTiling()]);
  signal.throwIfAborted();
  // An opinion is aligned and marked on just one of a probe's marks.
  const isOwnMark = written.value.mark === mark;
  const fixed = onlyToLookAt(isOwnMark ? written.value : UNMARKED);
  const opinion = isOwnMark && !work.search.closed ? written : fixed;
  const alignment = pair.matrix && new Alignment(pair, opinion);
  const markings = new Markings(opinion, pair, about("/lengths"));
  const isInverted = () => opinion.value.inverted ?? pair.opposite;
  const viewing = part.record.images[mark].recipe?.viewing;
  const panes = pairPanes({ pair, path, mark, viewing, alignment, markings, isInverted, signal });

  const figures = h("section.stack");
  let [pause, drawnFor] = [0, undefined];
  const drawEvidence = guarded(async () => {
    const asked = { matrix: opinion.value.matrix };
    const isWanted = () => !signal.aborted && JSON.stringify(asked.matrix) === drawnFor;
    const pictures = isWanted() && (await post(about("/evidence"), asked));
    if (!isWanted()) return;
    panes.showEvidence(pictures);
    const { statements } = await post(about("/figures"), asked);
    const lines = statements.map((statement) => h("small", statement));
    if (isWanted()) fill(figures, lines.length > 0 && [h("h2", "The software's figures"), lines]);
  });
  function follow() {
    panes.refresh();
    const [before, matrix] = [drawnFor, JSON.stringify(opinion.value.matrix)];
    if (matrix === before) return;
    drawnFor = matrix;
    fill(figures);
    clearTimeout(pause);
    pause = setTimeout(drawEvidence, before ? NUDGE_PAUSE_MS : 0);
  }
  work.watch(follow, signal);
  markings.addEventListener("change", panes.refresh, { signal });
  follow();

  const actions = alignment ? nudges(alignment, panes.viewport) : [];
  const elsewhere = `Your alignment and markings are on mark ${written.value.mark + 1}.`;
  const sections = isOwnMark
    ? [markingsPanel(markings, signal), alignment && alignmentPanel(alignment, actions, signal)]
    : [h("section", h("small", `This mark can only be looked at. ${elsewhere}`))];
  return { panes, opinion, actions, isInverted, sections: [...sections, figures] };
}
