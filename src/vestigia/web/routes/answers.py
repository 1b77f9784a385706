"""Pictures and reports as answers."""

from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from fastapi import Response
from fastapi.responses import HTMLResponse

from vestigia.pictures import ink, printed, reduced
from vestigia.samples.sample import Picture

if TYPE_CHECKING:
    from vestigia.report.case import Reported

THUMBNAIL_PX = 320
# Browsers zoom smoothly through a picture of this size.
CLOSE_UP_PX = 4096
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)


def _documented(*media_types: str) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


JPEG, PNG = _documented("image/jpeg"), _documented("image/png")
REPORT = _documented("text/html", "application/pdf")


def report_of(reported: "Reported", format: str) -> Response:
    from vestigia.report.case import case_page, case_pdf

    if format == "pdf":
        return Response(case_pdf(reported), media_type="application/pdf")
    return HTMLResponse(case_page(reported), headers={"Content-Security-Policy": REPORT_POLICY})


def jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")


def png(pixels: np.ndarray) -> Response:
    """Lossless, because an examiner must not mistake compression for detail."""
    return Response(cv2.imencode(".png", pixels)[1].tobytes(), media_type="image/png")


def close_up(picture: Picture) -> Response:
    """What is masked is transparent."""
    shown = reduced(picture.pixels, CLOSE_UP_PX)
    if picture.mask is None:
        return png(shown)
    return png(np.dstack([shown] * 3 + [reduced(picture.mask * np.uint8(255), CLOSE_UP_PX)]))


def inked(picture: Picture, tone: str, rgb: tuple[int, int, int]) -> Response:
    """The picture's dark or light parts in one colour on white, as a layer of an overlay."""
    shown = reduced(picture.pixels, CLOSE_UP_PX // 2)
    usable = picture.mask
    if usable is not None:
        usable = reduced(usable.astype(np.uint8), CLOSE_UP_PX // 2) > 0
    return png(printed((ink(255 - shown if tone == "light" else shown, usable), rgb))[..., ::-1])
