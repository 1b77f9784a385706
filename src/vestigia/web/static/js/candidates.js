// The Candidates screen: each gallery's ranking, in pictures.

import { address, erase } from "./api.js";
import { putOnBench } from "./bench/images.js";
import { conclusionFields } from "./conclusion.js";
import { facts, fill, h } from "./dom.js";
import { ask, guarded } from "./notices.js";
import {
  candidatePath,
  candidatePicture,
  isEnrolled,
  noSearchYet,
  openSearch,
  partPath,
  renamed,
  reportButtons,
  standing,
  unrecordedBanner,
} from "./searches.js";
import { go, session } from "./session.js";
import { toneFilter } from "./tone.js";
import {
  counted,
  inPageTerms,
  poseLine,
  ppi,
  scoreOf,
  shortened,
  some,
  thresholdFlag,
  when,
} from "./words.js";

export async function candidatesScreen(_signal, id = session.search) {
  if (!id) return noSearchYet();
  const root = h(".split");
  const show = (search) =>
    fill(
      root,
      probePanel(search, show),
      h(
        "section.rankings",
        search.parts.map((part) => ranking(search, part, show)),
      ),
    );
  return show(await openSearch(id));
}

function probePanel(search, show) {
  const part = search.parts.find(({ probe_erased }) => !probe_erased) ?? search.parts[0];
  const { record, probe_erased } = part;
  const style = { filter: toneFilter(record.images[0].recipe?.viewing) };
  const edit = guarded(() => putOnBench(record.images).then(() => go("photograph")));
  const jump = ({ name }, place) =>
    h(
      "button.link",
      {
        onclick: () =>
          document
            .querySelector(".rankings")
            .children[place].scrollIntoView({ behavior: "smooth" }),
      },
      name,
    );
  const askToErase = () =>
    ask({
      title: `Erase the stored copy of ${record.probe}?`,
      body: h(
        "p",
        "Its searches stay in the history with their hashes and conclusions, but can no longer show it.",
      ),
      action: "Erase",
      danger: true,
      submit: async () => show(await erase(`/searches/${search.id}/probe`)),
    });
  return h(
    "aside.probe",
    h("h2", record.probe),
    h(
      ".picture",
      probe_erased
        ? h("p.quiet", "The image has been erased.")
        : h("img", {
            src: address(`${partPath(part)}/probe`),
            alt: "The probe as searched",
            style,
          }),
    ),
    facts([
      ["Case", record.case],
      ["Scale", record.ppi ? `${ppi(record.ppi)} (${record.scale_source})` : "Unknown"],
      ["Rotation", record.conditions.upright && "Near upright only"],
      ["Mirroring", !record.conditions.mirror && "Ruled out"],
      ["Searched", when(record.time)],
    ]),
    search.parts.length > 1 && h(".row.wrap", h("small", "Go to"), search.parts.map(jump)),
    reportButtons(search),
    !probe_erased &&
      h(
        ".row",
        h("button.link", { onclick: edit }, "Edit and search again"),
        h("button.link.away", { onclick: askToErase }, "Erase"),
      ),
  );
}

function ranking(search, part, show) {
  const { candidates, conditions, notes } = part.record;
  function askToConclude() {
    const { elements, record } = conclusionFields(part, null);
    ask({
      title: `Conclusion on the search of ${part.name}`,
      body: elements,
      action: "Record conclusion",
      submit: async () => show(await record()),
    });
  }
  const overall = standing(part, null);
  const apart =
    search.parts.length > 1 ? " Scores from different galleries are not comparable." : "";
  return h(
    ".stack",
    h(
      ".row",
      h("h1", part.name),
      h(
        "span.quiet.grow",
        `Best ${candidates.length} of ${counted(conditions.subjects, "subject")}. ${part.caution}${apart}`,
      ),
      overall && h("span.flag.concluded", overall.finding),
      h("button", { onclick: askToConclude }, "None of these…"),
    ),
    unrecordedBanner(part),
    conditions.where.length > 0 &&
      h(".banner.caution", `Only references with ${conditions.where.join(" and ")} were searched.`),
    notes.length > 0 && h(".banner", inPageTerms(notes.join(" "))),
    h(
      ".cards",
      candidates.map((candidate) => card(part, candidate)),
    ),
  );
}

function card(part, candidate) {
  const { rank, subject, pose, same_pattern_as: group } = candidate;
  const others = part.record.candidates.map((each) => each.subject);
  const picture = (src, alt) => h("img", { src, alt, loading: "lazy", onload });
  const onload = ({ target }) =>
    target.parentElement.classList.toggle("wide", target.naturalWidth > target.naturalHeight);
  const pictures = isEnrolled(part, candidate)
    ? [
        picture(candidatePicture(part, candidate), "Reference"),
        pose &&
          !part.probe_erased &&
          picture(address(`${candidatePath(part, candidate)}/overlay`), "Overlay"),
      ]
    : h("p.quiet", "Removed from the gallery since");
  const columns = isEnrolled(part, candidate)
    ? Object.values(part.columns[subject]).join(" · ")
    : "";
  const conclusion = standing(part, subject);
  return h(
    "a.card",
    {
      href: `#/compare/${part.record.search}/${part.gallery}/${rank}`,
      title: `${subject}\n${candidate.sample}\n${columns}`,
    },
    h(
      ".row",
      h("span.rank", rank),
      h("b.grow", shortened(subject, others)),
      h("span.score", scoreOf(candidate)),
    ),
    h(".pictures", pictures),
    poseLine(pose),
    columns && h("small", columns),
    group.length > 0 && h("small.whole", `Same pattern: ${some(group)}`),
    renamed(part, candidate) && h("small.whole", `Now called ${renamed(part, candidate)}`),
    thresholdFlag(candidate),
    conclusion && h("span.flag.concluded", conclusion.finding),
  );
}
