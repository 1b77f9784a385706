import inspect
import re
from pathlib import Path

import pypdfium2

from rigs import driver, first_case
from vestigia.cli.demo import DEMO_SEED
from vestigia.synthetic.export import write_samples
from vestigia.synthetic.marks import draw_case

PAGE = Path(__file__).parents[2] / "docs/first-case.md"


def test_the_steps_use_every_name_that_the_page_gives():
    names = re.findall(r"\*\*(.+?)\*\*", PAGE.read_text("utf-8"))
    steps = inspect.getsource(first_case) + inspect.getsource(driver.Examiner.search)
    assert names and [name for name in names if f'"{name}"' not in steps] == []


def test_the_first_case_ends_in_a_report(browser, tmp_path):
    drawn = draw_case(DEMO_SEED)
    write_samples(drawn.references, tmp_path, "references")
    write_samples(drawn.probes, tmp_path, "probes")
    with driver.serving([], tmp_path / "practice") as server:
        examiner = driver.Examiner(browser, server.address)
        first_case.enrol(examiner, tmp_path)
        assert first_case.search(examiner, tmp_path)[0] == "sole-59"
        first_case.compare(examiner)
        report = first_case.conclude(examiner, tmp_path / "report.pdf")
        examiner.page.context.close()
    text = "".join(p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(report))
    assert "Practice 1" in text and "Practice examiner" in text and examiner.errors == []
