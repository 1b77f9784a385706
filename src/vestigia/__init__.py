"""Find which known subject left a trace."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vestigia.errors import InputError, VestigiaError

if TYPE_CHECKING:
    from vestigia.api import Cases, Feature, Gallery, Measurement, Opinion, compare, inspect
    from vestigia.contract import check_method

__version__ = "0.3.0"
__all__ = [
    "Cases",
    "Feature",
    "Gallery",
    "InputError",
    "Measurement",
    "Opinion",
    "VestigiaError",
    "check_method",
    "compare",
    "inspect",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `vestigia --help` does not wait for NumPy.
    if name in __all__:
        home = "contract" if name == "check_method" else "api"
        return getattr(import_module(f"vestigia.{home}"), name)
    raise AttributeError(f"module 'vestigia' has no attribute {name!r}")
