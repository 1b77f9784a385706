// Thumbnails of any number of samples. Only the rows in view exist.

import { post, samplePicture } from "../api.js";
import { fill, h } from "../dom.js";
import { guarded } from "../notices.js";
import { shortened, some } from "../words.js";

const [CELL_WIDTH_PX, CELL_HEIGHT_PX] = [148, 252];
const DETAIL_CHARACTERS = 18;
const PAGE_SAMPLES = 200;
// Rows that fly past under the scrollbar ask for no pictures.
const SETTLE_MS = 60;

/** A file is told from its neighbours by the end of its path. */
const ending = (path) =>
  path.length > DETAIL_CHARACTERS ? `…${path.slice(1 - DETAIL_CHARACTERS)}` : path;

/** `selected` is the set of ticked subjects. */
export function sampleGrid({ gallery, selected, onSelect, onOpen, signal }) {
  const sheet = h(".sheet");
  const element = h(".grid", { tabIndex: 0, ariaLabel: "Samples" }, sheet);
  let [filter, total, pages, cells, timer] = [{}, 0, new Map(), new Map(), null];

  const fetchPage = (wanted, number) =>
    post(`/galleries/${gallery}/samples`, {
      ...wanted,
      offset: number * PAGE_SAMPLES,
      limit: PAGE_SAMPLES,
    });

  function card(sample, subjectSamples, neighbours) {
    const { subject } = sample;
    const tick = h("input", { type: "checkbox", ariaLabel: `Select ${subject}`, value: subject });
    tick.checked = selected.has(subject);
    tick.onchange = () => {
      tick.checked ? selected.add(subject) : selected.delete(subject);
      onSelect();
    };
    const columns = Object.values(sample.columns).join(" · ");
    const detail = columns || (sample.sample === subject ? "" : sample.sample);
    const picture = h("img", {
      src: samplePicture(gallery, sample.content),
      alt: "",
      fetchPriority: "low",
    });
    const open = h(
      "button",
      { onclick: () => onOpen(sample, subjectSamples) },
      picture,
      h("b", shortened(subject, neighbours)),
      h("small", columns || ending(detail)),
    );
    const group = sample.same_pattern_as;
    const flag =
      group.length > 0 &&
      h("span.flag", { title: `Same pattern as ${some(group)}` }, `Group of ${group.length + 1}`);
    return h(".sample", { title: `${subject}\n${detail}` }, open, tick, flag);
  }

  const draw = guarded(async () => {
    const columns = Math.max(1, Math.floor(sheet.clientWidth / CELL_WIDTH_PX));
    sheet.style.height = `${Math.ceil(total / columns) * CELL_HEIGHT_PX}px`;
    const row = (y) => Math.floor((element.scrollTop + y) / CELL_HEIGHT_PX);
    const first = Math.max(0, row(0) - 1) * columns;
    const end = Math.min(total, (row(element.clientHeight) + 2) * columns);
    for (const [place, cell] of cells) {
      if (place >= first && place < end) continue;
      cell.querySelector("img")?.removeAttribute("src");
      cell.remove();
      cells.delete(place);
    }
    const filling = [];
    for (let place = first; place < end; place++) {
      if (!cells.has(place)) filling.push(addCell(place));
      Object.assign(cells.get(place).style, {
        left: `${((place % columns) * 100) / columns}%`,
        top: `${Math.floor(place / columns) * CELL_HEIGHT_PX}px`,
        width: `${100 / columns}%`,
        height: `${CELL_HEIGHT_PX}px`,
      });
    }
    await Promise.all(filling);
  });

  async function addCell(place) {
    const [cell, number] = [h(".cell"), Math.floor(place / PAGE_SAMPLES)];
    cells.set(place, sheet.appendChild(cell));
    if (!pages.has(number)) pages.set(number, fetchPage(filter, number));
    const page = await pages.get(number);
    const sample = page.samples[place % PAGE_SAMPLES];
    if (!sample || cells.get(place) !== cell) return;
    const subjects = [...new Set(page.samples.map(({ subject }) => subject))];
    const own = subjects.indexOf(sample.subject);
    const neighbours = [subjects[own - 1], subjects[own + 1]].filter(Boolean);
    fill(cell, card(sample, page.subject_samples[sample.subject], neighbours));
  }

  element.onscroll = () => {
    if (timer) return;
    timer = setTimeout(() => {
      timer = null;
      draw();
    }, SETTLE_MS);
  };
  const resizes = new ResizeObserver(() => draw());
  resizes.observe(element);
  signal.addEventListener("abort", () => resizes.disconnect());

  return {
    element,
    /** Resolves to the first page, or to null if a later filter has overtaken this one. */
    async show(wanted, { keepPlace = false } = {}) {
      filter = wanted;
      const refused = ({ message }) => ({ total: 0, samples: [], notes: [message] });
      const page = await fetchPage(wanted, 0).catch(refused);
      if (filter !== wanted) return null;
      [total, pages, cells] = [page.total, new Map([[0, page]]), new Map()];
      fill(sheet);
      if (!keepPlace) element.scrollTop = 0;
      draw();
      return page;
    },
    refreshTicks() {
      for (const tick of sheet.querySelectorAll("input")) tick.checked = selected.has(tick.value);
    },
  };
}
