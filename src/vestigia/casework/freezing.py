"""Keeping what an opinion was formed on, so that a later report shows the same."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from vestigia.casework.drawing import ILLUSTRATION_PX, pair_plates, probe_plates
from vestigia.casework.laboratory import Laboratory
from vestigia.casework.opinions import Bundle, Frozen, Opinion
from vestigia.casework.pairs import Pair
from vestigia.casework.plates import Plate, Plates
from vestigia.casework.reopening import PastSearch
from vestigia.gallery.journal import sample_source
from vestigia.pictures import reduced

Drawn = Mapping[str, Plates]  # By what they show, as `Bundle.shows`


def freeze(
    past: PastSearch, opinion: Opinion, laboratory: Laboratory
) -> tuple[Frozen, dict[str, bytes]]:
    """What is recorded with the opinion, and its files of plates by their SHA-256."""
    probe_files = [image["sha256"] for image in past.record.images]
    sources: dict[str, list[str]] = {"probe": probe_files}
    frozen = Frozen(())
    drawn: dict[str, Plates] = {}
    if opinion.subject is not None:
        listed = past.listed_as(opinion.subject)
        frozen, pictured = draw_pair(Pair(past, listed, opinion.mark), opinion, laboratory)
        sources["reference"] = [sample_source(listed.id), *listed.files]
        sources["pair"] = [*probe_files, *sources["reference"]]
        drawn |= pictured
    if past.source:
        drawn["probe"] = Plates(probe_plates(past), {})
    files, bundles = {}, []
    for shows, plates in drawn.items():
        content = plates.packed(f"{past.record.search} {' '.join(sources[shows])}")
        files[digest := hashlib.sha256(content).hexdigest()] = content
        bundles.append(Bundle(shows, digest, sources[shows]))
    return replace(frozen, bundles=bundles), files


def draw_pair(
    pair: Pair, opinion: Opinion, laboratory: Laboratory, *, with_method: bool = True
) -> tuple[Frozen, Drawn]:
    """Without the method, it is drawn from the originals and the recorded pose alone."""
    pose = opinion.pose or (pair.methods_pose if with_method else pair.searched_pose)
    inverted = pair.is_opposite(pose) if opinion.inverted is None else opinion.inverted
    reference, plates = pair_plates(pair, opinion, pose, inverted)
    figures, statements = pair.figures(pose) if with_method else ({}, [])
    for caption, pixels in (pair.evidence(pose) if with_method else {}).items():
        plates.append(Plate.of(caption, reduced(pixels, 2 * ILLUSTRATION_PX)))
    scales = pair.scales(laboratory)
    frozen = Frozen(
        (),
        pose,
        pair.size_percent(pose),
        inverted,
        {side: str(scale or "unknown") for side, scale in scales.items()},
        pair.lengths(opinion.measurements, laboratory),
        [s.mm(2 * f.radius_px) if (s := scales[f.side]) else None for f in opinion.features],
        figures,
        statements,
        pair.made_with if with_method else "",
    )
    columns = pair.past.entries()[pair.listed.subject].columns
    return frozen, {"reference": Plates([reference], columns), "pair": Plates(plates, {})}


def thaw(past: PastSearch, frozen: Frozen, only: str | None = None) -> Drawn:
    """Those of its plates that the gallery still holds unharmed."""
    bundles = [bundle for bundle in frozen.bundles if only in (None, bundle.shows)]
    paths = {bundle.shows: past.journal.plates(bundle.file) for bundle in bundles}
    return {shows: Plates.unpacked(path) for shows, path in paths.items() if path}
