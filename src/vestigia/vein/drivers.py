"""A camera through OpenCV, and a lamp through Linux's sysfs PWM interface."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vestigia.errors import VestigiaError

# V4L2 queues four frames by default, and one more is being exposed as the lamp changes.
STALE_FRAMES = 5
# V4L2_EXPOSURE_MANUAL. Other backends give the number other meanings.
V4L2_MANUAL_EXPOSURE = 1
# Many periods fit in one exposure, so a rolling shutter shows no bands.
DEFAULT_FREQUENCY_HZ = 20_000
# After an export, udev takes a moment to hand the new files to the user's group.
EXPORT_WAIT_S = 1.0


@dataclass(frozen=True)
class OpenCvCamera:
    video: cv2.VideoCapture
    stale_frames: int
    # Automatic exposure would undo each change of the lamp.
    exposure_is_fixed: bool

    def read(self) -> np.ndarray:
        for _ in range(self.stale_frames):
            self.video.grab()
        succeeded, frame = self.video.read()
        if not succeeded:
            raise VestigiaError("the camera gave no frame: it is unplugged, or the video has ended")
        return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if frame.ndim == 3 else frame


@contextmanager
def open_camera(source: int | Path) -> Iterator[OpenCvCamera]:
    """A camera's number, its device file or a video file."""
    if isinstance(source, Path) and not source.exists():
        raise VestigiaError(f"there is no camera or video at {source}")
    is_file = isinstance(source, Path) and source.is_file()
    video = cv2.VideoCapture(source if isinstance(source, int) else str(source.absolute()))
    try:
        if not video.isOpened():
            raise VestigiaError(f"cannot open camera {source}")
        is_fixed = is_file or (
            video.getBackendName() == "V4L2"
            and video.set(cv2.CAP_PROP_AUTO_EXPOSURE, V4L2_MANUAL_EXPOSURE)
        )
        yield OpenCvCamera(video, 0 if is_file else STALE_FRAMES, is_fixed)
    finally:
        video.release()


@dataclass(frozen=True)
class SysfsLamp:
    folder: Path  # The exported channel
    polarity: str  # The one under which the lamp is lit for the channel's duty cycle

    def set_duty(self, duty: float) -> None:
        """Under the other polarity, the lamp is lit for the rest of each period."""
        share = duty if _read(self.folder / "polarity") == self.polarity else 1 - duty
        _write(self.folder / "duty_cycle", round(share * int(_read(self.folder / "period"))))

    def start(self, period_ns: int) -> None:
        # The kernel refuses a period shorter than the duty cycle, and any setting while it is 0.
        if int(_read(self.folder / "duty_cycle")):
            _write(self.folder / "duty_cycle", 0)
        _write(self.folder / "period", period_ns)
        if (found := _read(self.folder / "polarity")) != self.polarity:
            try:
                _write(self.folder / "enable", 0)  # Polarity can change only while disabled
                _write(self.folder / "polarity", self.polarity)
                _write(self.folder / "enable", 1)  # Some chips refuse it only now
            except VestigiaError:
                if _read(self.folder / "polarity") != found:
                    _write(self.folder / "polarity", found)
        self.turn_off()

    def turn_off(self) -> None:
        """The channel stays enabled, because the kernel does not define a disabled one's level."""
        self.set_duty(0)
        _write(self.folder / "enable", 1)


def _read(file: Path) -> str:
    return file.read_text().strip()


def _write(file: Path, value: object) -> None:
    try:
        file.write_text(f"{value}\n")
    except OSError as error:
        raise VestigiaError(f"cannot write {value} to {file}: {error.strerror}") from error


def _exported(chip: Path, channel: int) -> Path:
    if not (chip / "npwm").is_file():
        raise VestigiaError(f"{chip} is not a PWM chip; look in /sys/class/pwm for pwmchipN")
    if not 0 <= channel < (count := int((chip / "npwm").read_text())):
        raise VestigiaError(f"{chip} has channels 0 to {count - 1}, not {channel}")
    folder = chip / f"pwm{channel}"
    if not folder.exists():
        _write(chip / "export", channel)
    deadline = time.monotonic() + EXPORT_WAIT_S
    while not all(os.access(folder / name, os.W_OK) for name in ("period", "duty_cycle", "enable")):
        if time.monotonic() > deadline:
            raise VestigiaError(f"cannot write to {folder}; check its permissions")
        time.sleep(0.02)
    return folder


@contextmanager
def open_lamp(
    chip: Path, channel: int = 0, frequency_hz: int = DEFAULT_FREQUENCY_HZ, inverted: bool = False
) -> Iterator[SysfsLamp]:
    """A lamp that is off on entry and on exit. `inverted` is for one that lights on a low level."""
    lamp = SysfsLamp(_exported(chip, channel), "inversed" if inverted else "normal")
    try:
        lamp.start(round(1e9 / frequency_hz))
    except BaseException:
        with suppress(VestigiaError):  # The first refusal is the one to report
            lamp.turn_off()
        raise
    try:
        yield lamp
    finally:
        lamp.turn_off()
