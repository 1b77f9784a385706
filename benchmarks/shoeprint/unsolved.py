"""FID-300's marks as a gallery of marks, each its own scene, with three kinds of background."""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.common import data_folder
from benchmarks.shoeprint import fid300
from vestigia import Gallery
from vestigia.samples.inputs import collect

BACKGROUNDS = {
    "whole": "All 1,175 references",
    "absent": "The references less the true soles",
    "drawn": "Drawn soles",
}


@cache
def sources(manifest):
    return collect(data_folder("fid300") / manifest)


@cache
def sole_of():
    """By scene, its true sole."""
    return {mark.id: mark.subject for mark in sources("marks.csv")}


def references(true):
    """Those that left a mark, or those that did not."""
    soles = set(sole_of().values())
    return [each for each in sources("references.csv") if (each.subject in soles) == true]


def collection(background):
    if background == "drawn":
        return None
    if background == "whole":
        return fid300.gallery()
    opened = Gallery(fid300.work_folder() / "fid300-absent")
    opened.enroll(references(true=False))
    return opened


def scenes():
    return [replace(mark, subject=mark.id) for mark in sources("marks.csv")]


@cache
def marks(background):
    opened, soles = Gallery(fid300.work_folder() / f"marks-{background}"), collection(background)
    opened.enroll(scenes(), marks=True, references=soles and soles.path)
    return opened


def halves(soles):
    """For each title, which of some true soles it covers."""
    known = sources("marks.csv")
    held_out = {m.subject for m, out in zip(known, fid300.is_held_out(known), strict=True) if out}
    is_out = np.array([sole in held_out for sole in soles], bool)
    return {"tuning": ~is_out, "held-out": is_out, "all": np.ones(len(is_out), bool)}


def share(flags):
    return f"{np.mean(flags):.1%}" if len(flags) else "–"
