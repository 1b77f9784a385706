"""The typed options that a method declares."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, Generic, Self, TypeVar, overload

from vestigia.errors import VestigiaError

Value = TypeVar("Value")
Options = Mapping[str, Any]  # By name. A value may be text, as it was typed.

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
DESCRIPTIONS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Option(Generic[Value]):
    """An attribute of a `Method` that users can set: `atoms = Option(60, "The dictionary's size")`.

    It has the type of its default, which is a bool, int, float or str.
    """

    default: Value
    help: str
    _: KW_ONLY
    # Whether templates and the model are free of it, so that one search can set it too.
    per_search: bool = False
    above: float | None = None  # A number must be greater than this
    words: tuple[str, ...] = ()  # The only texts allowed; beside a number, such as "auto"
    number: type[int | float] | None = None  # What else it may be, if its default is a word

    def __post_init__(self) -> None:
        if type(self.default) not in DESCRIPTIONS:
            raise TypeError(f"an option is a bool, int, float or str, not {self.default!r}")

    @overload
    def __get__(self, method: None, owner: type) -> Self: ...
    @overload
    def __get__(self, method: object, owner: type) -> Value: ...
    def __get__(self, method: object, owner: type) -> Self | Value:
        return self if method is None else self.default

    @property
    def allowed(self) -> str:
        of = self.number or type(self.default)
        bound = "" if self.above is None else f" above {self.above:g}"
        plain = [] if of is str and self.words else [DESCRIPTIONS[of] + bound]
        return " or ".join([*plain, *map(repr, self.words)])

    def parsed(self, name: str, value: object) -> object:
        of, text = self.number or type(self.default), str(value).strip()
        if text.lower() in self.words:
            return text.lower()
        if of is str and not self.words:
            return text
        if of is bool and text.lower() in TRUTHS:
            return TRUTHS[text.lower()]
        if of in (int, float):
            with suppress(ValueError, OverflowError):
                number = int(text) if of is int else float(text)
                if math.isfinite(number) and (self.above is None or number > self.above):
                    return number
        raise VestigiaError(f"the option {name} is {self.allowed}, not {value!r}")


UPRIGHT = Option(False, "Search rotations of about ±20° only", per_search=True)
MIRROR = Option(True, "Search the mirror image too", per_search=True)
# Any search may name these. They mean nothing to a method that does not declare them.
POSES = {"upright": UPRIGHT, "mirror": MIRROR}


def narrowed_poses(upright: bool, mirror: bool) -> dict[str, bool]:
    """The options for two switches that, left alone, leave a gallery's own options in force."""
    return ({"upright": True} if upright else {}) | ({} if mirror else {"mirror": False})


@lru_cache
def declared_by(method: type) -> Mapping[str, Option[Any]]:
    found = ((name, getattr(method, name, None)) for name in dir(method))
    return {name: option for name, option in found if isinstance(option, Option)}


def checked(method: type, given: Options, *, for_search: bool = False) -> dict[str, Any]:
    """Each value in its declared type."""
    declared, values = declared_by(method), {}
    for name, value in sorted(given.items()):
        if (option := declared.get(name) or POSES.get(name)) is None:
            known = "; ".join(f"{n} ({o.allowed})" for n, o in declared.items()) or "none"
            raise VestigiaError(f"the method has no option {name!r}; it has {known}")
        if for_search and not option.per_search:
            raise VestigiaError(
                f"the option {name} shapes the gallery's templates, so one search cannot set it; "
                "give it to the first 'enroll', or to 'rebuild'"
            )
        values[name] = option.parsed(name, value)
    return {name: value for name, value in values.items() if name in declared}


def as_text(options: Options) -> str:
    """As they would be typed."""
    typed = {n: str(v).lower() if isinstance(v, bool) else v for n, v in options.items()}
    return ", ".join(f"{name}={value}" for name, value in typed.items())
