"""Creating, opening, renaming and deleting galleries."""

from typing import Annotated

from fastapi import APIRouter, Query

from vestigia.errors import VestigiaError
from vestigia.registry import find_kind
from vestigia.samples.names import showable
from vestigia.web import schemas
from vestigia.web.shelf import name_of
from vestigia.web.workspace import Open, Workspace

router = APIRouter(tags=["Galleries"])


def facts_of(workspace: Workspace, number: int, id: str | None = None) -> schemas.GalleryFacts:
    gallery = workspace.shelf[number]
    facts = schemas.GalleryFacts(
        id=id or workspace.shelf.ids()[number],
        number=number,
        name=name_of(gallery),
        folder=showable(str(gallery.path)),
    )
    try:
        if not gallery.exists:
            facts.kind, facts.method = gallery.choice.kind.name, gallery.choice.name
            return facts
        return facts.model_copy(update=vars(gallery.facts()) | {"id": facts.id, "created": True})
    except VestigiaError as error:
        facts.error = showable(str(error))
    return facts


@router.get("/galleries")
def list_galleries(workspace: Open) -> list[schemas.GalleryFacts]:
    """The galleries that this server has open."""
    return [facts_of(workspace, *each) for each in workspace.shelf.ids().items()]


@router.post("/galleries", status_code=201)
def create_gallery(workspace: Open, new: schemas.NewGallery) -> schemas.GalleryFacts:
    """Make an empty gallery. A later server that makes its galleries there opens it too."""
    shelf, kind = workspace.shelf, find_kind(new.kind).name
    return facts_of(
        workspace, shelf.create(new.name, kind, new.marks, shelf.folder_of(new.references))
    )


@router.get("/closed-galleries")
def list_closed_galleries(workspace: Open) -> list[str]:
    """The names of the other galleries in the folder where new ones are made."""
    return list(workspace.shelf.closed())


@router.post("/openings")
def open_gallery(workspace: Open, chosen: schemas.NameChoice) -> schemas.GalleryFacts:
    """Open one of the closed galleries."""
    return facts_of(workspace, workspace.shelf.open(chosen.name))


@router.get("/galleries/{gallery}")
def describe_gallery(workspace: Open, gallery: str) -> schemas.GalleryFacts:
    """One gallery, named here as everywhere by its ID, or by its number in this run."""
    return facts_of(workspace, workspace.shelf.number(gallery))


@router.put("/galleries/{gallery}/kind")
def choose_kind(workspace: Open, gallery: str, choice: schemas.KindChoice) -> schemas.GalleryFacts:
    """Choose the kind of a gallery that has had no enrolment yet. It gets a new ID."""
    number = workspace.idle_number(gallery)
    workspace.shelf.choose_kind(number, find_kind(choice.kind).name)
    return facts_of(workspace, number)


@router.put("/galleries/{gallery}/name")
def rename_gallery(workspace: Open, gallery: str, new: schemas.NameChoice) -> schemas.GalleryFacts:
    """Rename the gallery's folder."""
    number = workspace.idle_number(gallery)
    workspace.shelf.rename(number, new.name)
    return facts_of(workspace, number)


@router.post("/galleries/{gallery}/closing", status_code=204)
def close_gallery(workspace: Open, gallery: str) -> None:
    """Take a gallery off the list. Nothing in it changes."""
    _close(workspace, workspace.idle_number(gallery))


@router.delete("/galleries/{gallery}", status_code=204)
def delete_gallery(
    workspace: Open,
    gallery: str,
    samples: Annotated[int, Query(description="How many it holds, or it is refused")],
) -> None:
    """Erase the whole gallery, with its history and its stored probes."""
    number = workspace.idle_number(gallery)
    opened = workspace.shelf[number]
    if (held := opened.facts().samples) != samples:
        raise VestigiaError(f"it now holds {held:,} samples, not {samples:,}; nothing was deleted")
    uploaded = [digest for digest in workspace.uploads.digests() if opened.file(digest)]
    opened.delete()
    _close(workspace, number, *uploaded)


def _close(workspace: Workspace, number: int, *erased: str) -> None:
    workspace.shelf.close(number)
    workspace.casework.forget(number)
    workspace.forget(erased)
    workspace.dismiss_ended(number)
