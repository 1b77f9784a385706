// The Link scenes screen: the groups and pairs within one gallery that most likely share a source.

import { get, post, samplePicture } from "./api.js";
import { optionChecks } from "./bench/searching.js";
import { chooseGallery } from "./chooser.js";
import { emptyState, h, keepFilled } from "./dom.js";
import { appliedFilter, filterOf, testText } from "./gallery/filter.js";
import { holdsMarks } from "./gallery/marks.js";
import { guarded } from "./notices.js";
import { go } from "./session.js";
import { follow, isActive, progressLine, taskEvents, tasks } from "./tasks.js";
import { counted, poseLine, sentence, shortened } from "./words.js";

const TOP = 30;
const MOST_PICTURED = 12; // Of one group's marks
const options = { upright: false, mirror: true };

export async function linksScreen(signal, id) {
  const [gallery, chooser] = await chooseGallery("links", id, signal, holdsMarks);
  const start = guarded(async () => {
    const asked = {
      ...(holdsMarks(gallery) ? {} : options),
      top: TOP,
      where: filterOf(gallery).where,
    };
    await follow({}, await post(`/galleries/${gallery.id}/links`, asked));
  });
  const find = h("button.primary", { onclick: start }, "Find links");
  const body = h(".body");
  let shown = null; // The task whose links are on the screen

  const show = guarded(async () => {
    const task = tasks.findLast(
      (each) => each.action === "link" && each.gallery === gallery.id && !each.dismissed,
    );
    find.disabled = gallery.subjects < 2 || Boolean(task && isActive(task));
    if (task && task === shown) return;
    shown = task?.status === "done" ? task : null;
    if (task && isActive(task)) return keepFilled(body, [progressLine(task)]);
    if (task?.error) return keepFilled(body, [emptyState("Linking failed", sentence(task.error))]);
    if (!shown) return keepFilled(body, [invitation(gallery)]);
    // Asked for again, since a pair may have been concluded on meanwhile.
    const path = `/galleries/${gallery.id}/links/${task.id}`;
    const links = await get(path);
    if (task === shown) keepFilled(body, [found(gallery, path, links, task.result.asked.where)]);
  });

  taskEvents.addEventListener("change", show, { signal });
  await show();
  return h(
    "section.page.wide",
    h(
      ".row.wrap",
      h("h1.grow", "Link scenes"),
      chooser,
      !holdsMarks(gallery) && optionChecks(options),
      find,
    ),
    appliedFilter(gallery),
    body,
  );
}

function invitation(gallery) {
  const convert =
    gallery.kind === "shoeprint" && !holdsMarks(gallery)
      ? " If this gallery holds scene marks, say so under Galleries › Manage › Rebuild: it then links far better."
      : "";
  return emptyState(
    "Which scenes share a source?",
    `To add a scene mark, prepare it under Photograph and choose Add to a gallery.${convert}`,
  );
}

/** An enrolled sample, named apart from `others`. */
export const sampleFigure = ({ subject, sample, columns }, src, others = []) =>
  h(
    "figure",
    { title: `${subject}\n${sample}` },
    h("img", { src, alt: "", loading: "lazy" }),
    h("b", shortened(subject, others)),
    h("small", Object.values(columns).join(" · ")),
  );

const patternLine = (pattern) =>
  pattern &&
  h(
    "small.whole",
    `Likeliest pattern: ${[pattern.entry.subject, ...Object.values(pattern.entry.columns)].join(" · ")}`,
    pattern.lead === "weak" && " (weak lead)",
  );

function found(gallery, path, { pairs, groups, failures, notes }, where) {
  const figures = (marks) =>
    marks.map((mark) =>
      sampleFigure(
        mark,
        samplePicture(gallery.id, mark.content),
        marks.map(({ subject }) => subject),
      ),
    );

  const group = ({ marks, scenes, pattern }, place) =>
    h(
      ".card.series",
      h(".row", h("b", `Group ${place + 1}`), h("span.quiet", counted(scenes.length, "scene"))),
      patternLine(pattern),
      h(".members", figures(marks.slice(0, MOST_PICTURED))),
      marks.length > MOST_PICTURED && h("small.whole", `All its scenes: ${scenes.join(", ")}`),
    );

  function pair({ a, b, score, pose, group, pattern, finding }, place) {
    const compare = guarded(async () => {
      go("compare", (await post(`${path}/pairs/${a.id}/${b.id}`)).search);
    });
    return h(
      "button.card.pair",
      { onclick: compare },
      h(".row", h("span.rank", place + 1), poseLine(pose), h("span.score.away", score.toFixed(3))),
      h(".pictures", figures([a, b])),
      patternLine(pattern),
      h(
        ".row",
        group && h("span.flag.plain", `Group ${group}`),
        finding && h("span.flag.concluded", finding),
      ),
    );
  }

  return h(
    ".stack",
    where.length > 0 && h("p", `Among the samples whose ${where.map(testText).join(" and ")}.`),
    failures.map(({ sample, error }) => h(".banner.caution", `${sample}: ${error}`)),
    notes.map((note) => h(".banner", sentence(note))),
    holdsMarks(gallery) && [
      h("h2", "Groups"),
      h(
        "p.quiet",
        groups.length
          ? "Scenes that seem to share a sole pattern. Shoes of one model share it too."
          : "No scenes are linked strongly enough to form a group.",
      ),
      h(".groups", groups.map(group)),
      h("h2", "Pairs"),
    ],
    h(
      "p.quiet",
      "The closest pairs come first, whether or not any truly share a source. Open one to compare it.",
    ),
    h(".cards", pairs.map(pair)),
  );
}
