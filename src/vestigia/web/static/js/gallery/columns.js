// Rows of a column's name and its value, with a spare one always at the end.

import { h } from "../dom.js";

/** `read` gives { name: value }. It throws rather than drop what was typed. */
export function columnFields(label, present = {}, { clearing = false } = {}) {
  const rows = h(".stack.tight");
  function addRow(name = "", value = "") {
    const pair = [
      h("input", { value: name, readOnly: Boolean(name), ariaLabel: "Column" }),
      h("input", { value, ariaLabel: name || "Value" }),
    ];
    if (!name) [pair[0].placeholder, pair[1].placeholder] = ["Column, such as brand", "Value"];
    const row = h(".row", { oninput: () => row === rows.lastChild && addRow() }, pair);
    rows.append(row);
  }
  for (const pair of Object.entries(present)) addRow(...pair);
  addRow();

  function read() {
    const pairs = [...rows.children]
      .map((row) => [...row.children].map(({ value }) => value.trim()))
      .filter(([name, value]) => name || value);
    for (const [name, value] of pairs) {
      if (!name) throw new Error(`the value “${value}” needs a column's name beside it`);
      if (!value && !clearing) throw new Error(`the column “${name}” needs a value`);
      if (pairs.filter(([other]) => other.toLowerCase() === name.toLowerCase()).length > 1)
        throw new Error(`the column “${name}” is there twice`);
    }
    return Object.fromEntries(pairs.filter(([name, value]) => present[name] !== value));
  }

  return { element: h(".field", h("span", label), rows), read };
}
