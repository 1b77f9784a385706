"""Stopping a command part-way in a child process, and judging what it leaves."""

import atexit
import errno
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unittest.mock import patch

from rigs import toy
from vestigia import Gallery, VestigiaError, registry
from vestigia.api import Edit
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.storage.store import Store

FILE_EVENTS = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod")
WRITING_SQL = (
    "BEGIN IMMEDIATE",
    "CREATE",
    "INSERT",
    "REPLACE",
    "UPDATE",
    "DELETE",
    "VACUUM",
    "ALTER",
    "DROP",
    "PRAGMA user_version =",
)
FORMAT_1 = Path(__file__).parents[1] / "tests/gallery/stored/format-1-casework.zip"
NOBODY = 65534
FINISHED, REFUSED, INTERRUPTED, CRASHED, KILLED = 0, 2, 130, 70, -9


@dataclass(frozen=True)
class Scenario:
    prepare: Callable[[Gallery], object]
    command: Callable[[Gallery], object]
    all_or_nothing: bool = True


def enrolling(*numbers):
    return lambda gallery: gallery.enroll([toy.sample(n) for n in range(*numbers)])


def format_1(gallery):
    shutil.unpack_archive(FORMAT_1, gallery.path)


def with_a_copy(gallery):
    enrolling(10)(gallery)
    gallery.enroll([toy.sample(1), toy.sample(2, take=1)], subject="twin")


def with_an_export(gallery):
    other = Gallery(gallery.path.with_name("other"), "toy")
    other.enroll([toy.sample(n, take=3) for n in range(8, 13)])
    other.export(EXPORTS / "other.zip")
    enrolling(10)(gallery)


def joining(gallery):
    gallery.enroll(EXPORTS / "other.zip", on_clash="apart")


EXPORTS = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, EXPORTS)
EDITS = [Edit("s1", rename="new"), Edit("s6", ppi=50), Edit("s7", columns={"brand": "Nike"})]
# The toy model is fitted on up to 8 samples, and a segment holds 4 here.
SCENARIOS = {
    "first enrol": Scenario(lambda gallery: None, enrolling(11), all_or_nothing=False),
    "enrol": Scenario(enrolling(10), enrolling(10, 15), all_or_nothing=False),
    "refit": Scenario(enrolling(4), enrolling(4, 10), all_or_nothing=False),
    "enrol an export": Scenario(with_an_export, joining, all_or_nothing=False),
    "edit": Scenario(enrolling(10), lambda gallery: gallery.edit_many(EDITS)),
    "merge": Scenario(with_a_copy, lambda gallery: gallery.edit("twin", rename="s1")),
    "remove": Scenario(enrolling(10), lambda gallery: gallery.remove("s1")),
    "remove, refitting": Scenario(enrolling(12), lambda gallery: gallery.remove("s1", "s6", "s7")),
    "rebuild": Scenario(enrolling(12), lambda gallery: gallery.rebuild()),
    "rebuild --method": Scenario(enrolling(6), lambda gallery: gallery.rebuild("plain")),
    "migrate and edit": Scenario(format_1, lambda gallery: gallery.edit("s1", rename="new")),
}


@contextmanager
def small_steps():
    with (
        patch.dict(registry.KINDS, toy="rigs.toy:KIND"),
        patch.multiple(extraction, SEGMENT_SAMPLES=4, COMMIT_EVERY_S=0),
    ):
        yield


def outcome(folder):
    """What a user can see of a gallery, and the names of its files."""
    gallery = Gallery(folder)
    results = gallery.search([toy.pixels(n, take=9) for n in (2, 9)], top=100)
    ranks = [[(c.subject, c.score) for c in result.candidates] for result in results]
    files = {str(path.relative_to(folder)) for path in folder.rglob("*")} - {"writer.lock"}
    return gallery.list(), ranks, files


def _at_each_step(act):
    """Call `act` before each change to a file, each sync and each statement that writes."""

    def audit(event, arguments):
        if event in FILE_EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            act(event)

    class Connection(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith(WRITING_SQL) or (statement == "COMMIT" and self.total_changes):
                act("sql")
            return super().execute(statement, *values)

        def executemany(self, *arguments):
            act("sql")
            return super().executemany(*arguments)

    connect = sqlite3.connect
    sqlite3.connect = lambda *a, **k: connect(*a, **k, factory=Connection)
    os.fsync = lambda descriptor: act("sync")
    sys.addaudithook(audit)


def kill_at(step):
    steps = count()
    _at_each_step(lambda _: next(steps) == step and os.kill(os.getpid(), signal.SIGKILL))


def interrupt_at(step):
    steps = count()
    _at_each_step(lambda _: next(steps) == step and signal.raise_signal(signal.SIGINT))


def fill_disk_at(step):
    steps = count()

    def act(event):
        if next(steps) >= step and event not in ("os.remove", "os.rmdir"):
            if event == "sql":
                raise_as = sqlite3.OperationalError("database or disk is full")
                raise_as.sqlite_errorcode = sqlite3.SQLITE_FULL
                raise raise_as
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    _at_each_step(act)


def count_steps(folder, scenario):
    tally = folder.with_name("steps")

    def counted(gallery):
        seen = []
        _at_each_step(seen.append)
        scenario.command(gallery)
        tally.write_text(str(len(seen)))

    assert run_in_child(folder, counted)[0] == FINISHED
    return int(tally.read_text())


def run_in_child(folder, command, in_child=lambda: None, in_parent=lambda pid: None):
    """The exit status, and the subjects whose enrolment the child had committed."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        status, commit = CRASHED, Store.commit

        def acknowledging(store, action, detail, **changes):
            commit(store, action, detail, **changes)
            if action == "enroll":
                os.write(writer, "\n".join([*detail["subjects"], ""]).encode())

        try:
            Store.commit = acknowledging
            signal.signal(signal.SIGINT, signal.default_int_handler)
            in_child()
            command(Gallery(folder, "toy"))
            status = FINISHED
        except VestigiaError:
            status = REFUSED
        except KeyboardInterrupt:
            status = INTERRUPTED
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(writer)
    in_parent(pid)
    with os.fdopen(reader) as pipe:
        acknowledged = set(pipe.read().splitlines())
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), acknowledged


def run_read_only(folder, command):
    """The exit status of a child that may not write to the gallery, or beside it."""
    for path in [folder.parent, *folder.parent.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    # Permissions do not bind root.
    return run_in_child(folder, command, lambda: os.getuid() or os.setuid(NOBODY))[0]


class Trial:
    """One scenario: a gallery to start from, and the outcome of an undisturbed run."""

    def __init__(self, scenario, scratch):
        self.scenario, self.start, self.folder = scenario, scratch / "start", scratch / "gallery"
        scenario.prepare(Gallery(self.start, "toy"))
        self.reset()
        self.before = Gallery(self.folder).list() if self.start.exists() else []
        self.reset()
        self.steps = count_steps(self.folder, scenario)
        self.undisturbed = outcome(self.folder)

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.start.exists():
            shutil.copytree(self.start, self.folder)

    def disturb(self, **hooks):
        self.reset()
        status, acknowledged = run_in_child(self.folder, self.scenario.command, **hooks)
        self.judge(status, acknowledged)
        return status

    def judge(self, status, acknowledged):
        assert status != CRASHED
        gallery = Gallery(self.folder, "toy")
        if any(self.folder.glob("*")):
            checked = gallery.check()
            assert checked.ok, checked.problems
        entries = gallery.list() if gallery.exists else []
        subjects, is_done = {entry.subject for entry in entries}, entries == self.undisturbed[0]
        if self.scenario.all_or_nothing:
            assert is_done or entries == self.before
        else:
            assert subjects >= {entry.subject for entry in self.before} | acknowledged
        if subjects:
            (result,) = gallery.search(toy.pixels(0), top=100)
            assert {candidate.subject for candidate in result.candidates} == subjects
        # A change that had been committed may be refused as unknown, but finishes its erasing.
        with suppress(*[VestigiaError] * (is_done and self.scenario.all_or_nothing)):
            self.scenario.command(gallery)
        assert outcome(self.folder) == self.undisturbed
