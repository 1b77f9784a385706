"""Pictures as answers."""

from typing import Any

import cv2
import numpy as np
from fastapi import Response

from vestigia.pictures import ink, printed, reduced
from vestigia.samples.sample import Picture

THUMBNAIL_PX = 320
# Browsers zoom smoothly through a picture of this size.
CLOSE_UP_PX = 4096


def _documented(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


JPEG, PNG = _documented("image/jpeg"), _documented("image/png")


def jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")


def _png(pixels: np.ndarray) -> Response:
    """Lossless, because an examiner must not mistake compression for detail."""
    return Response(cv2.imencode(".png", pixels)[1].tobytes(), media_type="image/png")


def close_up(picture: Picture) -> Response:
    """What is masked is transparent."""
    shown = reduced(picture.pixels, CLOSE_UP_PX)
    if picture.mask is None:
        return _png(shown)
    return _png(np.dstack([shown] * 3 + [reduced(picture.mask * np.uint8(255), CLOSE_UP_PX)]))


def inked(picture: Picture, tone: str, rgb: tuple[int, int, int]) -> Response:
    """The picture's dark or light parts in one colour on white, as a layer of an overlay."""
    shown = reduced(picture.pixels, CLOSE_UP_PX // 2)
    usable = picture.mask
    if usable is not None:
        usable = reduced(usable.astype(np.uint8), CLOSE_UP_PX // 2) > 0
    return _png(printed((ink(255 - shown if tone == "light" else shown, usable), rgb))[..., ::-1])
