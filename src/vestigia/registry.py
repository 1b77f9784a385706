"""Kinds and methods by name."""

from dataclasses import dataclass
from importlib.metadata import entry_points
from pkgutil import resolve_name

from vestigia.errors import VestigiaError
from vestigia.method import DrawnSet, Kind, Method

DEFAULT_KIND = "shoeprint"
KINDS = {
    "shoeprint": "vestigia.shoeprint:KIND",
    "trail": "vestigia.trail:KIND",
    "vein": "vestigia.vein:KIND",
    "fusion": "vestigia.fusion:KIND",
}
# Another package adds a method with an entry point named `KIND.METHOD` in this group.
ENTRY_POINT_GROUP = "vestigia.methods"


@dataclass(frozen=True)
class Choice:
    """A kind and one of its methods."""

    kind: Kind
    name: str
    method: type[Method]


def find_kind(name: str | None) -> Kind:
    if (name or DEFAULT_KIND) not in KINDS:
        raise VestigiaError(f"there is no kind {name!r}; choose from {', '.join(KINDS)}")
    return resolve_name(KINDS[name or DEFAULT_KIND])


def methods_of(kind: Kind) -> dict[str, str]:
    added = {
        point.name.removeprefix(f"{kind.name}."): point.value
        for point in entry_points(group=ENTRY_POINT_GROUP)
        if point.name.startswith(f"{kind.name}.")
    }
    return {**kind.methods, **{name: at for name, at in added.items() if name not in kind.methods}}


def choose(kind_name: str | None = None, method_name: str | None = None) -> Choice:
    kind = find_kind(kind_name)
    name = method_name or next(iter(kind.methods))
    methods = kind.methods if name in kind.methods else methods_of(kind)
    if name not in methods:
        raise VestigiaError(f"{kind.name} has no method {name!r}; choose from {', '.join(methods)}")
    return Choice(kind, name, resolve_name(methods[name]))


def name_of(kind: Kind, method: type[Method]) -> str:
    """What users call a method, or else its class's name."""
    names = {at: name for name, at in methods_of(kind).items()}
    return names.get(f"{method.__module__}:{method.__qualname__}", method.__qualname__)


def draw(kind: Kind, seed: int) -> DrawnSet:
    return resolve_name(kind.draw)(seed)
