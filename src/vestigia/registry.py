"""Kinds and methods by name."""

from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pkgutil import resolve_name

from vestigia.errors import VestigiaError
from vestigia.method import DrawnSet, Kind, Method
from vestigia.options import Options, checked, declared_by
from vestigia.templates import Arrays

DEFAULT_KIND = "shoeprint"
KINDS = {
    "shoeprint": "vestigia.shoeprint:KIND",
    "trail": "vestigia.trail:KIND",
    "vein": "vestigia.vein:KIND",
    "fusion": "vestigia.fusion:KIND",
}
# Another package adds a method with an entry point named `KIND.METHOD` in the first group, and a
# whole `Kind` with one in the second.
METHOD_GROUP, KIND_GROUP = "vestigia.methods", "vestigia.kinds"

MethodName = str | type[Method]

# Classes that this process was handed, by kind and name. A gallery names its method but never
# says where the code is, because a gallery may come from anyone.
_given: dict[tuple[str, str], type[Method]] = {}


@dataclass(frozen=True)
class Choice:
    """A kind, one of its methods, and the options that were set."""

    kind: Kind
    name: str
    method: type[Method]
    options: Options = field(default_factory=dict)

    def make(self, model: Arrays | None = None) -> Method:
        return self.method.made(model, self.options)

    @property
    def model_options(self) -> Options:
        """Those that make its model or templates differ from the default's."""
        declared = declared_by(self.method)
        return {
            name: value
            for name, value in self.options.items()
            if not declared[name].per_search and value != declared[name].default
        }


def kinds() -> dict[str, str]:
    added = {point.name: point.value for point in entry_points(group=KIND_GROUP)}
    return KINDS | {name: at for name, at in added.items() if name not in KINDS}


def find_kind(name: str | None) -> Kind:
    name = name or DEFAULT_KIND
    known = KINDS if name in KINDS else kinds()
    if name not in known:
        raise VestigiaError(f"there is no kind {name!r}; choose from {', '.join(known)}")
    kind = resolve_name(known[name])
    if not isinstance(kind, Kind) or kind.name != name:
        raise VestigiaError(f"{known[name]} is not a Kind with the name {name!r}")
    return kind


def methods_of(kind: Kind) -> dict[str, str]:
    added = {
        point.name.removeprefix(f"{kind.name}."): point.value
        for point in entry_points(group=METHOD_GROUP)
        if point.name.startswith(f"{kind.name}.")
    }
    return {**kind.methods, **{name: at for name, at in added.items() if name not in kind.methods}}


def choose(
    kind_name: str | None = None, method: MethodName | None = None, options: Options | None = None
) -> Choice:
    kind = find_kind(kind_name or _kind_of(method))
    name = method_name(kind, method) if method else next(iter(kind.methods))
    if (found := _given.get((kind.name, name))) is None:
        methods = kind.methods if name in kind.methods else methods_of(kind)
        if name not in methods:
            raise VestigiaError(
                f"{kind.name} has no method {name!r}; choose from {', '.join(methods)}"
                + ", or give your own class as Gallery(method=)" * name[:1].isupper()
            )
        found = resolve_name(methods[name])
    return Choice(kind, name, found, checked(found, options or {}))


def method_name(kind: Kind, method: MethodName) -> str:
    """From here on, a class with no entry point is known by that name in this process."""
    if isinstance(method, str):
        return method
    if not (isinstance(method, type) and issubclass(method, Method)):
        raise VestigiaError(f"a method is a name or a subclass of Method, not {method!r}")
    if missing := sorted(method.__abstractmethods__):
        raise VestigiaError(f"the method {method.__name__} must define {', '.join(missing)}")
    name, methods = name_of(kind, method), methods_of(kind)
    if name not in methods:
        _given[kind.name, name] = method
    elif methods[name] != _address(method):
        raise VestigiaError(f"{kind.name} has another method called {name!r}; rename the class")
    return name


def _address(method: type) -> str:
    return f"{method.__module__}:{method.__qualname__}"


def _kind_of(method: MethodName | None) -> str | None:
    """That of the package which the class, or one that it extends, comes from."""
    if not isinstance(method, type):
        return None
    packages = {name: at.partition(":")[0] + "." for name, at in kinds().items()}
    modules = [f"{base.__module__}." for base in method.__mro__]
    return next((n for m in modules for n, home in packages.items() if m.startswith(home)), None)


def name_of(kind: Kind, method: type[Method]) -> str:
    """What users call a method, or else its class's name."""
    names = {at: name for name, at in methods_of(kind).items()}
    return names.get(_address(method), method.__name__)


def draw(kind: Kind, seed: int, *, for_model: bool = False) -> DrawnSet:
    if not (function := (for_model and kind.draw_for_model) or kind.draw):
        raise VestigiaError(f"the kind {kind.name!r} cannot simulate samples, so give a gallery")
    return resolve_name(function)(seed)
