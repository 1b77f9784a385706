"""Prints set upright, and registered to a gallery's mean print."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.trail.maps import Frame
from vestigia.trail.walk import Footfall

UPRIGHT = Frame((372, 156), 3)
# Evens out the heel's peak against the toes and the arch, whose outline says more.
CONTACT_POWER = 0.65
REGISTRATION_BLUR_MM = 3
REGISTRATION_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)
# A registration that stretches or turns a print more than this, or moves it further, has failed.
MOST_DISTORTION, MOST_SHIFT_MM = 0.35, 40
# The forefoot fades out between these distances from the top of the canvas.
FOREFOOT_MM = (155, 195)


def upright_canvas(fall: Footfall) -> np.ndarray:
    """At full resolution, toe up, and as if it were a right foot."""
    canvas = UPRIGHT.draw([(fall.print, fall.print.centre)], fall.print.axis)
    return canvas[:, ::-1] if fall.side == "left" else canvas


def upright_print(canvas: np.ndarray) -> np.ndarray:
    return UPRIGHT.finish(canvas) ** CONTACT_POWER


def blurred(picture: np.ndarray, sigma_mm: float = REGISTRATION_BLUR_MM) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma_mm / UPRIGHT.cell_mm)


def _registered(picture: np.ndarray, target: np.ndarray, motion: int) -> np.ndarray:
    start, middle = np.eye(2, 3, dtype=np.float32), np.array(picture.shape[::-1]) / 2
    everywhere = np.ones(picture.shape, np.uint8)
    try:
        _, warp = cv2.findTransformECC(
            target, blurred(picture), start.copy(), motion, REGISTRATION_STOP, everywhere, 1
        )
    except cv2.error:  # OpenCV's way of saying that it did not converge
        return picture
    change = warp - start
    shift_mm = np.linalg.norm(change @ (*middle, 1)) * UPRIGHT.cell_mm
    if not (np.abs(change[:, :2]).max() <= MOST_DISTORTION and shift_mm <= MOST_SHIFT_MM):
        return picture
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, picture.shape[::-1], flags=flags)


@dataclass(frozen=True)
class Alignment:
    """What of a print is laid over the mean print, and how."""

    name: str
    motion: int  # What registration may change
    groove_mm: int = 0  # Grooves up to this wide are filled in, which hides the tread
    forefoot_only: bool = False

    def _prepared(self, prints: np.ndarray) -> np.ndarray:
        prints = prints.astype(np.float32)
        if self.groove_mm:
            size = (self.groove_mm // UPRIGHT.cell_mm | 1,) * 2
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, size)
            prints = np.array([cv2.morphologyEx(p, cv2.MORPH_CLOSE, disc) for p in prints])
        if self.forefoot_only:
            along_mm = np.arange(0, FOREFOOT_MM[1] + 15, UPRIGHT.cell_mm)
            shares = np.interp(along_mm, FOREFOOT_MM, (1, 0)).astype(np.float32)
            prints = prints[:, : len(shares)] * shares[:, None]
        return prints

    def target(self, trails: Sequence[np.ndarray]) -> np.ndarray:
        """The mean print, from each trail's upright prints."""
        return blurred(np.mean([self._prepared(each).mean(axis=0) for each in trails], axis=0))

    def apply(self, prints: np.ndarray, target: np.ndarray) -> list[np.ndarray]:
        return [_registered(each, target, self.motion) for each in self._prepared(prints)]
