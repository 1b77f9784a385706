"""Uploads, and what the page needs in order to write a recipe for one."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response

from vestigia.pictures import as_jpeg, reduced
from vestigia.registry import find_kind, kinds
from vestigia.samples.decode import page_count
from vestigia.samples.preparation import lay_out
from vestigia.samples.recipe import Recipe
from vestigia.samples.ruler import read_ruler
from vestigia.samples.sample import Picture
from vestigia.samples.source import believed_ppi
from vestigia.web import schemas
from vestigia.web.routes.answers import JPEG, PNG, THUMBNAIL_PX, close_up, jpeg
from vestigia.web.workspace import Open

router = APIRouter(tags=["Photographs"])

Digest = Annotated[str, Path(pattern=schemas.DIGEST_PATTERN)]
Page = Annotated[int, Query(ge=0, description="From 1, in a PDF or TIFF that has several")]
LEVEL_PERCENTILES = (2, 98)
RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


@router.post("/uploads", status_code=201, openapi_extra=RAW_BODY)
async def upload(workspace: Open, request: Request) -> schemas.Uploaded:
    """Send a file as the body. It is held until it is enrolled or released, or the server ends."""
    return schemas.Uploaded(sha256=await workspace.uploads.receive(request.stream()))


@router.delete("/uploads/{sha256}", status_code=204)
def release_upload(workspace: Open, sha256: Digest) -> None:
    """Let go of an upload. A gallery's own copy is not touched."""
    workspace.uploads.release([sha256])


@router.get("/photographs/{sha256}/pages")
def count_pages(workspace: Open, sha256: Digest) -> schemas.Pages:
    """How many pictures the file holds."""
    return schemas.Pages(pages=page_count(workspace.file(sha256)))


@router.get("/photographs/{sha256}")
def describe_photograph(workspace: Open, sha256: Digest, page: Page = 0) -> schemas.Photograph:
    """The upright size of an uploaded, searched or enrolled image, or why it cannot be used."""
    decoded = workspace.photograph(sha256, page)
    height, width = decoded.pixels.shape
    tags = {name: believed_ppi(decoded, find_kind(name).plausible_mm) for name in kinds()}
    believed = {name: ppi for name, ppi in tags.items() if ppi}
    dark, light = np.percentile(reduced(decoded.pixels), LEVEL_PERCENTILES) / 255
    return schemas.Photograph(width=width, height=height, tagged_ppi=believed, levels=(dark, light))


@router.get("/photographs/{sha256}/picture", **PNG)
def photograph_picture(workspace: Open, sha256: Digest, page: Page = 0) -> Response:
    """Upright and grey, as a recipe finds it."""
    return close_up(Picture(workspace.photograph(sha256, page).pixels))


@router.get("/photographs/{sha256}/thumbnail", **JPEG)
def photograph_thumbnail(workspace: Open, sha256: Digest, page: Page = 0) -> Response:
    """The same, small."""

    def draw() -> bytes:
        return as_jpeg(workspace.photograph(sha256, page).pixels, THUMBNAIL_PX)

    return jpeg(workspace.thumbnails.get(("photograph", sha256, page), draw))


@router.post("/photographs/{sha256}/placement")
def place_photograph(
    workspace: Open, sha256: Digest, recipe: Recipe, page: Page = 0
) -> schemas.Placement:
    """Check a recipe, and say where its perspective and turn put the photograph."""
    layout = lay_out(recipe, workspace.photograph(sha256, page).pixels.shape[::-1])
    return schemas.Placement(matrix=layout.matrix.tolist(), bounds=layout.bounds, ppi=layout.ppi)


@router.get("/photographs/{sha256}/ruler")
def find_ruler(workspace: Open, sha256: Digest, page: Page = 0) -> schemas.RulerFound | None:
    """The software's reading of a ruler in the photograph, for a person to confirm, or null."""
    if (reading := read_ruler(workspace.photograph(sha256, page).pixels)) is None:
        return None
    start, end = ((x + 0.5, y + 0.5) for x, y in (reading.start, reading.end))
    return schemas.RulerFound(ppi=reading.ppi, points=(start, end), length_mm=reading.length_mm)
