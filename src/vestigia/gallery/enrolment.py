"""Adding samples, and fitting the model again when the gallery has outgrown it."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path, PureWindowsPath

from vestigia import limits
from vestigia.errors import InputError, VestigiaError
from vestigia.gallery import extraction
from vestigia.gallery.extraction import Extractor, Job, MakeExtractor, history_detail
from vestigia.gallery.files import sha256
from vestigia.gallery.results import Enrolment, Entry, Failure, Progress
from vestigia.gallery.store import State, Store, Templated
from vestigia.method import Method
from vestigia.registry import Choice
from vestigia.samples.source import ImageSource, SampleSource

# What may be said of an image, and the part of it that does not make it another sample.
SAID = tuple(field.name for field in fields(ImageSource) if field.name != "file")
NOT_CONTENT = ("name", "ppi", "scale_source")


def identify(source: SampleSource) -> Entry:
    """The entry that a source would have. Its files are hashed but not decoded."""
    source.check()
    images = tuple(
        {"sha256": _digest(image)} | {name: getattr(image, name) for name in SAID}
        for image in source.images
    )
    identity = sorted(
        json.dumps({n: v for n, v in image.items() if v and n not in NOT_CONTENT}, sort_keys=True)
        for image in images
    )
    content = hashlib.sha256("".join(identity).encode()).hexdigest()
    return Entry(source.subject or "", source.id, content, images, dict(source.columns))


def _digest(image: ImageSource) -> str:
    try:
        if isinstance(image.file, Path):
            limits.IMAGE_BYTES.check(image.file.stat().st_size, "the file")
        return sha256(image.file)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {image.name}: {cause}") from error


class Enroller:
    """One run of `enroll`, inside `Store.writing`."""

    def __init__(
        self,
        store: Store,
        choice: Choice,
        progress: Progress,
        make_extractor: MakeExtractor = Extractor,
    ) -> None:
        self.store, self.choice, self.progress = store, choice, progress
        self.extractor = make_extractor(store, choice, progress, "Enrolling")
        self.outcome = Enrolment()
        self._owners: dict[str, str] = {}  # A subject that each content is enrolled under

    def run(self, sources: Sequence[SampleSource]) -> Enrolment:
        state = self.store.state_if_any()
        if state and not state.segments:
            state = None
        given = list(self._identified(sources))
        jobs = sorted(self._new(given, state), key=extraction.fitting_order)
        self.store.put_in_doubt(job.entry for job in jobs)
        self.extractor.total = len(jobs)
        if state is None or self._outgrown(state, state.sample_count + len(jobs)):
            jobs = self._refit(state, jobs)
        if jobs:
            method = self.store.method(self.store.state())
            with closing(self.extractor.each(method, "extract", jobs)) as templated:
                self._append(method, templated)
        self._report_in_order(sources, given)
        return self.outcome

    def _identified(self, sources: Sequence[SampleSource]) -> Iterator[Job]:
        any_labelled = any(source.subject for source in sources)
        for number, source in enumerate(sources, start=1):
            self.progress("Reading", number, len(sources))
            try:
                entry = identify(source)
            except InputError as error:
                self.outcome.failures.append(Failure(source.id, str(error)))
                continue
            if not entry.subject:
                # A manifest with no subject column names its samples as a folder would.
                entry = replace(entry, subject=source.default_subject)
                if any_labelled:
                    self._notice(entry, f"no subject is given, so it is {entry.subject!r}")
            yield Job(entry, source)

    def _new(self, given: Sequence[Job], state: State | None) -> Iterator[Job]:
        contents = {job.entry.content for job in given}
        enrolled: dict[tuple[str, str], Entry] = {}
        for segment in state.segments if state else ():
            if not contents.isdisjoint(segment.roster.content_digests()):
                enrolled |= {e.key: e for e in segment.roster.read() if e.content in contents}
        self._owners = {content: subject for subject, content in enrolled}
        known = dict(enrolled)
        for job in given:
            entry = job.entry
            if entry.key in enrolled:
                self._mend_originals(job)
            if first := known.get(entry.key):
                names = {PureWindowsPath(each.sample).name for each in (entry, first)}
                if entry.key not in enrolled or len(names) > 1:  # Not just a second run
                    self._notice(entry, f"left out, because it is a copy of {first.sample}")
                self._note_repeat(entry, first)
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
        scales = [{image["ppi"] for image in each.images} for each in (entry, first)]
        advice = f"remove subject {entry.subject!r} first to change it"
        if scales[0] not in ({None}, scales[1]):
            self._notice(entry, f"already enrolled at another scale, which is kept; {advice}")
        if not entry.columns.items() <= first.columns.items():
            self._notice(entry, f"already enrolled with other columns, which are kept; {advice}")

    def _notice(self, entry: Entry, text: str) -> None:
        self.outcome.notices.append(f"{entry.sample}: {text}")

    def _outgrown(self, state: State, samples: int) -> bool:
        method, fitted_on = self.choice.method, len(state.settings["fitted"])
        if state.frozen or fitted_on >= method.fit_limit or samples <= fitted_on:
            return False
        enough = min(fitted_on * method.refit_growth, method.fit_limit)
        return samples >= enough or state.settings["fit_cut_short"]

    def _refit(self, state: State | None, new: list[Job]) -> list[Job]:
        """Commit a new model with every template remade. Returns the jobs still to do."""
        old = [Job(entry) for entry in state.read_entries()] if state else []
        self.extractor.total += len(old)
        waiting = sorted(old + new, key=extraction.fitting_order)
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
            self._commit_fit(state, described, [job for job in waiting if not job.given])
        return [job for job in waiting if job.given]

    def _keep_without_refit(
        self, state: State | None, described: list[Templated], cut_short: bool
    ) -> None:
        """Add under the present model. A new gallery gets one to last until its next enrolment."""
        if state:
            method, enrolled = self.store.method(state), {entry.key for entry in state.entries}
            new = [each for each in described if each[0].key not in enrolled]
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
            segments = extraction.write_segments(self.store, method, templated)
        self._refuse_to_drop()
        enrolled = {entry.key for entry in state.entries} if state else set()
        added = [entry for entry in fitted if entry.key not in enrolled]
        extraction.sync_originals(self.store, added)
        settings = self.store.write_model(self.choice, method.model, fitted)
        self.store.commit(
            "enroll",
            history_detail(added) | {"refitted": True},
            old=state.segments if state else (),
            new=segments,
            settings=settings | {"fit_cut_short": cut_short},
        )
        self.outcome.added.extend(added)

    def _refuse_to_drop(self) -> None:
        for job, error in self.extractor.failures:
            if not job.given:
                raise VestigiaError(f"cannot refit: enrolled sample {job.entry.sample}: {error}")

    def _append(self, method: Method, templated: Iterable[Templated]) -> None:
        for batch in extraction.batches(templated):
            old, new = extraction.extended(self.store, method, self.store.state().segments, batch)
            added = [entry for entry, _ in batch]
            extraction.sync_originals(self.store, added)
            self.store.commit("enroll", history_detail(added), old=old, new=new)
            self.outcome.added.extend(added)

    def _report_in_order(self, sources: Sequence[SampleSource], given: Sequence[Job]) -> None:
        """The work was done in fitting order, but a user thinks in the order of input."""
        outcome, errors = self.outcome, {job.entry.key: e for job, e in self.extractor.failures}
        # A second copy of an unusable file was taken for a repeat, and has failed as well.
        outcome.already_enrolled[:] = [e for e in outcome.already_enrolled if e.key not in errors]
        entries = [job.entry for job in given]
        outcome.failures.extend(
            Failure(entry.sample, str(errors[entry.key]))
            for entry in entries
            if entry.key in errors
        )
        places = {source.id: place for place, source in enumerate(sources)}
        outcome.added.sort(key=lambda entry: places[entry.sample])
        outcome.failures.sort(key=lambda failure: places[failure.sample])
        for entry in outcome.added:
            if (owner := self._owners.setdefault(entry.content, entry.subject)) != entry.subject:
                self._notice(entry, f"the same content is also enrolled as subject {owner!r}")
