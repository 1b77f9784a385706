"""Uploads, and what the page needs in order to write a recipe for one."""

import math
from dataclasses import asdict
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response

from vestigia.gallery.search.each_mark import outlines
from vestigia.pictures import as_jpeg, reduced
from vestigia.registry import find_kind, kinds
from vestigia.samples.decode import page_count
from vestigia.samples.inputs import collect
from vestigia.samples.mixing import in_colour, rounded, with_mix
from vestigia.samples.preparation import lay_out
from vestigia.samples.recipe import MIN_WEIGHT, Recipe, Rectangle
from vestigia.samples.ruler import read_ruler
from vestigia.samples.sample import Picture
from vestigia.samples.source import believed_ppi
from vestigia.web import schemas
from vestigia.web.dropped import one_sample
from vestigia.web.routes.answers import CLOSE_UP_PX, JPEG, PNG, THUMBNAIL_PX, jpeg, png
from vestigia.web.workspace import Open

router = APIRouter(tags=["Photographs"])

Digest = Annotated[str, Path(pattern=schemas.DIGEST_PATTERN)]
Page = Annotated[int, Query(ge=0, description="From 1, in a PDF or TIFF that has several")]
Part = Annotated[float, Query(ge=-255, le=255, description="This channel's weight in a mix")]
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
    return schemas.Photograph(
        width=width,
        height=height,
        tagged_ppi=believed,
        levels=(dark, light),
        in_colour=decoded.colour is not None,
    )


@router.get("/photographs/{sha256}/picture", **PNG)
def photograph_picture(
    workspace: Open, sha256: Digest, page: Page = 0, red: Part = 0, green: Part = 0, blue: Part = 0
) -> Response:
    """Upright, as a recipe finds it. With any weight, its channels are mixed into one."""
    decoded = workspace.photograph(sha256, page)
    shown = Picture(reduced(decoded.pixels, CLOSE_UP_PX), colour=decoded.colour)
    if math.hypot(red, green, blue) >= MIN_WEIGHT:
        return png(with_mix(shown, rounded([red, green, blue])).pixels)
    pixels = in_colour(shown.pixels, shown.colour)
    return png(pixels if shown.colour is None else pixels[..., ::-1])


@router.get("/photographs/{sha256}/thumbnail", **JPEG)
def photograph_thumbnail(workspace: Open, sha256: Digest, page: Page = 0) -> Response:
    """The same, small."""

    def draw() -> bytes:
        decoded = workspace.photograph(sha256, page)
        return as_jpeg(in_colour(reduced(decoded.pixels, THUMBNAIL_PX), decoded.colour))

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
    rectangle = None
    if corner := reading.corner:
        corners = (np.array(corner.corners) + 0.5).round(1).tolist()
        rectangle = Rectangle(**asdict(corner) | {"corners": corners})
    return schemas.RulerFound(
        ppi=reading.ppi,
        points=(start, end),
        length_mm=reading.length_mm,
        is_chequered=reading.is_chequered,
        rectangle=rectangle,
    )


@router.post("/photographs/{sha256}/marks")
def find_marks(
    workspace: Open, sha256: Digest, recipe: Recipe, page: Page = 0
) -> list[schemas.MarkOutline]:
    """The shoe marks in what a recipe leaves of the photograph, the clearest first."""
    described = schemas.Described(name="the photograph", recipe=recipe, page=page)
    (source,) = collect(one_sample([(described, workspace.file(sha256))]))
    return [schemas.MarkOutline(**asdict(m)) for m in outlines(find_kind("shoeprint"), source)]
