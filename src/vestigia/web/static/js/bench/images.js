// The images on the bench: { sha256, page, name, side, view, sample, drop, facts, recipe, undo, redo }.

import { address, erase, get } from "../api.js";
import { upload } from "../files.js";
import { session } from "../session.js";

export const newSample = () => Math.max(0, ...session.images.map(({ sample }) => sample)) + 1;

export const sampleOf = (image) => session.images.filter(({ sample }) => sample === image.sample);

export const droppedWith = (image) =>
  session.images.filter((each) => each !== image && image.drop && each.drop === image.drop);

/** What is searched: the ticked images if this is one of them, and otherwise its own sample. */
export function probeOf(image) {
  const ticked = session.images.filter((each) => each.ticked);
  return image.ticked && ticked.length > 1 ? ticked : sampleOf(image);
}

/** The recipe, tied to the size of its photograph; or null if it has no steps. */
export function recipeFile({ facts, recipe }) {
  const steps = Object.entries(recipe).filter(([name, step]) => step && name !== "size");
  return steps.length ? { size: [facts.width, facts.height], ...Object.fromEntries(steps) } : null;
}

export const posesOf = ({ searching }) => ({
  upright: searching?.upright ?? false,
  mirror: searching?.mirror ?? true,
});

/** Only what narrows a search is written down, as with the command's two switches. */
export function searchingStep({ upright, mirror }) {
  const searching = { ...(upright && { upright }), ...(!mirror && { mirror }) };
  return { searching: upright || !mirror ? searching : undefined };
}

/** Where the API tells `what` of an image, such as its "/ruler". */
export const imagePath = ({ sha256, page }, what = "") =>
  `/photographs/${sha256}${what}?page=${page}`;

export const imageAddress = ({ sha256, page }, what, query = {}) =>
  address(`/photographs/${sha256}${what}`, { page, ...query });

export const labelOf = ({ name, page }) => (page ? `${name} page ${page}` : name);

/** As the API takes it. */
export function described(image) {
  const { sha256, page, name, side, view } = image;
  return { sha256, page, name, side, view, recipe: recipeFile(image) };
}

/** A recipe that also holds what was said of the image in other ways. */
function stepsOf({ recipe, ppi, capture }) {
  const steps = { ...recipe, capture: capture ?? recipe?.capture };
  return ppi && !steps.ruler && !steps.rectangle ? { ...steps, ppi: steps.ppi ?? ppi } : steps;
}

async function add(said, sample, uploaded) {
  const { sha256, page = 0, name, side = null, view = null } = said;
  const facts = await get(imagePath({ sha256, page }));
  const recipe = stepsOf(said);
  session.images.push({
    sha256,
    page,
    name,
    side,
    view,
    sample,
    uploaded,
    facts,
    recipe,
    undo: [],
    redo: [],
  });
  session.current = session.images.length - 1;
}

/** Each page becomes a sample, unless `sample` is given. The first holds the upload for all. */
export async function addFile({ file, name }, sample) {
  const sha256 = await upload(file);
  const { pages } = await get(`/photographs/${sha256}/pages`);
  const problems = [];
  for (let place = 0; place < pages; place++) {
    const page = pages > 1 ? place + 1 : 0;
    await add({ sha256, page, name }, sample ?? newSample(), problems.length === place).catch(
      ({ message }) => problems.push(page ? `page ${page}: ${message}` : message),
    );
  }
  if (problems.length === pages) await erase(`/uploads/${sha256}`);
  if (problems.length) throw new Error(problems.join("; "));
}

/** Bring back a sample that was searched or enrolled, unless it is still here unchanged. */
export async function putOnBench(images) {
  const sample = newSample();
  for (const said of images) {
    const same = session.images.findIndex(
      (image) =>
        image.sha256 === said.sha256 &&
        image.page === (said.page ?? 0) &&
        sameSteps(recipeFile(image), recipeFile({ facts: image.facts, recipe: stepsOf(said) })),
    );
    if (same >= 0 && sampleOf(session.images[same]).length === images.length)
      session.current = same;
    else await add(said, sample, false);
  }
}

/** The server leaves out steps that do nothing, and orders the rest. */
function sameSteps(first, second) {
  const canonical = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(
          Object.entries(value)
            .filter(([name, step]) => step || name === "mirror")
            .sort(),
        )
      : value;
  return JSON.stringify(first ?? null, canonical) === JSON.stringify(second ?? null, canonical);
}

export async function takeOff(image) {
  const place = session.images.indexOf(image);
  session.images.splice(place, 1);
  if (place < session.current || session.current === session.images.length)
    session.current = Math.max(0, session.current - 1);
  const otherPage = session.images.find(({ sha256, page }) => page && sha256 === image.sha256);
  if (!image.uploaded) return;
  if (otherPage && !otherPage.uploaded) otherPage.uploaded = true;
  else await erase(`/uploads/${image.sha256}`);
}
