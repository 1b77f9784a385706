"""The samples that a user means by a subject's ID and a sample's."""

from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

from vestigia.errors import VestigiaError, first_few
from vestigia.gallery.results import Entry
from vestigia.gallery.storage.store import Store
from vestigia.samples.names import canonical

# Of a sample's `content`: enough to tell one subject's samples apart.
SHORT_DIGITS = 8


def not_enrolled(store: Store, subjects: Iterable[str]) -> str:
    """A spreadsheet turns 00063 into 63, so the message offers the IDs that may be meant."""
    names = sorted(subjects)
    with store.reading() as tables:
        similar = tables.samples.subjects_like(names)
    hint = f" (but it has {_some(similar)}; mind leading zeros and case)" if similar else ""
    return f"not enrolled in {store.folder}: {_some(names)}{hint}"


def distinct_name(entry: Entry) -> str:
    """For a sample whose name another of its subject's has too."""
    return f"{entry.sample}#{entry.content[:SHORT_DIGITS]}"


def chosen_sample(entries: Sequence[Entry], written: str) -> list[Entry]:
    """Of one subject's samples: by name, `distinct_name`, file name, or the start of `content`."""
    name, subject = canonical(written), entries[0].subject
    found = [entry for entry in entries if name in (entry.sample, distinct_name(entry))]
    found = found or [entry for entry in entries if PureWindowsPath(entry.sample).name == name]
    if not found and len(name) >= SHORT_DIGITS:
        found = [entry for entry in entries if entry.content.startswith(name)]
    if not found:
        known = _some([entry.sample for entry in entries])
        raise VestigiaError(f"subject {subject!r} has no sample {name!r}; it has {known}")
    if len({entry.content for entry in found}) > 1:
        raise VestigiaError(
            f"subject {subject!r} has {len(found):,} samples called {name!r}; "
            f"name one of {_some(list(map(distinct_name, found)))}"
        )
    return found


def _some(names: Sequence[str]) -> str:
    return first_few(map(repr, names))
