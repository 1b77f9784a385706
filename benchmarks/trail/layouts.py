"""Gait measured on trails laid out from real shoe prints (CSAFE scans) at known positions.

Each print's heel centre and axis are fixed on the scan at full resolution, by another rule than
the library's: the axis joins the middles of the heel and of the ball of the foot.
"""

import cv2
import numpy as np

from benchmarks.common import data_folder, print_table
from vestigia.samples.sample import MM_PER_INCH, Picture
from vestigia.synthetic.trails import lay_out
from vestigia.synthetic.walkers import draw_steps, draw_walker
from vestigia.trail.gait import Gait
from vestigia.trail.walk import read_walk

SCAN_PPI, TRAIL_PPI = 100, 50
RULER_PX = 62
PAIRS = ("boots-a", "boots-b", "dress-a", "pair2", "pair3", "pair6", "running-a", "running-b")
TRAILS_PER_PAIR, PRINTS = 6, 6
# Bands across a print, as shares of its length from the toe.
HEEL_BAND, BALL_BAND = (0.7, 1), (0.15, 0.45)


def middle_of(points, band):
    top, bottom = np.percentile(points[:, 1], [0.3, 99.7])  # Less the scratch on the scanner's bed
    length = bottom - top
    share = (points[:, 1] - top) / length
    left, right = np.percentile(points[(share >= band[0]) & (share <= band[1]), 0], [0.5, 99.5])
    return (left + right) / 2, top + length * np.mean(band)


def upright_print(path):
    """The print in 0..1 with its axis vertical, and its heel centre."""
    scan = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)[RULER_PX:-RULER_PX, RULER_PX:-RULER_PX]
    mark = np.pad(np.clip((215 - scan.astype(np.float32)) / 215, 0, 1), 150)
    for _ in range(3):
        solid = cv2.morphologyEx(np.uint8(mark > 0.2), cv2.MORPH_OPEN, np.ones((5, 5)))
        points = cv2.findNonZero(solid).reshape(-1, 2)
        heel, ball = middle_of(points, HEEL_BAND), middle_of(points, BALL_BAND)
        lean_deg = np.degrees(np.arctan2(ball[0] - heel[0], heel[1] - ball[1]))
        mark = cv2.warpAffine(mark, cv2.getRotationMatrix2D(heel, lean_deg, 1), mark.shape[::-1])
    zoom = TRAIL_PPI / SCAN_PPI
    mark = cv2.resize(mark, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return mark, (np.array(heel) + 0.5) * zoom - 0.5


def errors(prints, random):
    """Whether every side is right, and the errors of one trail's mean measures."""
    steps = draw_steps(draw_walker(random), PRINTS, random)
    marks, heels = zip(
        *(prints[s.side][random.integers(len(prints[s.side]))] for s in steps), strict=True
    )
    contact = lay_out(steps, marks, TRAIL_PPI / MM_PER_INCH, random.uniform(0, 360), heels)
    walk = read_walk(Picture(255 - contact, TRAIL_PPI))
    gait = Gait.of([walk])
    outwards = [step.leftwards_mm * (1 if step.side == "left" else -1) for step in steps]
    return (
        [fall.side for fall in walk.footfalls] == [step.side for step in steps],
        100 * (gait.mean("step_length_mm") / (steps[-1].along_mm / (PRINTS - 1)) - 1),
        gait.mean("step_width_mm") - np.convolve(outwards, [1, 1], "valid").mean(),
        gait.mean("foot_angle_deg") - np.mean([step.toe_out_deg for step in steps]),
    )


def rows():
    random = np.random.default_rng(0)
    for pair in PAIRS:
        scans = {
            side: sorted(data_folder("scans").glob(f"images/{pair}-{side[0].upper()}_*"))
            for side in ("left", "right")
        }
        prints = {side: list(map(upright_print, paths)) for side, paths in scans.items()}
        found = np.array([errors(prints, random) for _ in range(TRAILS_PER_PAIR)])
        worst = np.abs(found[:, 1:]).max(axis=0)
        yield pair, f"{found[:, 0].sum():.0f} of {len(found)}", *(f"{e:.2f}" for e in worst)


if __name__ == "__main__":
    print("The largest error of a trail's mean:")
    print_table(["Shoes", "All sides right", "Step length %", "Width mm", "Angle °"], rows())
