"""The samples that a user means by a subject's ID and a sample's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from vestigia.errors import VestigiaError
from vestigia.gallery.results import Entry
from vestigia.samples.names import canonical

# Of a sample's `content`: enough to tell one subject's samples apart.
SHORT_DIGITS = 8
NAMES_SHOWN = 10


def not_enrolled(folder: Path, subjects: Iterable[str]) -> str:
    return f"not enrolled in {folder}: {_some(sorted(subjects))}"


def distinct_name(entry: Entry) -> str:
    """For a sample whose name another of its subject's has too."""
    return f"{entry.sample}#{entry.content[:SHORT_DIGITS]}"


def chosen_sample(entries: Sequence[Entry], written: str) -> list[Entry]:
    """Of one subject's samples: by name, by `distinct_name`, or by the start of its `content`."""
    name, subject = canonical(written), entries[0].subject
    found = [entry for entry in entries if name in (entry.sample, distinct_name(entry))]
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
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:NAMES_SHOWN])) + more
