"""Errors meant for users: each says what is wrong and what to do."""

from collections.abc import Iterable


def first_few(items: Iterable[object], most: int = 10, between: str = ", ") -> str:
    """A list that a message can hold."""
    texts = list(map(str, items))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return between.join(texts[:most]) + more


class VestigiaError(Exception):
    """The job cannot be done at all."""


class SubjectClash(VestigiaError):
    """Two collections use these IDs for different content, and the user must say what to do."""

    def __init__(self, message: str, subjects: list[str]) -> None:
        super().__init__(message)
        self.subjects = subjects


class Conflict(VestigiaError):
    """The record is not as whoever asked for this step believed, so nothing was recorded."""


class ClosedCase(VestigiaError):
    def __init__(self, number: str) -> None:
        super().__init__(f"case {number} is closed; reopen it first")


class InputError(VestigiaError):
    """One input is unusable (a failure to acquire). The rest of its batch goes on."""
