import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from rigs import toy
from vestigia import Gallery, registry
from vestigia.cli import main


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    folder = os.environ.get("VESTIGIA_DATA")
    if not folder:
        pytest.skip("needs real data: set VESTIGIA_DATA to its folder (see docs/development.md)")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """A model cached by other code must not stand in for the one under test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VESTIGIA_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setitem(registry.KINDS, toy.KIND.name, "rigs.toy:KIND")
        yield


@pytest.fixture
def public_folder():
    """Unlike `tmp_path`, it can be reached by a child process that has become another user."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def first_unit(tmp_path_factory):
    from rigs import scenes

    scenes.make_unit(folder := tmp_path_factory.mktemp("unit"))
    return folder


@pytest.fixture
def unit(first_unit, tmp_path):
    """A collection, and a gallery of marks that names it, as `rigs.scenes` has them."""
    folder = shutil.copytree(first_unit, tmp_path / "unit")
    return Gallery(folder / "soles"), Gallery(folder / "marks")
