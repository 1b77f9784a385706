// Building elements. Text only ever becomes text nodes, so no name can turn into markup.

const MENU_WIDTH_PX = 200;

const present = (child) => child || child === 0;

/** Replace an element's children. Lists are flattened, and empty values are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** `fill`, unless the same elements are there already: that keeps their focus and scrolling. */
export function keepFilled(element, children) {
  const same =
    children.length === element.children.length &&
    children.every((child, n) => child === element.children[n]);
  if (!same) fill(element, children);
}

/** h("button.primary", { onclick }, "Search"). The properties may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  fill(element, rest); // First, so that a select's value finds its option.
  const { style, ...others } = properties;
  Object.assign(element.style, style);
  return Object.assign(element, others);
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export const field = (label, control) => h("label.field", h("span", label), control);

export const checkbox = (label, properties) =>
  h("label.check", h("input", { type: "checkbox", ...properties }), h("span", label));

/** Tie a control to a value that is kept elsewhere. Its `sync` shows that value again. */
export function bound(control, read, write) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control.oninput = control.onchange = () =>
    control[property] !== read() && write(control[property]);
  control.sync = () => control[property] !== read() && (control[property] = read());
  return control;
}

export const positiveNumber = (properties) =>
  h("input", { type: "number", min: 0.1, step: "any", ...properties });

export const slider = (min, max, step, properties) =>
  h("input", { type: "range", min, max, step, ...properties });

/** `options` are [value, text] pairs. */
export const select = (options, properties) =>
  h(
    "select",
    properties,
    options.map(([value, text]) => h("option", { value }, text)),
  );

/** A list of [name, value] pairs. Those without a value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs
      .filter(([, value]) => present(value))
      .map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** A button that drops down a list of buttons. */
export function menu(label, items) {
  const list = h(".menu", { popover: "auto", onclick: () => list.hidePopover() }, items);
  const opener = h("button", { popoverTargetElement: list, ariaHasPopup: "true" }, label);
  list.onbeforetoggle = () => {
    const { left, bottom } = opener.getBoundingClientRect();
    const right = Math.max(8, innerWidth - left - MENU_WIDTH_PX);
    Object.assign(list.style, {
      top: `${bottom + 4}px`,
      right: `${right}px`,
      width: `${MENU_WIDTH_PX}px`,
    });
  };
  return [opener, list];
}

export const emptyState = (title, text, ...actions) =>
  h(".empty", h("h2", title), h("p", text), h(".row", actions));

/** Whether a key press belongs to a form control or a dialog, and so is no shortcut. */
export const isTyping = (event) =>
  Boolean(event.target.closest?.("dialog, textarea, select, input:not([type=checkbox])"));

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
