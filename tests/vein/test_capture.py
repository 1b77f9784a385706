import json
import signal
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from vestigia.cli import capturing
from vestigia.errors import VestigiaError
from vestigia.synthetic.hands import draw_radiance
from vestigia.synthetic.rig import SimulatedRig
from vestigia.vein import drivers
from vestigia.vein.capture import DIMMEST, capture, expose

RADIANCE = draw_radiance(2)
# How brightly each frame of the test video is lit. The fourth is the best.
LIGHTING = (0.05, 0.3, 0.6, 0.97, 3.0)


@pytest.mark.parametrize(
    "settings",
    [
        {"gain": 0.5},
        {"gain": 2},
        {"gain": 50},
        {"gain": 7, "gamma": 2.2},
        {"gain": 4, "ambient": 0.1, "read_noise": 0.02},
    ],
    ids=str,
)
def test_ten_frames_come_within_a_hundredth_of_a_sweep(settings):
    rig = SimulatedRig(RADIANCE, **settings)
    sweep = max(expose(rig, rig, duty).entropy_bits for duty in np.geomspace(DIMMEST, 1, 80))
    result = capture(rig, rig)
    assert len(result.exposures) == 10
    assert result.best.entropy_bits >= 0.99 * sweep
    assert rig.duty == 0


def test_the_lamp_never_passes_its_limit():
    rig = SimulatedRig(RADIANCE, gain=1)
    assert 0.29 < max(each.duty for each in capture(rig, rig, max_duty=0.3).exposures) <= 0.3


@pytest.mark.parametrize("max_duty", [0, 1.5, float("nan")])
def test_an_impossible_limit_is_refused(max_duty):
    rig = SimulatedRig(RADIANCE)
    with pytest.raises(VestigiaError, match="duty"):
        capture(rig, rig, max_duty=max_duty)


def test_no_hand_is_an_error_and_leaves_the_lamp_off():
    rig = SimulatedRig(np.full_like(RADIANCE, 0.01))
    with pytest.raises(VestigiaError, match=r"no frame was usable.*too dark"):
        capture(rig, rig)
    assert rig.duty == 0


def make_channel(chip, **values):
    (chip / "new").mkdir()
    for name, value in (
        {"period": 0, "duty_cycle": 0, "enable": 0, "polarity": "normal"} | values
    ).items():
        (chip / "new" / name).write_text(f"{value}\n")
    (chip / "new").rename(chip / "pwm1")


def setting(chip, name):
    return (chip / "pwm1" / name).read_text().strip()


@pytest.fixture
def chip(tmp_path, monkeypatch):
    """A folder laid out like sysfs, which refuses what the kernel refuses."""
    chip, write = tmp_path / "pwmchip0", Path.write_text
    chip.mkdir()
    (chip / "npwm").write_text("2\n")
    (chip / "export").touch()

    def checked(file, text, *arguments, **options):
        if file.parent.name == "pwm1":
            state = {n: setting(chip, n) for n in ("period", "duty_cycle")} | {file.name: text}
            too_long = int(state["duty_cycle"]) > int(state["period"])
            live_flip = file.name == "polarity" and setting(chip, "enable") == "1"
            if too_long or live_flip or not int(state["period"]):
                raise OSError(22, "Invalid argument")
        return write(file, text, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", checked)
    return chip


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "hand.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, RADIANCE.shape[::-1])
    for light in LIGHTING:
        writer.write(np.dstack([SimulatedRig(RADIANCE, gain=light, duty=1).read()] * 3))
    writer.release()
    return path


def test_the_lamp_exports_its_channel_and_waits_for_it(chip):
    kernel = threading.Timer(0.1, make_channel, [chip])
    kernel.start()
    with drivers.open_lamp(chip, channel=1, frequency_hz=1000) as lamp:
        lamp.set_duty(0.25)
        assert [setting(chip, n) for n in ("period", "duty_cycle", "enable")] == [
            "1000000",
            "250000",
            "1",
        ]
    kernel.join()
    assert (chip / "export").read_text() == "1\n"
    assert setting(chip, "duty_cycle") == "0"


def test_the_lamp_takes_over_a_channel_left_in_any_state(chip):
    make_channel(chip, period=10**7, duty_cycle=10**7, enable=1, polarity="inversed")
    with drivers.open_lamp(chip, channel=1):
        assert [setting(chip, n) for n in ("duty_cycle", "polarity")] == ["0", "normal"]
    with drivers.open_lamp(chip, channel=1, inverted=True):
        assert [setting(chip, n) for n in ("enable", "polarity")] == ["1", "inversed"]


@pytest.mark.parametrize("refused_at", ["polarity", "enable"])
def test_an_inverted_lamp_works_on_a_chip_with_one_polarity(chip, monkeypatch, refused_at):
    make_channel(chip)
    write = Path.write_text

    def one_polarity(file, text):
        asked = text if file.name == "polarity" else setting(chip, "polarity")
        if file.name == refused_at and "inversed" in asked and text != "0\n":
            raise OSError(22, "Invalid argument")
        return write(file, text)

    def low_share():
        assert [setting(chip, n) for n in ("enable", "polarity")] == ["1", "normal"]
        return 1 - int(setting(chip, "duty_cycle")) / int(setting(chip, "period"))

    monkeypatch.setattr(Path, "write_text", one_polarity)
    with drivers.open_lamp(chip, channel=1, inverted=True) as lamp:
        assert low_share() == 0
        lamp.set_duty(0.25)
        assert low_share() == 0.25
    assert low_share() == 0


@pytest.mark.parametrize(
    ("folder", "channel", "message"),
    [("..", 0, "not a PWM chip"), (".", 2, "channels 0 to 1"), (".", 0, "permissions")],
)
def test_a_wrong_chip_or_channel_is_named(chip, monkeypatch, folder, channel, message):
    monkeypatch.setattr(drivers, "EXPORT_WAIT_S", 0)
    with pytest.raises(VestigiaError, match=message), drivers.open_lamp(chip / folder, channel):
        pass


def test_the_camera_gives_grey_frames_and_skips_stale_ones(video):
    with drivers.open_camera(video) as camera:
        first, fourth = camera.read(), drivers.OpenCvCamera(camera.video, 2, True).read()
    assert first.shape == RADIANCE.shape and first.dtype == np.uint8
    assert np.percentile(fourth, 95) == pytest.approx(255 * LIGHTING[3], abs=8)
    assert not camera.video.isOpened()


def command(*arguments):
    return CliRunner().invoke(capturing.commands, [str(each) for each in arguments])


def with_drivers(chip, camera, *arguments):
    make_channel(chip)
    return command(
        chip.parent / "out.png", "--pwm", chip, "--channel", 1, "--camera", camera, *arguments
    )


def test_the_command_saves_the_best_frame(chip, video):
    result = json.loads(with_drivers(chip, video, "--frames", 5, "--json").stdout)
    assert result["duty"] == result["frames"][3]["duty"]
    assert [frame["error"] is None for frame in result["frames"]] == [
        False,
        True,
        True,
        True,
        False,
    ]
    assert np.percentile(cv2.imread(result["file"]), 95) == pytest.approx(255 * LIGHTING[3], abs=8)
    assert setting(chip, "duty_cycle") == "0"


@pytest.mark.parametrize(
    ("camera", "message"),
    [("hand.avi", "gave no frame"), ("missing.avi", "no camera"), ("pwmchip0/npwm", "cannot open")],
)
def test_a_failing_camera_leaves_the_lamp_off(chip, video, camera, message):
    result = with_drivers(chip, chip.parent / camera)
    assert isinstance(result.exception, VestigiaError) and message in str(result.exception)
    assert setting(chip, "duty_cycle") == "0"
    assert not (chip.parent / "out.png").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_lamp_off(chip, video, monkeypatch, number):
    before, duties = signal.getsignal(signal.SIGTERM), []

    def interrupted(_camera):
        duties.append(int(setting(chip, "duty_cycle")))
        signal.raise_signal(number)

    monkeypatch.setattr(drivers.OpenCvCamera, "read", interrupted)
    assert with_drivers(chip, video).exit_code == 128 + number
    assert duties[0] > 0 and setting(chip, "duty_cycle") == "0"
    assert signal.getsignal(signal.SIGTERM) == before


def test_a_simulated_capture_says_so_and_overwrites_nothing(tmp_path):
    out = tmp_path / "hand.png"
    assert "simulated frame" in command(out, "--simulate").stdout
    saved = out.read_bytes()
    assert "exists already" in str(command(out, "--simulate").exception)
    assert out.read_bytes() == saved
    assert "must end in" in str(command(tmp_path / "hand.jpg", "--simulate").exception)
    assert "--pwm" in str(command(tmp_path / "other.png").exception)
