"""Examiners' opinions, and which of them stand after all that a search's history holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

from vestigia.casework.markings import Feature, Length, Measurement
from vestigia.casework.records import now, pose_from_json
from vestigia.gallery.events import Event
from vestigia.method import Pose

Support = Literal["association", "neither", "non-association"]

# The findings that could be chosen before there were scales, and which way each points.
UNSCALED: Mapping[str, Support] = {
    "Identification": "association",
    "High degree of association": "association",
    "Association of class characteristics": "association",
    "Limited association of class characteristics": "association",
    "Indications of non-association": "non-association",
    "Exclusion": "non-association",
    "No candidate corresponds": "non-association",
    "Lacks sufficient detail": "non-association",
}


@dataclass(frozen=True)
class Opinion:
    """What an examiner says of one candidate or, without a `subject`, of a whole search."""

    finding: str
    examiner: str
    subject: str | None = None
    notes: str = ""
    scale: str = ""  # Its name; if empty, the first that has this finding
    pose: Pose | None = None  # Where the examiner aligned the pair by hand
    inverted: bool | None = None  # The probe, in the overlay; None leaves it to the software
    features: tuple[Feature, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    mark: int = 0  # Which of the probe's pictures, where it is several marks


@dataclass(frozen=True)
class Bundle:
    """A file of plates. It is erased with any of its `sources`."""

    shows: str  # "probe", "reference" or "pair"
    file: str  # Its SHA-256
    sources: Sequence[str]


@dataclass(frozen=True)
class Frozen:
    """The pair as the examiner had it. Nothing that happens to the gallery changes this."""

    bundles: Sequence[Bundle]
    pose: Pose | None = None
    size_percent: float | None = None  # To which the probe was resized, beyond its stated scale
    inverted: bool = False
    scales: Mapping[str, str] = field(default_factory=dict)  # Of each side, in words
    lengths: Sequence[Length | None] = ()  # Of each measurement; None without a scale
    diameters_mm: Sequence[float | None] = ()  # Of each feature
    figures: Mapping[str, float] = field(default_factory=dict)
    statements: Sequence[str] = ()  # The figures in words
    made_with: str = ""  # The software, method and model behind the evidence and figures

    @classmethod
    def from_json(cls, said: Mapping[str, Any]) -> "Frozen":
        typed = {
            "bundles": [Bundle(**bundle) for bundle in said["bundles"]],
            "pose": pose_from_json(said["pose"]),
            "lengths": [length and Length(**length) for length in said["lengths"]],
        }
        return cls(**{**said, **typed})


@dataclass(frozen=True, kw_only=True)
class Recorded(Opinion):
    search: str
    case: str = ""
    time: str = field(default_factory=now)
    meaning: str = ""  # Of the finding, as its scale gave it then
    supports: Support = "neither"
    # A conclusion is withheld until it is verified. A verification was made while that lasted.
    blind: bool = False
    frozen: Frozen | None = None

    def to_json(self) -> dict[str, Any]:
        return {each.name: asdict(self)[each.name] for each in fields(Recorded)}

    def repeats(self, opinion: Opinion) -> bool:
        return all(getattr(self, f.name) == getattr(opinion, f.name) for f in fields(Opinion))


def _typed(said: Mapping[str, Any]) -> dict[str, Any]:
    features = (each | {"centre": tuple(each["centre"])} for each in said.get("features", ()))
    lines = (m | {"ends": tuple(map(tuple, m["ends"]))} for m in said.get("measurements", ()))
    return {name: value for name, value in said.items() if name != "conclusion"} | {
        "pose": pose_from_json(said["pose"]),
        "features": tuple(Feature(**feature) for feature in features),
        "measurements": tuple(Measurement(**line) for line in lines),
        "supports": said.get("supports") or UNSCALED.get(said["finding"], "neither"),
        "frozen": said.get("frozen") and Frozen.from_json(said["frozen"]),
    }


@dataclass(frozen=True, kw_only=True)
class Verification(Recorded):
    """A second examiner's own opinion of the same pair."""

    event: int
    agrees: bool


@dataclass(frozen=True)
class Remark:
    examiner: str
    reason: str
    time: str


@dataclass(frozen=True, kw_only=True)
class Conclusion(Recorded):
    number: int  # From 1, among those of its search in its gallery
    event: int
    status: Literal["standing", "superseded", "withdrawn"] = "standing"
    withheld: bool = False  # Then all that was found is blank
    verifications: tuple[Verification, ...] = ()
    withdrawal: Remark | None = None
    disclosure: Remark | None = None  # It was shown before it was verified

    @property
    def verification(self) -> str:
        """How far that has got, in words."""
        if not self.verifications:
            return "awaiting blind verification" if self.withheld else "not verified"
        return "verified" if all(each.agrees for each in self.verifications) else "disputed"


def displaced_by(new: Recorded, conclusions: Iterable[Conclusion]) -> list[Conclusion]:
    """Those that cannot stand beside it: on the same subject, or in contradiction to it."""

    def rules_out(whole: Recorded, one: Recorded) -> bool:
        is_negative = whole.subject is None and whole.supports == "non-association"
        return is_negative and one.subject is not None and one.supports == "association"

    return [
        old
        for old in conclusions
        if old.status == "standing"
        and (old.subject == new.subject or rules_out(old, new) or rules_out(new, old))
    ]


def replay(events: Iterable[Event]) -> list[Conclusion]:
    """Oldest first, with nothing blanked."""
    made: dict[int, Conclusion] = {}

    def change(number: int, **changes: Any) -> None:
        made[number] = replace(made[number], **changes)

    for event in events:
        said, number = event.detail, event.detail.get("conclusion", len(made) + 1)
        if event.action == "conclusion":
            new = Conclusion(**_typed(said), number=number, event=event.number)
            for old in displaced_by(new, made.values()):
                change(old.number, status="superseded", withheld=False)
            made[number] = replace(new, withheld=new.blind)
        elif event.action == "verification":
            agrees = said["finding"] == made[number].finding
            second = Verification(**_typed(said), event=event.number, agrees=agrees)
            change(number, verifications=(*made[number].verifications, second), withheld=False)
        elif event.action in ("withdrawal", "disclosure"):
            remark = Remark(said["examiner"], said["reason"], said["time"])
            change(number, withheld=False, **{event.action: remark})
            if event.action == "withdrawal":
                change(number, status="withdrawn")
    return list(made.values())


def blanked(conclusions: Sequence[Conclusion]) -> list[Conclusion]:
    """As they may be shown. While one is withheld, so is all that was said of its subject."""
    subjects = {each.subject for each in conclusions if each.withheld}

    def blank(c: Conclusion) -> Conclusion:
        kept = "subject", "scale", "search", "case", "time", "blind", "number", "event", "status"
        return Conclusion("", c.examiner, **{n: getattr(c, n) for n in kept}, withheld=True)

    return [blank(each) if each.subject in subjects else each for each in conclusions]
