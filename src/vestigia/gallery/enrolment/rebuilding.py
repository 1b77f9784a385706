"""Remaking the model and every template from the originals.

Progress is staged in the catalogue, unseen by readers, and one commit swaps it in.
"""

from collections.abc import Set
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.enrolment.extraction import Extractor, Job, MakeExtractor, Templated
from vestigia.gallery.results import Progress
from vestigia.gallery.storage.segments import Segment
from vestigia.gallery.storage.state import made_by
from vestigia.gallery.storage.store import Store
from vestigia.options import Options, declared_by
from vestigia.registry import Choice, MethodName, choose

# How many unusable samples a refusal names.
NAMES_SHOWN = 20
LAPSED = "the model has changed, so its threshold no longer holds; calibrate again"

Staged = tuple[dict[str, Any], list[Segment]]


@dataclass(frozen=True)
class Rebuilt:
    samples: int
    method: str
    resumed: int  # Samples that an interrupted run had already done
    notices: tuple[str, ...]
    hits: int = 0  # As in `Enrolment`

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Remade:
    """A model and its templates, written but not committed."""

    settings: dict[str, Any]
    segments: list[Segment]
    resumed: int


class UnusableError(VestigiaError):
    """A sample left out would never be found again, and no search would say so."""

    def __init__(self, extractor: Extractor) -> None:
        named = [
            f"{job.entry.sample} of subject {job.entry.subject!r} ({error})"
            for job, error in extractor.failures[:NAMES_SHOWN]
        ]
        super().__init__(
            f"{extractor.choice.name!r} cannot use {len(extractor.failures):,} of the samples: "
            + "; ".join(named)
        )


def rebuild(
    store: Store,
    method: MethodName | None,
    options: Options,
    progress: Progress,
    make_extractor: MakeExtractor,
) -> Rebuilt:
    """Inside `Store.writing`. The gallery keeps those of its options that the method has."""
    state = store.state()
    kind, method = state.settings["kind"], method or state.settings["method"]
    declared = declared_by(choose(kind, method).method)
    kept = {name: value for name, value in state.options.items() if name in declared}
    choice = choose(kind, method, {**kept, **options})
    try:
        remade = remake(make_extractor(store, choice, progress, "Rebuilding"))
    except UnusableError as error:
        raise VestigiaError(
            f"nothing was changed, because {error}. Remove them, or choose another method"
        ) from error
    detail = {"samples": state.sample_count, "method": choice.name}
    old = state.settings["segments"]
    store.commit("rebuild", detail, old=old, new=remade.segments, settings=remade.settings)
    lapsed = state.frozen and not store.state().frozen
    return Rebuilt(state.sample_count, choice.name, remade.resumed, (LAPSED,) * lapsed)


def remake(extractor: Extractor, without: Set[int] = frozenset()) -> Remade:
    """What enrolling every sample but those `without` would make."""
    store, choice = extractor.store, extractor.choice
    kept = (Job(entry) for entry in store.entries() if entry.id not in without)
    jobs, purpose = sorted(kept, key=extraction.fitting_order), {"without": sorted(without)}
    extractor.total = len(jobs)
    staged = _staged(store, choice, purpose)
    resumed = extractor.done = sum(map(len, staged[1])) if staged else 0
    settings, segments = staged or _fit(extractor, list(jobs))
    if not staged:
        store.stage(settings | purpose, segments)
    method = choice.make(store.model(settings))
    done = {number for segment in segments for number in segment.ids.tolist()}
    waiting = [job for job in jobs if job.entry.id not in done]
    with closing(extractor.each(method, "extract", waiting)) as templated:
        for batch in extraction.batches(templated):
            if not extractor.failures:  # After one, the rest are tried only so as to name them all
                old, new = extraction.extended(store, method, segments[-extraction.TAIL :], batch)
                segments = segments[: len(segments) - len(old)] + new
                store.stage(settings | purpose, segments)
    if extractor.failures:
        raise UnusableError(extractor)
    return Remade(settings, segments, resumed)


def _staged(store: Store, choice: Choice, purpose: dict[str, Any]) -> Staged | None:
    """What an interrupted run of the same job left, if it is still sound."""
    with store.reading() as tables:
        settings = dict(tables.settings().get("rebuild") or {})
        files = settings.pop("segments", [])
        segments = [tables.segment(file) for file in files]
    if settings.pop("without", None) != purpose["without"] or not made_by(settings, choice):
        return None
    is_sound = all(map(store.arrays.is_intact, [settings["model"], *files]))
    return (settings, segments) if is_sound else None


def _fit(extractor: Extractor, waiting: list[Job]) -> Staged:
    store, choice = extractor.store, extractor.choice
    if not waiting:
        return store.write_model(choice, {}), []
    described: list[Templated] = []
    extractor.describe_for_fit(waiting, described)
    if extractor.failures:
        raise UnusableError(extractor)
    method = extractor.fit(described)
    settings = store.write_model(choice, method.model, [entry for entry, _ in described])
    rows = extraction.by_id(extraction.encoded(method, described))
    return settings, extraction.write_segments(store, method, rows)
