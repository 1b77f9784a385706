"""The command as a process on Windows."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "nt", reason="Windows' console")

# Windows delivers an event by calling CtrlRoutine on a new thread. After any but Ctrl-C and
# Ctrl-Break, it ends the process as soon as that returns.
SERVER = """import ctypes, os, sys, threading
from vestigia import cli
from vestigia.web.server import Server
event, run = int(sys.argv.pop()), Server.run
def deliver():
    ctypes.WinDLL("kernelbase").CtrlRoutine(event)
    if event > 1:
        os._exit(99)
def run_until_told(server):
    timer = threading.Timer(1, deliver)
    timer.daemon = True
    timer.start()
    print(os.listdir(os.environ["TMP"]))
    run(server)
Server.run = run_until_told
cli.run_as_process()"""
EVENTS = {"Ctrl-C": 0, "Ctrl-Break": 1, "closing the console": 2}


@pytest.mark.parametrize("event", EVENTS.values(), ids=EVENTS)
def test_the_workbench_erases_its_uploads_however_it_is_ended(tmp_path, event):
    (temporary := tmp_path / "temporary").mkdir()
    words = [sys.executable, "-c", SERVER, "serve", tmp_path / "g", "--no-browser", str(event)]
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    run = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=120)
    assert "vestigia-uploads-" in run.stdout
    assert (run.returncode, list(temporary.iterdir())) == (0, [])


def test_piped_output_keeps_every_letter(tmp_path):
    def vestigia(*words):
        return subprocess.run([sys.executable, "-m", "vestigia", *words], capture_output=True)

    assert "Fälle 鞋印" in vestigia("list", tmp_path / "Fälle 鞋印").stderr.decode()
    assert "±20°" in vestigia("search", "--help").stdout.decode()
