// A probe that is several marks of one shoe, on the Candidates screen.

import { address } from "./api.js";
import { h } from "./dom.js";
import { toneFilter } from "./tone.js";
import { poseLine } from "./words.js";

export const isSeveralMarks = ({ candidates }) => candidates.some(({ marks }) => marks.length > 0);

/** `path` is that of the search's part. */
export const probeMarks = (path, { images }) =>
  h(
    ".probe-marks",
    images.map(({ name, recipe }, mark) =>
      h(
        "figure",
        h("img", {
          src: address(`${path}/probe`, { mark }),
          alt: "",
          style: { filter: toneFilter(recipe?.viewing) },
        }),
        h("small", `Mark ${mark + 1}: ${name}`),
      ),
    ),
  );

/** Where each overlay is found, and what it shows. `path` is the candidate's. */
export const overlaysOf = (path, { marks }) =>
  marks.length
    ? marks.map((_, mark) => [address(`${path}/overlay`, { mark }), `Overlay of mark ${mark + 1}`])
    : [[address(`${path}/overlay`), "Overlay"]];

export const poseLines = ({ pose, foot, marks }) =>
  marks.length
    ? marks.map((fit, mark) =>
        h(
          ".row.fit",
          { title: fit.image },
          h("small", `Mark ${mark + 1}`),
          poseLine(fit.pose, fit.foot),
          h("small.score.away", fit.score.toFixed(3)),
        ),
      )
    : poseLine(pose, foot);
