"""Walkers identified from a trail of prints, and their gait measured."""

from vestigia.method import Kind

KIND = Kind(
    name="trail",
    methods={
        "fused": "vestigia.trail.fused:Fused",
        "sems": "vestigia.trail.sems:Sems",
        "gait": "vestigia.trail.baseline:GaitBaseline",
    },
    draw="vestigia.synthetic.trails:draw_case",
    draw_for_model="vestigia.synthetic.feet:draw_shod_and_bare",
    # From one child's print to a long treadmill recording.
    plausible_mm=(120, 100_000),
    caution="These are candidates for an examiner to compare, not an identification.",
    shows_a_person=True,
)
