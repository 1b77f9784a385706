// Long work that goes on while the user is on another screen.

import { erase, get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { guarded } from "./notices.js";

// Most jobs end at once, so the first looks come quickly.
const [FIRST_POLL_MS, POLL_MS] = [20, 250];

/** Each is { action, gallery, status, stage, done, total, error, result }, oldest first. */
export const tasks = [];
export const taskEvents = new EventTarget();

/** @type {(task: any) => boolean} */
export const isActive = ({ status }) => status === "waiting" || status === "running";

export function update(task, changes) {
  Object.assign(task, changes);
  if (!tasks.includes(task)) tasks.push(task);
  const active = tasks.find(isActive);
  fill(document.querySelector("#activity"), active && [progressText(active), progressBar(active)]);
  taskEvents.dispatchEvent(new CustomEvent("change", { detail: task }));
}

/** Keep `task` up to date with a job on the server, until that ends. Resolves to `task`. */
export async function follow(task, job) {
  let pause = FIRST_POLL_MS;
  try {
    for (update(task, job); isActive(task); update(task, await get(`/jobs/${job.id}`))) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      pause = Math.min(2 * pause, POLL_MS);
    }
  } catch (error) {
    update(task, { status: "failed", error: error.message });
  }
  return task;
}

/** Pick up the jobs of before a reload, or of another window, and drop those dismissed there. */
export async function resume() {
  const known = tasks.filter((task) => task.id && !task.dismissed && !isActive(task));
  const jobs = await get("/jobs");
  for (const task of known)
    if (!jobs.some(({ id }) => id === task.id)) update(task, { dismissed: true });
  for (const job of jobs) {
    const task = tasks.find(({ id }) => id === job.id);
    if (!task || (task.status === "asking" && job.status !== "asking")) follow(task ?? {}, job);
  }
}

export async function dismiss(task) {
  if (task.id) await post(`/jobs/${task.id}/dismissal`);
  update(task, { dismissed: true });
}

const progressText = ({ stage, done, total }) =>
  total > 1 ? `${stage} ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : stage;

const progressBar = ({ done, total }) =>
  h("progress", total > 1 ? { value: done, max: total } : {});

/** It is updated in place, so that its button stays under the pointer. */
export function progressLine(task) {
  const stop = guarded(() =>
    task.id ? erase(`/jobs/${task.id}`) : update(task, { status: "stopped" }),
  );
  task.line ??= h(".banner", h(".row.grow"), h("button", { onclick: stop }, "Stop"));
  fill(task.line.firstChild, progressBar(task), progressText(task));
  return task.line;
}
