// Messages and questions that appear over any screen.

import { h } from "./dom.js";
import { iconButton } from "./icons.js";
import { sentence } from "./words.js";

const GOOD_NEWS_MS = 4000;
const MOST_SHOWN = 5;
const area = document.querySelector("#notices");

function show(kind, role, text) {
  const notice = h(`.notice.${kind}`, { role }, h("span", text));
  notice.append(iconButton("close", "Dismiss", () => notice.remove()));
  [...area.children].find((other) => other.textContent === text)?.remove();
  area.append(notice);
  if (area.children.length > MOST_SHOWN) area.firstChild.remove();
  return notice;
}

export function tell(text) {
  const notice = show("good", "status", text);
  setTimeout(() => notice.remove(), GOOD_NEWS_MS);
}

/** It stays until it is dismissed. */
export const warn = (text) => show("bad", "alert", text);

export const clearWarnings = () =>
  area.querySelectorAll(".bad").forEach((notice) => notice.remove());

/** The action, with any failure shown in the page. */
export const guarded =
  (action) =>
  async (...values) => {
    try {
      return await action(...values);
    } catch (error) {
      warn(sentence(error.message));
    }
  };

/** A modal form. It closes once `submit` succeeds; a failure is shown and nothing typed is lost. */
export function ask({ title, body, action, danger = false, wide = false, submit, extra = null }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h(danger ? "button.danger" : "button.primary", action);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.disabled) return;
    [confirm.disabled, problem.textContent] = [true, ""];
    try {
      await submit();
      dialog.close();
    } catch (error) {
      if (dialog.open) problem.textContent = sentence(error.message);
      else warn(sentence(error.message));
    }
    confirm.disabled = false;
  }
  const form = h(
    "form.stack",
    { onsubmit },
    h("h2", title),
    body,
    problem,
    h(".row.end", extra, cancel, confirm),
  );
  const dialog = h(
    wide ? "dialog.wide" : "dialog",
    { onclose: () => dialog.remove(), ariaLabel: title },
    form,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
