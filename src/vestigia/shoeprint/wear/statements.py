"""The wear figures in words, each beside what was measured on shoes whose source is known."""

from collections.abc import Mapping

# From `python -m benchmarks shoeprint.wear`, which says when they no longer hold. A twin is the
# same foot of another pair of the same model.
SIZE_PERCENT = {"one shoe": (0.0, 1.31), "twins": (0.68, 9.87)}
RESIDUAL = {"one day": (0.15, 0.73), "months apart": (0.07, 0.28), "twins": (0.0, 0.24)}
# So few twins were measured that others will score higher. Below this nothing is claimed.
WELL_ABOVE_TWINS = 0.4


def in_words(figures: Mapping[str, float]) -> list[str]:
    said = []
    if (size := figures.get("size_difference_percent")) is not None:
        said.append(_size(size))
    if (residual := figures.get("residual_agreement")) is not None:
        said += [_residual(residual, figures["compared_area_cm2"]), _residual_ranges()]
    return said


def _size(percent: float) -> str:
    (_, most), (low, high) = SIZE_PERCENT.values()
    than = f"{abs(percent):.1f}% {'larger' if percent > 0 else 'smaller'} than"
    return (
        f"The probe is {than if round(percent, 1) else 'the same size as'} the reference, if both "
        f"scales are right. Scans of one shoe differed by up to {most:.1f}%, and of two shoes of "
        f"one model by {low:.1f} to {high:.1f}%."
    )


def _residual(agreement: float, area_cm2: float) -> str:
    if round(agreement, 2) >= WELL_ABOVE_TWINS:
        meaning = "well above the different shoes that were measured. It is not an identification"
    else:
        meaning = "too little to tell one shoe from two. It does not exclude the shoe"
    return (
        f"With the repeating pattern taken out, fine detail agrees at {agreement:z.2f} over "
        f"{area_cm2:.0f} cm²: {meaning}."
    )


def _residual_ranges() -> str:
    day, months, twins = (f"{low:.2f} to {high:.2f}" for low, high in RESIDUAL.values())
    return (
        f"One shoe gave {day} on one day, and {months} across months of wear. Two shoes of one "
        f"model gave {twins}, but that is six pairs of shoes, and only one of equal size."
    )
