"""The steps of docs/first-case.md, for its test and for its pictures."""


def enrol(examiner, demo):
    examiner.press("New gallery")
    examiner.fill("Name", "References")
    examiner.press("Create")
    examiner.choose_files("Add a folder", demo / "references")
    examiner.press("Enrol")
    examiner.page.get_by_text("Enrolled 60 samples").wait_for()


def search(examiner, demo):
    examiner.page.get_by_text("Search a photograph", exact=True).click()
    examiner.choose_files("Choose a photograph", demo / "probes/scene-mark.png")
    examiner.page.get_by_label("Case").fill("Practice 1")
    listed = examiner.search()
    examiner.page.get_by_text("Strong lead").wait_for()
    return listed


def compare(examiner):
    examiner.page.locator("a.card").first.click()
    examiner.page.locator(".pane:has(img, canvas)").nth(3).wait_for()


def conclude(examiner, report):
    finding = examiner.page.get_by_role("combobox", name="Finding")
    finding.select_option(label="Association of class characteristics")
    examiner.fill("Examiner", "Practice examiner")
    examiner.press("Record conclusion")
    examiner.button("Verify").wait_for()
    return examiner.download("Export PDF", report)
