"""Evaluations as one table of text, for the terminal and the page alike."""

from collections.abc import Mapping

from vestigia.evaluation.summary import FIXED_RATES, Evaluation

THRESHOLD_SOURCES = {"calibration": "calibrated", "eer": "at the EER", "fmr": "at 1% FMR"}


def percent(rate: float) -> str:
    """Three digits, but never 100% for a rate that is not."""
    text = f"{100 * rate:.3g}"
    return ">99.9%" if text == "100" and rate < 1 else f"{text}%"


def figure_rows(runs: Mapping[str, Evaluation], top: int = 10) -> list[list[str]]:
    """A header, then a row for each figure that any run has, with a column for each run."""
    columns = [_figures(run, top) for run in runs.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return [["", *runs], *(row for row in rows if any(row[1:]))]


def _figures(run: Evaluation, top: int) -> dict[str, str]:
    """Every run gives the same names, with no text for a figure that it lacks."""

    def rate(value: float | None, interval: str = "") -> str:
        if value is None:
            return ""
        if bounds := run.intervals.get(interval):
            return f"{percent(value)} ({percent(bounds.low)} to {percent(bounds.high)})"
        return percent(value)

    point, subjects = run.point, run.subjects
    ranked, undecided, searching = run.table.ranked, run.searches.undecided, run.searches.threshold
    figures = {
        "Enrolled subjects": f"{subjects:,}" * ranked,
        "Failures to enrol": f"{run.failed_to_enrol:,} ({percent(run.fte)})" * (run.fte > 0),
        "Probes": f"{run.probes:,}" * ranked,
        "Probes of no enrolled subject": f"{run.non_mated:,}" * ranked,
        "Genuine and impostor scores": f"{run.probes - run.non_mated:,} and {run.non_mated:,}"
        * (not ranked),
        "Failures to acquire": f"{run.failed_to_acquire:,}",
        "Unlike the calibration's probes": f"{undecided:,}" * (undecided > 0),
        "Rank-1": rate(run.found_by(1), "rank_1"),
    }
    figures.setdefault(f"Rank-{top}", rate(run.found_by(top)) if top < subjects else "")
    figures["EER"] = rate(run.eer, "eer")
    for fixed in FIXED_RATES:
        fnmr = run.at_fmr[fixed].fnmr if fixed in run.at_fmr else None
        figures[f"FNMR at {percent(fixed)} FMR"] = rate(fnmr, f"fnmr_at_fmr_{fixed:g}")
    for fixed in FIXED_RATES:
        fnir = run.at_fpir[fixed].fnir if fixed in run.at_fpir else None
        figures[f"FNIR at {percent(fixed)} FPIR"] = rate(fnir)
    source = THRESHOLD_SOURCES.get(run.threshold_source, run.threshold_source)
    return figures | {
        "Threshold": f"{point.threshold:.4g} ({source})",
        "FMR there": rate(point.fmr),
        "FNMR there": rate(point.fnmr),
        "FRR there (FNMR and failures)": rate(point.frr)
        if run.failed_to_acquire or run.fte or undecided
        else "",
        "Threshold for searches": ""
        if searching in (None, point.threshold)
        else f"{searching:.4g}",
        "FPIR there": rate(point.fpir, "fpir"),
        "FNIR there": rate(point.fnir, "fnir"),
    }
