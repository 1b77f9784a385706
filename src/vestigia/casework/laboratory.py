"""A laboratory's own rules: its conclusion scales, its verification and its uncertainties."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from vestigia.casework.opinions import Support
from vestigia.errors import VestigiaError
from vestigia.gallery.identity import folded
from vestigia.registry import find_kind

VARIABLE = "VESTIGIA_LABORATORY"
MAX_FILE_BYTES = 2**20

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
ScaleSource = Literal["tag", "ruler", "rectangle", "given"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Finding(_Strict):
    name: Name
    supports: Support
    meaning: str = ""


class Scale(_Strict):
    name: Name
    findings: tuple[Finding, ...] = Field(min_length=1)
    kinds: tuple[str, ...] = Field(default=(), description="Empty for every kind")
    whole_search: bool = Field(default=False, description="Otherwise it is for one candidate")

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({folded(each.name) for each in self.findings}) < len(self.findings):
            raise ValueError("two findings have one name")
        return self

    def finding(self, name: str) -> Finding | None:
        return next((each for each in self.findings if folded(each.name) == folded(name)), None)


class Laboratory(_Strict):
    blind_verification: bool = Field(default=False, description="Of every conclusion")
    scales: tuple[Scale, ...] = Field(default=(), description="Offered before the built-in ones")
    uncertainty_percent: dict[ScaleSource, Annotated[float, Field(ge=0, le=50)]] = {}

    def scales_for(self, kind: str) -> list[Scale]:
        """The default first. One of its own replaces a built-in scale of the same name."""
        offered: dict[str, Scale] = {}
        for scale in (*self.scales, *_built_in().scales):
            if kind in (scale.kinds or (kind,)):
                offered.setdefault(folded(scale.name), scale)
        return list(offered.values())


@cache
def _built_in() -> Laboratory:
    return _read(Path(__file__).with_name("scales.toml"))


def read_laboratory(path: str | os.PathLike[str] | None = None) -> Laboratory:
    """From a TOML file: this one, or else the one that VESTIGIA_LABORATORY names, if any."""
    path = path or os.environ.get(VARIABLE)
    return _read(Path(path)) if path else Laboratory()


def _read(path: Path) -> Laboratory:
    try:
        with path.open("rb") as file:
            if len(content := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                raise VestigiaError("it is over 1 MB")
        laboratory = Laboratory.model_validate(tomllib.loads(content.decode("utf-8-sig")))
        for kind in {kind for scale in laboratory.scales for kind in scale.kinds}:
            find_kind(kind)
        return laboratory
    except OSError as error:
        cause = str(error.strerror)
    except UnicodeDecodeError:
        cause = "save it as UTF-8"
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(str(n + 1) if isinstance(n, int) else n for n in first["loc"])
        cause = f"{where}: {first['msg'].removeprefix('Value error, ')}"
    except (tomllib.TOMLDecodeError, VestigiaError) as error:
        cause = str(error)
    raise VestigiaError(f"cannot use the laboratory's file {path}: {cause}")
