"""The case report: recorded searches, and the opinions that were given on them."""

import json
from collections.abc import Iterator, Sequence

from vestigia.casework.cases import Case
from vestigia.casework.drawing import probe_plates
from vestigia.casework.freezing import thaw
from vestigia.casework.opinions import Conclusion
from vestigia.casework.plates import Plate
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.report.comparison import comparisons, opinion_in_words
from vestigia.report.document import (
    Block,
    Document,
    Facts,
    Figures,
    Heading,
    Signatures,
    Text,
    when,
)
from vestigia.report.page import render
from vestigia.report.preparation import steps_in_words
from vestigia.report.ranking import ranking
from vestigia.samples.names import canonical

# A whole case, or one search's records, one for each gallery.
Reported = Case | Sequence[PastSearch]


def case_page(reported: Reported) -> str:
    """One self-contained HTML page."""
    document = case_document(reported)
    return render("case.html", title=document.title, document=document)


def case_pdf(reported: Reported) -> bytes:
    """The same, and then each comparison's plates at natural size."""
    from vestigia.report.pdf import as_pdf

    return as_pdf(case_document(reported))


def case_document(reported: Reported) -> Document:
    if isinstance(reported, Case):
        searches, parts = list(reported.searches.values()), reported.parts
        name, footer, opening = reported.number, f"Case {reported.number}", [_case_facts(reported)]
    else:
        searches, parts, opening = [list(reported)], reported, []
        name, footer = parts[0].case or parts[0].record.probe, f"Search {parts[0].record.search}"
    concluded = sorted(
        ((past, conclusion) for past in parts for conclusion in past.conclusions),
        key=lambda pair: pair[1].time,
    )
    blocks = [
        *(opening or [_search_facts(parts)]),
        *_standing([(past, c) for past, c in concluded if c.status == "standing"]),
        *(block for each in searches for block in _search(each, with_facts=bool(opening))),
        *_no_longer_standing(concluded),
        *_record(parts),
    ]
    return Document(f"Case report: {name}", footer, blocks)


def _case_facts(case: Case) -> Facts:
    changes = (
        f"{event.detail['state'].capitalize()} from {when(event.time)}, by "
        + ": ".join(filter(None, [event.detail["examiner"], event.detail["reason"]]))
        for event in case.changes
    )
    return Facts.of(
        ("Case", case.number),
        ("State", "\n".join(changes) or "Open"),
        ("Exhibits", "\n".join(exhibit.name for exhibit in case.exhibits)),
        ("Galleries", ", ".join(dict.fromkeys(canonical(p.folder.name) for p in case.parts))),
    )


def _search_facts(parts: Sequence[PastSearch]) -> Facts:
    past, record = parts[0], parts[0].record
    scale = f"{record.ppi:.4g} ppi (source: {record.scale_source})" if record.ppi else "Unknown"
    return Facts.of(
        ("Case", past.case),
        ("First filed under", record.case if record.case != past.case else None),
        ("Probe", record.probe),
        ("Search", f"{record.search}, on {when(record.time)}"),
        ("Scale", scale),
    )


def _standing(standing: Sequence[tuple[PastSearch, Conclusion]]) -> Iterator[Block]:
    yield Heading("Conclusions")
    for past, conclusion in standing:
        yield from opinion_in_words(past, conclusion)
    if not standing:
        yield Text("None stands.")
    seconds = [second for _, conclusion in standing for second in conclusion.verifications]
    names = {
        "Examiner": [conclusion.examiner for _, conclusion in standing],
        "Verifier": [second.examiner for second in seconds],
        "Date": [],
    }
    yield Signatures(
        [": ".join(filter(None, [role, ", ".join(dict.fromkeys(n))])) for role, n in names.items()]
    )


def _search(parts: Sequence[PastSearch], *, with_facts: bool) -> Iterator[Block]:
    record = parts[0].record
    yield Heading(f"Probe: {record.probe}")
    if with_facts:
        yield _search_facts(parts)
    yield _probe_pictures(parts)
    for image in record.images:
        recipe, described = image.get("recipe"), (image.get(n) for n in ("side", "view", "capture"))
        page = f"page {image['page']}" if image.get("page") else None
        steps = (f"{n}. {step}" for n, step in enumerate(steps_in_words(recipe), 1))
        yield Facts.of(
            ("File", ", ".join(filter(None, [image["name"], page, *described]))),
            ("SHA-256", Text(image["sha256"], "code")),
            ("Preparation", "\n".join(steps) or "None"),
            ("Recipe", Text(json.dumps(recipe), "code") if recipe else None),
        )
    for past in parts:
        yield from comparisons(past)
    for past in parts:
        yield from ranking(past)


def _probe_pictures(parts: Sequence[PastSearch]) -> Block:
    """As they were frozen with a conclusion, if they were."""
    frozen = [(past, c.frozen) for past in parts for c in past.conclusions if c.frozen]
    kept = (thaw(past, each, only="probe") for past, each in reversed(frozen))
    plates: Sequence[Plate] = next((drawn["probe"].plates for drawn in kept if drawn), ())
    try:
        return Figures(plates or probe_plates(next((p for p in parts if p.source), parts[0])))
    except VestigiaError as error:
        return Text(f"The probe cannot be shown: {error}", "error")


def _no_longer_standing(concluded: Sequence[tuple[PastSearch, Conclusion]]) -> Iterator[Block]:
    for status in ("superseded", "withdrawn"):
        if chosen := [(past, c) for past, c in concluded if c.status == status]:
            yield Heading(f"{status.capitalize()} conclusions")
        for past, conclusion in chosen:
            yield from opinion_in_words(past, conclusion)


def _record(parts: Sequence[PastSearch]) -> Iterator[Block]:
    yield Heading("The record")
    for past in {(past.folder, past.journal.is_stand_in): past for past in parts}.values():
        name = canonical(past.folder.name)
        if past.journal.is_stand_in:
            yield Text(f"{name} could not be written to: its history lacks this work.", "error")
        else:
            head = past.journal.head()
            yield Facts.of(
                ("Gallery", f"{name}, at event {head.event:,}"),
                ("Head of its chain", Text(head.link, "code")),
            )
    yield Text(
        "Each event in a gallery's history is hashed together with all before it. "
        "'vestigia check GALLERY --head HEAD' shows that none has changed since this report.",
        "quiet",
    )
