// Getting files from the user, as { file, name }, and sending them to the server.

import { about, post } from "./api.js";
import { h } from "./dom.js";
import { guarded } from "./notices.js";

export const hasSuffix = (name, suffixes) =>
  suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));

/** Hidden files are not even read. The server passes over other clutter, and names the rest. */
const isWanted = ({ name }) => !name.split("/").some((part) => part.startsWith("."));

const withoutFolder = ({ file, name }) => ({ file, name: name.slice(name.indexOf("/") + 1) });

/** A button that opens the file chooser. */
export function picker(selector, label, receive, { folder = false, multiple = true } = {}) {
  const input = h("input", { type: "file", multiple, webkitdirectory: folder });
  input.onchange = guarded(() => {
    const files = [...input.files].map((file) => ({
      file,
      name: file.webkitRelativePath || file.name,
    }));
    input.value = "";
    return receive(folder ? files.map(withoutFolder).filter(isWanted) : files);
  });
  return h(selector, { type: "button", onclick: () => input.click() }, label);
}

async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // A browser gives a folder's entries a hundred at a time.
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

/** A lone folder is read as `enroll` reads it. Each of several folders is a subject. */
async function dropped(items) {
  const reads = [...items]
    .filter(({ kind }) => kind === "file")
    .map(async (item, _, all) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (!entry?.isDirectory) return [{ file, name: file.name }];
      const inside = await walk(entry);
      return (all.length === 1 ? inside.map(withoutFolder) : inside).filter(isWanted);
    });
  return (await Promise.all(reads)).flat();
}

export function acceptDrops(element, receive) {
  const highlight = (on) => element.classList.toggle("dropping", on);
  element.ondragover = (event) => highlight(event.dataTransfer.types.includes("Files"));
  element.ondragleave = () => highlight(false);
  element.ondrop = guarded(async (event) => {
    highlight(false);
    if (event.dataTransfer.types.includes("Files"))
      await receive(await dropped(event.dataTransfer.items));
  });
  return element;
}

// A file dropped anywhere else would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

/** Resolves to the file's SHA-256. */
export async function upload(file) {
  if (file.size > about.max_upload_bytes) throw new Error(about.too_large);
  return (await post("/uploads", file)).sha256;
}
