"""`where`, against doing without it."""

import random

import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.api import Edit
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.search.filters import Column, parse_tests
from vestigia.gallery.storage.samples import Values
from vestigia.numerics.inverted_index import invert, restricted, sparse_key
from vestigia.templates import Block, References

BRANDS = "Nike", "NIKE", "Bj\u00f6rn", ""
SIZES = ["9", "9.5", "9,5", "9½", "9 1/2", "10", "10.50", "-1", "UK 9"]


def passing(texts, test):
    """None stands for a sample without the column."""
    ids = np.arange(len(texts))
    column = Column("c", Values(texts, np.ones(len(texts), int), ids), len(texts) + 1)
    passes, _ = column.passing(*parse_tests(test))
    return [text for text, passed in zip([*texts, None], passes, strict=True) if passed]


@pytest.mark.parametrize(
    ("texts", "test", "expected"),
    [
        (["Bj\u00f6rn", "Bjorn", "STRASSE"], "c = BJO\u0308RN", ["Bj\u00f6rn"]),
        (["a", "A", "b"], "c!=a", ["b", None]),
        (["a"], "c=", [None]),
        (["a=b", "a"], "c=a=b", ["a=b"]),
        (["007", "7", "7.0"], "c=7", ["7", "7.0"]),
        (["007", "7"], "c=007", ["007"]),
        (SIZES, "c=9.5", SIZES[1:5]),
        (SIZES, "c>=9,5", SIZES[1:7]),
        (SIZES, "c<9.5", ["9", "-1"]),
        (["1,200", "3,400.5", "900"], "c>=1000", ["1,200", "3,400.5"]),
        (["$80", "1.250,50 €"], "c>=1000", ["1.250,50 €"]),
        (["1,200", "3,5", "1 200"], "c>=1000", ["1 200"]),
        (["05/03/2024", "25/12/2023"], "c<=2024-04-01", ["05/03/2024", "25/12/2023"]),
        (["05/03/2024", "12/25/2023"], "c<=2024-04-01", ["12/25/2023"]),
        (["05/03/2024", "01/02/2020"], "c>=2024-01-01", ["05/03/2024"]),
        (
            ["5.3.24", "05-Mar-24", "March 5, 2024", "2024/3/6"],
            "c=2024-03-05",
            ["5.3.24", "05-Mar-24", "March 5, 2024"],
        ),
        (["2024-03-05 17:30:00", "2024-03-06"], "c<=5 Mar 2024", ["2024-03-05 17:30:00"]),
        (["2024-03-05 17:30", "2024-03-05 9:00 AM"], "c>=2024-03-05T12:00", ["2024-03-05 17:30"]),
    ],
)
def test_values_are_read_as_sheets_spell_them(texts, test, expected):
    assert passing(texts, test) == expected


@pytest.mark.parametrize(
    ("texts", "test", "cause"),
    [
        (["05/03/2024"], "c>=2024-04-01", "the day or the month"),
        (["2024-04-01"], "c>=05/03/2024", "the day or the month"),
        (["1,200"], "c>=100", "decimal sign"),
        (["2024-04-01"], "c>=2024", "holds none"),
        (["9"], "c>=large", "needs a number or a date"),
        (["9"], "c>=nan", "needs a number or a date"),
        (["9"], "c=>9", "write >="),
        (["9"], "c", "in quotes"),
    ],
)
def test_a_test_that_could_mislead_is_refused(texts, test, cause):
    with pytest.raises(VestigiaError, match=cause):
        passing(texts, test)


@pytest.fixture
def gallery(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "SEGMENT_SAMPLES", 4)
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n, take) for n in range(9) for take in range(2)])
    gallery.edit_many(
        [Edit(f"s{n}", columns={"Brand": BRANDS[n % 4], "size": SIZES[n]}) for n in range(9)]
    )
    return gallery


def test_each_command_takes_the_same_tests(cli, gallery, tmp_path):
    where, chosen = ("--where", "brand=nike", "--where", "SIZE>=9.5"), {"s1", "s4", "s5"}
    probe, report = toy.save(tmp_path / "p.png", 0, take=5), tmp_path / "r.html"
    listed = cli("list", gallery.path, *where, "--json")
    assert {line["subject"] for line in listed.lines} == chosen and "'UK 9': 2" in listed.err
    (whole,) = cli("search", gallery.path, probe, "--json").lines
    (found,) = cli("search", gallery.path, probe, *where, "--json", "--report", report).lines
    assert [(c["subject"], round(c["score"], 9)) for c in found["candidates"]] == [
        (c["subject"], round(c["score"], 9)) for c in whole["candidates"] if c["subject"] in chosen
    ]
    assert "'UK 9'" in found["notes"][0] and "brand=nike and SIZE&gt;=9.5" in report.read_text(
        "utf-8"
    )
    conditions = gallery.reopen(gallery.history()[-1].search).record.conditions
    assert (conditions.where, conditions.subjects) == (where[1::2], 3)
    pairs = cli("link", gallery.path, *where, "--json").lines
    assert len(pairs) == 3 and {pair[end]["subject"] for pair in pairs for end in "ab"} == chosen
    assert (
        cli("export", gallery.path, tmp_path / "x.zip", *where, "--json").lines[0]["samples"] == 6
    )
    for name, *more in ["list"], ["search", probe], ["link"], ["export", tmp_path / "y.zip"]:
        run = cli(name, gallery.path, *more, "--where", "colour=red")
        assert run.status == 2 and "subject, sample, Brand, size" in run.err
    assert "no sample" in cli("search", gallery.path, probe, "--where", "brand=none").err


def test_pages_are_slices_of_the_list(gallery):
    passed = gallery.list(where="brand!=nike")
    page = gallery.page(where=[("brand", "!=", "nike")], offset=3, limit=2)
    assert (page.total, page.entries) == (8, passed[3:5])
    assert page.subject_samples == {"s3": 2, "s6": 2}
    assert [e.sample for e in gallery.page(words="BJO\u0308 -1 s6").entries] == ["s6-1"]
    assert gallery.columns()["Brand"] == {"Bj\u00f6rn": 4, "NIKE": 10}


@pytest.mark.parametrize("seed", range(6))
def test_chosen_references_are_as_if_packed_alone(seed):
    random = np.random.default_rng(seed)
    keys = [sparse_key(random.random(30) * (random.random(30) < 0.3)) for _ in range(24)]
    templates = [key | {"n": np.full(2, n)} for n, key in enumerate(keys)]
    parts = templates[:3], templates[3:4], templates[4:]
    references = References([Block.pack(part, invert(part, 30)) for part in parts])
    for share in 0.7, 0.6:  # The second time, some of those
        rows = np.flatnonzero(random.random(len(templates)) < share)
        references = references.only(rows, lambda block, own: restricted(block.index, own))
        templates = [templates[row] for row in rows]
        np.testing.assert_equal(list(references), templates)
        np.testing.assert_equal(references.stack("n"), [each["n"] for each in templates])
        np.testing.assert_equal(
            references.take("n", np.array([0, 2])), references.stack("n")[[0, 2]]
        )
        for block in references.blocks:
            np.testing.assert_equal(
                dict(block.index), invert([block[r] for r in range(len(block))], 30)
            )


def test_typed_words_are_found_as_a_plain_search_finds_them(tmp_path):
    chance, gallery = random.Random(0), Gallery(tmp_path / "words", "toy")

    def word():
        return "".join(chance.choices("xyü鞋", k=chance.randint(1, 4)))

    notes = {f"s{n}": f"{word()} {word()}" for n in range(12)}
    gallery.enroll([toy.sample(n) for n in range(13)])
    gallery.edit_many([Edit(subject, columns={"note": note}) for subject, note in notes.items()])
    for typed in [*(word() for _ in range(60)), "x" * 999]:
        found = {entry.subject for entry in gallery.page(words=typed).entries}
        assert found == {subject for subject, note in notes.items() if typed in note}
