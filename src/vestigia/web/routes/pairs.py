"""The pictures and measurements of a recorded search's probe and one candidate."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response

from vestigia import pictures
from vestigia.casework.examination import checked_pose
from vestigia.casework.markings import Side
from vestigia.casework.pairs import Pair
from vestigia.errors import VestigiaError
from vestigia.web import case_schemas as schemas
from vestigia.web.routes.answers import JPEG, PNG, close_up, inked, jpeg, png
from vestigia.web.tiles import TILE_PX, Overview, Tile, Tone
from vestigia.web.workspace import Open

router = APIRouter(prefix="/searches/{search}/galleries/{gallery}", tags=["Pairs"])

CANDIDATE = "/candidates/{rank}"
CARD_PX, EVIDENCE_PX = 480, 4096
INKS = {"probe": pictures.PROBE_RGB, "reference": pictures.REFERENCE_RGB}
Ink = Annotated[Tone | None, Query(description="Only those parts, in an overlay's colour")]
Mark = Annotated[int, Query(ge=0, description="Where the probe is several marks: which, from 0")]
Count = Annotated[int, Path(ge=0, le=2**16)]


def _pair(workspace: Open, search: str, gallery: str, rank: int, mark: Mark = 0) -> Pair:
    return workspace.casework.pair(search, gallery, rank, mark)


Paired = Annotated[Pair, Depends(_pair)]


@router.get("/probe", **PNG)
def probe_picture(
    workspace: Open, search: str, gallery: str, ink: Ink = None, mark: Mark = 0
) -> Response:
    """The probe after its recipe. What was painted out is transparent."""
    picture = workspace.casework.pair(search, gallery, 1, mark).picture("probe")
    return inked(picture, ink, INKS["probe"]) if ink else close_up(picture)


@router.get(CANDIDATE)
def describe_pair(workspace: Open, pair: Paired) -> schemas.Pair:
    """The full sizes of both pictures, and the pose's matrix refined from them."""
    pose, scales = pair.methods_pose, pair.scales(workspace.casework.laboratory)

    def shown(side: Side) -> schemas.Shown:
        picture, scale = pair.picture(side), str(scales[side]) if scales[side] else None
        height, width = picture.pixels.shape
        return schemas.Shown(width=width, height=height, ppi=picture.ppi, scale=scale)

    return schemas.Pair(
        probe=shown("probe"),
        reference=shown("reference"),
        opposite=pair.is_opposite(pose),
        matrix=pose.matrix if pose else None,
        tile_px=TILE_PX,
    )


@router.get(CANDIDATE + "/reference", **PNG)
def reference_picture(pair: Paired, ink: Ink = None) -> Response:
    """The candidate's closest sample."""
    picture = pair.picture("reference")
    return inked(picture, ink, INKS["reference"]) if ink else close_up(picture)


@router.get(CANDIDATE + "/tiles/{side}/{halvings}/{column}/{row}", **PNG)
def tile(
    pair: Paired,
    side: Side,
    halvings: Annotated[int, Path(ge=0, le=30)],
    column: Count,
    row: Count,
    ink: Ink = None,
) -> Response:
    """A square of one picture, halved in size so many times. With 0, the scan's own pixels."""
    picture = pair.picture(side)
    overview = pair.past.remember(("overview", *pair.key(side)), lambda: Overview.of(picture))
    cut = Tile.of(picture, overview, halvings, column, row)
    return png(cut.inked(overview, ink, INKS[side])[..., ::-1] if ink else cut.grey())


@router.get(CANDIDATE + "/overlay", **JPEG)
def overlay_picture(pair: Paired) -> Response:
    """The probe in orange, laid over the reference in blue."""
    if (pose := pair.methods_pose) is None:
        raise VestigiaError("this candidate has no pose")
    probe, reference = pair.pictures.values()
    return jpeg(pictures.as_jpeg(pictures.align(probe, reference, pose, CARD_PX).overlay()))


@router.post(CANDIDATE + "/evidence")
def evidence(pair: Paired, alignment: schemas.Alignment) -> list[schemas.Captioned]:
    """The method's own pictures of the pair, under its pose or under the matrix given."""
    return [
        schemas.Captioned(
            caption=caption,
            width=pixels.shape[1],
            height=len(pixels),
            picture=pictures.data_uri(pixels, EVIDENCE_PX),
            on_reference=bool(pair.method and pair.method.evidence_on_reference),
        )
        for caption, pixels in pair.evidence(
            checked_pose(alignment.matrix) or pair.methods_pose
        ).items()
    ]


@router.post(CANDIDATE + "/figures")
def figures(pair: Paired, alignment: schemas.Alignment) -> schemas.Figures:
    """What the method measures of the pair, such as the agreement of its wear."""
    measured, statements = pair.figures(checked_pose(alignment.matrix) or pair.methods_pose)
    return schemas.Figures(figures=measured, statements=statements)


@router.post(CANDIDATE + "/lengths")
def lengths(workspace: Open, pair: Paired, lines: schemas.Lines) -> list[schemas.Measured | None]:
    """Each line in millimetres, or null if its picture has no scale."""
    found = pair.lengths(lines.measurements, workspace.casework.laboratory)
    return [schemas.Measured(**asdict(each), text=str(each)) if each else None for each in found]
