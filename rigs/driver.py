"""A running workbench and a real browser on it, for tests and benchmarks."""

import shutil
import threading
import time
from contextlib import contextmanager

import cv2
import httpx2
import numpy as np
from playwright.sync_api import expect, sync_playwright

from vestigia.synthetic.marks import PX_PER_MM, draw_mark
from vestigia.web.server import listening

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 60_000
TO_SCREEN = """([x, y]) => {
    const surface = document.querySelector(".bench .surface");
    const point = new DOMMatrix(surface.firstChild.style.transform).transformPoint({ x, y });
    const { left, top } = surface.getBoundingClientRect();
    return [left + point.x / point.w, top + point.y / point.w];
}"""


@contextmanager
def serving(galleries, folder):
    with listening(galleries, folder) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()


class Api(httpx2.Client):
    @classmethod
    def of(cls, server):
        headers = {"Authorization": f"Bearer {server.token}"}
        base = f"http://127.0.0.1:{server.port}/api"
        return cls(base_url=base, headers=headers, trust_env=False, timeout=60)

    def upload(self, file, name=None):
        content = file if isinstance(file, bytes) else file.read_bytes()
        return self.post("/uploads", content=content).json() | {"name": name or file.name}

    def finished(self, started):
        job = started.raise_for_status().json()
        while job["status"] in ("waiting", "running"):
            time.sleep(0.01)
            job = self.get(f"/jobs/{job['id']}").json()
        return job

    def enroll(self, files, gallery=0, **said):
        started = self.post(f"/galleries/{gallery}/enrolments", json={"files": files, **said})
        return self.finished(started)["result"]

    def search(self, image, galleries=(0,), **options):
        asked = {"galleries": galleries, "images": [image], **options}
        return self.post("/searches", json=asked).raise_for_status().json()


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


class Examiner:
    """Uses the page with a mouse and a keyboard. Points are pixels of the photograph."""

    def __init__(self, browser, address, size=(1366, 768)):
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests = [], []
        self.page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(address)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(str(text))

    def visit(self, screen):
        self.page.get_by_role("navigation").get_by_role("link", name=screen).click()

    def choose_files(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files(files)

    def drop(self, *paths):
        """As from a file manager, which is the only way that a page is given a whole folder."""
        devtools = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send(
                "Input.dispatchDragEvent", {"type": step, "x": 700, "y": 600, "data": data}
            )

    def open_photograph(self, path):
        self.visit("Photograph")
        self.page.locator(".bench").wait_for()
        self.choose_files("Add" if self.button("Add").count() else "Choose a photograph", path)
        self.page.locator(".surface").get_by_alt_text(path.name).wait_for()

    def tool(self, name):
        self.page.locator(".step > button", has_text=name).click()

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.page.evaluate(TO_SCREEN, point))

    def drag(self, *points):
        first, *rest = [self.page.evaluate(TO_SCREEN, point) for point in points]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def search(self):
        """The subjects listed, best first."""
        self.press("Search")
        self.page.locator("a.card").first.wait_for()
        return self.page.locator("a.card b").all_inner_texts()

    def download(self, button, path):
        with self.page.expect_download() as started:
            self.press(button)
        started.value.save_as(path)
        return path

    def wait_for_pictures(self):
        self.page.wait_for_function(
            "() => [...document.images].every((i) => i.complete || i.loading === 'lazy' && "
            "i.getBoundingClientRect().top > innerHeight) && "
            "!document.querySelector('.tiled[aria-busy]')"
        )


# In `scene`: 0 and 200 mm on the ruler, the corners of the mark, and a line along the label.
RULER = (150, 530), (150 + 200 * PX_PER_MM, 530)
MARK = (165, 105), (545, 410)
LABEL = (470, 138), (540, 138)


def scene(reference, seed=3):
    """A simulated photograph of a mark that lies on its side, with a ruler and a label."""
    random = np.random.default_rng(seed)
    mark = draw_mark(reference, random, angle_deg=78)
    photograph = np.full((620, 760), 172, np.uint8)
    photograph = cv2.add(photograph, random.integers(0, 16, photograph.shape, np.uint8))
    top, left = 260 - len(mark) // 2, 350 - mark.shape[1] // 2
    ground = photograph[top : top + len(mark), left : left + mark.shape[1]]
    fading = np.minimum.outer(*(np.clip(np.hanning(side) * 8, 0, 1) for side in mark.shape))
    ground[:] = mark * fading + ground * (1 - fading)
    cv2.rectangle(photograph, (460, 120), (550, 156), 250, cv2.FILLED)
    cv2.putText(photograph, "Item 4", (468, 146), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 20, 2)
    (start, level), (end, _) = RULER
    cv2.rectangle(photograph, (start - 20, level - 10), (end + 20, level + 45), 245, cv2.FILLED)
    for mm in range(201):
        x, length = start + mm * PX_PER_MM, 22 if mm % 10 == 0 else 15 if mm % 5 == 0 else 8
        cv2.line(photograph, (x, level - 10), (x, level - 10 + length), 20)
        if mm % 20 == 0:
            at = x - 7, level + 32
            cv2.putText(photograph, str(mm // 10), at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 20)
    return cv2.GaussianBlur(photograph, (0, 0), 0.7)
