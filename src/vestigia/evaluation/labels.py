"""Probes' labels that would pass for strangers, though they plainly mean an enrolled subject."""

import re
from collections.abc import Iterable, Set

from vestigia.errors import VestigiaError

WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0+)?")


def check_labels(labels: Set[str], enrolled: Iterable[str]) -> None:
    """A subject that some probe names exactly is taken to differ from its near namesakes."""
    subjects = set(enrolled)
    unnamed = sorted(subjects - labels)
    twins = {_loose(subject): subject for subject in unnamed}
    in_folders = {ending: subject for subject in unnamed for ending in _endings(subject)}
    for label in sorted(labels - subjects):
        if subject := twins.get(_loose(label)):
            cause = (
                "a spreadsheet drops leading zeros unless the column is formatted as text"
                if WHOLE_NUMBER.fullmatch(label)
                else "capitals matter in a subject's ID"
            )
        elif subject := in_folders.get(label) or next(
            (ending for ending in _endings(label) if twins.get(_loose(ending)) == ending), None
        ):
            cause = "a subfolder's subject is its whole path below the folder that is given"
        else:
            continue
        raise VestigiaError(
            f"a probe's subject is {label!r}, which is not enrolled, but {subject!r} is; {cause}. "
            "Correct the label, or give a true stranger an ID that is plainly different"
        )


def _loose(label: str) -> str:
    number = WHOLE_NUMBER.fullmatch(label)
    return number[1] if number else label.casefold()


def _endings(path: str) -> list[str]:
    """`b/c` and `c`, of `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(1, len(parts))]
