"""What calibrated galleries make of pictures that are not their sort of thing, and of real ones.

    python -m benchmarks.evaluation.refusals [STUDY...] [--seed N]

Half of a study's people are enrolled and calibrated for 1% FMR. Each picture is then tried against
every one of them. For trails, a picture with no scale is given that which makes it a foot's size.
"""

import argparse
import tempfile
from dataclasses import replace

import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.evaluation.studies import STUDIES, VIEWS
from benchmarks.fusion.data import load
from rigs.intruders import flat_shape, noise
from vestigia import Gallery, VestigiaError
from vestigia.samples.inputs import collect
from vestigia.samples.sample import MM_PER_INCH, Picture, Sample

EACH = 60
FOOT_PICTURE_MM = 340
OWN = {"vein": "Hands", "trail": "Bare feet", "fusion": "Faces"}


def pictures_in(path, most=EACH):
    sources = collect(data_folder(path))
    return [each.load().pictures[0] for each in sources[:: -(-len(sources) // most)]]


def intruders(seed):
    random = np.random.default_rng(seed)
    return {
        "Noise, white to coarse": [Picture(noise(random, n % 6)) for n in range(EACH)],
        "Flat shapes": [Picture(flat_shape(random)) for _ in range(EACH)],
        "Floors": pictures_in("floors", 128),
        "Soles": pictures_in("fid300/references.csv"),
        "Shoe marks": pictures_in("fid300/marks.csv"),
        "Wide infrared scenes": pictures_in("vein-scenes/images"),
        "Hands": pictures_in("veins/strangers.csv"),
        "Bare feet": pictures_in("walks/probes.csv"),
        "Faces": [Picture(each) for each in load("AT&T")["images"][::7]],
    }


def as_probes(kind, pictures):
    """For fusion, each is offered in turn as one view, the other and both."""
    for number, picture in enumerate(pictures):
        shown = [picture]
        if kind == "trail" and not picture.ppi:
            ppi = max(picture.pixels.shape) * MM_PER_INCH / FOOT_PICTURE_MM
            shown = [replace(picture, ppi=ppi, scale_source="given")]
        elif kind == "fusion":
            shown = [replace(picture, view=v) for v in (VIEWS[:1], VIEWS[1:], VIEWS)[number % 3]]
        yield Sample(tuple(shown), str(number), "nobody")


def outcome(gallery, probes):
    """How many are refused by the kind and by the calibration, and the share of claims passing."""
    try:
        run = gallery.evaluate(probes, exhaustive=True)
    except VestigiaError as error:
        assert str(error).startswith("no probe can be used")
        return len(probes), len(probes), 0, "0.00"
    refused = run.failed_to_acquire, run.searches.undecided
    passing = (run.point.fmr or 0) * (1 - sum(refused) / run.probes)
    return run.probes, *refused, f"{100 * passing:.2f}"


def rows(name, others, seed):
    known, unknown = STUDIES[name]().halves(seed)
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(folder, known.kind)
        assert not gallery.enroll(known.references).failures
        gallery.calibrate(known.probes, fmr=0.01)
        yield name, "**The other half**", *outcome(gallery, unknown.references + unknown.probes)
        for sort, pictures in others.items():
            if sort != OWN[known.kind]:
                yield "", sort, *outcome(gallery, list(as_probes(known.kind, pictures)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["Hands", "Walks", "Georgia Tech"])
    parser.add_argument("--seed", type=int, default=1, help="settings were chosen on 0")
    asked = parser.parse_args()
    others = intruders(asked.seed)
    refusals = "Refused by the kind", "Refused by the calibration"
    print_table(
        ["Gallery", "Shown", "Samples", *refusals, "False matches, % of claims"],
        (row for name in asked.studies for row in rows(name, others, asked.seed)),
    )
