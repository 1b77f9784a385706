"""A gallery's settings as of one commit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vestigia.options import as_text
from vestigia.registry import Choice, choose


def arrays_in_use(settings: Mapping[str, Any]) -> set[str]:
    """The files of the gallery's model and segments, and those of a rebuild in progress."""
    generations = filter(None, [settings, settings.get("rebuild")])
    return {file for each in generations for file in (each["model"], *each["segments"])}


def made_by(settings: Mapping[str, Any], choice: Choice) -> bool:
    """Whether a model is of this method, with its options and present version and networks."""
    found = settings["method"], settings["method_version"], tuple(settings["networks"])
    is_same = found == (choice.name, choice.method.version, choice.method.networks())
    return is_same and settings.get("options", {}) == choice.options


@dataclass(frozen=True, eq=False)
class State:
    settings: Mapping[str, Any]

    @property
    def sample_count(self) -> int:
        return self.settings["samples"]

    @cached_property
    def choice(self) -> Choice:
        return choose(self.settings["kind"], self.settings["method"], self.options)

    @property
    def options(self) -> dict[str, Any]:
        return self.settings.get("options", {})

    @property
    def needs_rebuild(self) -> bool:
        is_usable = made_by(self.settings, self.choice) and not self.settings["model_erased"]
        return self.sample_count > 0 and not is_usable

    @property
    def model_holds_samples(self) -> bool:
        method = self.choice.method
        return method.fit_limit > 0 and method.model_holds_samples

    @property
    def model_id(self) -> str:
        """Changes whenever scores would change meaning."""
        model = "{kind}/{method}/{method_version}/{model}".format_map(self.settings)
        options = as_text(self.choice.model_options) if self.options else ""
        return "/".join(filter(None, [model, *self.settings["networks"], options]))

    @property
    def not_enrolled(self) -> list[str]:
        """The subjects of which samples were given, but none could be enrolled."""
        return self.settings.get("not_enrolled", [])

    @property
    def calibration(self) -> dict[str, Any] | None:
        """The last one made, even if it has lapsed."""
        return self.settings.get("calibration")

    @property
    def frozen(self) -> bool:
        """A calibrated model is never refitted as the gallery grows."""
        return (self.calibration or {}).get("model_id") == self.model_id

    def calibration_following(self, names: Mapping[str, str | None]) -> dict[str, Any]:
        """The settings in which the calibration knows subjects by new names, or by none."""
        if not self.calibration:
            return {}
        counts = {
            new: count
            for old, count in self.calibration["other_samples"].items()
            if (new := names.get(old, old)) is not None
        }
        return {"calibration": self.calibration | {"other_samples": counts}}
