// A gallery's filter. Its tests go with it to searches, links and exports.

import { post } from "../api.js";
import { field, fill, h, select } from "../dom.js";
import { iconButton } from "../icons.js";
import { ask } from "../notices.js";
import { session } from "../session.js";

const TYPING_PAUSE_MS = 120;
const OPERATORS = {
  "=": "is",
  "!=": "is not",
  ">=": "is at least",
  "<=": "is at most",
  ">": "is above",
  "<": "is below",
};

/** { words, where }, in which each test is [column, operator, value]. */
export const filterOf = ({ id }) => (session.filters[id] ??= { words: "", where: [] });

export const testText = ([column, operator, value]) =>
  `${column} ${OPERATORS[operator]} ${value || "empty"}`;

function chip(filter, test, changed) {
  const drop = () => {
    filter.where = filter.where.filter((other) => other !== test);
    changed();
  };
  return h(
    "span.flag.test",
    h("span", testText(test)),
    iconButton("close", `Drop the filter ${testText(test)}`, drop),
  );
}

/** For another screen: what narrows this gallery there, and what does not. */
export function appliedFilter(gallery) {
  const [filter, element] = [filterOf(gallery), h(".row.wrap.applied")];
  const show = () =>
    fill(
      element,
      filter.where.map((test) => chip(filter, test, show)),
      filter.words.trim() &&
        h(
          "small",
          `The typed text “${filter.words}” is not applied here. Use Add a filter for that.`,
        ),
    );
  return show();
}

function askForTest(gallery, columns, changed) {
  const names = [...Object.keys(columns), "subject", "sample"];
  const column = select(names.map((name) => [name, name]));
  const operator = select(Object.entries(OPERATORS), { ariaLabel: "Comparison" });
  const value = h("input", { placeholder: "Text, a number or a date", autofocus: true });
  ask({
    title: "Show only samples whose",
    body: [h(".row.bottom", field("Column", column), operator), field("Value", value)],
    action: "Add filter",
    async submit() {
      const filter = filterOf(gallery);
      const where = [...filter.where, [column.value, operator.value, value.value.trim()]];
      await post(`/galleries/${gallery.id}/samples`, { where, limit: 0 });
      filter.where = where;
      changed();
    },
  });
}

/** The controls above the grid. `show` takes each column's values, counted. */
export function filterBar(gallery, changed) {
  const [filter, controls] = [filterOf(gallery), h(".tests")];
  const words = h("input", {
    type: "search",
    placeholder: "Filter by any text",
    ariaLabel: "Filter",
    value: filter.words,
  });
  let pause;
  words.oninput = () => {
    filter.words = words.value;
    clearTimeout(pause);
    pause = setTimeout(changed, TYPING_PAUSE_MS);
  };

  function show(columns) {
    const again = () => {
      show(columns);
      changed();
    };
    const inLists = [];
    function list([name, counts]) {
      const test = filter.where.find(
        ([column, operator, value]) =>
          column === name && operator === "=" && Object.hasOwn(counts, value),
      );
      inLists.push(test);
      const options = Object.entries(counts).map(([text, samples]) => [
        text,
        `${text} (${samples.toLocaleString("en")})`,
      ]);
      let shown = test;
      function onchange({ target }) {
        filter.where = filter.where.filter((other) => other !== shown);
        if (target.value) filter.where.push((shown = [name, "=", target.value]));
        changed();
      }
      const properties = { ariaLabel: name, value: test?.[2] ?? "", onchange };
      return options.length > 0 && select([["", `Any ${name}`], ...options], properties);
    }
    const lists = Object.entries(columns).map(list);
    const others = filter.where.filter((test) => !inLists.includes(test));
    fill(
      controls,
      lists,
      others.map((test) => chip(filter, test, again)),
      h("button.link", { onclick: () => askForTest(gallery, columns, again) }, "Add a filter"),
    );
  }

  return { elements: [words, controls], show };
}
