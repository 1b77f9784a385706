// The search that is open and the work in hand on it. Screens show this state, and keep none.
//
// "change" says that the record, or a draft, is different on the server. "edit" says that a draft
// was changed here, or that its saving has come to something.

import { get, request } from "../api.js";

const SAVE_PAUSE_MS = 250;

export const partPath = (part) => `/searches/${part.record.search}/galleries/${part.gallery}`;

const keyOf = (part, name) => `${partPath(part)}/${name}`;

class Work extends EventTarget {
  search = null;
  /** Drafts that the server does not have yet: { path, name, value, revision, unanswered, problem }. */
  #unsaved = new Map();
  #queue = Promise.resolve();
  #timer = 0;

  /** One request at a time, so that no answer overtakes a later one. */
  #inTurn(step) {
    const result = this.#queue.then(step);
    this.#queue = result.catch(() => {});
    return result;
  }

  adopt(search) {
    const isNews = JSON.stringify(search) !== JSON.stringify(this.search);
    const isSame = search.id === this.search?.id;
    if (isNews) this.search = search;
    if (isNews && isSame) this.dispatchEvent(new Event("change"));
    return this.search;
  }

  open(id) {
    return this.act(() => get(`/searches/${id}`));
  }

  /** `step` resolves to the search as it then stands. All drafts are saved first. */
  act(step) {
    this.#saveAll();
    return this.#inTurn(async () => this.adopt(await step()));
  }

  watch(listener, signal) {
    for (const event of ["edit", "change"]) this.addEventListener(event, listener, { signal });
  }

  part(gallery) {
    return this.search.parts.find((part) => part.gallery === gallery);
  }

  #saved(part, name) {
    const current = part.record.search === this.search.id ? this.part(part.gallery) : part;
    return current?.drafts.find((draft) => draft.name === name);
  }

  /** Null if there is none. */
  draft(part, name) {
    return (this.#unsaved.get(keyOf(part, name)) ?? this.#saved(part, name))?.value ?? null;
  }

  /** Every draft of a part, as [name, value]. */
  drafts(part) {
    const unsaved = [...this.#unsaved.values()].filter((each) => each.path === partPath(part));
    const names = new Set([...part.drafts, ...unsaved].map(({ name }) => name));
    return [...names].map((name) => [name, this.draft(part, name)]).filter(([, v]) => v !== null);
  }

  /** Null discards it. */
  edit(part, name, value) {
    const [key, revision] = [keyOf(part, name), this.#saved(part, name)?.revision ?? 0];
    const unsaved = this.#unsaved.get(key) ?? { path: partPath(part), name, revision };
    this.#unsaved.set(key, Object.assign(unsaved, { value }));
    this.#timer ||= setTimeout(() => this.#saveAll(), SAVE_PAUSE_MS);
    this.dispatchEvent(new Event("edit"));
  }

  /** Why a draft could not be saved: an Error, with status 409 if another window changed it. */
  problem(part, name) {
    return this.#unsaved.get(keyOf(part, name))?.problem;
  }

  /** End a clash with another window, keeping this window's draft or the other's. */
  settle(part, name, { keepMine }) {
    const mine = this.#unsaved.get(keyOf(part, name));
    this.#unsaved.delete(keyOf(part, name));
    if (keepMine) this.edit(part, name, mine.value);
    else this.dispatchEvent(new Event("edit"));
  }

  #saveAll() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    for (const key of this.#unsaved.keys()) this.#inTurn(() => this.#save(key));
  }

  async #save(key) {
    const unsaved = this.#unsaved.get(key);
    if (!unsaved || unsaved.problem?.status === 409) return;
    const { value } = unsaved;
    try {
      const answer = send(unsaved);
      unsaved.unanswered = true;
      const saved = await (await answer).json();
      const part = this.search.parts.find((each) => partPath(each) === unsaved.path);
      if (part) part.drafts = withDraft(part.drafts, saved);
      Object.assign(unsaved, { revision: saved.revision, unanswered: false, problem: null });
      if (unsaved.value === value) this.#unsaved.delete(key);
    } catch (error) {
      Object.assign(unsaved, { unanswered: !error.status, problem: error });
      if (error.status === 409) this.adopt(await get(`/searches/${this.search.id}`));
    }
    this.dispatchEvent(new Event("edit"));
  }

  /** As the tab closes, which cuts off any save that is on its way. */
  saveAtOnce() {
    for (const unsaved of this.#unsaved.values())
      send(unsaved, { keepalive: true }).catch(() => {});
  }

  get hasFailedToSave() {
    return [...this.#unsaved.values()].some(({ problem }) => problem);
  }
}

const send = ({ path, name, revision, value, unanswered = false }, options) =>
  request("PUT", `/api${path}/drafts?unanswered=${unanswered}`, { name, revision, value }, options);

const withDraft = (drafts, saved) =>
  [...drafts.filter(({ name }) => name !== saved.name), saved].sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );

export const work = new Work();

/** Until `signal` aborts: call `changed` on news, and look for some when the user comes back. */
export function followWork(changed, signal) {
  work.addEventListener("change", changed, { signal });
  addEventListener("focus", () => work.open(work.search.id).catch(() => {}), { signal });
}

addEventListener("pagehide", () => work.saveAtOnce());
addEventListener("beforeunload", (event) => work.hasFailedToSave && event.preventDefault());
