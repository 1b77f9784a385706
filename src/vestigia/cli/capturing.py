"""The `capture` command: one well-lit frame of a hand."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from vestigia.cli import options, output
from vestigia.errors import VestigiaError
from vestigia.outputs import Output, Sort

if TYPE_CHECKING:
    from vestigia.vein.capture import Capture

commands = typer.Typer()

LOSSLESS_FORMATS = {".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".bmp": "BMP"}
# A frame is evidence, so not even another replaces it.
FRAME = Sort("to be replaced")


@commands.command()
def capture(
    out: Annotated[Path, Argument(metavar="FILE", help="A new PNG, TIFF or BMP file.")],
    pwm: Annotated[
        Path | None, Option(help="The lamp's PWM chip, such as /sys/class/pwm/pwmchip0.")
    ] = None,
    channel: Annotated[int, Option(min=0, help="The lamp's channel on that chip.")] = 0,
    camera: Annotated[str, Option(help="A camera's number or device, or a video file.")] = "0",
    frequency: Annotated[int, Option(min=1, max=10**6, help="Of the PWM, in hertz.")] = 20_000,
    inverted: Annotated[bool, Option("--inverted", help="The lamp lights on a low level.")] = False,
    max_duty: Annotated[float, Option(help="The most that the lamp may be given.")] = 1.0,
    frames: Annotated[int, Option(min=1, help="How many settings to try.")] = 10,
    simulate: Annotated[
        bool, Option("--simulate", help="Use a simulated lamp, camera and hand.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Tune a near-infrared lamp to the hand under the camera, and save the best frame."""
    from PIL import Image

    from vestigia.synthetic.hands import draw_radiance
    from vestigia.synthetic.rig import SimulatedRig
    from vestigia.vein import capture as loop
    from vestigia.vein.drivers import open_camera, open_lamp

    destination = _destination(out)
    if simulate == (pwm is not None):
        raise VestigiaError("give either --pwm, naming the lamp's chip, or --simulate")
    if pwm is None:
        rig = SimulatedRig(draw_radiance(hand=0))
        result = loop.capture(rig, rig, frames, max_duty)
    else:
        with (
            _signals_as_exits(),
            open_lamp(pwm, channel, frequency, inverted) as lamp,
            open_camera(int(camera) if camera.isdecimal() else Path(camera)) as opened,
        ):
            if not opened.exposure_is_fixed:
                output.say("Could not turn off the camera's automatic exposure; do so by hand.")
            result = loop.capture(opened, lamp, frames, max_duty)
    with destination.writing() as file:
        Image.fromarray(result.best.frame).save(file, LOSSLESS_FORMATS[out.suffix.lower()])
    _show(result, out, simulate, json)


def _destination(out: Path) -> Output:
    if out.suffix.lower() not in LOSSLESS_FORMATS:
        raise VestigiaError(f"{out} must end in one of {', '.join(LOSSLESS_FORMATS)}")
    if not out.parent.is_dir():
        raise VestigiaError(f"there is no folder {out.parent}")
    return Output.at(out, FRAME)


@contextmanager
def _signals_as_exits() -> Iterator[None]:
    """By default these signals end Python without unwinding, which would leave the lamp on."""

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    with ExitStack() as handlers:
        for number in signal.Signals:
            if number.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP"):
                handlers.callback(signal.signal, number, signal.signal(number, leave))
        yield


def _show(result: "Capture", out: Path, simulated: bool, json: bool) -> None:
    tried = [
        {
            "duty": each.duty,
            "entropy_bits": each.entropy_bits if each.quality else None,
            "quality": each.quality.figure if each.quality else None,
            "error": each.error,
        }
        for each in result.exposures
    ]
    best = tried[result.exposures.index(result.best)]
    if json:
        fields = {name: value for name, value in best.items() if name != "error"}
        output.show_json({"file": str(out), **fields, "simulated": simulated, "frames": tried})
        return
    output.show_table(
        {"duty": f"{each.duty:.1%}", "entropy": each.error or f"{each.entropy_bits:.3f} bits"}
        for each in result.exposures
    )
    output.show(
        f"Saved {'a simulated frame as ' if simulated else ''}{out}: "
        f"duty {result.best.duty:.1%}, quality {best['quality']} of 100."
    )
