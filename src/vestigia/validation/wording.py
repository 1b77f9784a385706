"""A validation's findings as text, for the terminal and the report alike."""

from collections.abc import Sequence

from vestigia.evaluation.figures import percent
from vestigia.validation.record import Changes, Group, Rate, Repeatability


def group_rows(heading: str, groups: Sequence[Group], top: int) -> list[dict[str, str]]:
    return [
        {
            f"{heading} ": group.value,  # With a space, it cannot be one of the names below
            "Probes": f"{group.probes:,}",
            "Subjects": f"{group.subjects:,}",
            "Failed": f"{group.failed_to_acquire:,}",
            "Ranked first": _rate(group.rank_1),
            f"In the first {top}": _rate(group.in_top),
            "False rejections": _rate(group.frr),
            "False matches": _rate(group.fmr),
        }
        for group in groups
    ]


def _rate(rate: Rate | None) -> str:
    return f"{percent(rate.value)} ({percent(rate.low)} to {percent(rate.high)})" if rate else "–"


def on_repeatability(repeat: Repeatability) -> str:
    scores = _scores(repeat.largest_difference)
    if repeat.is_repeatable:
        return f"Repeatable: a second run gave every probe the same rank, and {scores}."
    return (
        f"NOT repeatable: a second run ranked {len(repeat.other_ranks):,} of {repeat.probes:,} "
        f"probes differently, and {scores}."
    )


def on_changes(changes: Changes, top: int) -> list[str]:
    if not changes.in_both:
        return [f"No probe is also in the run of {changes.since}, so results cannot be compared."]
    worse = sum(each.is_worse for each in changes.moved)
    scores = _scores(changes.largest_difference)
    lines = [
        f"Since {changes.since}: of the probes in both runs ({changes.in_both:,}), {worse:,} did "
        f"worse and {len(changes.moved) - worse:,} better, and {scores}."
    ]
    for name, shares in ("Ranked first", changes.rank_1), (f"In the first {top}", changes.in_top):
        if shares:
            lines.append(f"{name}: {percent(shares[0])} before, {percent(shares[1])} now.")
    if changes.conditions:
        lines.append(f"What differs: {', '.join(changes.conditions)}.")
    if changes.added or changes.dropped:
        lines.append(f"Probes added: {len(changes.added):,}. Dropped: {len(changes.dropped):,}.")
    return lines


def _scores(difference: float) -> str:
    return f"scores moved by up to {difference:.2g}" if difference else "no score moved"
