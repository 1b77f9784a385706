import numpy as np
import pytest

from rigs import scenes
from rigs.scenes import KNOWN, OTHER, UNKNOWN
from vestigia import Gallery, VestigiaError
from vestigia.gallery.marks import linking as stored
from vestigia.numerics.geometry import moved
from vestigia.shoeprint.marks.linking import Linker, groups


def names(pair):
    return pair.a.subject, pair.b.subject


def test_scenes_are_grouped_with_their_pattern_even_if_no_collection_has_it(unit, cli):
    _, marks = unit
    links = marks.link(top=5)
    assert sorted(map(names, links.pairs[:4])) == [
        ("bank", "farm"),
        ("bank", "mill"),
        ("depot", "shop"),
        ("farm", "mill"),
    ]
    patterns = {tuple(group.scenes): group.pattern for group in links.groups}
    assert patterns.keys() == {("bank", "farm", "mill"), ("depot", "shop")}
    known = patterns["depot", "shop"]
    assert (known.entry.subject, known.lead) == (f"sole-{KNOWN}", "strong")
    assert patterns["bank", "farm", "mill"].lead == "weak"
    lines = cli("link", marks.path, "--top=5", "--json").lines
    assert [line.get("group") for line in lines] == [pair.group for pair in links.pairs]
    assert lines[0].keys() >= {"rank", "a", "b", "score", "pose"}
    assert links.pairs[4].group is None
    assert len(cli("link", marks.path, "--groups", "--json").lines) == 2
    assert "bank, farm, mill" in cli("link", marks.path).out
    assert "only a gallery of marks" in cli("link", unit[0].path, "--groups").err
    assert "stored" in cli("link", marks.path, "--no-mirror").err


def test_a_pairs_pose_lays_one_mark_on_the_other(unit):
    _, marks = unit
    sole = scenes.sole(9)
    marks.enroll(
        [
            scenes.sample(sole[:450], "a", area="x"),
            scenes.sample(np.rot90(sole[90:330]).copy(), "b", area="x"),
        ]
    )
    (pair,) = marks.link(where="area=x").pairs
    point = moved(np.array([[100, 200]]), np.array(pair.pose.matrix))[0]
    assert point == pytest.approx((200 - 90, sole.shape[1] - 100), abs=16)


def test_only_a_new_mark_is_searched_and_a_removed_one_leaves(unit, monkeypatch):
    _, marks = unit
    marks.link()
    searched, fits = [], Linker.fits
    monkeypatch.setattr(Linker, "fits", lambda *a: searched.append(a[1]) or fits(*a))
    marks.enroll(scenes.mark("inn", OTHER, 8))
    assert ("hall", "inn") in map(names, Gallery(marks.path).link(top=5).pairs)
    assert searched == [6]
    marks.remove("inn")
    assert not any("inn" in names(pair) for pair in marks.link().pairs)
    assert searched == [6]


def test_a_filter_finds_the_pairs_that_others_crowded_out(unit, monkeypatch):
    _, marks = unit
    whole = {names(pair): pair.score for pair in marks.link().pairs}
    monkeypatch.setattr(stored, "NEAREST", 1)
    monkeypatch.setattr(stored, "NEIGHBOURS", stored.neighbours_type(1))
    assert ("bank", "depot") not in map(names, marks.link().pairs)
    (pair,) = marks.link(where="area=north").pairs
    assert (names(pair), pair.score) == (
        ("bank", "depot"),
        pytest.approx(whole[names(pair)], abs=1),
    )
    with pytest.raises(VestigiaError, match="nothing to link"):
        marks.link(where="subject=bank")


def test_marks_of_one_scene_are_no_link(unit):
    _, marks = unit
    marks.edit("shop", rename="depot")
    links = marks.link()
    assert len({frozenset(names(pair)) for pair in links.pairs}) == len(links.pairs) == 10
    assert [group.scenes for group in links.groups] == [["bank", "farm", "mill"]]


def test_a_pair_is_recorded_once_with_its_listed_figures(unit):
    soles, marks = unit
    pair = next(p for p in marks.link().pairs if names(p) == ("bank", "farm"))
    past = marks.open_link(pair)
    assert (past.record.probe, past.listed(1).subject) == ("bank", "farm")
    assert (past.listed(1).score, past.listed(1).pose) == (pair.score, pair.pose)
    assert marks.open_link(pair).record == past.record
    soles.enroll(scenes.shoe(UNKNOWN))
    later = next(p for p in marks.link().pairs if names(p) == names(pair))
    assert marks.open_link(later).listed(1).score == later.score > pair.score


def test_one_link_does_not_chain_two_groups():
    cliques = [(a, b) for low in (0, 4) for a in range(low, low + 4) for b in range(low, a)]
    a, b = np.array([*cliques, (3, 4), (7, 8)]).T
    scores = np.r_[np.linspace(5, 1, len(a) - 1), -1]
    assert [sorted(each) for each in groups(a, b, scores, 9)] == [[0, 1, 2, 3], [4, 5, 6, 7]]
