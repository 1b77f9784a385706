"""Hands recognised by the veins on their backs, in near-infrared frames."""

from vestigia.method import Kind

KIND = Kind(
    name="vein",
    methods={
        "ridge": "vestigia.vein.ridge:Ridge",
        "sparse": "vestigia.vein.sparse:Sparse",
        "sparse-published": "vestigia.vein.sparse:PublishedSparse",
        "gabor": "vestigia.vein.global_gabor:GlobalGabor",
        "phase": "vestigia.vein.phase:LocalPhase",
        "minutiae": "vestigia.vein.minutiae:Minutiae",
        "curves": "vestigia.vein.curves:Curves",
        "miura": "vestigia.vein.miura:Miura",
    },
    draw="vestigia.synthetic.hands:draw_hands",
    # From a patch of skin to a forearm on a table.
    plausible_mm=(30, 600),
    shows_a_person=True,
)
