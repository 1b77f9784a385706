"""Chromium and Firefox behind one WebDriver face, so that a flow is written once for both.

Playwright, which `driver` uses, cannot drive the Firefox that people install.
"""

import shutil
from contextlib import contextmanager

import cv2
import numpy as np
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from rigs.driver import CHROMIUM, FLAGS, PATIENCE_MS

# Each browser, and the program that drives it.
PROGRAMS = {
    "chromium": (CHROMIUM, shutil.which("chromedriver")),
    "firefox": (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    ),
}
# What a laptop of 1366 × 768 leaves to the page.
SIZE = 1366, 620
WATCH = """
    const note = (text) => (localStorage.faults = (localStorage.faults ?? "") + text + "\\n");
    addEventListener("error", (event) => note(event.message));
    addEventListener("unhandledrejection", (event) => note(event.reason));
    addEventListener("securitypolicyviolation", (event) => note(event.violatedDirective));
    performance.setResourceTimingBufferSize(100000);"""
SHOWN = """
    const scope = document.querySelector("dialog[open]") ?? document;
    const shown = (selector) => [...scope.querySelectorAll(selector)]
        .filter((each) => each.checkVisibility() && !each.closest("[inert]"));"""
NAMED = """
    const name = (each) =>
        each.ariaLabel ?? (each.labels?.[0]?.querySelector("span") ?? each).textContent;
    return shown(arguments[0]).find((each) => name(each).trim() === arguments[1]);"""
PASSING = exceptions.StaleElementReferenceException, exceptions.ElementNotInteractableException


@contextmanager
def launched(name, downloads):
    browser, program = PROGRAMS[name]
    if name == "chromium":
        options, start, service = (
            webdriver.ChromeOptions(),
            webdriver.Chrome,
            webdriver.ChromeService,
        )
        for flag in ("--headless", "--no-sandbox", *FLAGS):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    else:
        options, start = webdriver.FirefoxOptions(), webdriver.Firefox
        service = webdriver.FirefoxService
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        options.set_preference("pdfjs.disabled", True)
    options.binary_location = browser
    with start(options, service(program)) as session:
        frame = session.execute_script(
            "return [outerWidth - innerWidth, outerHeight - innerHeight]"
        )
        session.set_window_size(*np.add(SIZE, frame).tolist())
        yield session


class User:
    """At a mouse and a keyboard. Each step waits for what it needs, within any open dialog."""

    def __init__(self, session, address, downloads):
        self.session, self.address, self.downloads = session, address, downloads

    def run(self, script, *arguments):
        return self.session.execute_script(SHOWN + script, *arguments)

    def until(self, condition, wanted=""):
        try:
            wait = WebDriverWait(self.session, PATIENCE_MS / 1000, 0.05, PASSING)
            return wait.until(lambda _: condition())
        except exceptions.TimeoutException:
            shown = self.run("return document.body.innerText")
            raise AssertionError(f"waited for {wanted!r}, but the page says:\n{shown}") from None

    def open(self, *path):
        self.session.get(f"{self.address}#/{'/'.join(map(str, path))}")
        self.run(WATCH)

    def reload(self):
        self.session.refresh()
        self.run(WATCH)

    def new_tab(self, *path):
        """Returns the tab that was left."""
        left = self.session.current_window_handle
        self.session.switch_to.new_window("tab")
        self.open(*path)
        return left

    def close_tab(self, then):
        self.session.close()
        self.session.switch_to.window(then)

    def faults(self):
        """What went wrong in the page's scripts, in any tab."""
        return self.run("return localStorage.faults ?? ''")

    def texts(self, selector):
        return self.run("return shown(arguments[0]).map((each) => each.innerText)", selector)

    def sees(self, text, within="main, form"):
        self.until(lambda: any(text in each for each in self.texts(within)), text)

    def named(self, name, among="input, select, textarea"):
        return self.until(lambda: self.run(NAMED, among, name), name)

    def value(self, label):
        return self.named(label).get_property("value")

    def button(self, name):
        return self.named(name, "button:enabled, a")

    def press(self, name):
        """It fails if anything covers the button."""
        self.until(lambda: self.button(name).click() or True, name)

    def double_click(self, name):
        ActionChains(self.session, 0).double_click(self.button(name)).perform()

    def tick(self, label):
        self.named(label).click()

    def fill(self, label, text):
        self.run("arguments[0].focus(); arguments[0].select()", self.named(label))
        self.type(text)

    def choose(self, label, text):
        Select(self.named(label)).select_by_visible_text(text)

    def type(self, *keys):
        ActionChains(self.session, 0).send_keys(*keys).perform()

    def drag(self, element, start, end):
        """Both points are from the element's centre."""
        actions = ActionChains(self.session, 0).move_to_element_with_offset(element, *start)
        actions.click_and_hold().move_to_element_with_offset(element, *end).release().perform()

    def panes(self, count):
        """By caption, once so many are there and all their tiles have come."""
        ready = """return shown(".pane:has(canvas, img)").length >= arguments[0]
            && !shown(".tiled[aria-busy]").length"""
        self.until(lambda: self.run(ready, count), f"{count} panes")
        captions = self.run("return shown('.pane h3').map((each) => each.firstChild.data)")
        surfaces = self.session.find_elements(By.CSS_SELECTOR, ".pane .surface")
        return dict(zip(captions, surfaces, strict=True))

    def look_at(self, element):
        png = np.frombuffer(element.screenshot_as_png, np.uint8)
        return cv2.imdecode(png, cv2.IMREAD_GRAYSCALE)

    def requests(self):
        return self.run("return performance.getEntriesByType('resource').map(({ name }) => name)")

    def download(self, button, name):
        self.press(button)
        path = self.downloads / name
        self.until(lambda: [*self.downloads.iterdir()] == [path] and path.stat().st_size, name)
        content = path.read_bytes()
        path.unlink()
        return content
