"""Which of a manifest's headings mean something to Vestigia, however they are spelt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from vestigia.errors import InputError

# Compared without case, spaces and punctuation.
SPELLINGS = {
    "path": """file filename filepath image imagefile imagefilename imagename imagepath
        photo photofile picture relativepath fullpath""",
    "subject": """subjectid subjectname subjectno subjectnumber person personid identity
        participant participantid""",
    "sample": "sampleid samplename sampleno samplenumber",
    "ppi": "dpi resolutiondpi resolutionppi pixelsperinch",
    "side": "leftright",
    "view": "viewname",
    "recipe": "recipefile recipepath",
}
MEANINGS = {
    spelling: column
    for column, others in SPELLINGS.items()
    for spelling in (column, *others.split())
}


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def header_likeness(row: Sequence[str]) -> int:
    """How many known columns a row names, or 0 if the file's is not among them."""
    named = {MEANINGS.get(_letters(cell)) for cell in row} - {None}
    return len(named) if "path" in named else 0


def known_columns(header: Sequence[str]) -> dict[str, str]:
    """The heading of each known column. Beside its own name, another spelling is an extra."""
    headings = defaultdict(list)
    for heading in header:
        if column := MEANINGS.get(_letters(heading)):
            headings[column].append(heading)
    known = {}
    for column, found in headings.items():
        meant = [heading for heading in found if _letters(heading) == column] or found
        if len(meant) > 1:
            raise InputError(
                f"the columns {meant[0]!r} and {meant[1]!r} could each be the {column}; "
                f"call one of them '{column}'"
            )
        known[column] = meant[0]
    return known
