"""Long work, done in the background while the page asks how far it has got."""

import logging
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal

from vestigia.errors import SubjectClash, VestigiaError
from vestigia.samples.names import showable

Action = Literal["enroll", "link", "edit", "remove", "export", "rebuild"]
Status = Literal["waiting", "running", "asking", "done", "stopped", "failed"]
OnClash = Literal["apart", "merge"]


class _Stopped(BaseException):
    """Like Ctrl-C, it passes through any handler of ordinary errors."""


@dataclass
class Job:
    action: Action
    gallery: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    status: Status = "waiting"
    stage: str = "Waiting for earlier work"
    done: int = 0
    total: int = 0
    error: str | None = None
    result: dict[str, Any] | None = None
    dismissed: bool = False

    @property
    def is_active(self) -> bool:
        return self.status in ("waiting", "running")


class Run:
    """A job as its work sees it."""

    def __init__(self, job: Job, number: int, work: "Work", tidy: Callable[[], None]) -> None:
        self.job, self.number, self.work, self.tidy = job, number, work, tidy
        self.stop_asked = threading.Event()
        self.on_clash: OnClash | None = None
        self.kept: object = None  # What later requests need of its result
        self.ended: Future[None] = Future()

    def report(self, stage: str, done: int, total: int) -> None:
        """A `Progress` for work that watches `stop_asked` itself."""
        self.job.stage, self.job.done, self.job.total = stage, done, total

    def report_or_stop(self, stage: str, done: int, total: int) -> None:
        """A `Progress` for work that is all or nothing."""
        if self.stop_asked.is_set():
            raise _Stopped
        self.report(stage, done, total)

    def carry_out(self) -> None:
        job = self.job
        try:
            self.report_or_stop("Starting", 0, 0)
            job.status = "running"
            job.result = self.work(self)
            status: Status = "stopped" if job.result.get("stopped") else "done"
        except _Stopped:
            status = "stopped"
        except SubjectClash as clash:
            job.result, status = {"clashes": clash.subjects}, "asking"
        except Exception as error:
            if not isinstance(error, VestigiaError):
                logging.getLogger(__name__).exception("%s failed", job.action)
            job.error, status = showable(str(error) or repr(error)), "failed"
        try:
            if status != "asking":
                self.tidy()
        finally:
            job.status = status


Work = Callable[[Run], dict[str, Any]]


class Jobs:
    """A gallery's jobs take turns, since it has one writer at a time."""

    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}
        self._queues: dict[int, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._lock = threading.Lock()

    def start(
        self, job: Job, number: int, work: Work, tidy: Callable[[], None] = lambda: None
    ) -> Run:
        """`number` is the gallery's. `tidy` is called once the work will not be tried again."""
        run = Run(job, number, work, tidy)
        with self._lock:
            self.runs[job.id] = run
            run.ended = self._queues[number].submit(run.carry_out)
        return run

    def answer(self, run: Run, on_clash: OnClash) -> None:
        with self._lock:
            if run.job.status != "asking":
                raise VestigiaError("that question has been answered already")
            run.on_clash, run.job.status, run.job.result = on_clash, "waiting", None
            run.ended = self._queues[run.number].submit(run.carry_out)

    def stop(self, run: Run) -> None:
        with self._lock:
            run.stop_asked.set()
            if run.job.status == "asking":
                run.job.status, run.job.result = "stopped", None
                run.tidy()

    def of_gallery(self, number: int) -> list[Run]:
        return [run for run in list(self.runs.values()) if run.number == number]

    def close(self) -> None:
        for run in list(self.runs.values()):
            self.stop(run)
        for queue in list(self._queues.values()):
            queue.shutdown()
