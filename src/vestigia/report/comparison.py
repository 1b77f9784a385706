"""The case report's part on each opinion, and on the pair that it was formed on."""

from collections.abc import Iterator, Sequence

from vestigia.casework.freezing import Drawn, draw_pair, thaw
from vestigia.casework.laboratory import Laboratory
from vestigia.casework.opinions import Conclusion, Frozen, Opinion, Recorded, Remark, Verification
from vestigia.casework.pairs import Pair
from vestigia.casework.records import Listed
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.report.document import (
    Block,
    Facts,
    Figures,
    Heading,
    NaturalSize,
    Table,
    Text,
    cells,
    when,
)
from vestigia.report.ranking import pose_in_words, score_in_words
from vestigia.samples.capture import foot_of
from vestigia.samples.names import canonical

FEATURE_COLUMNS = ("No.", 7), ("Feature", 15), ("Marked on", 14), ("Across", 12), ("Call", 18)
MEASUREMENT_COLUMNS = ("No.", 7), ("Measured on", 16), ("Length", 22), ("Note", 55)


def opinion_in_words(past: PastSearch, conclusion: Conclusion) -> Iterator[Block]:
    """The conclusion, and each second opinion beside it."""
    about = "the whole search" if conclusion.subject is None else conclusion.subject
    yield Heading(
        "Withheld for blind verification" if conclusion.withheld else conclusion.finding, 3
    )
    rows = [
        ("On", f"{past.record.probe} against {about}, in {canonical(past.folder.name)}"),
        ("Scale", None if conclusion.withheld else _scale(conclusion)),
        ("Notes", conclusion.notes),
        ("Examiner", f"{conclusion.examiner}, {when(conclusion.time)}"),
        ("Disclosed unverified", _remark(conclusion.disclosure)),
        ("Withdrawn", _remark(conclusion.withdrawal)),
        ("Verification", None if conclusion.verifications else "None"),
    ]
    for second in conclusion.verifications:
        verdict = "Agrees" if second.agrees else "DISAGREES"
        how = "Blind: the first opinion was withheld." if second.blind else "Not blind."
        lines = f"{verdict}: {second.finding}", second.notes
        rows.append(("Verification", "\n".join(filter(None, lines))))
        rows.append(("Verifier", f"{second.examiner}, {when(second.time)}. {how}"))
    yield Facts.of(*rows)


def _scale(conclusion: Conclusion) -> str:
    return f"{conclusion.scale}. {conclusion.meaning}" if conclusion.scale else "None was named"


def _remark(remark: Remark | None) -> str | None:
    return f"{remark.examiner}, {when(remark.time)}: {remark.reason}" if remark else None


def comparisons(past: PastSearch) -> Iterator[Block]:
    """Of the candidates on which a conclusion stands; or, if none does at all, of the first."""
    standing, candidates = past.standing, past.record.candidates
    if not standing:
        yield from _comparison(past, candidates[0], None)
    for listed in map(past.listed_as, dict.fromkeys(each.subject for each in candidates)):
        if (conclusion := standing.get(listed.subject)) and not conclusion.withheld:
            for opinion in (conclusion, *conclusion.verifications):
                yield from _comparison(past, listed, opinion)


def _comparison(past: PastSearch, listed: Listed, recorded: Recorded | None) -> Iterator[Block]:
    whose = "Verifier's comparison" if isinstance(recorded, Verification) else "Comparison"
    title = f"{whose}: {past.record.probe} and {listed.subject}"
    opinion = recorded or Opinion("", "")
    frozen, drawn, remarks = _as_concluded(past, listed, recorded)
    columns = drawn["reference"].columns if "reference" in drawn else {}
    told = f"{opinion.finding}, by {opinion.examiner}" if recorded else "None on this candidate"
    yield Heading(title)
    yield Facts.of(
        ("Opinion", told),
        ("Candidate", f"Rank {listed.rank} in {canonical(past.folder.name)}"),
        ("Score", score_in_words(listed)),
        ("Described as", "; ".join(f"{name}: {text}" for name, text in columns.items())),
        ("Mark shown", past.record.images[opinion.mark]["name"] if listed.marks else None),
        ("Alignment", _alignment(past, listed, opinion, frozen)),
        *((f"Scale of the {side}", scale) for side, scale in frozen.scales.items()),
        ("Software's figures", "\n".join(frozen.statements)),
        ("Drawn by", frozen.made_with),
    )
    pair, reference = (list(drawn[n].plates) if n in drawn else [] for n in ("pair", "reference"))
    plates = [*pair[:1], *reference, *pair[1:]]
    unmarked = [plate for plate in plates if not plate.shows_markings]
    yield Figures(unmarked)
    if pair and frozen.pose:
        yield Text(
            "In an overlay the probe is orange, the reference blue, and both black.", "quiet"
        )
    yield from remarks
    if opinion.features or opinion.measurements:
        yield Heading("Features and measurements", 3)
        yield Figures([plate for plate in plates if plate.shows_markings])
        yield from _markings(opinion, frozen)
    yield NaturalSize(title, [plate for plate in unmarked if plate.ppi])


def _as_concluded(
    past: PastSearch, listed: Listed, recorded: Recorded | None
) -> tuple[Frozen, Drawn, Sequence[Text]]:
    """What was frozen with the opinion, or else what the originals show now."""
    if recorded and recorded.frozen:
        drawn = thaw(past, recorded.frozen)
        lost = {"reference": "The reference's picture is", "pair": "The pictures of the pair are"}
        gone = [
            Text(f"{what} gone: {_why_gone(past, listed, shows)}.", "error")
            for shows, what in lost.items()
            if shows not in drawn
        ]
        return recorded.frozen, drawn, gone
    pair, opinion = Pair(past, listed), recorded or Opinion("", "")
    try:
        frozen, drawn = draw_pair(pair, opinion, Laboratory(), with_method=pair.is_as_searched)
    except VestigiaError as error:
        missing = Text(f"Pictures are missing: {error}", "error")
        return Frozen((), opinion.pose or listed.pose), {}, [missing]
    remark = "These pictures were not kept with a conclusion: they are drawn from the originals."
    if not pair.is_as_searched:
        remark += " The method's own are left out, because the model has changed since the search."
    return frozen, drawn, [Text(remark, "quiet")]


def _why_gone(past: PastSearch, listed: Listed, shows: str) -> str:
    if listed.subject not in past.entries():
        return f"{listed.subject} has been removed from the gallery since"
    if shows == "pair" and past.source is None:
        return "the probe's images have been erased since"
    return "the file in the gallery's folder 'plates' is missing or damaged"


def _alignment(past: PastSearch, listed: Listed, opinion: Opinion, frozen: Frozen) -> str | None:
    if (pose := frozen.pose) is None:
        return None
    images = past.record.images[opinion.mark], (listed.images or ({},))[0]
    foot = foot_of(pose.mirrored, *(image.get("capture") for image in images))
    said = [f"Probe turned {pose_in_words(pose, foot)}."]
    if frozen.size_percent:
        said.append(f"It is resized to {frozen.size_percent:.1f}% of its stated scale, to fit.")
    elif frozen.scales:
        said.append("It is resized to fit; without both scales, sizes cannot be compared.")
    if frozen.inverted:
        said.append("It is inverted in the overlay.")
    if opinion.pose:
        said.append("The examiner aligned it by hand; the score is for the software's alignment.")
    return " ".join(said)


def _markings(opinion: Opinion, frozen: Frozen) -> Iterator[Block]:
    if opinion.features:
        features = enumerate(zip(opinion.features, frozen.diameters_mm, strict=True), 1)
        yield Table(
            [*FEATURE_COLUMNS, ("Note", 34)],
            [
                cells(n, f.kind, f.side, f"{mm:.1f} mm" if mm else "no scale", f.verdict, f.note)
                for n, (f, mm) in features
            ],
        )
    rows = []
    for n, (line, length) in enumerate(zip(opinion.measurements, frozen.lengths, strict=True), 1):
        sizes = length.shoe_sizes if length else None
        note = f"Heel to toe, so roughly {sizes}. {line.note}" if sizes else line.note
        rows.append(cells(f"M{n}", line.side, length or f"{line.length_px:.0f} pixels", note))
    if rows:
        yield Table(MEASUREMENT_COLUMNS, rows)
