"""The shoe sizes that a whole print's length suggests."""

import math

# A print is longer than the foot by the room at the toe and the sole's rim, less what the curved
# toe and heel do not print. Makers differ, and no survey stands behind these limits.
ALLOWANCE_MM = 5, 40
WHOLE_PRINT_MM = 180, 400  # From about the smallest adult shoe to the largest
# A size as foot length / step + offset.
SYSTEMS = {
    "EU": (20 / 3, 2),
    "UK": (25.4 / 3, -23),
    "US men's": (25.4 / 3, -22),
    "US women's": (25.4 / 3, -21),
}


def size_ranges(length_mm: float, uncertainty_mm: float) -> str | None:
    """None if no whole print has this length. A system is left out below its adult sizes."""
    if not WHOLE_PRINT_MM[0] <= length_mm <= WHOLE_PRINT_MM[1]:
        return None
    shortest = length_mm - uncertainty_mm - ALLOWANCE_MM[1]
    longest = length_mm + uncertainty_mm - ALLOWANCE_MM[0]
    ranges = (
        (name, math.floor(2 * (shortest / step + offset)), math.ceil(2 * (longest / step + offset)))
        for name, (step, offset) in SYSTEMS.items()
    )
    return ", ".join(f"{name} {low / 2:g}–{high / 2:g}" for name, low, high in ranges if low >= 2)
