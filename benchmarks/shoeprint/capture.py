"""Evidence as it is captured: false tags, colour, photographs of soles, several marks.

`python -m benchmarks.shoeprint.capture [real] [scale] [colour] [several] [hard] [large] [--tuning]`
"""

import re
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.shoeprint import fid300, scenes
from vestigia import Gallery
from vestigia.samples.inputs import collect

TOP = 12
# The slower simulations take every third mark.
EVERY, PAIRS = 3, 40


def rank(subject, *results):
    """The best in any of the results, or one past the top."""
    found = (c.rank for result in results for c in result.candidates if c.subject == subject)
    return min(found, default=TOP + 1)


def ranks(gallery, probes):
    return np.array([rank(probe.subject, *gallery.search(probe, top=TOP)) for probe in probes])


def row(name, found):
    return name, len(found), *(f"{100 * np.mean(found <= most):.1f}" for most in (1, TOP))


def fid300_and(name, references):
    """FID-300's gallery with these references added."""
    folder = fid300.work_folder() / name
    shutil.rmtree(folder, ignore_errors=True)
    gallery = Gallery(shutil.copytree(fid300.gallery().path, folder))
    assert not gallery.enroll(references).failures
    return gallery


def real():
    """The files as they are, with the manifest's `ppi` withheld."""
    folder = data_folder("captures")
    files = [
        replace(each, images=(replace(each.images[0], ppi=None, scale_source="unknown"),))
        for each in collect(folder / "probes.csv")
    ]

    def ranked(gallery, references, media):
        for medium in media:
            found = ranks(gallery, [each for each in files if each.columns["medium"] == medium])
            shown = (f"over {TOP}" if place > TOP else str(place) for place in found)
            yield references, medium, ", ".join(shown)

    prints = "film", "paper", "vinyl"
    scans = fid300_and("with-scans", folder / "enroll.csv")
    yield from ranked(scans, "Scanned prints", (*prints, "sole-photo"))
    photographs = [each for each in files if each.columns["capture"] == "sole"]
    yield from ranked(fid300_and("with-soles", photographs), "Photographs of the soles", prints)


def scale(gallery, marks):
    random = np.random.default_rng(0)
    large = [(mark.subject, *scenes.enlarged(mark.picture.pixels, random)) for mark in marks]
    ways = {
        "Enlarged, scale stated": lambda true, false: {"ppi": true},
        "Enlarged, true tag": lambda true, false: {"tag": true},
        "Enlarged, no tag": lambda true, false: {},
        "Enlarged, false tag": lambda true, false: {"tag": false},
    }
    for name, said in ways.items():
        probes = (
            scenes.as_file(pixels, subject, **said(*ppis)) for subject, pixels, *ppis in large
        )
        yield row(name, ranks(gallery, probes))
    probes = (scenes.as_file(p, subject, ppi=10 * ppi) for subject, p, ppi, _ in large[::EVERY])
    yield row("Enlarged, scale stated ten times too high", ranks(gallery, probes))


def hard(gallery, marks):
    random, marks = np.random.default_rng(0), marks[::EVERY]
    strips = [(mark.subject, *scenes.fragment(mark.picture.pixels, random)) for mark in marks]
    for name, is_stated in (("scale stated", True), ("no scale", False)):
        probes = (scenes.as_file(p, s, ppi=ppi if is_stated else None) for s, p, ppi in strips)
        yield row(f"A strip 25 to 40 mm wide, {name}", ranks(gallery, probes))
    for name, change, ppi in (
        ("Fainter than the grain of a wooden floor", scenes.on_grained_wood, scenes.PPI),
        ("Somewhere on 70 × 52 cm of floor, no scale", scenes.in_a_wide_view, None),
    ):
        probes = (
            scenes.as_file(change(mark.picture.pixels, random), mark.subject, ppi=ppi)
            for mark in marks
        )
        yield row(name, ranks(gallery, probes))


def colour(gallery, marks):
    ways = {
        "Grey": lambda pixels, random: pixels,
        "Grey, under coloured light": scenes.under_coloured_light,
        "In hue alone, on a patterned floor": scenes.in_hue_alone,
    }
    for name, change in ways.items():
        random = np.random.default_rng(0)
        probes = (
            scenes.as_file(change(mark.picture.pixels, random), mark.subject, ppi=scenes.PPI)
            for mark in marks
        )
        yield row(name, ranks(gallery, probes))
    random = np.random.default_rng(0)
    plain = ((scenes.in_hue_alone(m.picture.pixels, random, 0), m.subject) for m in marks)
    probes = (scenes.as_file(*each, ppi=scenes.PPI, format="PNG") for each in plain)
    yield row("In hue alone, on an even ground, as PNG", ranks(gallery, probes))


def several(gallery, marks):
    """Of the soles that are in the top 12 when their mark is alone."""
    random = np.random.default_rng(0)
    alone = [gallery.search(mark, top=TOP)[0] for mark in marks]
    is_found = [rank(m.subject, result) <= TOP for m, result in zip(marks, alone, strict=True)]
    whole, each, counts, noticed = [], [], [], []
    for _ in range(PAIRS):
        pair = random.choice(len(marks), 2, replace=False)
        scene = scenes.side_by_side(*(marks[n].picture.pixels for n in pair), random)
        probe = scenes.as_file(scene, None, ppi=scenes.PPI)
        (as_one,), apart = (gallery.search(probe, top=TOP, each_mark=b) for b in (False, True))
        for subject in (marks[n].subject for n in pair if is_found[n]):
            whole.append(rank(subject, as_one) <= TOP)
            each.append(rank(subject, *apart) <= TOP)
        counts.append(len(apart))
        noticed.append(any("several" in note for note in as_one.notes))
    wrongly = [any("several" in note for note in result.notes) for result in alone]
    shares = {
        "Soles kept in the top 12, searched as one": whole,
        "Soles kept in the top 12, with `--each-mark`": each,
        "Pairs in which `--each-mark` finds just two marks": np.equal(counts, 2),
        "Pairs that are said to hold several marks": noticed,
        "Single marks that are said to": wrongly,
    }
    for name, holds in shares.items():
        yield name, len(holds), f"{100 * np.mean(holds):.1f}"


def large():
    """The command in a new process, on photographs enlarged to 24 megapixels (Linux only)."""
    program = (
        "import atexit, time, vestigia.cli;"
        "atexit.register(lambda: print(open('/proc/self/status').read(), time.process_time()));"
        "vestigia.cli.main()"
    )
    gallery = fid300_and("with-scans", data_folder("captures") / "enroll.csv")
    for path in sorted(data_folder("captures").glob("images/*-[spv][oai]*-2018??[12][14]-1.jpg")):
        pixels, file = cv2.imread(path), fid300.work_folder() / "large.jpg"
        zoom = np.sqrt(24e6 / pixels[..., 0].size)
        size = [16 * round(zoom * side / 16) for side in pixels.shape[1::-1]]
        cv2.imwrite(file, cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC))
        command = [sys.executable, "-c", program, "search", gallery.path, file, "--no-history"]
        runs = [subprocess.run(command, capture_output=True, check=True).stdout for _ in range(2)]
        megabytes = int(re.search(rb"VmHWM:\s*(\d+)", runs[-1])[1]) / 1024
        yield (
            path.stem[:-11],
            f"{min(float(run.split()[-1]) for run in runs):.2f}",
            round(megabytes),
        )


def main(words):
    gallery, marks = fid300.gallery(), fid300.samples("marks.csv")
    is_chosen = fid300.is_held_out(marks) != ("--tuning" in words)
    marks = [mark for mark, chosen in zip(marks, is_chosen, strict=True) if chosen]
    accuracy = "Marks (simulated)", "Count", "Rank-1, %", "Top-1%, %"
    tables = {
        "real": (("References", "Probes", "Ranks"), real()),
        "scale": (accuracy, scale(gallery, marks)),
        "colour": (accuracy, colour(gallery, marks)),
        "several": (("Pairs of marks (simulated)", "Count", "%"), several(gallery, marks)),
        "hard": (accuracy, hard(gallery, marks)),
        "large": (("Photograph", "CPU seconds", "Peak MB"), large()),
    }
    for name in [word for word in words if word != "--tuning"] or tables:
        print_table(*tables[name])


if __name__ == "__main__":
    main(sys.argv[1:])
