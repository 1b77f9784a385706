"""Every setting of a gallery of marks. They were chosen on half of FID-300's marks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    # A mark's coarse scores on wrong soles. A small collection's figures lean on these, as if it
    # had this many more soles.
    usual_mean: float = 1.15
    usual_spread: float = 0.36
    usual_soles: int = 8
    # In a collection that needs a shortlist, they are measured on this many soles.
    cohort_soles: int = 512

    # A shoe's score loses this share of the best that any sole gets on the mark, in spreads. That
    # is seldom under `least_rival` in a large collection, so it is no less in a small one.
    rival_share: float = 0.7
    least_rival: float = 4
    # How many marks have one part swept, and every part. How many are then compared closely: by the
    # sweep, and by what their profiles say of the references that are most like the shoe.
    shortlisted: int = 2000
    swept: int = 400
    compared: int = 48
    compared_by_profile: int = 16
    alike_references: int = 3
    # A shoe's lead is strong from this score among so many marks and soles. It rises with the
    # logarithm of more marks, and of fewer soles, which explain fewer marks away.
    strong_score: float = 2.0
    strong_marks: int = 210
    strong_soles: int = 1000
    rise_with_marks: float = 0.15
    rise_without_soles: float = 0.25

    # A hit is one of at most so many shoes that lead all the rest by this, in fine scores.
    hit_margin: float = 0.6
    most_hits: int = 8
    least_hit_share: float = 0.55  # Of the best shoe's score
    # Among many marks, a new shoe is tried on those whose sweep stands this many spreads clear.
    least_standing: float = 2

    # A mark's sweep over unrelated marks, on which a small gallery's figures lean likewise.
    usual_link_mean: float = 0.12
    usual_link_spread: float = 0.055
    usual_link_marks: int = 16
    # In a large gallery, they are measured on this many marks.
    cohort_marks: int = 256
    # For a link, how many marks have one part swept; and every part, by that one and by profile.
    link_shortlisted: int = 500
    link_swept: int = 100
    link_swept_by_profile: int = 32
    # How keenly profiles favour their best soles when two are compared.
    keenness: float = 1.5
    # A sole that the collection lacks counts as one that scores this many spreads.
    absent_sole: float = 6
    # Of `linking.evidence`, and a constant: together the log odds that two marks share a pattern.
    link_weights: tuple[float, ...] = (0.61, 1.24, 4.07)
    link_constant: float = -5.55
    # A group grows by a mark that has this score with half of its members, or with this many.
    group_score: float = 0
    group_votes: int = 6


CONFIG = Config()
