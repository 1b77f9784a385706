"""Adding samples, and fitting the model again when the gallery has outgrown it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain
from pathlib import PureWindowsPath

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.enrolment.editing import Editor
from vestigia.gallery.enrolment.edits import PATTERN_COLUMN, Edit
from vestigia.gallery.enrolment.extraction import (
    FITTING,
    Job,
    MakeExtractor,
    Templated,
    history_detail,
)
from vestigia.gallery.enrolment.intake import Intake, Taken
from vestigia.gallery.identity import folded, identify
from vestigia.gallery.results import Enrolment, Entry, Failure, Progress
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store
from vestigia.method import Method
from vestigia.registry import Choice
from vestigia.samples.names import canonical
from vestigia.samples.source import SampleSource

# A collection of photographs may have a remark for every one.
MOST_REMARKS = 50


class _Stop(KeyboardInterrupt):
    """Keeps what Ctrl-C keeps, but ends the enrolment in good order."""


def _own_folder(entry: Entry) -> str | None:
    """The folder that gave a sample its subject, if one did."""
    folder = PureWindowsPath(entry.sample).parent
    return folder.as_posix() if folder.name == entry.subject.rpartition("/")[2] else None


class Enroller:
    """One run of `enroll`, inside `Store.writing`."""

    def __init__(
        self,
        store: Store,
        choice: Choice,
        progress: Progress,
        make_extractor: MakeExtractor,
        stop: Callable[[], bool],
    ) -> None:
        self.store, self.choice, self.make_extractor = store, choice, make_extractor
        self._progress, self._stop = progress, stop
        self.extractor = make_extractor(store, choice, self.progress, "Enrolling")
        self.outcome = Enrolment()
        self._given: list[Job] = []
        self._owners: dict[str, str] = {}  # A subject that each content is enrolled under
        self._patterns: dict[tuple[str, str], None] = {}  # Pairs of subjects to be grouped

    def progress(self, stage: str, done: int, total: int) -> None:
        self._progress(stage, done, total)
        if stage != FITTING and done < total and not self.outcome.stopped and self._stop():
            self.outcome.stopped = True
            raise _Stop

    def run(self, intake: Intake) -> Enrolment:
        taken = Taken([], [], [])
        with suppress(_Stop):
            taken = intake.take(self.store, self.choice, self.progress)
            self._given = list(self._identified(taken.sources))
            self._enroll(taken)
        self._group()
        self._report_in_order(taken.sources)
        self._remember_failures(taken.sources)
        self.outcome.notices += taken.notices
        return self.outcome

    def _enroll(self, taken: Taken) -> None:
        stored = self.store.state_if_any()
        state = stored if stored and stored.sample_count else None
        jobs = sorted(self._new(), key=extraction.fitting_order)
        self._note_namesakes(jobs)
        first_id = stored.settings["next_id"] if stored else 1
        jobs = [Job(replace(job.entry, id=n), job.given) for n, job in enumerate(jobs, first_id)]
        self.store.put_in_doubt(job.entry for job in jobs)
        self.extractor.total = len(jobs)
        if state is None:
            by_source = {id(job.given): job for job in jobs}
            fitted = [by_source.pop(id(s)) for s in taken.fitted if id(s) in by_source]
            jobs = self._refit(None, fitted) + list(by_source.values())
            if not self.outcome.added:
                jobs = self._refit(None, jobs)
        elif self._outgrown(state, state.sample_count + len(jobs)):
            jobs = self._refit(state, jobs)
        if jobs:
            method = self.store.method(self.store.state())
            with closing(self.extractor.each(method, "extract", jobs)) as templated:
                self._append(method, templated)

    def _identified(self, sources: Sequence[SampleSource]) -> Iterator[Job]:
        any_labelled = any(source.subject for source in sources)
        for number, source in enumerate(sources, start=1):
            self.progress("Reading", number, len(sources))
            try:
                entry = identify(source)
            except InputError as error:
                self.outcome.failures.append(Failure(canonical(source.id), str(error)))
                continue
            if not entry.subject:
                # A manifest with no subject column names its samples as a folder would.
                entry = replace(entry, subject=canonical(source.default_subject))
                if any_labelled:
                    self._notice(entry, f"no subject is given, so it is {entry.subject!r}")
            columns = dict(entry.columns)
            for name in entry.columns:
                if folded(name).replace(" ", "_") == PATTERN_COLUMN:
                    self._patterns[entry.subject, columns.pop(name)] = None
            yield Job(replace(entry, columns=columns), source)

    def _new(self) -> Iterator[Job]:
        with self.store.reading() as tables:
            found = tables.samples.with_contents({job.entry.content for job in self._given})
        enrolled = {entry.key: entry for entry in found}
        self._owners = {content: subject for subject, content in enrolled}
        known = dict(enrolled)
        for job in self._given:
            entry = job.entry
            if entry.key in enrolled:
                self._mend_originals(job)
            if entry.key in known:
                self._note_repeat(entry, known[entry.key])
                continue
            known[entry.key] = entry
            yield job

    def _mend_originals(self, job: Job) -> None:
        digests = [image["sha256"] for image in job.entry.images]
        if job.given and not all(map(self.store.originals.is_intact, digests)):
            extraction.store_originals(self.store, job.entry, job.given)
            extraction.sync_originals(self.store, [job.entry])
            self._notice(job.entry, "its stored original was damaged or missing, and is restored")

    def _note_repeat(self, entry: Entry, first: Entry) -> None:
        self.outcome.already_enrolled.append(first)
        names = {PureWindowsPath(each.sample).name for each in (entry, first)}
        if not first.id or len(names) > 1:  # Not just a second run
            self._notice(entry, f"left out, because it is a copy of {first.sample}")
        scales = [{image["ppi"] for image in each.images} for each in (entry, first)]
        given, kept = ({(folded(n), t) for n, t in e.columns.items()} for e in (entry, first))
        advice = f"edit subject {entry.subject!r} to change that"
        if scales[0] not in ({None}, scales[1]):
            self._notice(entry, f"already enrolled at another scale, which is kept; {advice}")
        if not given <= kept:
            self._notice(entry, f"already enrolled with other columns, which are kept; {advice}")

    def _note_namesakes(self, jobs: Sequence[Job]) -> None:
        """`A/left` today and `B/left` tomorrow are both called `left`, but may be two people's."""
        homes = {job.entry.subject: home for job in jobs if (home := _own_folder(job.entry))}
        with self.store.reading() as tables:
            enrolled = tables.samples.of_subjects(tables.samples.counts(homes))
        earlier = defaultdict(set)
        for entry in enrolled:
            earlier[entry.subject].add(_own_folder(entry))
        for subject, folders in earlier.items():
            if homes[subject] not in folders and (
                other := min(filter(None, folders), default=None)
            ):
                self.outcome.notices.append(
                    f"{homes[subject]} joins subject {subject!r}, which came from {other}; "
                    "if they are two subjects, edit the new samples to rename them"
                )

    def _notice(self, entry: Entry, text: str) -> None:
        self.outcome.notices.append(f"{entry.sample}: {text}")

    def _outgrown(self, state: State, samples: int) -> bool:
        method, fitted_on = self.choice.method, len(state.settings["fitted"])
        if state.frozen or fitted_on >= method.fit_limit or samples <= fitted_on:
            return False
        enough = min(fitted_on * method.refit_growth, method.fit_limit)
        return samples >= enough or state.settings["fit_cut_short"]

    def _refit(self, state: State | None, new: list[Job]) -> list[Job]:
        """Commit a new model with every template remade. Returns the jobs still to do.

        With no state, `new` is fitted on in the order given.
        """
        old = [Job(entry) for entry in self.store.entries()] if state else []
        self.extractor.total += len(old)
        waiting = sorted(old + new, key=extraction.fitting_order) if state else list(new)
        described: list[Templated] = []
        try:
            self.extractor.describe_for_fit(waiting, described)
        except KeyboardInterrupt:
            self._keep_without_refit(state, described, cut_short=True)
            raise
        self._refuse_to_drop()
        if state and not self._outgrown(state, len(described)):  # Too many new ones failed
            self._keep_without_refit(state, described, cut_short=False)
        elif described:
            try:
                self._commit_fit(state, described, [job for job in waiting if not job.given])
            except _Stop:  # While old templates were being remade
                self._keep_without_refit(state, described, cut_short=True)
                raise
        return [job for job in waiting if job.given]

    def _keep_without_refit(
        self, state: State | None, described: list[Templated], cut_short: bool
    ) -> None:
        """Add under the present model. A new gallery gets one to last until its next enrolment."""
        if state and state.needs_rebuild:
            return
        if state:
            method = self.store.method(state)
            new = [each for each in described if each[0].id >= state.settings["next_id"]]
            self._append(method, extraction.encoded(method, new))
        elif described:
            self._commit_fit(None, described, [], cut_short)

    def _commit_fit(
        self,
        state: State | None,
        described: list[Templated],
        others: Sequence[Job],
        cut_short: bool = False,
    ) -> None:
        method, fitted = self.extractor.fit(described), [entry for entry, _ in described]
        with closing(self.extractor.each(method, "extract", others)) as remade:
            templated = chain(extraction.encoded(method, described), remade)
            segments = extraction.write_segments(self.store, method, extraction.by_id(templated))
        self._refuse_to_drop()
        added = [entry for entry in fitted if not state or entry.id >= state.settings["next_id"]]
        extraction.sync_originals(self.store, added)
        settings = self.store.write_model(self.choice, method.model, fitted)
        self.store.commit(
            "enroll",
            history_detail(added) | {"refitted": True},
            inserted=added,
            old=state.settings["segments"] if state else (),
            new=segments,
            settings=settings | {"fit_cut_short": cut_short},
        )
        self.outcome.added.extend(added)

    def _refuse_to_drop(self) -> None:
        for job, error in self.extractor.failures:
            if not job.given:
                raise VestigiaError(f"cannot refit: enrolled sample {job.entry.sample}: {error}")

    def _append(self, method: Method, templated: Iterable[Templated]) -> None:
        store = self.store
        for batch in extraction.batches(templated):
            with store.reading() as tables:
                last = [
                    tables.segment(file)
                    for file in tables.settings()["segments"][-extraction.TAIL :]
                ]
            old, new = extraction.extended(store, method, last, batch)
            added, files = [entry for entry, _ in batch], [segment.file for segment in old]
            extraction.sync_originals(store, added)
            store.commit("enroll", history_detail(added), inserted=added, old=files, new=new)
            self.outcome.added.extend(added)

    def _group(self) -> None:
        """The subjects that a manifest or another collection gives as one pattern."""
        with self.store.reading() as tables:
            enrolled = tables.samples.counts({name for pair in self._patterns for name in pair})
        edits = []
        for subject, other in self._patterns:
            if subject in enrolled and other in enrolled:
                edits.append(Edit(subject, same_pattern_as=other))
            elif subject in enrolled and not self.outcome.stopped:
                self.outcome.notices.append(
                    f"subject {subject!r} is not grouped with {other!r}, which is not enrolled"
                )
        if edits:
            Editor(self.store, edits, self._progress, self.make_extractor).run()

    def _remember_failures(self, sources: Sequence[SampleSource]) -> None:
        """So that `evaluate` does not take the probes of these subjects for strangers'."""
        samples = {failure.sample for failure in self.outcome.failures}
        named = (s for s in sources if canonical(s.id) in samples and (s.subject or s.images))
        failed = {canonical(source.subject or source.default_subject) for source in named}
        if not failed or self.outcome.stopped or (state := self.store.state_if_any()) is None:
            return
        with self.store.reading() as tables:
            failed -= {*tables.samples.counts(failed), *state.not_enrolled}
        if failed:
            detail = history_detail([]) | {"not_enrolled": sorted(failed)}
            settings = {"not_enrolled": sorted(failed.union(state.not_enrolled))}
            self.store.commit("enroll", detail, same_names=True, settings=settings)

    def _report_in_order(self, sources: Sequence[SampleSource]) -> None:
        """The work was done in fitting order, but a user thinks in the order of input."""
        outcome, errors = self.outcome, {job.entry.key: e for job, e in self.extractor.failures}
        # A second copy of a file that failed, or was not reached, was taken for a repeat.
        there = {entry.key for entry in outcome.added}
        outcome.already_enrolled = [e for e in outcome.already_enrolled if e.id or e.key in there]
        outcome.failures.extend(
            Failure(job.entry.sample, str(errors[job.entry.key]))
            for job in self._given
            if job.entry.key in errors
        )
        places = {canonical(source.id): place for place, source in enumerate(sources)}
        outcome.added.sort(key=lambda entry: places[entry.sample])
        outcome.failures.sort(key=lambda failure: places[failure.sample])
        remarks = [
            (e, text) for e in outcome.added for text in self.extractor.remarks.get(e.key, ())
        ]
        for entry, text in remarks[:MOST_REMARKS]:
            self._notice(entry, text)
        if len(remarks) > MOST_REMARKS:
            more = f"{len(remarks) - MOST_REMARKS:,} more remarks on scale or colour are not shown"
            outcome.notices.append(f"{more}; 'vestigia inspect' gives any one sample's scale")
        for entry in outcome.added:
            if (owner := self._owners.setdefault(entry.content, entry.subject)) != entry.subject:
                self._notice(entry, f"the same content is also enrolled as subject {owner!r}")
