// Galleries of scene marks, and the collections that they name.

import { get } from "../api.js";
import { checkbox, field, h, select } from "../dom.js";

export const holdsMarks = ({ method }) => method === "marks";

/** Controls that make a new gallery, or `gallery`, one of marks. `read` gives the request's part. */
export async function marksFields(gallery = null) {
  const collections = (await get("/galleries")).filter(
    ({ id, method, created }) => created && method === "dense" && id !== gallery?.id,
  );
  const isAlready = Boolean(gallery && holdsMarks(gallery));
  const none = gallery?.references ? `As now: ${gallery.references}` : "None: no hits";
  const references = select([["", none], ...collections.map(({ id, name }) => [id, name])]);
  const collection = h(".stack", { hidden: !isAlready }, field("Reference collection", references));
  const marks = checkbox("It holds scene marks", {
    checked: isAlready,
    disabled: isAlready,
    onchange: ({ target }) => (collection.hidden = !target.checked),
  });
  const element = h(".stack", marks, collection);
  const read = () =>
    marks.control.checked && !element.hidden
      ? { marks: true, references: references.value || null }
      : {};
  return { element, read };
}

/** What a gallery holds, for its heading. */
export function natureOf(gallery) {
  if (!holdsMarks(gallery)) return `${gallery.kind}, ${gallery.method} method`;
  return `scene marks, judged against ${gallery.references ?? "drawn soles"}`;
}
