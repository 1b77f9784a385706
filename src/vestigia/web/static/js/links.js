// The Link scenes screen: the pairs within one gallery that most likely share a source.

import { post, samplePicture } from "./api.js";
import { optionChecks } from "./bench/searching.js";
import { chooseGallery } from "./chooser.js";
import { emptyState, h, keepFilled } from "./dom.js";
import { appliedFilter, filterOf, testText } from "./gallery/filter.js";
import { guarded } from "./notices.js";
import { runSearch } from "./searches.js";
import { go } from "./session.js";
import { follow, isActive, progressLine, taskEvents, tasks } from "./tasks.js";
import { poseLine, sentence, shortened } from "./words.js";

const options = { upright: false, mirror: true, top: 30 };

export async function linksScreen(signal, id) {
  const [gallery, chooser] = await chooseGallery("links", id, signal);
  const start = guarded(async () => {
    const asked = { ...options, where: filterOf(gallery).where };
    await follow({}, await post(`/galleries/${gallery.id}/links`, asked));
  });
  const find = h("button.primary", { onclick: start }, "Find links");
  const body = h(".body");

  function show() {
    const task = tasks.findLast(
      (each) => each.action === "link" && each.gallery === gallery.id && !each.dismissed,
    );
    find.disabled = gallery.subjects < 2 || Boolean(task && isActive(task));
    if (task && isActive(task)) return keepFilled(body, [progressLine(task)]);
    if (task?.status === "done") return keepFilled(body, [(task.outcome ??= pairs(gallery, task))]);
    const text =
      "Every sample in the gallery is searched against the others, and the closest pairs are listed. " +
      "To add a scene mark, prepare it under Photograph and choose Add to a gallery.";
    keepFilled(body, [
      task?.error
        ? emptyState("Linking failed", sentence(task.error))
        : emptyState("Which scenes share a source?", text),
    ]);
  }

  taskEvents.addEventListener("change", show, { signal });
  show();
  return h(
    "section.page.wide",
    h(".row.wrap", h("h1.grow", "Link scenes"), chooser, optionChecks(options), find),
    appliedFilter(gallery),
    body,
  );
}

function pairs(gallery, task) {
  const { pairs, failures, asked } = task.result;
  const { where, ...searchOptions } = asked;
  const card = ({ a, b, score, pose }, place) => {
    const compare = guarded(async () => {
      const images = a.images.map(({ sha256, page, name, side, view, recipe, ppi }) => {
        const scale = ppi && !recipe?.ruler && !recipe?.rectangle ? { ppi } : {};
        return { sha256, page, name, side, view, recipe: { ...scale, ...recipe } };
      });
      const pair = { galleries: [gallery.id], images, subject: b.subject, ...searchOptions };
      go("compare", (await runSearch(pair)).id);
    });
    const figure = ({ subject, content, columns }) =>
      h(
        "figure",
        h("img", { src: samplePicture(gallery.id, content), alt: "" }),
        h("b", { title: subject }, shortened(subject, [a.subject, b.subject])),
        h("small", Object.values(columns).join(" · ")),
      );
    return h(
      "button.card.pair",
      { onclick: compare, title: "Compare this pair" },
      h(".row", h("span.rank", place + 1), poseLine(pose), h("span.score.away", score.toFixed(3))),
      h(".pictures", figure(a), figure(b)),
    );
  };
  return h(
    ".stack",
    h(
      "p.quiet",
      "The closest pairs come first, whether or not any truly share a source. Open one to compare it.",
    ),
    where.length > 0 && h("p", `Among the samples whose ${where.map(testText).join(" and ")}.`),
    failures.map(({ sample, error }) => h(".banner.caution", `${sample}: ${error}`)),
    h(".cards", pairs.map(card)),
  );
}
