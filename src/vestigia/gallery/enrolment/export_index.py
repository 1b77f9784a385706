"""An export's index, checked: it comes from someone else's machine."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from vestigia.samples.manifest import MAX_PPI, MIN_PPI


class _Part(BaseModel):
    # A field that this release does not know could change what an image means.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class IndexedImage(_Part):
    file: str
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    name: str
    ppi: Annotated[float, Field(ge=MIN_PPI, le=MAX_PPI)] | None
    scale_source: str
    side: Literal["left", "right"] | None
    view: str | None
    recipe: dict[str, Any] | None
    page: Annotated[int, Field(ge=0)] = 0
    capture: str | None = None


class IndexedSample(_Part):
    subject: Annotated[str, Field(min_length=1)]
    sample: str
    images: Annotated[list[IndexedImage], Field(min_length=1)]
    columns: dict[str, str]
    same_pattern_as: str | None


class Index(_Part):
    format: Literal[1]
    kind: str
    method: str
    options: dict[str, bool | int | float | str] = {}
    samples: list[IndexedSample]
    fitted: list[int]  # Places in `samples`
    manifest_sha256: str
