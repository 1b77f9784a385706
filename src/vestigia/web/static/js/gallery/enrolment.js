// Showing what dropped files will become, and sending them to a gallery.

import { about, erase, post } from "../api.js";
import { facts, field, fill, h, positiveNumber, select } from "../dom.js";
import { hasSuffix, upload } from "../files.js";
import { ask } from "../notices.js";
import { follow, isActive, update } from "../tasks.js";
import { counted, sentence } from "../words.js";
import { columnFields } from "./columns.js";
import { made } from "./managing.js";
import { listOf } from "./outcomes.js";

// Leaves the browser some of its six connections for the rest of the page.
const UPLOADS_AT_ONCE = 3;
const TYPING_PAUSE_MS = 250;

/** Inputs for what is said of every sample in one enrolment. */
export function enrolmentFields({ withScale = true } = {}) {
  const subject = h("input", { placeholder: "From its folder or name" });
  const scale = positiveNumber({ placeholder: "From each file, if it says" });
  const columns = columnFields("Columns to filter by");
  return {
    elements: [
      h(".row", field("Subject", subject), withScale && field("Scale (ppi)", scale)),
      columns.element,
    ],
    read: () => ({
      subject: subject.value.trim() || null,
      ppi: scale.valueAsNumber || null,
      columns: columns.read(),
    }),
  };
}

/** Give each file its `sha256`, or else a `problem`. */
async function send(files, goOn = () => true, sent = () => {}) {
  const queue = files.values();
  async function sendSome() {
    for (const each of queue) {
      if (!goOn()) return;
      await upload(each.file).then(
        (sha256) => (each.sha256 = sha256),
        (error) => (each.problem = error.message),
      );
      sent();
    }
  }
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, sendSome));
}

async function release(files) {
  for (const { sha256 } of files) if (sha256) await erase(`/uploads/${sha256}`);
}

const offered = (files) => ({
  files: files.filter(({ problem }) => !problem).map(({ name, sha256 }) => ({ name, sha256 })),
  unsent: files
    .filter(({ problem }) => problem)
    .map(({ name, problem }) => ({ sample: name, error: problem })),
});

function previewOf(preview, unsent) {
  const subjectLine = ({ name, samples, enrolled }) =>
    h(
      "li",
      h("b", name),
      h("span.quiet", ` · ${counted(samples, "sample")} `),
      enrolled > 0 && h("span.flag.waiting", `has ${enrolled.toLocaleString("en")} here already`),
    );
  const more = preview.subject_count - preview.subjects.length;
  const missed = [
    ...[...unsent, ...preview.failures].map(({ sample, error }) => `${sample}: ${error}`),
    ...preview.left_out.map(({ file, reason }) => `${file}: ${reason}`),
  ];
  return [
    h(
      "h3",
      `${counted(preview.samples, "sample")} of ${counted(preview.subject_count, "subject")}`,
    ),
    preview.samples > 0 &&
      h(
        "ul.subjects",
        preview.subjects.map(subjectLine),
        more > 0 && h("li", `and ${more.toLocaleString("en")} more`),
      ),
    facts([["Columns", preview.columns.join(", ") || "None"]]),
    preview.remarks.length > 0 && h(".banner", listOf(preview.remarks)),
    missed.length > 0 &&
      h(
        ".banner.caution",
        h(".grow", `${missed.length.toLocaleString("en")} left out`, listOf(missed)),
      ),
  ];
}

/** Of dropped files, or of the gallery `other`. Images are sent only once the user agrees. */
export function askToEnrol(gallery, dropped, other) {
  if (!dropped.length && !other) throw new Error("There are no files in that.");
  const files = dropped.map((each) => ({ ...each })).sort((a, b) => (a.name < b.name ? -1 : 1));
  const [fields, shown, choice] = [enrolmentFields(), h(".stack.preview", "Reading…"), h("div")];
  let [manifest, latest, pause, isTaken] = [null, null, null, false];
  const asked = () => ({ ...fields.read(), manifest, gallery: other?.id });

  function offerManifests(names) {
    manifest = names[0];
    const options = [
      ...names.map((name) => [name, `Those that ${name} lists`]),
      ["", "Every image, with no manifest"],
    ];
    const onchange = ({ target }) => (manifest = target.value);
    fill(choice, field("Enrol", select(options, { onchange })));
  }

  async function look() {
    await reading;
    const body = { ...offered(files), ...asked() };
    if (!body.files.length && !other) throw new Error(body.unsent[0].error);
    const preview = await post(`/galleries/${gallery.id}/enrolment-previews`, body);
    if (manifest !== null || !preview.manifests.length) return preview;
    offerManifests(preview.manifests);
    return preview.manifests.length > 1 ? look() : preview;
  }

  async function refresh() {
    const mine = (latest = look());
    const content = await mine.then(
      (preview) => previewOf(preview, offered(files).unsent),
      (error) => h("p.quiet", sentence(error.message)),
    );
    if (latest === mine) fill(shown, content);
  }

  const dialog = ask({
    title: `Add ${other?.name ?? "these files"} to ${gallery.name}`,
    body: [
      choice,
      shown,
      h("p.quiet", "Anything filled in here applies to every image. It can all stay empty."),
      fields.elements,
    ],
    action: "Enrol",
    wide: true,
    async submit() {
      const preview = await look();
      if (!dialog.open) return;
      if (!preview.samples) throw new Error("none of this can be enrolled");
      const unused = new Set(preview.left_out.map(({ file }) => file));
      const needed = files.filter(
        ({ name, sha256, problem }) => !sha256 && !problem && !unused.has(name.normalize()),
      );
      const target = await made(gallery);
      isTaken = true;
      sendAndEnrol(target, files, needed, asked());
    },
  });
  // A sheet, an export or a file of unknown sort can be judged only by its content.
  const reading = send(
    files.filter(({ name }) => !hasSuffix(name, about.image_suffixes)),
    () => dialog.open,
  );
  const later = () => {
    clearTimeout(pause);
    pause = setTimeout(refresh, TYPING_PAUSE_MS);
  };
  dialog.addEventListener("input", later);
  dialog.addEventListener("close", () => {
    clearTimeout(pause);
    if (!isTaken) reading.then(() => release(files));
  });
  refresh();
}

async function sendAndEnrol(gallery, files, needed, asked) {
  const task = { action: "enroll", gallery: gallery.id };
  update(task, { status: "running", stage: "Copying", done: 0, total: needed.length });
  const keepOpen = (event) => event.preventDefault();
  addEventListener("beforeunload", keepOpen);
  await send(
    needed,
    () => isActive(task),
    () => update(task, { done: task.done + 1 }),
  );
  removeEventListener("beforeunload", keepOpen);
  try {
    if (!isActive(task)) return await release(files);
    const body = { ...offered(files), ...asked };
    if (!body.files.length && !asked.gallery) throw new Error(body.unsent[0].error);
    await follow(task, await post(`/galleries/${gallery.id}/enrolments`, body));
  } catch (error) {
    update(task, { status: "failed", error: error.message });
    await release(files).catch(() => {}); // The server may be gone, and its uploads with it.
  }
}
