"""What the page's benchmarks share: a clock in the browser, and a gallery of their own."""

import shutil
import sys
from pathlib import Path

from benchmarks.shoeprint import fid300
from vestigia import Gallery

TIMED = """async () => {
    const [$, start] = [(selector) => document.querySelector(selector), performance.now()];
    %s;
    while (!(%s)) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def milliseconds(page, action, condition):
    return page.evaluate(TIMED % (action, condition))


def fid300_gallery(folder):
    """A copy, because the page's searches are recorded. The command line may name the original."""
    original = sys.argv[1] if len(sys.argv) > 1 else fid300.gallery().path
    return Gallery(shutil.copytree(original, Path(folder, "FID-300")))
