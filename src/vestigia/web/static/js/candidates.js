// The Candidates screen: each gallery's ranking, in pictures.

import { address, put } from "./api.js";
import { askToErase, caseLink, findingOf, reportButtons, searchAgain } from "./casework/actions.js";
import { askToConclude } from "./casework/form.js";
import { standing } from "./casework/opinion.js";
import { followWork, partPath, work } from "./casework/work.js";
import { facts, fill, h } from "./dom.js";
import { guarded } from "./notices.js";
import {
  candidatePath,
  candidatePicture,
  isEnrolled,
  noSearchYet,
  openSearch,
  renamed,
  unrecordedBanner,
} from "./searches.js";
import { session } from "./session.js";
import { isSeveralMarks, overlaysOf, poseLines, probeMarks } from "./together.js";
import { toneFilter } from "./tone.js";
import {
  counted,
  noteBanners,
  ppi,
  scoreOf,
  shortened,
  some,
  thresholdFlag,
  when,
} from "./words.js";

const MORE_AT_ONCE = 20;
const MOST_LISTED = 500; // As in the API
const LEAD_TONES = { strong: ".good", weak: "", none: ".caution" };

export async function candidatesScreen(signal, id = session.search) {
  if (!id) return noSearchYet();
  const root = h(".split");
  const rankings = h("section.rankings");
  const place = () => (session.scrolled?.[0] === id ? session.scrolled[1] : 0);
  function show(search) {
    const top = rankings.isConnected ? rankings.scrollTop : place();
    fill(
      rankings,
      search.parts.map((part) => ranking(search, part)),
    );
    fill(root, probePanel(search), rankings);
    // At first it has yet to be put on the page.
    requestAnimationFrame(() => (rankings.scrollTop = top));
    return root;
  }
  rankings.onscroll = () => {
    if (rankings.isConnected) session.scrolled = [id, rankings.scrollTop];
  };
  await openSearch(id);
  followWork(() => show(work.search), signal);
  return show(work.search);
}

function probePanel(search) {
  const part = search.parts.find(({ probe_erased }) => !probe_erased) ?? search.parts[0];
  const { record, probe_erased } = part;
  const style = { filter: toneFilter(record.images[0].recipe?.viewing) };
  const edit = guarded(() => searchAgain(search, part));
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
  return h(
    "aside.probe",
    h("h2", record.probe),
    h(
      ".picture",
      probe_erased
        ? h("p.quiet", "The image has been erased.")
        : isSeveralMarks(record)
          ? probeMarks(partPath(part), record)
          : h("img", {
              src: address(`${partPath(part)}/probe`),
              alt: "The probe as searched",
              style,
            }),
    ),
    facts([
      ["Case", caseLink(search.case)],
      ["Scale", record.ppi ? `${ppi(record.ppi)} (${record.scale_source})` : "Unknown"],
      ["Rotation", record.conditions.upright && "Near upright only"],
      ["Capture", record.images[0].capture],
      [
        record.images[0].capture ? "Other foot" : "Mirroring",
        !record.conditions.mirror && "Ruled out",
      ],
      ["Searched", when(record.time)],
    ]),
    search.parts.length > 1 && h(".row.wrap", h("small", "Go to"), search.parts.map(jump)),
    reportButtons(search),
    !probe_erased &&
      h(
        ".row",
        h("button.link", { onclick: edit }, "Edit and search again"),
        h("button.link.away", { onclick: () => askToErase(search, part) }, "Erase"),
      ),
  );
}

function ranking(search, part) {
  const { candidates, conditions, notes } = part.record;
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
      overall && h("span.flag.concluded", findingOf(overall)),
      h("button", { onclick: () => askToConclude(part) }, "None of these…"),
    ),
    unrecordedBanner(part),
    conditions.where.length > 0 &&
      h(".banner.caution", `Only references with ${conditions.where.join(" and ")} were searched.`),
    part.advice && h(`.banner.lead${LEAD_TONES[part.record.lead]}`, part.advice),
    noteBanners(notes),
    h(
      ".cards",
      candidates.map((candidate) => card(part, candidate)),
    ),
    !search.closed && moreButton(part),
  );
}

function moreButton(part) {
  const { candidates, conditions } = part.record;
  const top = Math.min(candidates.length + MORE_AT_ONCE, conditions.subjects, MOST_LISTED);
  if (part.probe_erased || top <= candidates.length) return null;
  const button = h("button", `Show ${top - candidates.length} more`);
  button.onclick = guarded(async () => {
    button.disabled = true;
    await work
      .act(() => put(`${partPath(part)}/length`, { top }))
      .finally(() => (button.disabled = false));
  });
  return h(".row", button);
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
          overlaysOf(candidatePath(part, candidate), candidate).map(([src, alt]) =>
            picture(src, alt),
          ),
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
    poseLines(candidate),
    columns && h("small", columns),
    group.length > 0 && h("small.whole", `Same pattern: ${some(group)}`),
    renamed(part, candidate) && h("small.whole", `Now called ${renamed(part, candidate)}`),
    thresholdFlag(candidate),
    conclusion && h("span.flag.concluded", findingOf(conclusion)),
  );
}
