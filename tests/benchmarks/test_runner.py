import re

import pytest

from benchmarks import runner
from benchmarks.common import DOCS, ROOT
from benchmarks.registry import BENCHMARKS, Benchmark

FIRST, SECOND = "| a | b |\n|---|---|\n| 1 | \\2 |\n", "| c |\n|---|\n| 3 |\n| 4 |\n"
PRINTED = f"Some words\n\n{FIRST}\n{SECOND}\nMore words\n"


def marked(name, body="old\n"):
    return f"<!-- benchmark: {name} -->\n{body}<!-- end -->\n"


def test_every_module_that_can_be_run_is_registered():
    modules = (ROOT / "benchmarks").rglob("*.py")
    runnable = {path for path in modules if '__name__ == "__main__"' in path.read_text("utf-8")}
    assert runnable == {benchmark.file for benchmark in BENCHMARKS.values()}


def test_a_package_names_its_benchmarks(capsys):
    assert runner.main(["vein", "--list"]) == 0
    assert re.search(r"^vein.accuracy +Error rates", capsys.readouterr().out, re.M)


@pytest.mark.parametrize("path", sorted(DOCS.rglob("*.md")), ids=lambda path: path.name)
def test_every_marker_is_closed_and_names_a_benchmark(path):
    page = path.read_text("utf-8")
    names = re.findall(r"<!-- *benchmark: *([\w.]+)", page)
    assert names == [found["name"] for found in runner.MARKED.finditer(page)]
    assert set(names) <= set(BENCHMARKS)


def test_tables_go_between_their_own_markers():
    page = f"Top\n{marked('x')}Middle\n{marked('x 2')}{marked('xy')}"
    both, second = marked("x", f"\n{FIRST}\n{SECOND}\n"), marked("x 2", f"\n{SECOND}\n")
    filled = runner.with_tables(page, "x", PRINTED)
    assert filled == f"Top\n{both}Middle\n{second}{marked('xy')}"
    assert runner.with_tables(filled, "x", PRINTED) == filled


@pytest.fixture
def page(tmp_path, monkeypatch):
    (package := tmp_path / "benchmarks").mkdir()
    (package / "__init__.py").touch()
    (package / "good.py").write_text(f"print({PRINTED!r})")
    (package / "broken.py").write_text(f"print({PRINTED!r}); raise SystemExit(1)")
    (package / "silent.py").write_text("")
    benchmarks = {
        name: Benchmark(name, quick="", real_data=False) for name in ("good", "broken", "silent")
    }
    benchmarks["peer"] = Benchmark("good", "LIR_PYTHON", real_data=False)
    monkeypatch.delenv("LIR_PYTHON", raising=False)
    for name, value in ("ROOT", tmp_path), ("DOCS", tmp_path), ("BENCHMARKS", benchmarks):
        monkeypatch.setattr(runner, name, value)
    (tmp_path / "page.md").write_text("".join(map(marked, benchmarks)))
    return tmp_path / "page.md"


def test_only_a_full_and_successful_run_writes(page, capsys):
    before = page.read_text()
    assert runner.main(["good", "--quick"]) == 0
    assert page.read_text() == before
    assert runner.main([]) == 1
    assert page.read_text() == before.replace("old\n", f"\n{FIRST}\n{SECOND}\n", 1)
    said = capsys.readouterr().out
    assert re.search(r"peer +skipped: set LIR_PYTHON", said)
    assert re.findall(r"(\w+) +FAILED", said) == ["broken", "silent"]
