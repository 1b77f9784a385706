// The form for an opinion. Its controls are views of the work in hand.

import { bound, checkbox, field, fill, h, select } from "../dom.js";
import { ask, guarded } from "../notices.js";
import { session } from "../session.js";
import { sentence, when } from "../words.js";
import { Opinion } from "./opinion.js";
import { work } from "./work.js";

/** `draw` now and on every edit, but only if what `key` gives has changed, so focus is kept. */
export function redrawn(element, key, draw, signal, alsoFollowing = null) {
  let shown;
  function refresh() {
    const now = JSON.stringify(key());
    if (now !== shown) fill(element, draw());
    shown = now;
    for (const control of element.querySelectorAll("input, select, textarea")) control.sync?.();
  }
  work.watch(refresh, signal);
  alsoFollowing?.addEventListener("change", refresh, { signal });
  refresh();
  return element;
}

function fields(opinion) {
  const drafted = (name, control, also = {}) =>
    bound(
      control,
      () => opinion.value[name],
      (value) => opinion.edit({ [name]: value, ...also }),
    );
  const own = (name, control) =>
    bound(
      control,
      () => opinion[name],
      (value) => (opinion[name] = value),
    );
  const { scales, isVerifying, value } = opinion;
  // What was recorded stays on offer, even if the laboratory has since dropped it.
  const choices = (names, chosen, none) =>
    [...new Set([...names, chosen])].map((name) => [name, name || none]);
  const scale = scales.find(({ name }) => name === value.scale);
  const findings = (scale ? [scale] : scales).flatMap((each) => each.findings);
  const names = (all) => all.map(({ name }) => name);
  const scaleList = select(choices(names(scales), value.scale, "None"), { disabled: isVerifying });
  const findingList = select(choices(["", ...names(findings)], value.finding, "Choose…"));
  const blind = checkbox("Withhold for a blind verification");
  if (work.search.always_blind) Object.assign(blind.control, { checked: true, disabled: true });
  else drafted("blind", blind.control);
  const examiner = h("input", { required: true, pattern: ".*\\S.*", title: "A name" });
  return [
    // A finding has a whole line, since two may differ only in their last words.
    field("Finding", drafted("finding", Object.assign(findingList, { required: true }))),
    (scales.length > 1 || !scale) &&
      h("label.row", h("span.quiet", "Scale"), drafted("scale", scaleList, { finding: "" })),
    field("Notes", drafted("notes", h("textarea", { rows: 2 }))),
    h(
      ".row",
      field(isVerifying ? "Verifier" : "Examiner", own("examiner", examiner)),
      !isVerifying && field("Case", own("case", h("input"))),
    ),
    !isVerifying && blind,
  ];
}

export const opinionFields = (opinion, signal) =>
  redrawn(
    h(".stack"),
    () => [opinion.isVerifying, opinion.value.scale, opinion.standing?.number, opinion.scales],
    () => fields(opinion),
    signal,
  );

export function askWithReason({ title, text, action, needsReason = true, submit }) {
  const examiner = h("input", { required: true, value: session.examiner });
  const reason = h("input", { required: needsReason });
  ask({
    title,
    body: [h("p", text), field("Your name", examiner), field("Reason", reason)],
    action,
    submit: () => submit(examiner.value, reason.value),
  });
}

const link = (text, onclick) => h("button.link", { type: "button", onclick }, text);

const signed = ({ finding, examiner, time }) => `${finding}. ${examiner}, ${when(time)}.`;

function recordedState(opinion) {
  const { standing: last, isVerifying, isChanged } = opinion;
  const remarking = (action, said) => () =>
    askWithReason({ ...said, submit: (...by) => opinion.remark(action, last.number, ...by) });
  const withdraw = remarking("withdrawals", {
    title: "Withdraw this conclusion?",
    text: "It stays on record as withdrawn, and no earlier one takes its place.",
    action: "Withdraw",
  });
  const disclose = remarking("disclosures", {
    title: "Show the withheld conclusion?",
    text: "It can then no longer be verified blind, and the report will say so.",
    action: "Disclose",
  });
  const isOpen = !work.search.closed;
  if (last.withheld)
    return h(
      ".banner.stack.tight",
      `${last.examiner} recorded a conclusion. It is withheld until it is verified.`,
      isOpen && link("Disclose…", disclose),
    );
  return h(
    isChanged || last.verifications.some(({ agrees }) => !agrees)
      ? ".banner.stack.tight"
      : ".banner.good.stack.tight",
    `${isChanged ? "On record" : "Recorded"}: ${signed(last)}`,
    last.verifications.map((second) =>
      h(
        second.agrees ? "span" : "b",
        `${second.agrees ? "Verified" : "Disputed"}: ${signed(second)}`,
      ),
    ),
    isOpen &&
      !isVerifying &&
      h(
        ".row",
        link("Verify", () => opinion.startVerifying()),
        link("Withdraw…", withdraw),
      ),
  );
}

function savingState(opinion) {
  const { part, draftName } = opinion;
  const problem = work.problem(part, draftName);
  if (problem?.status === 409)
    return h(
      ".banner.caution.stack.tight",
      "This was changed in another window too.",
      h(
        ".row",
        link("Keep mine", () => work.settle(part, draftName, { keepMine: true })),
        link("Take theirs", () => work.settle(part, draftName, { keepMine: false })),
      ),
    );
  if (problem) return h(".banner.caution", `Not saved. ${sentence(problem.message)}`);
  const discard = () =>
    ask({
      title: "Discard what has not been recorded?",
      body: h("p", "The finding, notes, alignment and markings go back to what is on record."),
      action: "Discard",
      danger: true,
      submit: () => opinion.discard(),
    });
  const text = opinion.isOvertaken ? "The record changed after you began." : "Not recorded yet.";
  return opinion.isChanged && h(".banner.caution", h("span.grow", text), link("Discard…", discard));
}

/** What is on record, and whether what the form shows differs from it. */
export const opinionState = (opinion, signal) =>
  redrawn(
    h(".stack.tight", { role: "status" }),
    () => {
      const { standing, isVerifying, isChanged, isOvertaken, part, draftName } = opinion;
      const problem = work.problem(part, draftName)?.message;
      return [standing, isVerifying, isChanged, isOvertaken, problem, work.search.closed];
    },
    () => [
      opinion.standing && recordedState(opinion),
      savingState(opinion),
      work.search.closed && h(".banner.caution", `Case ${work.search.case} is closed.`),
    ],
    signal,
  );

export function recordLabel({ isVerifying, standing }) {
  if (isVerifying) return "Record verification";
  return standing ? "Record a revised conclusion" : "Record conclusion";
}

/** Before it supersedes a conclusion that the examiner may not know of, it asks. */
export async function recordAsking(opinion) {
  const { isVerifying } = opinion;
  try {
    await opinion.record();
  } catch (error) {
    // A refusal may be news: of another's conclusion, a removal or the case's closing.
    if (error.status) await work.open(work.search.id);
    if (error.status !== 409 || isVerifying || opinion.isVerifying) throw error;
    const known = opinion.part.conclusions.map(({ number }) => number);
    ask({
      title: "Supersede another conclusion?",
      body: h("p", `${sentence(error.message)}. That stays on record, but no longer stands.`),
      action: "Supersede",
      submit: () => opinion.record(known),
    });
  }
}

/** The button for a form that it stands outside of. There is nothing to press while nothing has changed. */
export function recordButton(opinion, form, signal) {
  let isBusy = false;
  const button = h("button.primary");
  button.setAttribute("form", form.id);
  function refresh() {
    button.textContent = isBusy ? "Recording…" : recordLabel(opinion);
    const isDone = opinion.standing && !opinion.isChanged && !opinion.isVerifying;
    form.inert = isBusy; // What was typed meanwhile would be neither recorded nor kept
    button.disabled = isBusy || work.search.closed || Boolean(isDone);
  }
  form.onsubmit = guarded(async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    isBusy = true;
    refresh();
    await recordAsking(opinion).finally(() => {
      isBusy = false;
      refresh();
    });
  });
  work.watch(refresh, signal);
  refresh();
  return button;
}

export function askToConclude(part) {
  const [opinion, open] = [new Opinion(part.gallery, null), new AbortController()];
  const dialog = ask({
    title: `Conclusion on the search of ${part.name}`,
    body: [opinionState(opinion, open.signal), opinionFields(opinion, open.signal)],
    action: recordLabel(opinion),
    submit: () => recordAsking(opinion),
  });
  const relabel = () => (dialog.querySelector(".primary").textContent = recordLabel(opinion));
  work.watch(relabel, open.signal);
  dialog.addEventListener("close", () => open.abort());
}
