// Correcting, merging, grouping and removing what is enrolled.

import { about, post } from "../api.js";
import { checkbox, field, fill, h, positiveNumber, select } from "../dom.js";
import { hasSuffix, upload } from "../files.js";
import { ask } from "../notices.js";
import { dismiss, follow } from "../tasks.js";
import { counted, some } from "../words.js";
import { columnFields } from "./columns.js";

/** How many samples each subject has now, which another window may have changed. */
const countsOf = async (gallery, subjects) =>
  Object.entries(await post(`/galleries/${gallery.id}/sample-counts`, { subjects }));

const sum = (counts) => counts.reduce((total, [, count]) => total + count, 0);

/** A failure is thrown, so that the dialog stays with what was typed. */
async function finish(job) {
  const task = await follow({}, job);
  if (!task.error) return;
  await dismiss(task);
  throw new Error(task.error);
}

export const startEdits = async (gallery, edits) =>
  finish(await post(`/galleries/${gallery.id}/edits`, { edits }));

/** A merge cannot be undone at a stroke, so it must be ticked. */
function nameField(gallery, subjects, label, properties) {
  const [input, warning] = [h("input", properties), h(".stack.lines")];
  let [agreed, box] = [null, null];
  async function read() {
    const name = input.value.trim().normalize();
    if (!name || (subjects.length === 1 && name === subjects[0])) return null;
    const held = sum(await countsOf(gallery, [name]));
    if (!held || subjects.includes(name)) return name;
    if (agreed === name && box.control.checked) return name;
    [agreed, box] = [name, checkbox(`Merge with ${name}, which has ${counted(held, "sample")}`)];
    fill(warning, box);
    throw new Error(`${name} is another subject; tick the box to merge, or choose another name`);
  }
  return { elements: [field(label, input), warning], read };
}

async function recipeIn(file) {
  try {
    return file ? JSON.parse(await file.text()) : null;
  } catch {
    throw new Error(`${file.name} is not a recipe`);
  }
}

export async function askToEditSample(gallery, sample) {
  const { subject, content, same_pattern_as: group } = sample;
  const count = sum(await countsOf(gallery, [subject]));
  const scope = select([
    ["sample", `Just ${sample.sample}`],
    ["subject", `All ${count} samples of ${subject}`],
  ]);
  const name = nameField(gallery, [subject], "Subject", { value: subject, required: true });
  const scale = positiveNumber({ placeholder: sample.scale[0] ?? "From the file, if it says" });
  const columns = columnFields("Columns (empty a value to clear it)", sample.columns, {
    clearing: true,
  });
  const pattern = h("input", { placeholder: "Another subject's ID" });
  const leave = checkbox(`No longer the same pattern as ${some(group)}`);
  const recipe = h("input", { type: "file", accept: ".json" });
  const noRecipe = checkbox("Drop its recipe, and use the whole image");
  ask({
    title: `Edit ${subject}`,
    body: [
      count > 1 && field("Change", scope),
      name.elements,
      field("New scale (ppi)", scale),
      field("New recipe (saved under Photograph)", recipe),
      sample.images.some((image) => image.recipe) && noRecipe,
      columns.element,
      group.length ? leave : field("Same pattern as", pattern),
    ],
    action: "Save",
    async submit() {
      const edit = {
        subject,
        sample: scope.value === "sample" ? content : null,
        rename: await name.read(),
        columns: columns.read(),
        ppi: scale.valueAsNumber || null,
        recipe: noRecipe.control.checked ? {} : await recipeIn(recipe.files[0]),
        same_pattern_as: pattern.value.trim() || null,
        own_pattern: leave.control.checked,
      };
      await startEdits(gallery, [edit]);
    },
  });
}

export async function askToEditSubjects(gallery, subjects, done) {
  const samples = counted(sum(await countsOf(gallery, subjects)), "sample");
  const several = subjects.length > 1;
  const name = nameField(gallery, subjects, several ? "Merge them into one, called" : "Rename to", {
    placeholder: several ? "Leave empty to keep them apart" : subjects[0],
  });
  const scale = positiveNumber({ placeholder: "Leave empty to keep each one's" });
  const columns = columnFields(
    "Set columns (a name with no value clears it)",
    {},
    { clearing: true },
  );
  const group = checkbox("Group them as one pattern, which takes one place in a ranking");
  ask({
    title: `Edit ${counted(subjects.length, "subject")}`,
    body: [
      h("p", `${some(subjects)}: ${samples}`),
      name.elements,
      field("New scale (ppi)", scale),
      columns.element,
      several && group,
    ],
    action: "Save",
    async submit() {
      const rename = await name.read();
      const shared = { rename, columns: columns.read(), ppi: scale.valueAsNumber || null };
      const edits = subjects.map((subject, place) => ({
        subject,
        ...shared,
        same_pattern_as: place && group.control.checked && !rename ? subjects[0] : null,
      }));
      await startEdits(gallery, edits);
      done();
    },
  });
}

export function askToApplySheet(gallery, files) {
  const sheets = files.filter(({ name }) => hasSuffix(name, about.sheet_suffixes));
  if (sheets.length !== 1) throw new Error("Choose one sheet, with any recipes that it names.");
  const sent = async ({ file, name }) => ({ name, sha256: await upload(file) });
  ask({
    title: `Correct ${gallery.name} from ${sheets[0].name}?`,
    body: h(
      "p",
      "Each row changes the subject in its subject column, or just the one in its sample column. " +
        "It may give rename, ppi, same_pattern_as and any other column. An empty cell changes " +
        "nothing. If one row cannot be applied, none is.",
    ),
    action: "Apply",
    async submit() {
      const recipes = await Promise.all(files.filter((each) => each !== sheets[0]).map(sent));
      const body = { sheet: await sent(sheets[0]), recipes };
      await finish(await post(`/galleries/${gallery.id}/sheet-edits`, body));
    },
  });
}

function askToErase(gallery, title, names, removal, done) {
  ask({
    title: `Remove ${title} from ${gallery.name}?`,
    body: [
      h("p", names),
      h(
        "p.quiet",
        `This erases ${counted(removal.expected, "sample")} from the gallery, and cannot be undone. ` +
          "A model that holds their data is made again, which can take as long as enrolling did.",
      ),
    ],
    action: "Remove",
    danger: true,
    async submit() {
      const { job } = await post(`/galleries/${gallery.id}/removals`, { ...removal, wait: false });
      follow({}, job).then(({ status }) => status === "done" && done?.());
    },
  });
}

export async function askToRemove(gallery, named, done) {
  const counts = (await countsOf(gallery, named)).filter(([, count]) => count);
  const subjects = counts.map(([subject]) => subject);
  if (!subjects.length) throw new Error(`${some(named)} has been removed or renamed already`);
  const removal = { subjects, expected: sum(counts) };
  askToErase(gallery, counted(subjects.length, "subject"), some(subjects), removal, done);
}

export const askToRemoveSample = (gallery, { subject, sample, content }) =>
  askToErase(gallery, `one sample of ${subject}`, sample, {
    subjects: [subject],
    sample: content,
    expected: 1,
  });
