"""Applying edits to a gallery: all of them, or none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.enrolment.edits import PATTERN_COLUMN, Change, Edit, Edited, changes_between
from vestigia.gallery.enrolment.extraction import Job, MakeExtractor
from vestigia.gallery.enrolment.selection import chosen_sample, not_enrolled
from vestigia.gallery.identity import folded
from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.storage.segments import Segment
from vestigia.gallery.storage.store import Store


@contextmanager
def _naming(edit: Edit) -> Iterator[None]:
    try:
        yield
    except VestigiaError as error:
        origin = f"{edit.origin}: " if edit.origin else ""
        raise VestigiaError(f"{origin}{error}; nothing was changed") from error


def _checked(edit: Edit) -> Edit:
    with _naming(edit):
        return edit.checked()


class Editor:
    """One run of `edit`, inside `Store.writing`."""

    def __init__(
        self, store: Store, edits: Sequence[Edit], progress: Progress, make_extractor: MakeExtractor
    ) -> None:
        self.store, self.progress, self.make_extractor = store, progress, make_extractor
        self.state, self.edits = store.state(), list(map(_checked, edits))
        named = {n for e in self.edits for n in (e.subject, e.rename, e.same_pattern_as) if n}
        with store.reading() as tables:
            self.before = {entry.id: entry for entry in tables.samples.of_subjects(sorted(named))}
        self.after = dict(self.before)
        self.by_subject: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.before.values():
            self.by_subject[entry.subject].append(entry)

    def run(self) -> Edited:
        self._apply()
        renamed = self._renamed()
        patterns, pattern_changes = self._patterns(renamed)
        copies = self._join_copies()
        changed = [entry for entry in self.after.values() if entry != self.before[entry.id]]
        changes = [c for entry in changed for c in changes_between(self.before[entry.id], entry)]
        for copy, kept in copies.items():
            was = self.before[copy]
            changes.append(Change(was.subject, was.sample, "copy of", None, kept.sample, copy))
        if not (changes := changes + pattern_changes):
            return Edited()
        stale = {e.id: e for e in changed if e.images != self.before[e.id].images}
        if self.state.needs_rebuild:  # Which will make every template
            stale = {}
        old, new = self._segments(stale, copies)
        self.store.commit(
            "edit",
            {"changes": [vars(change) for change in changes]},
            deleted=[*copies, *(entry.id for entry in changed)],
            inserted=changed,
            patterns=patterns,
            same_names=not copies and all(e.subject == self.before[e.id].subject for e in changed),
            old=[segment.file for segment in old],
            new=new,
            settings=self._settings(renamed, copies),
        )
        return Edited(changes, len(changed) + len(copies), len(stale), self._notices(copies))

    def _apply(self) -> None:
        asked: dict[tuple[int, object], object] = {}
        for edit in self.edits:
            with _naming(edit):
                for entry in self._chosen(edit):
                    for key, name, value in edit.wishes(entry):
                        if asked.setdefault((entry.id, key), value) != value:
                            raise VestigiaError(f"{entry.sample} is given two values of {name}")
                    self.after[entry.id] = edit.applied(self.after[entry.id])

    def _chosen(self, edit: Edit) -> list[Entry]:
        for subject in edit.subject, edit.same_pattern_as or edit.subject:
            if subject not in self.by_subject:
                raise VestigiaError(not_enrolled(self.store, [subject]))
        entries = self.by_subject[edit.subject]
        if edit.sample is None:
            return entries
        # A manifest's row names one page of a file by its path and its `page`.
        pages = [f"{edit.sample} page {t}" for n, t in edit.columns.items() if folded(n) == "page"]
        return [e for e in entries if e.sample in pages] or chosen_sample(entries, edit.sample)

    def _renamed(self) -> dict[str, str | None]:
        """Each subject that has lost all its samples, and its new name if they went together."""
        renamed = {}
        for subject, entries in self.by_subject.items():
            if subject not in (names := {self.after[entry.id].subject for entry in entries}):
                renamed[subject] = names.pop() if len(names) == 1 else None
        return renamed

    def _patterns(self, renamed: Mapping[str, str | None]) -> tuple[list[set[str]], list[Change]]:
        """Every group that the edits touch, by new names. A renamed subject keeps its group."""
        leaving = {edit.subject for edit in self.edits if edit.own_pattern}
        joined = [{e.subject, e.same_pattern_as} for e in self.edits if e.same_pattern_as]
        was = {name: entries[0].same_pattern_as for name, entries in self.by_subject.items()}
        if not (leaving or joined or (renamed and any(was.values()))):
            return [], []
        links = [{name, *others} - leaving for name, others in was.items()] + joined
        groups: dict[str, set[str]] = {}
        for link in [*links, *({name} for name in leaving)]:
            names = {new for name in link if (new := renamed.get(name, name))}
            group = names.union(*(groups.get(name, ()) for name in names))
            groups |= dict.fromkeys(group, group)
        changes = []
        for subject in sorted(leaving.union(*joined)):
            if name := renamed.get(subject, subject):
                then, now = list(was[subject]), sorted(groups[name] - {name})
                changes += [Change(subject, None, PATTERN_COLUMN, then, now)] * (then != now)
        return list({id(group): group for group in groups.values()}.values()), changes

    def _join_copies(self) -> dict[int, Entry]:
        """A subject has each content once. By the ID of each copy that goes, the one that stays."""
        first: dict[tuple[str, str], int] = {}
        copies = {}
        for entry in sorted(self.after.values(), key=lambda e: e.key != self.before[e.id].key):
            kept = self.after[first.setdefault(entry.key, entry.id)]
            if kept.id != entry.id and entry.key != self.before[entry.id].key:
                known = set(map(folded, kept.columns))
                gained = {n: text for n, text in entry.columns.items() if folded(n) not in known}
                copies[entry.id] = self.after[kept.id] = replace(
                    kept, columns={**kept.columns, **gained}
                )
                del self.after[entry.id]
        return copies

    def _segments(
        self, stale: Mapping[int, Entry], copies: Mapping[int, Entry]
    ) -> tuple[list[Segment], list[Segment]]:
        """Those that hold templates which go or are made again, and those that replace them."""
        store, state, new = self.store, self.state, []
        if not stale and not copies:
            return [], []
        with store.reading() as tables:
            old = tables.segments_holding({*stale, *copies})
        extractor = self.make_extractor(store, state.choice, self.progress, "Extracting again")
        extractor.total, method = len(stale), store.method(state) if stale else None
        for segment in old:
            jobs, templates = [Job(stale[n]) for n in segment.ids.tolist() if n in stale], {}
            if method and jobs:
                with closing(extractor.each(method, "extract", jobs)) as templated:
                    templates = dict(extraction.by_id(templated))
            for job, error in extractor.failures:
                raise VestigiaError(f"{job.entry.sample}: {error}; nothing was changed")
            new += extraction.rewritten(store, state, segment, copies.keys(), templates)
        return old, new

    def _settings(
        self, renamed: Mapping[str, str | None], copies: Mapping[int, Entry]
    ) -> dict[str, Any]:
        fitted = [copies[n].id if n in copies else n for n in self.state.settings["fitted"]]
        # After a merge, the subject that stays has grown, and is held to a stricter threshold.
        staying = self.by_subject.keys() - renamed.keys()
        names = {old: None if new in staying else new for old, new in renamed.items()}
        return self.state.calibration_following(names) | {"fitted": fitted}

    def _notices(self, copies: Mapping[int, Entry]) -> list[str]:
        sources = defaultdict(set)
        for number, was in self.before.items():
            sources[(copies.get(number) or self.after[number]).subject].add(was.subject)
        notices = [
            f"subject {name!r} now holds samples of {' and '.join(map(repr, sorted(olds)))}"
            for name, olds in sources.items()
            if len(olds) > 1
        ]
        return notices + [
            f"{self.before[copy].sample} was a copy of {kept.sample}, so the two are now one sample"
            for copy, kept in copies.items()
        ]
