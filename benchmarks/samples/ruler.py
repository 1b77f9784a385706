"""Reading the scale from rulers.

python -m benchmarks.samples.ruler [accuracy | speed]
"""

import csv
import sys

import cv2
import numpy as np

from benchmarks.common import data_folder, print_table, seconds
from vestigia.samples.ruler import read_ruler
from vestigia.synthetic.marks import draw_mark, draw_reference, turn

CROPPED_PPI = 50.8
FEWEST_MATCHES = 6
DRAWN_SOLES = 40


def grey(path):
    """The pixels alone: no resolution tag gets through."""
    return cv2.imread(path, cv2.IMREAD_GRAYSCALE)


def true_ppi(photograph, cropped):
    """From the similarity that lays the cropped mark, of known scale, on its photograph."""
    sift = cv2.SIFT_create(600)
    (ours, our_codes), (theirs, their_codes) = (
        sift.detectAndCompute(pixels, None) for pixels in (cropped, photograph)
    )
    if our_codes is None:
        return None
    nearest = cv2.BFMatcher().knnMatch(our_codes, their_codes, 2)
    matches = [best for best, second in nearest if best.distance < 0.8 * second.distance]
    if len(matches) < FEWEST_MATCHES:
        return None
    matrix, inliers = cv2.estimateAffinePartial2D(
        np.float32([ours[match.queryIdx].pt for match in matches]),
        np.float32([theirs[match.trainIdx].pt for match in matches]),
        ransacReprojThreshold=2,
    )
    return CROPPED_PPI * np.hypot(*matrix[0, :2]) if inliers.sum() >= FEWEST_MATCHES else None


def scored(name, cases):
    """A row from (pixels, true ppi) pairs."""
    readings = [(read_ruler(pixels), ppi) for pixels, ppi in cases]
    errors = np.array([abs(reading.ppi / ppi - 1) for reading, ppi in readings if reading])
    within = (np.sum(errors <= limit) for limit in (0.02, 0.05))
    return name, len(readings), len(errors), *within, f"{100 * errors.max(initial=0):.2f}"


def changed(cases):
    """Each photograph resized and turned at random, since all of them share one scale."""
    random = np.random.default_rng(0)
    for pixels, ppi in cases:
        zoom = random.uniform(0.75, 1.4)
        how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        resized = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=how)
        yield turn(resized, random.uniform(0, 360), 128), ppi * zoom


def with_rulers():
    scans, fid = data_folder("scans"), data_folder("fid300")
    yield scored("Scans, 100 ppi", ((grey(path), 100) for path in scans.glob("images/*")))
    yield scored("Scan, 300 ppi", ((grey(path), 300) for path in scans.glob("as-scanned/*")))
    with (fid / "uncropped.csv").open(newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    tuning = sorted({row["subject"] for row in rows})[::2]
    halves = {True: [], False: []}
    for row in rows:
        pixels = grey(fid / row["path"])
        if ppi := true_ppi(pixels, grey(fid / row["path"].replace("uncropped", "marks"))):
            halves[row["subject"] in tuning].append((pixels, ppi))
    yield scored("FID-300 photographs, tuning half", halves[True])
    yield scored("FID-300 photographs, held-out half", halves[False])
    yield scored("The held-out half, resized ×0.75 to ×1.4 and turned", changed(halves[False]))
    captures = data_folder("captures")
    with (captures / "probes.csv").open(newline="") as sheet:
        rows = [row for row in csv.DictReader(sheet) if row["medium"] in ("sole-photo", "vinyl")]
    cases = ((grey(captures / row["path"]), float(row["ppi"])) for row in rows)
    yield scored("CSAFE photographs, with chequered and L-shaped scales", cases)


def middle(path):
    """Many references have a ruler at the side, which this leaves out."""
    pixels = grey(path)
    return pixels[:, pixels.shape[1] // 4 : -pixels.shape[1] // 4]


def without_rulers():
    """A few cropped marks keep a sliver of ruler, so a reading is false only if it is wrong."""
    fid, random = data_folder("fid300"), np.random.default_rng(0)
    soles = [draw_reference(seed) for seed in range(DRAWN_SOLES)]
    sets = {
        "FID-300 cropped marks": map(grey, sorted(fid.glob("marks/*"))),
        "Middles of every fifth FID-300 reference": map(
            middle, sorted(fid.glob("references/*"))[2::5]
        ),
        "Drawn soles and marks (simulated)": soles + [draw_mark(sole, random) for sole in soles],
    }
    for name, pictures in sets.items():
        readings = [read_ruler(pixels) for pixels in pictures]
        errors = np.array([abs(each.ppi / CROPPED_PPI - 1) for each in readings if each])
        yield name, len(readings), len(errors), np.sum(errors > 0.05)


def timings():
    scan = grey(next(data_folder("scans").glob("as-scanned/*")))
    sets = {
        "FID-300 photographs": map(grey, sorted(data_folder("fid300").glob("uncropped/*"))[::10]),
        "Scan, 9 megapixels": [scan],
        "The scan enlarged to 20 megapixels": [cv2.resize(scan, None, fx=1.5, fy=1.5)],
    }
    for name, pictures in sets.items():
        times = [seconds(lambda pixels=pixels: read_ruler(pixels), 3) for pixels in pictures]
        yield name, f"{1000 * np.median(times):.0f}"


if __name__ == "__main__":
    modes = sys.argv[1:] or ["accuracy", "speed"]
    if "accuracy" in modes:
        header = "Pictures", "Count", "Read", "Within 2%", "Within 5%", "Worst error, %"
        print_table(header, with_rulers())
        print_table(("Pictures of tread", "Count", "Read", "Wrong by over 5%"), without_rulers())
    if "speed" in modes:
        print_table(("Picture", "Median ms"), timings())
