"""What examiners do about a recorded search. Each step is checked and recorded at once."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

import numpy as np

from vestigia.casework import drafts
from vestigia.casework.freezing import freeze
from vestigia.casework.history import case_of, open_case
from vestigia.casework.laboratory import Laboratory, Scale, read_laboratory
from vestigia.casework.opinions import (
    UNSCALED,
    Conclusion,
    Opinion,
    Recorded,
    Verification,
    blanked,
    displaced_by,
    replay,
)
from vestigia.casework.records import now
from vestigia.casework.reopening import PastSearch
from vestigia.errors import Conflict, VestigiaError, first_few
from vestigia.gallery.identity import folded
from vestigia.gallery.journal import ERASURES, Ledger
from vestigia.method import Pose
from vestigia.samples.names import canonical, required

MOST_MARKINGS = 500
# An alignment that shrinks the probe's area more than this has collapsed it.
MIN_AREA_RATIO = 1e-8


def checked_pose(matrix: Sequence[Sequence[float]] | None) -> Pose | None:
    if matrix is None:
        return None
    rows = np.array(matrix, float)
    if not np.isfinite(rows).all() or abs(np.linalg.det(rows[:2, :2])) < MIN_AREA_RATIO:
        raise VestigiaError("the matrix collapses the probe")
    return Pose.from_matrix(rows)


class Examination:
    """One gallery's part of a search, open for conclusions. `past` follows each step."""

    def __init__(self, past: PastSearch, laboratory: Laboratory | None = None) -> None:
        self.past, self.laboratory = past, laboratory or read_laboratory()
        self._search = past.record.search

    def scales(self, subject: str | None) -> list[Scale]:
        """Those for a candidate or, with None, for the whole search. The default is first."""
        offered = self.laboratory.scales_for(self.past.kind.name)
        return [scale for scale in offered if scale.whole_search == (subject is None)]

    def conclude(
        self,
        opinion: Opinion,
        *,
        case: str | None = None,
        blind: bool = False,
        replaces: Collection[int] | None = None,
    ) -> Conclusion:
        """It supersedes an earlier conclusion on its subject, and any that it contradicts.

        `replaces` has the numbers of those that the examiner knows of; if it would supersede
        another, `Conflict` is raised. `case` files the search under that case, and `blind`
        withholds the conclusion until it is verified. Repeating the last one records nothing.
        """
        new = replace(self._checked(opinion), blind=blind or self.laboratory.blind_verification)
        frozen, files = freeze(self.past, new, self.laboratory)
        with self._step() as (ledger, conclusions):
            is_refiled = case is not None and self._file(ledger, case)
            displaced = displaced_by(new, conclusions)
            is_repeat = any(old.repeats(new) and old.blind == new.blind for old in displaced)
            if is_refiled or not is_repeat:
                known = [old.number for old in displaced] if replaces is None else replaces
                if unknown := [old for old in blanked(displaced) if old.number not in known]:
                    raise Conflict(f"this would supersede {first_few(map(_told, unknown))}")
                self._add(ledger, "conclusion", replace(new, frozen=frozen), files)
        return self.past.standing[new.subject]

    def verify(self, opinion: Opinion, *, of: int | None = None) -> Verification:
        """A second examiner's own opinion, on the scale of the conclusion that stands.

        It is blind if that is still withheld. `of` is the number that it must have.
        """
        first = self._standing(self.past.afresh().conclusions, opinion.subject, of)
        new = self._checked(replace(opinion, scale=first.scale))
        if folded(new.examiner) == folded(first.examiner):
            raise VestigiaError(f"{first.examiner} made this conclusion, so another must verify it")
        frozen, files = freeze(self.past, new, self.laboratory)
        with self._step() as (ledger, conclusions):
            first = self._standing(conclusions, new.subject, first.number)
            if not any(earlier.repeats(new) for earlier in first.verifications[-1:]):
                second = replace(new, frozen=frozen, blind=first.withheld)
                self._add(ledger, "verification", second, files, conclusion=first.number)
        return self.past.conclusions[first.number - 1].verifications[-1]

    def withdraw(
        self, subject: str | None, examiner: str, reason: str, *, of: int | None = None
    ) -> None:
        """It stays on record, and no earlier conclusion takes its place."""
        with self._step() as (ledger, conclusions):
            self._remark(
                ledger, "withdrawal", self._standing(conclusions, subject, of), examiner, reason
            )

    def disclose(
        self, subject: str | None, examiner: str, reason: str, *, of: int | None = None
    ) -> None:
        """Show a withheld conclusion before it is verified. No verification of it is then blind."""
        with self._step() as (ledger, conclusions):
            if not (conclusion := self._standing(conclusions, subject, of)).withheld:
                raise Conflict("that conclusion is not withheld")
            self._remark(ledger, "disclosure", conclusion, examiner, reason)

    def file(self, case: str) -> None:
        """Move the search, with its conclusions, to another case; or with "", to none."""
        with self._step() as (ledger, _):
            self._file(ledger, case)

    @contextmanager
    def _step(self) -> Iterator[tuple[Ledger, list[Conclusion]]]:
        with self.past.journal.writing() as ledger:
            events = ledger.of_search(self._search)
            open_case(ledger, case_of(events))
            yield ledger, replay(events)
        self.past = self.past.afresh()

    def _file(self, ledger: Ledger, written: str) -> bool:
        old, new = case_of(ledger.of_search(self._search)), open_case(ledger, written)
        if is_moved := folded(old) != folded(new):
            said = {"search": self._search, "probe": self.past.record.probe}
            ledger.add("filing", said | {"from": old, "case": new})
        return is_moved

    def _add(
        self, ledger: Ledger, action: str, new: Recorded, files: dict[str, bytes], **more: Any
    ) -> None:
        """What was erased while the plates were drawn must not come back with them."""
        events = ledger.of_search(self._search)
        if files and any(event.action in ERASURES for event in events):
            raise VestigiaError(f"the images of {self.past.record.probe} have been erased")
        if new.subject is not None and not ledger.is_enrolled(self.past.listed_as(new.subject).id):
            raise VestigiaError(f"the candidate {new.subject} has been removed from the gallery")
        self.past.journal.keep_plates(files)
        ledger.save_draft(self._search, drafts.name_for(action, new.subject), None)
        ledger.add(action, replace(new, case=case_of(events), time=now()).to_json() | more)

    def _remark(
        self, ledger: Ledger, action: str, about: Conclusion, examiner: str, reason: str
    ) -> None:
        said = {
            "search": self._search,
            "case": case_of(ledger.of_search(self._search)),
            "conclusion": about.number,
            "subject": about.subject,
            "examiner": required(examiner, "the examiner's name"),
            "reason": required(reason, "a reason"),
            "time": now(),
        }
        ledger.add(action, said)

    def _standing(
        self, conclusions: Sequence[Conclusion], subject: str | None, number: int | None
    ) -> Conclusion:
        name = subject and canonical(subject)
        found = [each for each in conclusions if each.status == "standing" and each.subject == name]
        if number is not None and [each.number for each in found] != [number]:
            raise Conflict("that conclusion has been revised or withdrawn meanwhile")
        if not found:
            raise VestigiaError(f"no conclusion stands on {name or 'the search as a whole'}")
        return found[0]

    def _checked(self, opinion: Opinion) -> Recorded:
        if max(len(opinion.features), len(opinion.measurements)) > MOST_MARKINGS:
            raise VestigiaError(f"an opinion holds at most {MOST_MARKINGS} markings of each sort")
        if opinion.subject is None and (opinion.features or opinion.measurements or opinion.pose):
            raise VestigiaError("an alignment or a marking belongs to one candidate")
        said: dict[str, Any] = {
            each.name: getattr(opinion, each.name) for each in fields(Opinion)
        } | {
            "examiner": required(opinion.examiner, "the examiner's name"),
            "subject": opinion.subject and canonical(opinion.subject),
            "notes": canonical(opinion.notes),
            "pose": opinion.pose and checked_pose(opinion.pose.matrix),
            "features": tuple(opinion.features),
            "measurements": tuple(opinion.measurements),
        }
        return Recorded(**said | self._on_its_scale(opinion), search=self._search)

    def _on_its_scale(self, opinion: Opinion) -> dict[str, Any]:
        """Without a scale's name, a finding that no scale has is taken as free text."""
        offered, name = self.scales(opinion.subject), required(opinion.finding, "a finding")
        scales = [each for each in offered if folded(opinion.scale) in ("", folded(each.name))]
        for scale in scales:
            if finding := scale.finding(name):
                said = {"supports": finding.supports, "meaning": finding.meaning}
                return said | {"scale": scale.name, "finding": finding.name}
        if not opinion.scale:
            return {"finding": name, "supports": UNSCALED.get(name, "neither")}
        if not scales:
            names = ", ".join(each.name for each in offered)
            raise VestigiaError(f"there is no scale {opinion.scale!r} here; choose from {names}")
        names = "; ".join(each.name for each in scales[0].findings)
        raise VestigiaError(f"{scales[0].name} has no finding {name!r}; choose from: {names}")


def _told(conclusion: Conclusion) -> str:
    finding = f"'{conclusion.finding}'" if conclusion.finding else "a withheld conclusion"
    return f"{finding} on {conclusion.subject or 'the whole search'}, by {conclusion.examiner}"
