// Whole galleries: creating, opening, renaming, exporting and deleting them.

import { about, erase, get, post, put } from "../api.js";
import { checkbox, field, h, select } from "../dom.js";
import { ask, tell } from "../notices.js";
import { go, redraw, session } from "../session.js";
import { follow } from "../tasks.js";
import { counted } from "../words.js";
import { filterOf, testText } from "./filter.js";
import { marksFields } from "./marks.js";
import { exportLink } from "./outcomes.js";

const namedOptions = (names) => names.map((name) => [name, name]);

export const kindSelect = (properties) => select(namedOptions(about.kinds), properties);

const nameInput = (properties) => h("input", { required: true, maxLength: 64, ...properties });

/** It gets a new ID, so the screen follows it. */
export async function chooseKind(gallery, kind) {
  const chosen = await put(`/galleries/${gallery.id}/kind`, { kind });
  location.replace(`#/galleries/${chosen.id}`);
  return chosen;
}

/** A folder that was named to the server may hold no gallery yet. */
export const made = async (gallery) =>
  gallery.created ? gallery : chooseKind(gallery, gallery.kind);

export async function askForGallery() {
  const name = nameInput({ placeholder: "References, Custody, Scenes 2025" });
  const marks = await marksFields();
  const kind = kindSelect({ onchange: () => (marks.element.hidden = kind.value !== "shoeprint") });
  ask({
    title: "New gallery",
    body: [
      field("Name", name),
      field("Kind", kind),
      marks.element,
      h("p.quiet", `It will be a folder in ${about.new_galleries}.`),
    ],
    action: "Create",
    async submit() {
      const { id } = await post("/galleries", {
        name: name.value.trim(),
        kind: kind.value,
        ...marks.read(),
      });
      go("galleries", id);
    },
  });
}

export async function askToOpen() {
  const names = await get("/closed-galleries");
  const elsewhere = "To open one from elsewhere, move its folder there.";
  if (!names.length) throw new Error(`${about.new_galleries} holds no other gallery. ${elsewhere}`);
  const name = select(namedOptions(names));
  ask({
    title: "Open a gallery",
    body: [
      field("Gallery", name),
      h("p.quiet", `These are in ${about.new_galleries}. ${elsewhere}`),
    ],
    action: "Open",
    submit: async () => go("galleries", (await post("/openings", { name: name.value })).id),
  });
}

export function askToRename(gallery) {
  const name = nameInput({ value: gallery.name });
  ask({
    title: `Rename ${gallery.name}`,
    body: [field("Name", name), h("p.quiet", `This renames the folder ${gallery.folder}.`)],
    action: "Rename",
    async submit() {
      const { id } = await put(`/galleries/${gallery.id}/name`, { name: name.value.trim() });
      history.replaceState(null, "", `#/galleries/${id}`);
      redraw();
    },
  });
}

function leave(gallery) {
  delete session.filters[gallery.id];
  location.replace("#/galleries");
}

export async function close(gallery) {
  await post(`/galleries/${gallery.id}/closing`);
  leave(gallery);
}

export async function askToDelete({ id }) {
  const gallery = await get(`/galleries/${id}`);
  const typed = h("input", { required: true, autocomplete: "off" });
  ask({
    title: `Delete ${gallery.name}?`,
    body: [
      h(
        "p",
        `This erases its ${counted(gallery.samples, "sample")}, and every search and conclusion ` +
          "in its history. It cannot be undone.",
      ),
      field("Type its name to confirm", typed),
    ],
    action: "Delete",
    danger: true,
    async submit() {
      if (typed.value.trim().normalize() !== gallery.name) throw new Error("that is not its name");
      await erase(`/galleries/${id}?samples=${gallery.samples}`);
      tell(`Deleted ${gallery.name}.`);
      leave(gallery);
    },
  });
}

export function askToExport(gallery) {
  const { where, words } = filterOf(gallery);
  const only = checkbox(`Only where ${where.map(testText).join(" and ")}`, { checked: true });
  ask({
    title: `Export ${gallery.name}`,
    body: [
      h(
        "p",
        "A zip of the original images and a manifest, which anyone can read and another gallery " +
          "can enrol. Searches and conclusions are not in it.",
      ),
      where.length > 0 && only,
      words.trim() && h(".banner.caution", `The typed text “${words}” does not narrow an export.`),
    ],
    action: "Export",
    async submit() {
      const tests = { where: only.control.checked ? where : [] };
      const job = await post(`/galleries/${gallery.id}/exports`, tests);
      follow({}, job).then((task) => task.status === "done" && exportLink(task).click());
    },
  });
}

export async function askToRebuild(gallery) {
  const marks = await marksFields(gallery);
  marks.element.hidden = gallery.kind !== "shoeprint";
  ask({
    title: `Rebuild ${gallery.name}?`,
    body: [
      h(
        "p",
        "The model and every template are made again from the original images, which takes about " +
          "as long as enrolling them did. If the model changes, its calibration lapses.",
      ),
      marks.element,
    ],
    action: "Rebuild",
    submit: async () =>
      void follow({}, await post(`/galleries/${gallery.id}/rebuilds`, marks.read())),
  });
}

/** `add` is called with the gallery that is chosen. */
export async function askWhichGallery(gallery, add) {
  const others = (await get("/galleries")).filter(
    ({ id, kind, samples }) => id !== gallery.id && kind === gallery.kind && samples,
  );
  if (!others.length) throw new Error(`no other ${gallery.kind} gallery with samples is open`);
  const choice = select(others.map(({ id, name }) => [id, name]));
  ask({
    title: `Add another gallery to ${gallery.name}`,
    body: [
      field("Gallery", choice),
      h("p.quiet", "Its samples are copied, and it stays as it is."),
    ],
    action: "Next",
    submit: () => add(others[choice.selectedIndex]),
  });
}
