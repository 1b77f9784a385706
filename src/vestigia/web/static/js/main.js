// Shows the screen that the address names: #/SCREEN/ARGUMENT/...

import { benchScreen } from "./bench/screen.js";
import { candidatesScreen } from "./candidates.js";
import { casesScreen } from "./casework/cases.js";
import { compareScreen } from "./compare/screen.js";
import { emptyState, fill } from "./dom.js";
import { galleryScreen } from "./gallery/screen.js";
import { historyScreen } from "./history.js";
import { hitsScreen } from "./hits.js";
import { linksScreen } from "./links.js";
import { guarded } from "./notices.js";
import { get } from "./api.js";
import { session } from "./session.js";
import { resume } from "./tasks.js";
import { sentence } from "./words.js";

// Each resolves to its element. `signal` aborts when the user leaves it.
const SCREENS = {
  galleries: galleryScreen,
  photograph: benchScreen,
  candidates: candidatesScreen,
  compare: compareScreen,
  hits: hitsScreen,
  links: linksScreen,
  cases: casesScreen,
  history: historyScreen,
};
let visit = new AbortController();

async function firstScreen() {
  const ready = (await get("/galleries")).some(({ samples }) => samples);
  return ready || session.images.length ? "photograph" : "galleries";
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  let [name, ...path] = location.hash.slice(2).split("/");
  if (!Object.hasOwn(SCREENS, name)) {
    name = await firstScreen();
    history.replaceState(null, "", `#/${name}`);
  }
  for (const link of document.querySelector("nav").querySelectorAll("a")) {
    link.href = `#/${link.dataset.screen}`;
    link.ariaCurrent = link.dataset.screen === name ? "page" : null;
  }
  const failed = (error) => emptyState("This cannot be shown", sentence(error.message));
  const screen = await SCREENS[name](signal, ...path).catch(failed);
  if (!signal.aborted) fill(document.querySelector("main"), screen);
}

/** @type {HTMLAnchorElement} */ (document.querySelector("#api")).search = location.search;
addEventListener("hashchange", guarded(show));
guarded(show)();
guarded(resume)();
