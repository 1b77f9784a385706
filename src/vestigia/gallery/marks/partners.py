"""How a gallery of marks and its collection find each other, even after their folders move."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.store import Store
from vestigia.samples.names import canonical, showable

MARKS, SOLES = "marks", "dense"  # The two sides' methods


def holds_marks(settings: Mapping[str, Any]) -> bool:
    return (settings["kind"], settings["method"]) == ("shoeprint", MARKS)


def check_collection(store: Store) -> None:
    settings = store.state().settings
    if (settings["kind"], settings["method"]) != ("shoeprint", SOLES):
        raise VestigiaError(
            f"the references must be a gallery of soles with the method {SOLES!r}, and "
            f"{store.folder} has the kind {settings['kind']!r} and method {settings['method']!r}"
        )


@dataclass(frozen=True)
class Place:
    """Where another gallery lay when it was named."""

    id: str
    relative: str
    absolute: str

    @classmethod
    def of(cls, other: Store, seen_from: Path) -> "Place":
        absolute = relative = str(other.folder.resolve())
        with suppress(ValueError):  # On another drive
            relative = Path(os.path.relpath(absolute, seen_from.resolve())).as_posix()
        return cls(other.state().settings["id"], relative, absolute)

    def find(self, seen_from: Path) -> Store | None:
        """Two folders that were moved or copied together stay a pair. Either may be renamed."""
        near = Path(os.path.normpath(seen_from.resolve() / self.relative))
        return self._at(near) or self._beside(near) or self._at(Path(self.absolute))

    def is_given_up(self) -> bool:
        """For one that is not found. Where nothing at all is left, a drive may only be offline."""
        with suppress(OSError):
            return any(Path(self.absolute).parent.iterdir())
        return False

    def _at(self, folder: Path) -> Store | None:
        """Looking changes no other gallery, whatever its format."""
        with suppress(VestigiaError, OSError):
            if Store(folder, migrate=False).state().settings["id"] == self.id:
                return Store(folder)
        return None

    def _beside(self, folder: Path) -> Store | None:
        """Of two, one would be a backup that misses every later enrolment, so neither is taken."""
        with suppress(OSError):
            found = list(filter(None, map(self._at, folder.parent.glob("*/"))))
            return found[0] if len(found) == 1 else None
        return None


def named_collection(marks: Store) -> Place | None:
    stored = marks.state().settings.get("references")
    return Place(**stored) if stored else None


def collection_folder(gallery: Store) -> str | None:
    """Where the collection of a gallery of marks is now, or else where it last was."""
    if not holds_marks(gallery.state().settings) or not (place := named_collection(gallery)):
        return None
    found = place.find(gallery.folder)
    return showable(str(found.folder.resolve()) if found else place.absolute)


def lost_collection(marks: Store) -> str | None:
    """What to tell the user, if a gallery of marks cannot find its collection."""
    place = named_collection(marks) if holds_marks(marks.state().settings) else None
    if place is None or place.find(marks.folder):
        return None
    return (
        f"the reference collection of {marks.folder} is no longer at {place.absolute}; put it "
        f"back, or name its new place or another with "
        f"'vestigia rebuild {marks.folder} --references SOLES'"
    )


def naming(collection: Store | None, marks: Store) -> dict[str, Any]:
    """The settings by which marks name their collection."""
    return {"references": asdict(Place.of(collection, marks.folder))} if collection else {}


def name_collection(marks: Store, collection: Store) -> None:
    """Inside `Store.writing`."""
    if (settings := naming(collection, marks))["references"] != marks.state().settings.get(
        "references"
    ):
        detail = {"collection": canonical(collection.folder.resolve().name)}
        marks.commit("references", detail, settings=settings, same_names=True)


def confirm(marks: Store, collection: Store | None) -> None:
    """Inside `Store.writing`, for an enrolment of marks. It may say where the collection now is."""
    if not holds_marks(marks.state().settings):
        raise VestigiaError(
            f"{marks.folder} is not a gallery of marks; name a new folder, or turn it into one "
            f"with 'vestigia rebuild {marks.folder} --marks'"
        )
    if collection is None:
        return
    if (named := named_collection(marks)) and named.id != collection.state().settings["id"]:
        raise VestigiaError(
            f"the marks of {marks.folder} are judged against another collection, {named.absolute}; "
            f"'vestigia rebuild {marks.folder} --references {collection.folder}' changes that"
        )
    name_collection(marks, collection)


def watch(collection: Store, marks: Store) -> None:
    """Have enrolments in the collection search these marks. A read-only one takes none."""
    place = Place.of(marks, collection.folder)
    with suppress(catalogue.UnavailableError):
        if place not in _places(collection):
            with catalogue.transaction(collection.folder, write=True) as tables:
                tables.marks.add_watcher(json.dumps(asdict(place)))


def _places(collection: Store) -> list[Place]:
    with collection.reading() as tables:
        return [Place(**json.loads(text)) for text in tables.marks.watchers()]


def watchers(collection: Store) -> tuple[list[Store], list[Place]]:
    """The galleries of marks that still name this collection, and those that are not found."""
    found = {place: place.find(collection.folder) for place in _places(collection)}
    stores = {store.folder.resolve(): store for store in found.values() if store}
    ids = {place.id for place, store in found.items() if store}
    own = [store for store in stores.values() if _names(store, collection)]
    return own, [place for place in found if place.id not in ids]


def _names(marks: Store, collection: Store) -> bool:
    place = named_collection(marks) if holds_marks(marks.state().settings) else None
    named = place.find(marks.folder) if place else None
    return named is not None and named.folder.samefile(collection.folder)


def leave_collection(marks: Store) -> None:
    """Before the marks are deleted, so that the collection does not miss them."""
    place = named_collection(marks)
    if place and (collection := place.find(marks.folder)):
        with suppress(catalogue.UnavailableError):
            for watcher in _places(collection):
                if watcher.absolute == str(marks.folder.resolve()):
                    unwatch(collection, watcher)


def unwatch(collection: Store, place: Place) -> None:
    """That gallery asks again whenever it is next used."""
    with catalogue.transaction(collection.folder, write=True) as tables:
        tables.marks.drop_watcher(json.dumps(asdict(place)))
