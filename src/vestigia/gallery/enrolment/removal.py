"""Erasing subjects or samples, and a model that holds their data."""

from collections.abc import Sequence, Set
from typing import Any, Literal

from vestigia.errors import VestigiaError, first_few
from vestigia.gallery.enrolment.extraction import MakeExtractor, history_detail, rewritten
from vestigia.gallery.enrolment.rebuilding import LAPSED, remake
from vestigia.gallery.enrolment.selection import chosen_sample, not_enrolled
from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.storage.catalogue import UnavailableError
from vestigia.gallery.storage.segments import Segment
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store

STAGE = "Remaking the model without them"


class Removed(list[Entry]):
    """The samples that were erased, and what became of the model and its calibration."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__(entries)
        self.erased = True  # Unless a file was in use; they can no longer be found either way
        self.refitted = False
        self.calibration: Literal["none", "kept", "lapsed"] = "none"
        self.notices: list[str] = []


class Remover:
    """One run of `remove`, inside `Store.writing`, which erases the files afterwards."""

    def __init__(self, store: Store, progress: Progress, make_extractor: MakeExtractor) -> None:
        self.store, self.progress, self.make_extractor = store, progress, make_extractor
        self.state = store.state()

    def run(self, subjects: Sequence[str], sample: str | None, expected: int | None) -> Removed:
        store, state = self.store, self.state
        removed = Removed(self._chosen(subjects, sample))
        if expected not in (None, len(removed)):
            raise VestigiaError(
                f"that would erase {len(removed):,} samples, not {expected:,}, because the gallery "
                "has changed; nothing was removed"
            )
        if not removed:
            return removed
        store.will_erase(removed)
        ids = {entry.id for entry in removed}
        old, new, settings = self._without(ids, removed)
        with store.reading() as tables:
            gone = [name for name in subjects if ids >= set(tables.samples.ids_of(name))]
        settings |= state.calibration_following(dict.fromkeys(gone))
        # Casework may have kept pictures. They go first, so that no crash can leave them behind.
        if searches := store.erase_pictures(removed):
            removed.notices.append(
                "their pictures are erased from the conclusions of these searches too, whose "
                f"reports will say so: {first_few(searches)}"
            )
        detail = history_detail(removed) | ({"refitted": True} if removed.refitted else {})
        store.commit("remove", detail, deleted=ids, old=old, new=new, settings=settings)
        removed.notices += self._shared_originals(removed)
        if state.frozen:
            removed.calibration = "kept" if store.state().frozen else "lapsed"
            kept = "the model is unchanged, so its calibration still holds"
            removed.notices.append(kept if removed.calibration == "kept" else LAPSED)
        return removed

    def _shared_originals(self, removed: Removed) -> list[str]:
        names = {image["sha256"]: image["name"] for entry in removed for image in entry.images}
        with self.store.reading() as tables:
            shared = tables.samples.originals_in_use(names)
        return [
            f"the file {names[digest]} stays, whole, because other samples use it or a page of it"
            for digest in sorted(shared)
        ]

    def _chosen(self, subjects: Sequence[str], sample: str | None) -> list[Entry]:
        with self.store.reading() as tables:
            entries = tables.samples.of_subjects(subjects)
        if unknown := set(subjects) - {entry.subject for entry in entries}:
            raise VestigiaError(f"{not_enrolled(self.store, unknown)}; nothing was removed")
        if sample is None:
            return entries
        if len(subjects) != 1:
            raise VestigiaError("to remove one sample, name just its subject")
        return chosen_sample(entries, sample)

    def _without(
        self, ids: Set[int], removed: Removed
    ) -> tuple[list[str], list[Segment], dict[str, Any]]:
        """The segments that go, those that replace them, and the settings of any new model."""
        store, state = self.store, self.state
        everything, blank = state.settings["segments"], {}
        if len(ids) == state.sample_count:
            return everything, [], _blank_model(store)
        if state.settings["model_erased"] or self._model_holds(ids):
            try:
                remade = remake(self.make_extractor(store, state.choice, self.progress, STAGE), ids)
            except UnavailableError:
                raise
            except VestigiaError as error:  # Erasing must work, whatever else is wrong.
                blank = _blank_model(store) | {"model_erased": True}
                removed.notices.append(
                    f"the model held their data and was erased, but no new one could be made: "
                    f"{error}. Mend that, then 'vestigia rebuild' makes the gallery searchable"
                )
            else:
                removed.refitted = True
                removed.notices.append("the model was fitted again without them")
                return everything, remade.segments, remade.settings
        with store.reading() as tables:
            old = tables.segments_holding(ids)
        new = [each for segment in old for each in rewritten(store, state, segment, ids)]
        return [segment.file for segment in old], new, blank

    def _model_holds(self, ids: Set[int]) -> bool:
        """Data of these samples, or of some that an earlier release removed."""
        fitted = set(self.state.settings["fitted"])
        with self.store.reading() as tables:
            staying = tables.samples.still_enrolled(fitted) - ids
        return staying != fitted and _may_hold_samples(self.state)


def _may_hold_samples(state: State) -> bool:
    try:
        return state.model_holds_samples
    except VestigiaError:  # Its method came from a package that is no longer installed
        return True


def _blank_model(store: Store) -> dict[str, Any]:
    file, layout = store.arrays.put_arrays({})
    return {"model": file, "model_layout": layout, "fitted": []}
