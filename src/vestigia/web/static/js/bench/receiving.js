// Files that are dropped on the bench: photographs, and the recipes that belong to them.

import { about } from "../api.js";
import { h } from "../dom.js";
import { hasSuffix } from "../files.js";
import { ask, tell, warn } from "../notices.js";
import { session } from "../session.js";
import { Editor } from "./editor.js";
import { addFile, labelOf } from "./images.js";

const RECIPE_SUFFIX = ".recipe.json";

export const recipeName = (image) => labelOf(image) + RECIPE_SUFFIX;

const isRecipe = ({ name }) => hasSuffix(name, [".json"]);
const isClutter = ({ name }) => hasSuffix(name, [...about.sheet_suffixes, "thumbs.db", ".ini"]);
const named = (name) => (error) => warn(`${name}: ${error.message}`);

/** A file that cannot be used is named, and what is on the bench stays. `show` draws it anew. */
export async function receiveFiles(files, sample, show) {
  const [before, open] = [session.images.length, session.images[session.current]];
  const wanted = files.filter((each) => files.length === 1 || !isClutter(each));
  const [recipes, pictures] = [wanted.filter(isRecipe), wanted.filter((each) => !isRecipe(each))];
  for (const each of pictures) await addFile(each, sample).catch(named(each.name));
  const added = session.images.slice(before);
  const drop = Math.max(0, ...session.images.map((image) => image.drop ?? 0)) + 1;
  for (const image of added) image.drop = drop;
  if (added.length) session.current = before;

  let isChanged = added.length > 0;
  for (const recipe of recipes) {
    // One that came with photographs is never meant for those that were here before.
    const among = pictures.length ? added : [open, ...session.images].filter(Boolean);
    const isOnlyPair = recipes.length === 1 && pictures.length === 1 && added.length === 1;
    const owner = among.find((image) => isCalledAfter(recipe, image)) ?? (isOnlyPair && added[0]);
    if (owner) {
      await apply(recipe, owner).then(() => {
        if (!added.length) session.current = session.images.indexOf(owner);
        isChanged = true;
      }, named(recipe.name));
    } else if (open && wanted.length === 1) askToApply(recipe, open, show);
    else warn(`${recipe.name}: this recipe was not used. Drop it with its photograph.`);
  }
  if (isChanged) await show();
}

/** A browser numbers a second download of one name. */
function isCalledAfter({ name }, image) {
  const stem = name.replace(/(\.recipe)?( ?\(\d+\))?\.json$/i, "");
  return [labelOf(image), labelOf(image).replace(/\.\w+$/, "")].includes(stem);
}

async function apply({ file, name }, image) {
  const [recipe, editor] = [JSON.parse(await file.text()), new Editor(image)];
  await editor.check(recipe);
  if (image.recipe.rectangle) await editor.check(image.recipe);
  editor.replace(recipe);
  tell(`${labelOf(image)} now has the steps of ${name}.`);
}

function askToApply(recipe, image, show) {
  ask({
    title: `Use ${recipe.name} on ${labelOf(image)}?`,
    body: h("p", "It is not named after this photograph, and it replaces every step taken on it."),
    action: "Use the recipe",
    submit: () => apply(recipe, image).then(show),
  });
}
