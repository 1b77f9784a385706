// The Photograph screen: bring in a probe, write its recipe, and search.

import { about, get } from "../api.js";
import { download, emptyState, field, fill, h, isTyping, select } from "../dom.js";
import { acceptDrops, hasSuffix, picker } from "../files.js";
import { icon, iconButton } from "../icons.js";
import { guarded, warn } from "../notices.js";
import { session } from "../session.js";
import { cropTool } from "./crop.js";
import { Editor } from "./editor.js";
import { addFile, imageAddress, labelOf, recipeFile, sampleOf, takeOff } from "./images.js";
import { paintTool } from "./paint.js";
import { perspectiveTool } from "./perspective.js";
import { scaleTool } from "./scale.js";
import { askToKeep, chosenGalleries, searchPanel } from "./searching.js";
import { stage } from "./stage.js";
import { turnTool } from "./turn.js";
import { toneTool } from "./viewing.js";

const TOOLS = [scaleTool, perspectiveTool, turnTool, cropTool, paintTool, toneTool];

export async function benchScreen(signal) {
  const galleries = await get("/galleries");
  const root = h(".bench");
  let [editor, shown] = [null, new AbortController()];
  signal.addEventListener("abort", () => shown.abort());

  async function show() {
    shown.abort();
    const { signal } = (shown = new AbortController());
    const image = session.images[session.current];
    editor = image && new Editor(image);
    if (!image) {
      const text =
        "It is never altered. You can set its scale, crop it and paint out clutter before you search.";
      return fill(
        root,
        emptyState(
          "Drop a photograph here",
          text,
          picker("button.primary.large", "Choose a photograph", receive),
        ),
      );
    }
    try {
      if (image.recipe.rectangle) await editor.check(image.recipe);
      if (!signal.aborted)
        fill(root, tray(show, receive), workspace(editor, galleries, receive, signal));
    } catch (error) {
      fill(root, tray(show, receive), emptyState(`${image.name} cannot be shown`, error.message));
    }
  }

  /** A file that cannot be used is named, and what is on the bench stays as it was. */
  async function receive(files, sample) {
    const before = session.images.length;
    root.ariaBusy = "true";
    const isClutter = (name) => hasSuffix(name, [...about.sheet_suffixes, "thumbs.db", ".ini"]);
    for (const { file, name } of files.filter(
      ({ name }) => !isClutter(name) || files.length === 1,
    )) {
      const reading =
        hasSuffix(name, [".json"]) && editor
          ? loadRecipe(editor, file)
          : addFile({ file, name }, sample);
      await reading.catch((error) => warn(`${name}: ${error.message}`));
    }
    root.ariaBusy = null;
    if (session.images.length === before) return;
    session.current = before;
    await show();
  }

  function onKey(event) {
    if (!editor || isTyping(event) || !(event.ctrlKey || event.metaKey)) return;
    const key = event.key.toLowerCase();
    if (key === "y" || (key === "z" && event.shiftKey)) editor.redo();
    else if (key === "z") editor.undo();
  }

  addEventListener("keydown", onKey, { signal });
  await show();
  return acceptDrops(root, receive);
}

async function loadRecipe(editor, file) {
  const recipe = JSON.parse(await file.text());
  await editor.check(recipe);
  editor.replace(recipe);
}

function tray(show, receive) {
  const item = (image, place) => {
    const open = guarded(() => {
      session.current = place;
      return show();
    });
    const picture = h("img", { src: imageAddress(image, "/thumbnail"), alt: "" });
    return h(
      ".held",
      h(
        "button",
        { title: labelOf(image), ariaCurrent: String(place === session.current), onclick: open },
        picture,
        h("small", image.page ? `Page ${image.page}` : image.name),
      ),
      session.images.length > 1 &&
        h("input.together", {
          type: "checkbox",
          checked: Boolean(image.ticked),
          title: "Tick several marks of one shoe to search them together",
          ariaLabel: `Search ${labelOf(image)} together with others`,
          onchange: ({ target }) => {
            image.ticked = target.checked;
            return target.checked ? open() : guarded(show)();
          },
        }),
      iconButton(
        "close",
        `Close ${labelOf(image)}`,
        guarded(() => takeOff(image).then(show)),
      ),
    );
  };
  const samples = Map.groupBy(session.images.entries(), ([, image]) => image.sample);
  const groups = [...samples.values()].map((members) =>
    h(
      ".group",
      members.map(([place, image]) => item(image, place)),
    ),
  );
  return h("aside.tray.dark", groups, picker("button", [icon("add"), "Add"], receive));
}

/** Not a step of the recipe, but set in the same place: what is said of the image. */
function sampleTool(editor, receive) {
  const { image } = editor;
  const saying = (name) => ({
    value: image[name] ?? "",
    onchange: ({ target }) => (image[name] = target.value.trim() || null),
  });
  return {
    name: "Sample",
    icon: "add",
    controls: [
      h(
        ".row",
        field(
          "Side",
          select(
            [
              ["", "Unknown"],
              ["left", "Left"],
              ["right", "Right"],
            ],
            saying("side"),
          ),
        ),
        field("View", h("input", saying("view"))),
      ),
      picker("button.link", "Add another image to this sample", (files) =>
        receive(files, image.sample),
      ),
    ],
    status: () => (sampleOf(image).length > 1 ? `${sampleOf(image).length} images` : ""),
    hint: () => "Several views or walks of one subject can be searched together as one sample.",
  };
}

function workspace(editor, galleries, receive, signal) {
  const { image } = editor;
  const taggedPpi = () => image.facts.tagged_ppi[chosenGalleries(galleries)[0]?.kind];
  const tools = [...TOOLS.map((make) => make(editor, taggedPpi)), sampleTool(editor, receive)];
  let current = tools[0];

  function choose(tool) {
    current = tool;
    editor.announce();
  }

  function step(tool) {
    const status = h("small.away");
    const head = h(
      "button",
      { onclick: () => choose(tool) },
      icon(tool.icon),
      h("span", tool.name),
      status,
    );
    const body = h(".stack", tool.controls);
    editor.addEventListener("change", () => {
      [head.ariaExpanded, body.hidden] = [String(tool === current), tool !== current];
      fill(status, tool.status());
      tool.refresh?.();
    });
    return h(".step", head, body);
  }

  function ready() {
    const waiting = tools.find((tool) => tool.unfinished?.());
    if (!waiting) return;
    choose(waiting);
    throw new Error(waiting.unfinished());
  }

  const save = () =>
    download(`${image.name}.recipe.json`, new Blob([JSON.stringify(recipeFile(image) ?? {})]));
  const extras = h(
    ".row.extras",
    h(
      "button.link",
      { onclick: guarded(() => ready() ?? askToKeep(image, galleries)) },
      "Add to a gallery",
    ),
    h("button.link.away", { onclick: save }, "Save recipe"),
    picker("button.link", "Load", receive, { multiple: false }),
  );
  const panel = h(
    "aside.panel",
    h(".steps", tools.map(step)),
    searchPanel(editor, galleries, ready),
    extras,
  );
  const picture = stage(editor, () => current, signal);
  editor.announce();
  return [picture, panel];
}
