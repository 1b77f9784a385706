"""The speed of `ridge`.

python -m benchmarks.vein.speed peer PYTHON    beside bob.bio.vein, installed for that Python
python -m benchmarks.vein.speed scale          the command, on 240 and 10,000 templates
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

import vestigia
from benchmarks.common import data_folder, print_table, seconds
from vestigia.method import SearchOptions
from vestigia.numerics.threads import single_threaded_blas
from vestigia.samples.inputs import collect
from vestigia.templates import References
from vestigia.vein.region import find_region
from vestigia.vein.ridge import Ridge

DATA = data_folder("veins")
PEER_IMAGES = 40
LARGE_GALLERY = 10_000


def cpu_seconds(job):
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def peer(folder, python):
    """CPU time on one thread. The peer is handed its regions; ours starts from the raw frame."""
    enrolled, later = (
        [source.load() for source in collect(DATA / name)]
        for name in ("enroll.csv", "later-session.csv")
    )
    regions = [find_region(sample.picture) for sample in enrolled[:PEER_IMAGES]]
    file = folder / "regions.npz"
    np.savez(file, pixels=[r.pixels for r in regions], valid=[r.valid for r in regions])
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command = [python, "-W", "ignore", Path(__file__).with_name("bob_timer.py"), file]
    theirs = json.loads(subprocess.check_output(command, env=one_thread))

    method = Ridge()
    cv2.setNumThreads(1)
    with single_threaded_blas():
        extracting, templates = cpu_seconds(lambda: [method.extract(s) for s in enrolled])
        references = References([method.pack(templates)])
        probes = [method.prepare(sample, SearchOptions()) for sample in later]
        matching, _ = cpu_seconds(lambda: [method.score(probe, references) for probe in probes])
    ours = extracting / len(enrolled), matching / len(enrolled) / len(later)
    print_table(
        ["CPU time", "bob.bio.vein, ms", "`ridge`, ms", "Ratio"],
        (
            [name, f"{1000 * other:.3g}", f"{1000 * own:.3g}", f"{other / own:.0f}×"]
            for name, other, own in zip(("An image", "A pair"), theirs, ours, strict=True)
        ),
    )


def run(*arguments):
    """The command's wall time and peak memory in MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "vestigia", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def copies(folder, count):
    """Real frames, mirrored and resized until there are enough different files."""
    folder.mkdir()
    files = sorted((DATA / "images").iterdir())
    for number in range(count):
        copy, which = divmod(number, len(files))
        pixels = cv2.imread(str(files[which]), cv2.IMREAD_GRAYSCALE)[:, :: -1 if copy % 2 else 1]
        size = (188 + 4 * copy, 140 + 3 * copy)
        cv2.imwrite(
            str(folder / f"{number}.png"), cv2.resize(pixels, size, None, 0, 0, cv2.INTER_AREA)
        )
    return folder


def scale(folder):
    probe = DATA / "as-captured/001L_s2_1.tif"

    def measured(count, inputs):
        path = folder / f"gallery-{count}"
        enrolling, _ = run("enroll", path, inputs, "--kind", "vein")
        searching, megabytes = min(run("search", path, probe) for _ in range(3))
        gallery = vestigia.Gallery(path)
        again = seconds(lambda: gallery.search(probe), repeats=5)
        return [
            f"{count:,}",
            f"{enrolling:.1f}",
            f"{searching:.2f}",
            f"{megabytes:.0f}",
            f"{again:.3f}",
        ]

    galleries = {240: DATA / "enroll.csv", LARGE_GALLERY: copies(folder / "large", LARGE_GALLERY)}
    print_table(
        ["Templates", "`enroll`, s", "`search`, s", "Its peak memory, MB", "Each further probe, s"],
        (measured(*each) for each in galleries.items()),
    )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        {"peer": peer, "scale": scale}[sys.argv[1]](Path(scratch), *sys.argv[2:])
