"""Any sequence of commands, against a plain model in memory."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from rigs import crashes, toy
from vestigia import Gallery, VestigiaError
from vestigia.gallery.identity import identify
from vestigia.samples.inputs import collect_one
from vestigia.samples.names import canonical
from vestigia.samples.sample import Picture, Sample

SUBJECTS = st.sampled_from(
    ["7", "007", "NA", "../x", "鞋 é", "=1+1", "a\nb", "e\u0301", "\u00e9", "\udcff"]
)
BRANDS = st.sampled_from(["Nike", "NIKE", "Puma", ""])
PICTURES = st.integers(0, 11)


def sample(subject, picture):
    return Sample((Picture(toy.pixels(picture)),), "one name for all", subject)


class Commands(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.gallery = Gallery(Path(self.scratch.name, "g"), "toy")
        self.enrolled = {}  # From (subject, picture) to brand

    def teardown(self):
        self.scratch.cleanup()

    @initialize(subject=SUBJECTS, picture=PICTURES)
    def create(self, subject, picture):
        self.enroll([(subject, picture)], blank=False)

    @rule(pairs=st.lists(st.tuples(SUBJECTS, PICTURES), max_size=7), blank=st.booleans())
    def enroll(self, pairs, blank):
        outcome = self.gallery.enroll([sample(*pair) for pair in pairs] + [np.ones((9, 9))] * blank)
        pairs = [(canonical(subject), picture) for subject, picture in pairs]
        assert len(outcome.added) == len(pairs - self.enrolled.keys())
        assert len(outcome.added) + len(outcome.already_enrolled) == len(pairs)
        assert len(outcome.failures) == blank
        self.enrolled = dict.fromkeys(pairs, "") | self.enrolled

    @rule(subjects=st.sets(SUBJECTS, min_size=1, max_size=2))
    def remove(self, subjects):
        names = set(map(canonical, subjects))
        going = {pair for pair in self.enrolled if pair[0] in names}
        if {subject for subject, _ in going} == names:
            assert len(self.gallery.remove(*subjects)) == len(going)
            self.enrolled = {k: brand for k, brand in self.enrolled.items() if k not in going}
        else:
            with pytest.raises(VestigiaError, match="not enrolled"):
                self.gallery.remove(*subjects)

    def some(self, data):
        """The keys of one sample or of its whole subject, and how a user would name them."""
        subject, picture = key = data.draw(st.sampled_from(sorted(self.enrolled)))
        if data.draw(st.booleans()):
            return [key], subject, identify(collect_one(sample(subject, picture))).content
        return [key for key in self.enrolled if key[0] == subject], subject, None

    @precondition(lambda self: self.enrolled)
    @rule(data=st.data())
    def remove_some(self, data):
        keys, subject, content = self.some(data)
        self.gallery.remove(subject, sample=content, expected=len(keys))
        for key in keys:
            del self.enrolled[key]

    @precondition(lambda self: self.enrolled)
    @rule(data=st.data(), brand=BRANDS, column=st.sampled_from(["brand", "Brand"]))
    def set_column(self, data, brand, column):
        keys, subject, content = self.some(data)
        self.gallery.edit(subject, sample=content, columns={column: brand})
        self.enrolled |= dict.fromkeys(keys, brand)

    @precondition(lambda self: self.enrolled)
    @rule(data=st.data(), new=SUBJECTS, ppi=st.sampled_from([None, 50, 100]))
    def rename_or_merge(self, data, new, ppi):
        keys, subject, content = self.some(data)
        self.gallery.edit(subject, sample=content, rename=new, ppi=ppi)
        for key in keys:
            brand, moved = self.enrolled.pop(key), (canonical(new), key[1])
            self.enrolled[moved] = self.enrolled.get(moved) or brand

    @precondition(lambda self: self.enrolled)
    @rule()
    def move_through_an_export(self):
        self.gallery.export(archive := Path(self.scratch.name, "export.zip"))
        self.gallery.delete()
        self.gallery = Gallery(self.gallery.path)
        assert len(self.gallery.enroll(archive).added) == len(self.enrolled)

    @rule()
    def reopen(self):
        self.gallery = Gallery(self.gallery.path)

    @rule(method=st.sampled_from([None, "plain", "centred"]))
    def rebuild(self, method):
        assert self.gallery.rebuild(method).samples == len(self.enrolled)

    @precondition(lambda self: self.enrolled)
    @rule(picture=PICTURES, narrow=st.booleans())
    def search(self, picture, narrow):
        method, probe = self.gallery.searcher().method, toy.sample(picture, take=1)
        best = {}
        nike = [key for key, brand in self.enrolled.items() if brand.lower() == "nike"]
        where = "BRAND=nike" if narrow and nike else None
        for subject, each in nike if where else self.enrolled:
            score = (
                method.extract(sample(subject, each))["vector"] @ method.extract(probe)["vector"]
            )
            best[subject] = max(score, best.get(subject, -np.inf))
        (result,) = self.gallery.search(probe, top=100, where=where)
        assert {c.subject: c.score for c in result.candidates} == pytest.approx(best, abs=1e-6)
        scores = [candidate.score for candidate in result.candidates]
        assert scores == sorted(scores, reverse=True)

    @invariant()
    def holds_just_what_the_model_does(self):
        held = [(e.subject, "".join(e.columns.values())) for e in self.gallery.list()]
        assert [subject for subject, _ in held] == sorted(s for s, _ in self.enrolled)
        assert sorted(held) == sorted((key[0], brand) for key, brand in self.enrolled.items())
        assert len(self.gallery.store.originals.names()) == len({p for _, p in self.enrolled})
        checked = self.gallery.check()
        assert (checked.problems, checked.notices) == ((), ())


def run(sequences, steps):
    options = settings(
        max_examples=sequences,
        stateful_step_count=steps,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    with crashes.small_steps():
        run_state_machine_as_test(Commands, settings=options)
