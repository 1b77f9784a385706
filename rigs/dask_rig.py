"""A real Dask scheduler and one-thread workers, each a process that keeps to 127.0.0.1."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

# Dask's HTTP port opens even with no dashboard. Left to itself, it takes every interface,
# and Dask then finds its own address by routing towards a public one.
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
LAUNCHER = """import sys
def keep_to_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect") and arguments[1][0] != "127.0.0.1":
        raise RuntimeError(f"{event} {arguments[1]}")
sys.addaudithook(keep_to_loopback)
import importlib, vestigia.registry
vestigia.registry.KINDS.update(toy="rigs.toy:KIND")
importlib.import_module("distributed.cli.dask_" + sys.argv.pop(1)).main()"""
START_TIMEOUT_S = 60
# As the manual advises: Dask's watch on itself takes a few percent of a core in each process.
QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
}


class Rig:
    def __init__(self, folder):
        self.folder, self.processes, self.address = Path(folder), [], None

    def _start(self, role, *arguments, ready):
        log = self.folder / f"{role}-{len(self.processes)}.log"
        environment = os.environ | {
            **QUIET,
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path]),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
            "VESTIGIA_THREADS": "1",
        }
        command = [sys.executable, "-c", LAUNCHER, role, *map(str, arguments), *ON_LOOPBACK]
        with log.open("w") as file:
            process = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
        self.processes.append(process)
        deadline = time.monotonic() + START_TIMEOUT_S
        while not ready(log):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        return process

    def start_scheduler(self, *arguments):
        file = self.folder / "scheduler.json"

        def ready(_log):
            return file.exists() and file.read_text().endswith("}")

        options = "--port", 0, "--scheduler-file", file, *arguments
        self.scheduler = self._start("scheduler", *options, ready=ready)
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, *arguments):
        """Returns its process, once the scheduler knows of it."""
        options = self.address, "--no-nanny", "--nthreads", 1, "--memory-limit", 0, *arguments
        return self._start("worker", *options, ready=lambda log: "Registered to" in log.read_text())


@contextmanager
def running(folder, workers=0, scheduler_arguments=()):
    rig = Rig(folder)
    try:
        rig.start_scheduler(*scheduler_arguments)
        for _ in range(workers):
            rig.start_worker()
        yield rig
    finally:
        for process in rig.processes:
            process.kill()
            process.wait()
