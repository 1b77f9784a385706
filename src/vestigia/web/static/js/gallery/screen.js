// The Galleries screen: the list of them, and one to fill, browse and correct.

import { get } from "../api.js";
import { NOT_OPEN, meantGallery } from "../chooser.js";
import { emptyState, field, fill, h, keepFilled, menu } from "../dom.js";
import { acceptDrops, picker } from "../files.js";
import { icon } from "../icons.js";
import { guarded } from "../notices.js";
import { go, session } from "../session.js";
import { isActive, resume, taskEvents } from "../tasks.js";
import { counted, sentence } from "../words.js";
import { askToApplySheet, askToEditSubjects, askToRemove } from "./editing.js";
import { askToEnrol } from "./enrolment.js";
import { filterBar, filterOf } from "./filter.js";
import { sampleGrid } from "./grid.js";
import * as manage from "./managing.js";
import { holdsMarks, natureOf } from "./marks.js";
import { taskLines } from "./outcomes.js";
import { showSample } from "./sample.js";

const button = (label, action, selector = "button") =>
  h(selector, { onclick: guarded(() => action()) }, label);

export async function galleryScreen(signal, id) {
  const galleries = await get("/galleries");
  signal.throwIfAborted();
  const gallery = meantGallery("galleries", galleries, id);
  const open = button("Open a gallery", manage.askToOpen);
  if (!galleries.length && !id) {
    const text = "A gallery holds the known samples that a trace is searched against.";
    const create = button("New gallery", manage.askForGallery, "button.primary");
    return emptyState("Start with a gallery", text, create, open);
  }
  const list = h(".stack");
  const showList = (all) =>
    fill(
      list,
      all.map((each) => galleryLink(each, each.id === gallery?.id)),
    );
  async function reload() {
    const all = await get("/galleries");
    showList(all);
    return all.find((each) => each.id === gallery.id);
  }
  async function contents() {
    if (!gallery) return emptyState("This cannot be shown", sentence(NOT_OPEN));
    if (!gallery.error) return browser(gallery, reload, signal);
    const close = button("Close it", () => manage.close(gallery));
    return emptyState(`${gallery.name} cannot be opened`, sentence(gallery.error), close);
  }
  showList(galleries);
  const create = button([icon("add"), "New gallery"], manage.askForGallery);
  return h(".split", h("aside.galleries", list, create, open), await contents());
}

const galleryLink = ({ id, name, kind, method, samples, folder, error }, isCurrent) =>
  h(
    "a",
    { href: `#/galleries/${id}`, title: folder, ariaCurrent: String(isCurrent) },
    h("b", name),
    h(
      "small",
      error
        ? "Cannot be opened"
        : `${holdsMarks({ method }) ? "scene marks" : kind} · ${counted(samples, "sample")}`,
    ),
  );

function adders(gallery) {
  const receive = (files) => askToEnrol(gallery, files);
  return [
    picker("button", "Add a folder", receive, { folder: true }),
    picker("button.primary", "Add images", receive),
  ];
}

function invitation(gallery) {
  const text =
    "Each image takes its subfolder's path as its subject, or else its own name. Include a sheet " +
    "to give subjects, scales and columns such as brand. An exported zip can be dropped here too.";
  const state = emptyState("Drop images or a folder here", text, adders(gallery));
  const onchange = guarded(({ target }) =>
    manage.chooseKind(gallery, target.value).finally(() => (target.value = gallery.kind)),
  );
  state.append(field("Kind of trace", manage.kindSelect({ value: gallery.kind, onchange })));
  return state;
}

function actionsOf(gallery) {
  function toSearch() {
    session.galleries &&= [...new Set([...session.galleries, gallery.id])];
    go("photograph");
  }
  const join = (other) => askToEnrol(gallery, [], other);
  const whenFilled = gallery.samples > 0 && [
    picker("button", "Correct from a sheet…", (files) => askToApplySheet(gallery, files)),
    button("Export…", () => manage.askToExport(gallery)),
    button("Rebuild…", () => manage.askToRebuild(gallery)),
  ];
  return [
    menu("Manage", [
      button("Add another gallery…", () => manage.askWhichGallery(gallery, join)),
      whenFilled,
      gallery.created && button("Rename…", () => manage.askToRename(gallery)),
      button("Close", () => manage.close(gallery)),
      gallery.created && button("Delete…", () => manage.askToDelete(gallery)),
    ]),
    gallery.samples > 0 && [button("Search a photograph", toSearch), adders(gallery)],
  ];
}

const rebuildBanner = (gallery) =>
  h(
    ".banner.caution",
    h(".grow", "Its templates are out of date, so it cannot be searched until it is rebuilt."),
    button("Rebuild…", () => manage.askToRebuild(gallery)),
  );

async function browser(gallery, reload, signal) {
  const selected = new Set();
  const [title, actions, stale] = [h(".grow"), h(".row"), h(".stack.lines")];
  const [lines, notes, body] = [h(".stack.lines"), h(".stack.lines"), h(".body")];
  const [count, ticked] = [h("span.quiet.away"), h(".row.ticked")];
  const onOpen = (sample, samples) => showSample(gallery, sample, samples);
  const grid = sampleGrid({ gallery: gallery.id, selected, onSelect, onOpen, signal });
  const filters = filterBar(gallery, () => filter());
  const bar = h(".row.wrap.filters", filters.elements, count);

  function untick() {
    selected.clear();
    onSelect();
  }

  function onSelect() {
    const subjects = counted(selected.size, "subject");
    fill(
      ticked,
      selected.size > 0 && [
        button("Untick", untick, "button.link"),
        button(`Edit ${subjects}`, () => askToEditSubjects(gallery, [...selected], untick)),
        button(
          `Remove ${subjects}`,
          () => askToRemove(gallery, [...selected], untick),
          "button.danger",
        ),
      ],
    );
    grid.refreshTicks();
  }

  async function filter(options) {
    const page = await grid.show(structuredClone(filterOf(gallery)), options);
    if (!page) return;
    fill(
      notes,
      page.notes.map((note) => h(".banner.caution", sentence(note))),
    );
    count.textContent =
      page.total === gallery.samples
        ? ""
        : `${page.total.toLocaleString("en")} of ${counted(gallery.samples, "sample")}`;
  }

  async function refresh() {
    const now = await reload();
    if (!now) throw new Error(NOT_OPEN);
    const hadSamples = gallery.samples > 0;
    Object.assign(gallery, now);
    const columns = await get(`/galleries/${gallery.id}/columns`);
    const held = `${counted(gallery.samples, "sample")} of ${counted(gallery.subjects, "subject")}`;
    fill(title, h("h1", gallery.name), h("p.quiet", `${held} · ${natureOf(gallery)}`));
    fill(stale, gallery.needs_rebuild && rebuildBanner(gallery));
    filters.show(columns);
    bar.hidden = !gallery.samples;
    if (!body.firstChild || hadSamples !== gallery.samples > 0) {
      fill(actions, actionsOf(gallery));
      fill(body, gallery.samples ? grid.element : invitation(gallery));
    }
    await filter({ keepPlace: true });
  }

  const onTask = guarded(async ({ detail: task }) => {
    keepFilled(lines, taskLines(gallery));
    if (task.gallery === gallery.id && !isActive(task) && !task.dismissed) await refresh();
  });
  taskEvents.addEventListener("change", onTask, { signal });
  // Another window, or the command, may have changed the gallery meanwhile.
  const onReturn = guarded(() => !document.hidden && resume().then(refresh));
  document.addEventListener("visibilitychange", onReturn, { signal });
  keepFilled(lines, taskLines(gallery));

  await refresh();
  const head = h(".row", title, actions);
  return acceptDrops(h("section.browser", head, stale, lines, bar, notes, body, ticked), (files) =>
    askToEnrol(gallery, files),
  );
}
