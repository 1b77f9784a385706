"""Error rates on real hands.

python -m benchmarks.vein.accuracy [default] [methods] [framing] [capture]

All 120 hands are enrolled. Settings were chosen on people 1 to 30, and thresholds are calibrated
on them; every figure is for the probes of people 31 to 60, or for strangers.
"""

import sys
import tempfile
from functools import partial

import cv2
import numpy as np

import vestigia
from benchmarks.common import IMAGES, data_folder, print_table
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.rig import SimulatedRig
from vestigia.vein import KIND
from vestigia.vein.capture import DIMMEST, capture, expose
from vestigia.vein.sparse import PublishedSparse, Sparse

DATA = data_folder("veins")
PLOT = IMAGES / "veins-det.png"
TUNING, REPORTED = range(1, 31), range(31, 61)


def sources(name, people):
    return [source for source in collect(DATA / f"{name}.csv") if int(source.subject[:3]) in people]


def changed(inputs, change):
    return [
        Sample((Picture(np.ascontiguousarray(change(s.load().picture.pixels))),), s.id, s.subject)
        for s in inputs
    ]


def enrolled(folder, method="ridge", inputs=DATA / "enroll.csv", **options):
    gallery = vestigia.Gallery(tempfile.mkdtemp(dir=folder), "vein", method, options=options)
    if failures := gallery.enroll(inputs).failures:
        print(f"{method}: {len(failures)} failed to enrol")
    return gallery


def rates(run):
    return f"{100 * run.cmc[0]:.1f}", f"{100 * run.eer:.2f}"


def default(folder):
    gallery, later = enrolled(folder), sources("later-session", REPORTED)
    runs = {"same": sources("same-session", REPORTED), "later": later}
    runs = {name: gallery.evaluate(probes) for name, probes in runs.items()}
    print_table(
        ["Session", "Probes", "Failed", "Rank-1 %", "EER %", "Lowest genuine", "Highest impostor"],
        (
            [name, run.probes, run.failed_to_acquire, *rates(run), *extremes(run.table)]
            for name, run in runs.items()
        ),
    )

    def decisions(fmr, fpir):
        tuning = sources("later-session", TUNING) + sources("same-session", TUNING)
        made = gallery.calibrate(tuning, fmr=fmr, fpir=fpir)
        known, unknown = gallery.evaluate(later), gallery.evaluate(DATA / "strangers.csv")
        return [
            f"{100 * fmr:g}",
            f"{made.threshold:.3f}",
            f"{100 * known.point.fmr:.3f}",
            f"{100 * unknown.point.fmr:.3f}",
            f"{100 * fpir:g}",
            f"{made.search_threshold:.3f}",
            f"{round(unknown.point.fpir * unknown.probes)} of {unknown.probes}",
            f"{round(known.point.fnir * known.probes)} of {known.probes}",
        ]

    header = ["Asked FMR %", "Threshold", "FMR %", "Strangers' FMR %", "Asked FPIR %", "Threshold"]
    print_table(
        [*header, "Strangers passing as anyone", "Enrolled hands missed"],
        (decisions(*asked) for asked in ((0.01, 0.05), (0.001, 0.01))),
    )


def extremes(table):
    return f"{table.genuine.min():.3f}", f"{table.impostor.max():.3f}"


def with_scales(base, count):
    scales = tuple(base.scales[0] + step for step in range(count))
    return type(f"{base.__name__}{count}", (base,), {"scales": scales})


def methods(folder):
    from vestigia.report.plots import save_curves

    same, later = sources("same-session", REPORTED), sources("later-session", REPORTED)
    runs = {}

    def measured(name):
        gallery = enrolled(folder, name)
        runs[name] = gallery.evaluate(later)
        fnmr = f"{100 * runs[name].at_fmr[0.001].fnmr:.1f}"
        return [f"`{name}`", *rates(gallery.evaluate(same)), *rates(runs[name]), fnmr]

    header = ["Same session: rank-1 %", "EER %", "Later: rank-1 %", "EER %", "FNMR at 0.1% FMR"]
    print_table(["Method", *header], map(measured, list(KIND.methods)))
    save_curves(runs, PLOT)

    def both(scales=1, **options):
        for base in (Sparse, PublishedSparse):
            yield from rates(enrolled(folder, with_scales(base, scales), **options).evaluate(later))

    header = ["`sparse`: rank-1 %", "EER %", "`sparse-published`: rank-1 %", "EER %"]
    banks = ((o, s, "published") for o in (4, 8) for s in (1, 2))
    print_table(
        ["Orientations", "Scales", "Weights", *header],
        (
            [o, s, w, *both(s, orientations=o, weights=w)]
            for o, s, w in (*banks, (8, 1, "tikhonov"))
        ),
    )


def turned(pixels, angle_deg):
    height, width = pixels.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle_deg, 1)
    return cv2.warpAffine(pixels, matrix, (width, height))


def cropped(pixels, side):
    top, left = (max(0, int(each.mean()) - side // 2) for each in np.nonzero(pixels > 90))
    return pixels[top : top + side, left : left + side]


def framing(folder):
    changes = {
        "Resized by 0.5": lambda p: cv2.resize(p, None, None, 0.5, 0.5, cv2.INTER_AREA),
        "Resized by 2": lambda p: cv2.resize(p, None, None, 2, 2, cv2.INTER_CUBIC),
        "Turned by 90°": np.rot90,
        "Turned by 180°": lambda p: np.rot90(p, 2),
        "Turned by 30°": lambda p: turned(p, 30),
        "Padded by 150 px": lambda p: np.pad(p, 150),
        "A fifth as bright": lambda p: p // 5,
    }
    gallery, later = enrolled(folder), sources("later-session", REPORTED)

    def measured(name, gallery, change, step=1):
        run = gallery.evaluate(changed(later[::step], change))
        return [name, run.probes, run.failed_to_acquire, *rates(run)]

    def rows():
        yield from (measured(name, gallery, change) for name, change in changes.items())
        for side in (180, 128):  # Slow against whole hands, so one probe of each hand
            yield measured(f"Cropped to {side} px", gallery, partial(cropped, side=side), step=3)
        crop = partial(cropped, side=128)
        of_crops = enrolled(folder, inputs=changed(collect(DATA / "enroll.csv"), crop))
        yield measured("Cropped to 128 px, and the gallery too", of_crops, crop)

    print_table(["Change", "Probes", "Failed", "Rank-1 %", "EER %"], rows())


def lamp(_folder):
    """Real frames stand for the light that a hand returns; the lamp and sensor are simulated."""
    random, shares = np.random.default_rng(0), []
    for source in sources("later-session", REPORTED)[::6]:
        rig = SimulatedRig(
            source.load().picture.pixels / np.float32(255),
            gain=float(np.exp(random.uniform(np.log(0.5), np.log(60)))),
            ambient=random.uniform(0, 0.005),
            gamma=float(random.choice([1, 2.2])),
            read_noise=random.uniform(0.002, 0.015),
        )
        sweep = max(expose(rig, rig, duty).entropy_bits for duty in np.geomspace(DIMMEST, 1, 200))
        result = capture(rig, rig)
        shares.append(np.maximum.accumulate([e.entropy_bits for e in result.exposures]) / sweep)
    print_table(
        ["Frames", f"Worst of {len(shares)} rigs, % of the sweep's entropy", "Median"],
        (
            [n, *(f"{100 * f(np.array(shares)[:, n - 1]):.1f}" for f in (np.min, np.median))]
            for n in (4, 6, 8, 10)
        ),
    )


if __name__ == "__main__":
    parts = {"default": default, "methods": methods, "framing": framing, "capture": lamp}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](scratch)
