"""The page for one or several evaluations, and the figures that it shares with the terminal."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vestigia.api import Gallery
from vestigia.errors import InputError
from vestigia.evaluation import Evaluation
from vestigia.evaluation.figures import figure_rows
from vestigia.pictures import contact_sheet, reduced
from vestigia.report import plots
from vestigia.report.page import render
from vestigia.samples.source import SampleSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Of each sort of error: enough to see what they have in common.
CASES_SHOWN = 6
THUMBNAIL_PX = 400


@dataclass(frozen=True)
class Case:
    """One error: a probe, and the subjects that it was and should have been given."""

    probe: str
    verdict: str
    pictures: Mapping[str, np.ndarray | None]  # By caption; None where there is no picture


def evaluation_page(
    runs: Mapping[str, Evaluation], galleries: Mapping[str, Gallery], top: int = 10
) -> str:
    """Runs by name. One that has a gallery under the same name gets pictures of its errors."""
    sections = [
        {
            "name": name,
            "run": run,
            "histograms": plot_uri(plots.histograms(run)),
            "cases": {
                heading: list(_cases(run, galleries.get(name), probes[:CASES_SHOWN]))
                for heading, probes in _worst_probes(run).items()
                if len(probes)
            },
        }
        for name, run in runs.items()
    ]
    return render(
        "evaluation.html",
        title=f"Evaluation of {', '.join(runs)}",
        cautions=sorted({gallery.choice.kind.caution for gallery in galleries.values()}),
        rows=figure_rows(runs, top),
        curves=plot_uri(plots.curves(runs)),
        sections=sections,
    )


def plot_uri(figure: "Figure") -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(plots.as_svg(figure)).decode()}"


def _worst_probes(run: Evaluation) -> dict[str, np.ndarray]:
    """Probes by heading, worst first. A miss is not ranked first, or is under the threshold."""
    table = run.table
    if not table.ranked:
        return {}
    weakest = np.lexsort([table.own_scores, -table.ranks])
    weakest = weakest[~np.isnan(table.own_scores[weakest])]
    misses = weakest[run.searches.misses[weakest]]
    alarms = np.flatnonzero(run.searches.alarms)
    worst = {"Worst misses": misses} if len(misses) else {"Weakest true matches": weakest}
    return worst | {"Worst false alarms": alarms[np.argsort(-table.best_scores[alarms])]}


def _cases(run: Evaluation, gallery: Gallery | None, probes: np.ndarray) -> Iterator[Case]:
    table = run.table

    def enrolled(probe: int, subject: str) -> np.ndarray | None:
        entry = run.closest[probe].get(subject) if run.closest else None
        return thumbnail(gallery.source(entry)) if gallery and entry else None

    for probe in probes:
        truth = table.probe_subjects[probe]
        pictures = {"Probe": thumbnail(run.sources[probe]) if run.sources else None}
        verdict = f"Subject {truth} is not enrolled"
        if table.mated[probe]:
            verdict = f"True subject at rank {table.ranks[probe]:.0f}"
            pictures[f"True: {truth}, {table.own_scores[probe]:.3f}"] = enrolled(probe, truth)
        others = np.flatnonzero((table.rows == probe) & table.is_impostor)
        if len(others):
            best = others[table.scores[others].argmax()]
            rival = table.subjects[table.columns[best]]
            pictures[f"Best other: {rival}, {table.scores[best]:.3f}"] = enrolled(probe, rival)
        yield Case(table.probes[probe], verdict, pictures)


def thumbnail(source: SampleSource) -> np.ndarray | None:
    try:
        return reduced(contact_sheet(source.load()), THUMBNAIL_PX)
    except InputError:  # A file that has gone since it was scored must not cost the report
        return None
