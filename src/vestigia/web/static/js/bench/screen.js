// The Photograph screen: bring in a probe, write its recipe, and search.

import { get } from "../api.js";
import { download, emptyState, fill, h } from "../dom.js";
import { acceptDrops, picker } from "../files.js";
import { icon } from "../icons.js";
import { guarded } from "../notices.js";
import { session } from "../session.js";
import { colourTool } from "./colour.js";
import { cropTool } from "./crop.js";
import { Editor } from "./editor.js";
import { recipeFile } from "./images.js";
import { askToKeep } from "./keeping.js";
import { paintTool } from "./paint.js";
import { perspectiveTool } from "./perspective.js";
import { receiveFiles, recipeName } from "./receiving.js";
import { sampleTool } from "./sample.js";
import { scaleTool } from "./scale.js";
import { SHOE, kindsInHand, searchPanel } from "./searching.js";
import { marksTool } from "./separating.js";
import { stage } from "./stage.js";
import { tray } from "./tray.js";
import { turnTool } from "./turn.js";
import { toneTool } from "./viewing.js";

/** @type {((editor: Editor, setting: object) => any)[]} */
const TOOLS = [
  scaleTool,
  perspectiveTool,
  marksTool,
  turnTool,
  cropTool,
  paintTool,
  colourTool,
  toneTool,
  sampleTool,
];

export async function benchScreen(signal) {
  const galleries = await get("/galleries");
  const root = h(".bench");
  let shown = new AbortController();
  signal.addEventListener("abort", () => shown.abort());

  async function show(toolName = "") {
    shown.abort();
    const { signal } = (shown = new AbortController());
    const image = session.images[session.current];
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
      const editor = new Editor(image);
      if (image.recipe.rectangle) await editor.check(image.recipe);
      if (signal.aborted) return;
      const bench = { galleries, receive, show, toolName, signal };
      fill(root, tray(show, receive), workspace(editor, bench));
    } catch (error) {
      fill(root, tray(show, receive), emptyState(`${image.name} cannot be shown`, error.message));
    }
  }

  async function receive(files, sample) {
    root.ariaBusy = "true";
    await receiveFiles(files, sample, show).finally(() => (root.ariaBusy = null));
  }

  await show();
  return acceptDrops(root, receive);
}

function workspace(editor, { galleries, receive, show, toolName, signal }) {
  const { image } = editor;
  const setting = {
    taggedPpi: () => image.facts.tagged_ppi[kindsInHand(galleries)[0]],
    isShoe: () => kindsInHand(galleries).includes(SHOE),
    receive,
    regrouped: guarded(() => show(current.name)),
  };
  const tools = TOOLS.map((make) => make(editor, setting));
  let current = tools.find(({ name }) => name === toolName) ?? tools[0];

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
    const element = h(".step", head, body);
    editor.addEventListener("change", () => {
      element.hidden = Boolean(tool.isHidden?.());
      [head.ariaExpanded, body.hidden] = [String(tool === current), tool !== current];
      fill(status, tool.status());
      tool.refresh?.();
    });
    return element;
  }

  function ready() {
    const waiting = tools.find((tool) => tool.unfinished?.());
    if (!waiting) return;
    choose(waiting);
    throw new Error(waiting.unfinished());
  }

  const save = guarded(() => {
    ready();
    download(recipeName(image), new Blob([JSON.stringify(recipeFile(image) ?? {})]));
  });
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
  const picture = stage(editor, tools, () => current, signal);
  editor.announce();
  return [picture, panel];
}
