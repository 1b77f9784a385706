"""Whatever `enroll` is given, as one list of sources."""

import os
from dataclasses import dataclass
from pathlib import Path

from vestigia.errors import VestigiaError
from vestigia.gallery.enrolment.joining import Joiner, OnClash, offered_at
from vestigia.gallery.results import Progress
from vestigia.gallery.storage.store import Store
from vestigia.options import Options
from vestigia.registry import Choice, MethodName, choose, find_kind, methods_of
from vestigia.samples.inputs import (
    Inputs,
    RecipeInput,
    gather_to_enrol,
    items_of,
    overridden,
    with_view,
)
from vestigia.samples.source import SampleSource


@dataclass(frozen=True)
class Taken:
    sources: list[SampleSource]
    notices: list[str]
    # If the one input is a collection: the sources that its own model was fitted on.
    fitted: list[SampleSource]


class Intake:
    """Made before the gallery is, so that a wrong argument leaves no folder behind."""

    def __init__(
        self,
        inputs: Inputs,
        subject: str | None,
        ppi: float | None,
        recipe: RecipeInput | None,
        capture: str | None,
        view: str | None,
        on_clash: OnClash | None,
    ) -> None:
        items = items_of(inputs)
        offered = [
            offered_at(Path(i)) if isinstance(i, str | os.PathLike) and i else None for i in items
        ]
        loose = [item for item, collection in zip(items, offered, strict=True) if not collection]
        self._collections = list(filter(None, offered))
        self._loose = gather_to_enrol(
            loose, subject=subject, ppi=ppi, recipe=recipe, capture=capture
        )
        self._view = view
        self._given = subject, ppi, recipe, capture
        self._on_clash = "merge" if subject else on_clash

    def choice(self, kind: str | None, method: MethodName | None, options: Options) -> Choice:
        """For a new gallery: as asked, or else as the first collection is."""
        for first in self._collections[:1]:
            kind = kind or first.kind
            if not method and first.method in methods_of(find_kind(kind)):
                method, options = first.method, {**first.options, **options}
        return choose(kind, method, options)

    def agreeing(self, choice: Choice) -> Choice:
        for each in self._collections:
            if each.kind != choice.kind.name:
                raise VestigiaError(
                    f"{each.path} holds samples of the kind {each.kind!r}, not {choice.kind.name!r}"
                )
        return choice

    def take(self, store: Store, choice: Choice, progress: Progress) -> Taken:
        """Inside `Store.writing`."""
        joiner, sources, fitted = (
            Joiner(store, self._on_clash, progress),
            with_view(list(self._loose.sources), self._view),
            [],
        )
        for each in self._collections:
            own = overridden(joiner.sources(each), *self._given)
            if len(self._collections) == 1 and not sources and each.method == choice.name:
                fitted = [own[place] for place in each.fitted]
            sources += own
        return Taken(sources, self._loose.notices + joiner.notices, fitted)
