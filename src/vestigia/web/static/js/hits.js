// The Hits screen: what the standing search has found, until an examiner decides on it.

import { address, post } from "./api.js";
import { chooseGallery } from "./chooser.js";
import { checkbox, emptyState, field, fill, h } from "./dom.js";
import { appliedFilter, filterOf } from "./gallery/filter.js";
import { sampleFigure } from "./links.js";
import { ask, guarded } from "./notices.js";
import { go, session } from "./session.js";
import { counted, sentence, when } from "./words.js";

const PAGE_HITS = 60;
// By the status that each leads to: its button, and what it does.
const DECISIONS = {
  confirmed: ["Confirm", "The mark counts as solved, and leaves searches and this list."],
  dismissed: ["Dismiss", "This shoe will not hit this mark again."],
  waiting: ["Reopen", "The decision is taken back. It stays in the history."],
};
let decided = false;

const hasCollection = ({ references }) => Boolean(references);

export async function hitsScreen(signal, id) {
  const [gallery, chooser, galleries] = await chooseGallery("hits", id, signal, hasCollection);
  const path = `/galleries/${gallery.id}/hits`;
  const body = h(".body");
  let [limit, asked] = [PAGE_HITS, 0];

  async function show() {
    const turn = ++asked;
    const wanted = { decided, limit, where: filterOf(gallery).where };
    const content = await post(path, wanted).then(list, (error) =>
      emptyState("The hits cannot be listed", sentence(error.message)),
    );
    if (turn === asked) fill(body, content);
  }

  function list({ total, hits, notes }) {
    const banners = notes.map((note) => h(".banner.caution", sentence(note)));
    const text =
      "Each new mark is searched against its collection's shoes, and each new shoe against the marks.";
    if (!total) return h(".stack", banners, emptyState("No hits are waiting", text));
    const more = guarded(() => {
      limit += PAGE_HITS;
      return show();
    });
    return h(
      ".stack",
      banners,
      h("p.quiet", `${counted(total, "hit")}. Each is a lead to compare, not an identification.`),
      h(
        ".cards",
        hits.map((hit) => card(`${path}/${hit.id}`, hit, show)),
      ),
      total > hits.length && h("button", { onclick: more }, "Show more"),
    );
  }

  const onchange = guarded(({ target }) => {
    decided = target.checked;
    return show();
  });
  if (hasCollection(gallery) || galleries.some(({ references }) => references === gallery.folder)) {
    // Another window, or the command, may have enrolled or decided meanwhile.
    const onReturn = guarded(() => !document.hidden && show());
    document.addEventListener("visibilitychange", onReturn, { signal });
    await show();
  } else {
    const text =
      "Hits come from a gallery of scene marks that names a reference collection. Create one under Galleries.";
    fill(body, emptyState(`${gallery.name} has no standing search`, text));
  }
  return h(
    "section.page.wide",
    h(
      ".row.wrap",
      h("h1.grow", "Hits"),
      chooser,
      checkbox("Decided hits too", { checked: decided, onchange }),
    ),
    appliedFilter(gallery),
    body,
  );
}

function card(path, hit, show) {
  const { mark, shoe, score, status, finding } = hit;
  const compare = guarded(async () => go("compare", (await post(`${path}/opening`)).search));
  const button = (to) =>
    h("button", { onclick: () => askToDecide(path, hit, to, show) }, DECISIONS[to][0]);
  return h(
    ".card.pair.hit",
    h(".row", h("small.grow", `Found ${when(hit.found)}`), h("span.score", score.toFixed(3))),
    h(
      ".pictures",
      sampleFigure(mark, address(`${path}/mark`)),
      shoe ? sampleFigure(shoe, address(`${path}/shoe`)) : h("p.quiet", "The shoe was removed"),
    ),
    finding && h("span.flag.concluded", finding),
    status !== "waiting" &&
      h("small.whole", `${sentence(status)} by ${hit.examiner}, ${when(hit.decided)}`),
    h(
      ".row.actions",
      shoe && h("button.primary.grow", { onclick: compare }, "Compare"),
      status === "waiting" ? [button("confirmed"), button("dismissed")] : button("waiting"),
    ),
  );
}

function askToDecide(path, { mark, shoe }, status, show) {
  const [action, effect] = DECISIONS[status];
  const [examiner, reason] = [h("input", { required: true, value: session.examiner }), h("input")];
  ask({
    title: `${action} the hit of ${shoe?.subject ?? "a removed shoe"} on ${mark.subject}?`,
    body: [h("p", effect), field("Examiner", examiner), field("Reason", reason)],
    action,
    async submit() {
      session.examiner = examiner.value;
      const decision = { status, examiner: examiner.value, reason: reason.value };
      await post(`${path}/decision`, decision).finally(show);
    },
  });
}
