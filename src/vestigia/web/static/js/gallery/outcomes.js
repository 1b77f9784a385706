// What became of each piece of work on a gallery. It is shown until it is dismissed.

import { address, post } from "../api.js";
import { h } from "../dom.js";
import { iconButton } from "../icons.js";
import { guarded } from "../notices.js";
import { dismiss, follow, isActive, progressLine, tasks } from "../tasks.js";
import { counted, inPageTerms, sentence, some } from "../words.js";
import { startEdits } from "./editing.js";

const MOST_LINES = 500;
const NOUNS = { enroll: "Enrolment", edit: "Edit", remove: "Removal" };

function enrolled({ added, already_enrolled, failures, stopped }) {
  return [
    stopped ? `Stopped after enrolling ${counted(added, "sample")}.` : "",
    stopped ? "Add the same files again to go on." : `Enrolled ${counted(added, "sample")}.`,
    already_enrolled ? `${already_enrolled.toLocaleString("en")} already there.` : "",
    failures.length ? `${counted(failures.length, "file")} could not be used.` : "",
  ]
    .filter(Boolean)
    .join(" ");
}

function edited({ samples, changes }) {
  if (samples) return `Changed ${counted(samples, "sample")}.`;
  return changes.length ? "Changed the grouping of patterns." : "Nothing needed changing.";
}

const SUMMARIES = {
  enroll: enrolled,
  edit: edited,
  remove: ({ removed, erased }) =>
    `Removed ${counted(removed, "sample")}${erased ? "" : ", but could not erase everything"}.`,
  export: ({ samples, subjects }) =>
    `Exported ${counted(samples, "sample")} of ${counted(subjects, "subject")}.`,
  rebuild: ({ samples }) => `Rebuilt ${counted(samples, "sample")}.`,
};

export function outcomeText({ action, error, result }) {
  if (error) return `${NOUNS[action] ?? sentence(action)} failed: ${inPageTerms(error)}`;
  if (!result) return "Stopped. Nothing was changed.";
  const hits = result.hits ? ` ${counted(result.hits, "new hit")}: see Hits.` : "";
  return SUMMARIES[action](result) + hits;
}

export const problemsOf = ({ result }) => [
  ...(result?.failures ?? []).map(({ sample, error }) => `${sample}: ${error}`),
  ...(result?.notices ?? result?.notes ?? []),
];

export function listOf(lines) {
  const more = lines.length - MOST_LINES;
  const shown = [...lines.slice(0, MOST_LINES), more > 0 && `and ${counted(more, "more line")}`];
  const items = shown.filter(Boolean).map((line) => h("li", inPageTerms(line)));
  return items.length > 0 && h("ul", items);
}

export const exportLink = (task) =>
  h("a.button", { href: address(`/jobs/${task.id}/file`), download: "" }, "Download");

function groupButton(task, { subject, others }) {
  const button = h("button", `Group ${subject} with ${some(others)}`);
  const edits = [subject, ...others.slice(1)].map((each) => ({
    subject: each,
    same_pattern_as: others[0],
  }));
  button.onclick = guarded(async () => {
    await startEdits({ id: task.gallery }, edits);
    button.remove();
  });
  return button;
}

function outcomeLine(task) {
  const problems = problemsOf(task);
  const repeats = task.result?.same_pattern ?? [];
  const tone = problems.length || task.status !== "done" ? "caution" : "good";
  return h(
    `.banner.${tone}`,
    { role: "status" },
    h(
      ".grow",
      outcomeText(task),
      listOf(problems),
      repeats.length > 0 &&
        h(
          ".row.wrap",
          repeats.map((repeat) => groupButton(task, repeat)),
        ),
    ),
    task.action === "export" && task.status === "done" && exportLink(task),
    iconButton(
      "close",
      "Dismiss",
      guarded(() => dismiss(task)),
    ),
  );
}

function questionLine(task) {
  const { clashes } = task.result;
  const answer = (on_clash) =>
    guarded(async () => follow(task, await post(`/jobs/${task.id}/answer`, { on_clash })));
  return h(
    ".banner.caution",
    { role: "status" },
    h(
      ".grow",
      `Nothing has been added yet. The other collection has different samples under ` +
        `${counted(clashes.length, "ID")} that this gallery uses: ${some(clashes)}. ` +
        "Are they the same subjects?",
    ),
    h("button.primary", { onclick: answer("apart") }, "Keep them apart"),
    h("button", { onclick: answer("merge") }, "Merge them"),
    h("button", { onclick: guarded(() => dismiss(task)) }, "Cancel"),
  );
}

function lineOf(task) {
  if (isActive(task)) return progressLine(task);
  if (task.shown?.status !== task.status) {
    const line = task.status === "asking" ? questionLine(task) : outcomeLine(task);
    task.shown = { status: task.status, line };
  }
  return task.shown.line;
}

/** The latest comes first. Of those that ended with nothing to attend to, only it is kept. */
export function taskLines(gallery) {
  const own = tasks.filter(
    (task) => task.gallery === gallery.id && task.action !== "link" && !task.dismissed,
  );
  const isSpent = (task) =>
    task.status === "done" && task.action !== "export" && !problemsOf(task).length;
  return own
    .filter((task) => task === own.at(-1) || !isSpent(task))
    .map(lineOf)
    .reverse();
}
