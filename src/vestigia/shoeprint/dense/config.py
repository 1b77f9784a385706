"""Every setting of a dense search. They were chosen on half of FID-300's marks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Depth:
    compared: int
    reranked: int


@dataclass(frozen=True)
class Config:
    # Locating. A vector counts as tread from this share of the likeliest vector's probability.
    least_tread: float = 0.45
    # Pixels kept round the tread, where the network may have overlooked a faint part.
    margin_px: int = 24
    # Where tread is less clear than the first, and edges agree in direction by more than the
    # second, the picture is also looked at without its floor's grain.
    faint: float = 0.45
    grained: float = 0.3
    # The clearest quarter of real marks reach this.
    plain: float = 0.64

    # A vector counts with its weight and its probability of tread, to these powers.
    weight_power: int = 3
    tread_power: int = 2

    # An unknown scale. The usual breadth of tread that fills its picture, the power by which it
    # seems broader when it fills less, and the spreads of its logarithm each way.
    breadth_mm: float = 86
    floor_power: float = 0.45
    least_filled: float = 0.4
    narrower_spread: float = 0.45
    broader_spread: float = 0.19
    # Tread is seldom longer than this.
    longest_mm: float = 305
    longer_spread: float = 0.08
    zoom_step: float = 1.16
    # A fragment is much enlarged by the first guess, and so shows unclear tread all over. Below
    # this clearness, and from this share filled, the two spreads are these instead.
    fragment_clearness: float = 0.35
    fragment_filled: float = 0.85
    fragment_spreads: tuple[float, float] = (0.65, 0.14)
    # Enlarged, it also scores more on any sole, so its scores go by this power of its size.
    fragment_power: float = -0.4

    # Trials of other scales and colours. A fit is the best fine score among so many references.
    tried: int = 16
    # Beyond these fits no other is tried: for a scale that suits the tread's size, for one that
    # does not, for the likely sizes of an unknown one, for the mix of channels, and for what
    # an L-shaped scale frames.
    sure_of_scale: float = 2.5
    sure_of_odd_scale: float = 4.5
    sure_of_sizes: float = 2.5
    sure_of_colour: float = 3.5
    sure_of_frame: float = 2.0
    # A rival's scores are multiplied by these.
    against_tag: float = 0.87
    against_measure: float = 0.67
    further_trust: float = 0.92
    # It must fit at least so well, and replaces the first trial if it fits this many times better.
    least_fit: float = 1.0
    decisive: float = 1.25
    # Another mix of channels replaces it at this many times.
    recoloured: float = 1.1
    # It is not tried if its tread is less clear than that of nearly any real mark.
    no_tread: float = 0.2
    # What it must reach to overrule a ruler or a person.
    convincing: float = 1.4
    # Further sizes are tried where the tread is this many times clearer, and not faint, in so
    # many runs at most.
    clearer: float = 1.1
    most_further: int = 2

    # Hypotheses. The network tolerates half a step of turn.
    turn_step_deg: float = 18
    # A mark that is said to be upright is also tried this far each way.
    upright_turn_deg: float = 15
    # A hypothesis's scores are multiplied by its prior to this power, the likeliest being 1.
    prior_weight: float = 0.06
    # The log prior falls by this for leaving all of the tread off the sole.
    misfit_cost: float = 5
    # Hypotheses that trail by more are not tried.
    least_log_prior: float = -1.6
    # Once the network has made this many vectors for a mark, only its likeliest size is tried.
    most_vectors: int = 6500
    # In a large picture, this many separate places may each hold the mark.
    most_places: int = 3
    # Another is looked for while the tread left over is this share of the last one's.
    least_second_share: float = 0.6

    # Shortlist: how many references reach the coarse pass.
    shortlisted: int = 3000

    # How many references reach the fine pass and the re-ranking. Wrong soles more often lead the
    # coarse pass with no stated scale. A large gallery has more of them, so it is searched deeper,
    # and deeper still while nothing fits as well as `sure_of_shortlist`.
    depth: Depth = Depth(compared=56, reranked=20)
    depth_unscaled: Depth = Depth(compared=112, reranked=20)
    depth_shortlisted: Depth = Depth(compared=112, reranked=40)
    depth_in_doubt: Depth = Depth(compared=400, reranked=60)
    sure_of_shortlist: float = 2.0

    # Fine pass: the most hypotheses that a reference is tried at.
    hypotheses_each: int = 3
    # A reference's other hypotheses must have this share of its best one's coarse score.
    least_share: float = 0.87
    # Corrections to a hypothesis, for what lies between its steps and for another shoe size.
    turns_deg: tuple[float, ...] = (0, -3.5, 3.5, -7, 7)
    zooms: tuple[float, ...] = (1, 0.95, 1.05)
    # Local deformation: how far a part may slide, in vectors, and how keenly it takes a gain.
    slide: float = 0.6
    keenness: float = 30

    # A part's evidence rises slowly with its cosine up to the knee, and in step beyond it.
    evidence_knee: float = 0.35
    evidence_steepness: float = 8

    # Re-rank: the network's score and the pixels' are added with these weights.
    network_weight: float = 0.55
    edge_weight: float = 0.8
    # As `slide` and `evidence_knee`, for a patch of pixels.
    patch_slide_px: float = 3
    patch_knee: float = 0.1

    # Wear: only a print this clear shows it, and it orders only the best few.
    clear_score: float = 4
    worn: int = 6
    wear_weight: float = 6

    # A resized copy of a sole nearly always scores 7 or more, and a look-alike up to about 6.
    same_pattern_score: float = 6.5


CONFIG = Config()
