"""Work in hand on a search. It is kept in the gallery, but is no part of the record."""

import json
from dataclasses import dataclass, replace
from typing import Any

from vestigia.casework.reopening import PastSearch
from vestigia.errors import Conflict, VestigiaError

MOST_CHARACTERS = 2**20


@dataclass(frozen=True)
class Draft:
    name: str
    revision: int  # How often it has been saved
    value: Any  # Plain JSON; None once it is discarded


def name_for(action: str, subject: str | None) -> str:
    """That of the draft which recording a conclusion or a verification discards."""
    return f"{action}:{subject or ''}"


def saved(past: PastSearch) -> list[Draft]:
    hidden = {name_for("conclusion", each.subject) for each in past.conclusions if each.withheld}
    with past.journal.reading() as ledger:
        found = ledger.drafts(past.record.search)
    return [Draft(n, revision, None if n in hidden else v) for n, (revision, v) in found.items()]


def save(past: PastSearch, draft: Draft, *, unanswered: bool = False) -> Draft:
    """`draft.revision` is the one that it was changed from, so no window overwrites another.

    With `unanswered`, the window's last save may or may not have raised that.
    """
    if len(json.dumps(draft.value)) > MOST_CHARACTERS:
        raise VestigiaError("the work in hand is too large to be saved")
    with past.journal.writing() as ledger:
        stored = ledger.drafts(past.record.search).get(draft.name, (0,))[0]
        if stored not in (draft.revision, draft.revision + unanswered):
            raise Conflict("this was changed in another window")
        revision = ledger.save_draft(past.record.search, draft.name, draft.value)
    return replace(draft, revision=revision)
