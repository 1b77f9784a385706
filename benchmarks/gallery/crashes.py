"""Commands killed, interrupted and run out of disk, mostly with the tests' toy kind.

python -m benchmarks.gallery.crashes [steps | random | disk | kinds]

`disk` fills a real, small file system, which it mounts where only it can see (Linux).
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from benchmarks.common import print_table
from rigs import crashes
from vestigia import registry
from vestigia.synthetic.export import write_samples

RANDOM_KILLS = 200
PAGE_BYTES = 4096
DISK_BYTES = 256 * PAGE_BYTES


def trials(scratch):
    for number, (name, scenario) in enumerate(crashes.SCENARIOS.items()):
        (scratch / str(number)).mkdir()
        yield name, crashes.Trial(scenario, scratch / str(number))
        shutil.rmtree(scratch / str(number))


def passed(attempts):
    """How many of the attempts passed, and how each child ended."""
    endings = Counter()
    for attempt in attempts:
        try:
            endings[attempt()] += 1
        except AssertionError as error:
            print(f"FAILED: {attempt}: {error}", file=sys.stderr)
            endings["failed"] += 1
    return f"{endings.total() - endings['failed']} of {endings.total()}", endings


def at_each_step(scratch):
    def cell(trial, disturbance):
        hooks = (partial(disturbance, step) for step in range(trial.steps))
        return passed(partial(trial.disturb, in_child=hook) for hook in hooks)[0]

    disturbances = crashes.kill_at, crashes.interrupt_at, crashes.fill_disk_at
    rows = ([name, *(cell(trial, d) for d in disturbances)] for name, trial in trials(scratch))
    print_table(["Passed, at each step", "Killed", "Ctrl-C", "Writes failing from there on"], rows)


def at_random(scratch):
    chance = random.Random(0)

    def row(name, trial):
        trial.reset()
        start = time.perf_counter()
        crashes.run_in_child(trial.folder, trial.scenario.command)
        seconds = time.perf_counter() - start

        def kill(pid):
            time.sleep(chance.uniform(0, seconds))
            os.kill(pid, signal.SIGKILL)

        def attempt():
            """A child that finished first was not killed, so it does not count."""
            while (status := trial.disturb(in_parent=kill)) != crashes.KILLED:
                pass
            return status

        return name, passed([attempt] * -(-RANDOM_KILLS // len(crashes.SCENARIOS)))[0]

    print_table(["Killed at a random moment", "Passed"], (row(*each) for each in trials(scratch)))


def on_a_full_disk(scratch):
    if not os.environ.get("PRIVATE_MOUNTS"):
        again = [
            "unshare",
            "--map-root-user",
            "--mount",
            sys.executable,
            "-m",
            __spec__.name,
            "disk",
        ]
        subprocess.run(again, env=os.environ | {"PRIVATE_MOUNTS": "1"}, check=True)
        return
    disk = scratch / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", disk], check=True)

    def attempt(trial, free_pages):
        trial.reset()
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - free_pages * PAGE_BYTES))
        ended = crashes.run_in_child(trial.folder, trial.scenario.command)
        (disk / "filler").unlink()
        trial.judge(*ended)
        return ended[0]

    def row(name, trial):
        trial.folder = disk / "gallery"
        share, endings = passed(partial(attempt, trial, pages) for pages in range(40))
        return name, endings[crashes.REFUSED], share

    try:
        rows = (row(*each) for each in trials(scratch))
        print_table(["On a real disk with 0 to 156 KB free", "Ran out of room", "Passed"], rows)
    finally:
        subprocess.run(["umount", disk], check=True)


def with_each_kind(scratch):
    """Real commands and default methods, on the demo's simulated samples."""

    def start(*arguments):
        command = [sys.executable, "-m", "vestigia", *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def seconds(*arguments):
        began = time.perf_counter()
        assert start(*arguments).wait() == 0, arguments
        return time.perf_counter() - began

    def candidates(gallery, probes):
        lines = start("search", gallery, probes, "--json").communicate()[0].splitlines()
        assert lines
        return [json.loads(line)["candidates"] for line in lines]

    def killed_then_repeated(command, gallery, *arguments, after_s):
        child = start(command, gallery, *arguments)
        time.sleep(after_s)
        child.kill()
        was_killed = child.wait() == crashes.KILLED
        assert not any(gallery.glob("*")) or start("check", gallery).wait() == 0
        seconds(command, gallery, *arguments)
        return was_killed

    def row(kind):
        drawn, folder = registry.draw(registry.find_kind(kind), 0), scratch / kind
        references = write_samples(drawn.references, folder, "references")
        probes = write_samples(drawn.probes[:2], folder, "probes")
        header, *lines = references.read_text().splitlines()
        samples = [list(rows) for _, rows in groupby(lines, lambda line: line.split(",")[1:3])]
        (backwards := folder / "backwards.csv").write_text(
            "\n".join(chain([header], *samples[::-1]))
        )
        half_s = seconds("enroll", folder / "calm", references, "--kind", kind) / 2
        expected, other = candidates(folder / "calm", probes), folder / "other"
        kills = killed_then_repeated("enroll", other, backwards, "--kind", kind, after_s=half_s)
        enrolled = candidates(other, probes) == expected
        kills += killed_then_repeated("rebuild", other, after_s=half_s)
        return kind, len(samples), kills, enrolled, candidates(other, probes) == expected

    header = ["Kind", "Samples", "Kills", "Same scores, enrolled backwards", "And rebuilt"]
    print_table(header, map(row, ["shoeprint", "trail", "vein", "fusion"]))


if __name__ == "__main__":
    modes = {
        "steps": at_each_step,
        "random": at_random,
        "disk": on_a_full_disk,
        "kinds": with_each_kind,
    }
    for mode in sys.argv[1:] or modes:
        with tempfile.TemporaryDirectory() as folder, crashes.small_steps():
            modes[mode](Path(folder))
