"""Shoe marks searched against reference soles."""

from vestigia.method import Kind

KIND = Kind(
    name="shoeprint",
    methods={
        "dense": "vestigia.shoeprint.dense.method:Dense",
        "marks": "vestigia.shoeprint.marks.method:Marks",
        "scri": "vestigia.shoeprint.baselines.scri:Scri",
        "sift": "vestigia.shoeprint.baselines.sift:Sift",
    },
    draw="vestigia.synthetic.marks:draw_case",
    # From a fragment of a heel to an A2 sheet.
    plausible_mm=(60, 620),
    caution="These are candidates for an examiner to compare, not an identification.",
    develop="vestigia.shoeprint.developing:develop",
    separate="vestigia.shoeprint.dense.separating:find_marks",
)
