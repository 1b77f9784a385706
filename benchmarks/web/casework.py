"""The first ten uncropped FID-300 photographs, worked through the page with mouse and keyboard.

    python -m benchmarks.web.casework [GALLERY of the FID-300 references]

The crops and strokes are model-labelled, from the photographs alone and before any search.
"""

import csv
import tempfile

from benchmarks.common import data_folder, print_table
from benchmarks.web.common import fid300_gallery
from rigs import driver

TOP = 100
FIRST_SCREEN = 10
# For each photograph: the crop's corners, then any brush strokes.
STEPS = {
    "00002": [[(15, 112), (595, 358)], [(30, 330), (140, 330)], [(490, 120), (360, 345)]],
    "00005": [[(40, 135), (585, 315)], [(45, 160), (55, 195)], [(50, 295), (90, 305)]],
    "00006": [[(40, 90), (590, 320)], [(265, 290), (345, 250)]],
    "00008": [[(115, 102), (495, 352)], [(400, 115), (485, 290)], [(435, 120), (485, 225)]],
    "00010": [[(245, 122), (435, 325)]],
    "00011": [[(28, 160), (560, 368)]],
    "00012": [[(3, 92), (545, 295)]],
    "00013": [[(118, 150), (468, 340)]],
    "00014": [[(4, 150), (372, 400)]],
    "00015": [[(35, 66), (540, 258)]],
}


def rank_in(listed, subject):
    return listed.index(subject) + 1 if subject in listed else f"over {TOP}"


def work(examiner, photograph, subject):
    crop, *strokes = STEPS[photograph.stem]
    examiner.open_photograph(photograph)
    examiner.page.get_by_label("Candidates", exact=True).select_option(str(TOP))
    examiner.page.get_by_label("Any rotation").check()
    untouched = rank_in(examiner.search(), subject)
    examiner.visit("Photograph")
    examiner.press("Confirm")
    scale = examiner.page.locator(".step small").first.inner_text()
    examiner.tool("Crop")
    examiner.drag(*crop)
    examiner.tool("Paint out")
    for stroke in strokes:
        examiner.drag(*stroke)
    listed = examiner.search()
    again = "" if subject in listed[:FIRST_SCREEN] else rank_in(toe_up(examiner), subject)
    return photograph.stem, scale, len(strokes), untouched, rank_in(listed, subject), again


def toe_up(examiner):
    """A second try, chosen with the misses known. Those marks point left."""
    examiner.press("Edit and search again")
    examiner.tool("Turn")
    examiner.press("Quarter turn clockwise")
    examiner.page.get_by_label("Any rotation").uncheck()
    return examiner.search()


def main():
    folder = data_folder("fid300")
    with (folder / "uncropped.csv").open() as file:
        rows = list(csv.DictReader(file))[: len(STEPS)]
    with (
        tempfile.TemporaryDirectory() as scratch,
        driver.serving([(gallery := fid300_gallery(scratch)).path], gallery.path.parent) as server,
        driver.chromium() as browser,
    ):
        examiner = driver.Examiner(browser, server.address)
        print_table(
            ["Photograph", "Scale", "Strokes", "Rank: untouched", "prepared", "toe up"],
            (work(examiner, folder / row["path"], row["subject"]) for row in rows),
        )
        print(f"\nConsole errors: {len(examiner.errors)}")


if __name__ == "__main__":
    main()
