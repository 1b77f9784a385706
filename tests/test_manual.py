import re
import shlex
import webbrowser
from pathlib import Path

import pytest
import typer

from rigs.examples import ExampleFiles
from vestigia.cli import app
from vestigia.web.server import Server

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
EXAMPLE = re.compile(r"(<!-- not run: .*? -->\n)?```(sh|python)\n((?s:.*?))```")
EXAMINERS_WORDS = 5000


def text_of(page):
    return page.read_text("utf-8")


def commands_in(code):
    return [shlex.split(line, comments=True) for line in re.findall(r"^vestigia (.*)", code, re.M)]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    return ExampleFiles(tmp_path_factory.mktemp("examples"))


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=page_name)
def test_the_examples_run(page, cli, example_files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Server, "run", lambda server: None)
    monkeypatch.setattr(webbrowser, "open", lambda address: None)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    run = [example[1:] for example in EXAMPLE.findall(text_of(page)) if not example[0]]
    example_files.copy_those_in("".join(code for _, code in run), tmp_path)
    names = {}
    for language, code in run:
        if language == "python":
            exec(code, names)
        for words in commands_in(code) if language == "sh" else ():
            outcome = cli(*words)
            assert outcome.status == 0, (words, outcome.err)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_option_that_is_shown_exists(page):
    for command, rest in re.findall(r"(?:^|`)vestigia ([a-z]+)([^#`\n]*)", text_of(page), re.M):
        known = {name for option in COMMANDS[command].params for name in option.opts}
        assert set(re.findall(r" (--[\w-]+)", rest)) <= known


def test_every_command_has_an_example():
    shown = {words[0] for page in PAGES for words in commands_in(text_of(page))}
    assert set(COMMANDS) - shown == set()


def test_the_readmes_links_lead_somewhere():
    """MkDocs checks those of the manual."""
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(ROOT / "README.md"))
    assert targets and [target for target in targets if not (ROOT / target).exists()] == []


def test_an_examiner_has_little_to_read():
    pages = [DOCS / f"{name}.md" for name in ("index", "install", "first-case", "glossary")]
    texts = (
        re.sub(r"\]\(.*?\)", "", text_of(page)) for page in [*pages, *DOCS.glob("examiners/*")]
    )
    assert sum(len(re.findall(r"\S*\w\S*", text)) for text in texts) < EXAMINERS_WORDS
