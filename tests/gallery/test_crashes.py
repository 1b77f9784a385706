"""A seeded share of the steps; benchmarks/gallery/crashes.py tries them all."""

import os
import random
import signal
import time
from functools import partial

import pytest

from rigs import crashes, toy
from vestigia import Gallery

pytestmark = pytest.mark.skipif(os.name != "posix", reason="forks and kills")

STEPS_TRIED = 5


@pytest.fixture(scope="module", params=crashes.SCENARIOS)
def prepared_trial(request, tmp_path_factory):
    with crashes.small_steps():
        return crashes.Trial(crashes.SCENARIOS[request.param], tmp_path_factory.mktemp("crash"))


@pytest.fixture
def trial(prepared_trial):
    with crashes.small_steps():
        yield prepared_trial


@pytest.mark.parametrize(
    ("disturbance", "status"),
    [
        (crashes.kill_at, crashes.KILLED),
        (crashes.interrupt_at, crashes.INTERRUPTED),
        (crashes.fill_disk_at, crashes.REFUSED),
    ],
)
def test_a_command_stopped_at_a_step_loses_nothing_and_can_be_repeated(trial, disturbance, status):
    steps = random.Random(disturbance.__name__).sample(range(trial.steps), STEPS_TRIED)
    assert status in {trial.disturb(in_child=partial(disturbance, step)) for step in steps}


def test_a_command_killed_at_any_moment_loses_nothing(trial):
    def kill_soon(pid):
        time.sleep(0.02)
        os.kill(pid, signal.SIGKILL)

    assert trial.disturb(in_parent=kill_soon) in (crashes.KILLED, crashes.FINISHED)


def interrupting_after(samples):
    def progress(stage, done, total):
        if stage in ("Enrolling", "Rebuilding") and done == samples:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("before", "finished", "kept"), [(0, 5, 5), (0, 13, 13), (10, 3, 13)])
def test_ctrl_c_keeps_what_was_finished(tmp_path, before, finished, kept):
    samples = [toy.sample(n) for n in range(20)]
    stopped, calm = Gallery(tmp_path / "stopped", "toy"), Gallery(tmp_path / "calm", "toy")
    for gallery in (stopped, calm):
        gallery.enroll(samples[:before])
    with pytest.raises(KeyboardInterrupt):
        stopped.enroll(samples, progress=interrupting_after(finished))
    assert len(stopped.list()) == kept
    assert stopped.check().notices == ()
    for gallery in (stopped, calm):
        gallery.enroll(samples)
    assert crashes.outcome(stopped.path) == crashes.outcome(calm.path)


@pytest.mark.parametrize(("before", "finished"), [(0, 5), (0, 13), (10, 3), (2, 5)])
def test_a_stopped_enrolment_returns_what_it_kept(tmp_path, before, finished):
    samples, seen = [toy.sample(n) for n in range(20)], [0]
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll(samples[:before])

    def progress(stage, done, _total):
        seen[0] = done if stage == "Enrolling" else seen[0]

    outcome = gallery.enroll(samples * 2, progress=progress, stop=lambda: seen[0] >= finished)
    assert outcome.stopped and finished - before <= len(outcome.added) <= finished
    assert len(gallery.list()) == before + len(outcome.added) > before
    assert len(outcome.already_enrolled) == 2 * before + len(outcome.added)
    assert not gallery.enroll(samples).stopped and gallery.check()


def test_ctrl_c_in_a_refit_keeps_the_new_samples_that_were_finished(tmp_path):
    samples = [toy.sample(n) for n in range(7)]
    stopped, calm = Gallery(tmp_path / "stopped", "toy"), Gallery(tmp_path / "calm", "toy")
    stopped.enroll(samples[:2])
    with pytest.raises(KeyboardInterrupt):
        stopped.enroll(samples, progress=interrupting_after(7))
    assert len(stopped.list()) == 7
    for gallery in (stopped, calm):
        gallery.enroll(samples)
    assert crashes.outcome(stopped.path)[:2] == crashes.outcome(calm.path)[:2]


def test_a_rebuild_goes_on_where_it_stopped_and_is_unseen_until_then(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(n) for n in range(20)])
    before = crashes.outcome(gallery.path)[1]
    with pytest.raises(KeyboardInterrupt):
        gallery.rebuild("centred", progress=interrupting_after(13))
    assert crashes.outcome(gallery.path)[1] == before
    assert "unfinished" in gallery.check().notices[0]
    assert gallery.rebuild("centred").resumed == 13
    assert gallery.choice.name == "centred"


def test_a_change_drops_an_unfinished_rebuild(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(20)])
    with pytest.raises(KeyboardInterrupt):
        gallery.rebuild("plain", progress=interrupting_after(13))
    gallery.edit("s3", rename="new")
    assert len(gallery.store.arrays.names()) == 2
    rebuilt = gallery.rebuild("plain")
    assert (rebuilt.resumed, rebuilt.samples) == (0, 20)


def test_the_command_says_what_ctrl_c_left(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(toy.Plain, "describe", lambda *_: signal.default_int_handler(2, None))
    run = cli("enroll", tmp_path / "g", toy.save(tmp_path / "a.png", 1), "--kind", "toy")
    assert run.status == 130
    assert "holds 0 samples; repeat the command" in run.err
