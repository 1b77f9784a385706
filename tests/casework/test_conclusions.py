from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rigs import toy
from vestigia import Cases, Feature, Opinion, VestigiaError
from vestigia.casework import drafts
from vestigia.casework.drafts import Draft
from vestigia.casework.laboratory import read_laboratory
from vestigia.casework.opinions import replay
from vestigia.errors import Conflict
from vestigia.gallery.events import Event
from vestigia.report.case import case_page

SAME = Opinion("Supports the same source", "Examiner 1", "s1", "secret notes")
OTHER = Opinion("Supports different sources", "Examiner 2", "s1")
NONE = Opinion("No candidate corresponds", "Examiner 1")
OWN_SCALE = """blind_verification = true
[[scales]]
name = "Grade"
findings = [{ name = "Stufe +2", supports = "association", meaning = "Spricht dafür." }]
"""


def statuses(gallery):
    return [event.status for event in gallery.history() if event.action == "conclusion"]


@pytest.mark.parametrize("order", [(NONE, SAME), (SAME, NONE)])
def test_contradictions_never_stand_together(gallery, searched, order):
    examination = gallery.examine(searched())
    first = examination.conclude(order[0])
    with pytest.raises(Conflict, match=first.finding):
        examination.conclude(order[1], replaces=())
    second = examination.conclude(order[1], replaces=[first.number])
    assert list(examination.past.standing.values()) == [second]
    assert statuses(gallery) == ["superseded", None]
    standing, superseded = case_page([examination.past]).split("Superseded conclusions")
    assert first.finding in superseded and first.finding not in standing


def test_an_exclusion_stands_beside_none_corresponding(gallery, searched):
    examination = gallery.examine(searched())
    for opinion in NONE, OTHER:
        examination.conclude(opinion, replaces=())
    assert examination.past.standing.keys() == {None, "s1"}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([None, "a", "b"]).flatmap(
    lambda s: st.tuples(st.just(s), st.sampled_from(["association", "neither", "non-association"]))
), min_size=1))  # fmt: skip
def test_whatever_is_recorded_the_last_stands_and_nothing_contradicts_it(steps):
    said = {"search": "x", "finding": "f", "examiner": "e", "pose": None}
    details = [said | {"subject": subject, "supports": way} for subject, way in steps]
    made = replay(Event(n, "", "conclusion", detail) for n, detail in enumerate(details))
    standing = [each for each in made if each.status == "standing"]
    ways = {each.subject: each.supports for each in standing}
    assert standing[-1] is made[-1] and len(ways) == len(standing)
    assert ways.pop(None, None) != "non-association" or "association" not in ways.values()


def test_a_withdrawal_brings_back_no_earlier_conclusion(gallery, searched):
    examination = gallery.examine(searched())
    for opinion in OTHER, SAME:
        examination.conclude(opinion)
    with pytest.raises(Conflict):
        examination.withdraw("s1", "Examiner 1", "wrong exhibit", of=1)
    examination.withdraw("s1", "Examiner 1", "wrong exhibit")
    assert not examination.past.standing
    assert statuses(gallery) == ["superseded", "withdrawn"]
    assert "wrong exhibit" in case_page([examination.past]).split("Withdrawn conclusions")[1]


def test_the_same_conclusion_sent_twice_at_once_is_recorded_once(gallery, searched):
    search = searched()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda e: e.conclude(SAME, replaces=()), map(gallery.examine, [search] * 2)))
    assert statuses(gallery) == [None]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"examiner": " \u200b"}, "examiner's name"),
        ({"finding": " "}, "a finding"),
        ({"subject": "nobody"}, "not a candidate"),
        ({"subject": "s3"}, "has been removed"),
        ({"scale": "SWGTREAD", "finding": "Identification"}, "choose from General"),
        ({"scale": "General", "finding": "Identification"}, "no finding"),
        ({"mark": 1}, "no mark 1"),
        ({"subject": None, "features": [Feature("probe", (1, 1), 2, "cut", "differing")]}, "one"),
    ],
)
def test_what_cannot_be_concluded_is_refused(gallery, searched, change, cause):
    examination = gallery.examine(searched())
    gallery.remove("s3")
    with pytest.raises(VestigiaError, match=cause):
        examination.conclude(replace(SAME, **change))
    assert not statuses(gallery) and not gallery.store.plates.names()


def everything_shown(cli, gallery, search):
    runs = cli("history", gallery.path, "--json"), cli("case", "27/1", gallery.path, "--json")
    past = gallery.reopen(search)
    return (
        "".join(run.out for run in runs) + case_page([past]) + repr(past) + repr(past.conclusions)
    )


def test_a_blind_verifier_can_find_the_first_opinion_nowhere(cli, gallery, searched):
    examination = gallery.examine(search := searched(case="27/1"))
    examination.conclude(replace(SAME, notes="an earlier secret"))
    examination.conclude(SAME, blind=True)
    shown = everything_shown(cli, gallery, search)
    assert SAME.finding not in shown and "secret" not in shown
    with pytest.raises(VestigiaError, match="another must verify"):
        examination.verify(replace(OTHER, examiner="examiner  1"))
    with pytest.raises(VestigiaError, match="awaits blind verification"):
        Cases([gallery]).close("27/1", "Examiner 1")

    second = examination.verify(OTHER)
    assert (second.blind, second.agrees) == (True, False)
    assert examination.past.standing["s1"].verification == "disputed"
    report = case_page([examination.past])
    for fact in SAME.finding, "secret notes", f"DISAGREES: {OTHER.finding}", "Blind: the first":
        assert fact in report
    assert not examination.verify(replace(SAME, examiner="Examiner 3")).blind


def test_a_disclosed_conclusion_is_never_said_to_be_verified_blind(gallery, searched):
    examination = gallery.examine(searched())
    examination.conclude(SAME, blind=True)
    examination.disclose("s1", "Examiner 1", "urgent")
    second = examination.verify(replace(SAME, examiner="Examiner 2"))
    assert (second.blind, second.agrees) == (False, True)
    examination.conclude(replace(SAME, notes="revised"))
    assert examination.past.standing["s1"].verification == "not verified"


def test_footwear_scales_are_for_footwear_alone():
    def offered(kind):
        return [s.name for s in read_laboratory().scales_for(kind) if not s.whole_search]

    assert offered("shoeprint") == ["SWGTREAD", "ENFSI", "General"]
    assert offered("vein") == offered("trail") == offered("fusion") == ["General"]


def test_a_laboratorys_own_scale_outlasts_its_file(gallery, searched, tmp_path):
    (file := tmp_path / "lab.toml").write_bytes(OWN_SCALE.replace("\n", "\r\n").encode("utf-8-sig"))
    examination = gallery.examine(search := searched(), laboratory=file)
    assert examination.conclude(replace(SAME, finding="stufe +2")).withheld
    examination.verify(replace(OTHER, finding="Stufe +2"))
    file.unlink()
    assert "Grade. Spricht dafür." in case_page([gallery.reopen(search)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OWN_SCALE.encode("cp1252"), "UTF-8"),
        (OWN_SCALE.replace("association", "yes").encode(), "scales 1 findings 1 supports"),
        (OWN_SCALE.replace("blind_v", "blind-v").encode(), "blind-verification"),
        (OWN_SCALE.encode() + b'kinds = ["shoes"]', "no kind 'shoes'"),
        (b"scales = [", "Invalid"),
    ],
)
def test_a_bad_laboratory_file_is_named_with_its_fault(tmp_path, content, cause):
    (file := tmp_path / "lab.toml").write_bytes(content)
    with pytest.raises(VestigiaError, match=f"lab.toml: .*{cause}"):
        read_laboratory(file)


def test_the_command_works_a_case_from_search_to_report(cli, gallery, tmp_path):
    probe = toy.save(tmp_path / "mark.png", 1, take=1)
    said = cli("search", gallery.path, probe, "--case", "27/1").err
    search = cli("case", "27/1", gallery.path, "--json").lines[0]["searches"][0]["search"]
    assert search in said

    def conclude(examiner, *more):
        return cli("conclude", gallery.path, search, "--examiner", examiner, *more)

    assert "choose from" in conclude("A", "--subject", "s1", "--finding", "Same").err
    assert conclude("A", "--finding", NONE.finding).status == 0
    same = "--subject", "s1", "--finding", SAME.finding
    assert "--replace" in conclude("A", *same).err
    assert "awaiting blind" in conclude("A", *same, "--replace", "--blind").out
    assert conclude("B", *same, "--verify", "--json").lines[-1]["verification"] == "verified"
    for name in "r.html", "r.pdf", "r.pdf":
        assert cli("case", "mark", gallery.path, "--report", tmp_path / name).status == 0
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    assert cli("case", "27", gallery.path, "--report", tmp_path / "x.html").status == 2
    assert "closed" in cli("case", "27/1", gallery.path, "--close", "--examiner", "A").out
    assert "is closed" in conclude("A", "--subject", "s1", "--withdraw", "no").err
    assert cli("search", gallery.path, probe, "--case", "27/1").status == 2


def test_a_draft_overtakes_its_own_unanswered_save_and_no_other(gallery, searched):
    past = gallery.reopen(searched())
    drafts.save(past, Draft("notes", 0, "cut off"))
    with pytest.raises(Conflict):
        drafts.save(past, Draft("notes", 0, "another window's"))
    assert drafts.save(past, Draft("notes", 0, "last"), unanswered=True).revision == 2
    with pytest.raises(Conflict):
        drafts.save(past, Draft("notes", 0, "stale"), unanswered=True)
    assert drafts.saved(past) == [Draft("notes", 2, "last")]
