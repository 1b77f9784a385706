"""Whatever a user names as input (images, folders, manifests, arrays) as sample sources."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from vestigia.errors import InputError, VestigiaError
from vestigia.samples import folders
from vestigia.samples.capture import CAPTURE_COLUMN, checked_capture, tidy_capture
from vestigia.samples.decode import encode_array
from vestigia.samples.gathered import Gathered
from vestigia.samples.manifest import check_ppi, read_manifest
from vestigia.samples.names import canonical, showable
from vestigia.samples.sample import Sample
from vestigia.samples.sheets import SHEET_SUFFIXES
from vestigia.samples.source import ImageSource, SampleSource

Input: TypeAlias = str | os.PathLike[str] | np.ndarray | Sample | SampleSource
Inputs: TypeAlias = Input | Iterable[Input]
Labels: TypeAlias = Iterable[object]  # A subject for each input
RecipeInput: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]  # A file, or its JSON

MOST_CHANNELS = 4


def collect(
    inputs: Inputs,
    *,
    subject: str | None = None,
    ppi: float | None = None,
    recipe: RecipeInput | None = None,
    capture: str | None = None,
) -> list[SampleSource]:
    """In input order. An unusable input becomes a source with a `problem`, not an exception."""
    return overridden(gather(inputs).sources, subject, ppi, recipe, capture)


def gather(inputs: Inputs) -> Gathered:
    """The sources, and the files in folders that are none."""
    return Gathered.joined(map(_expand, items_of(inputs)))


def gather_to_enrol(
    inputs: Inputs,
    *,
    subject: str | None = None,
    ppi: float | None = None,
    recipe: RecipeInput | None = None,
    capture: str | None = None,
) -> Gathered:
    """Also keeps namesakes from different inputs apart, and names what a sheet does not list."""
    items = items_of(inputs)
    parts = [_expand(item) for item in items]
    paths = [Path(item) if isinstance(item, str | os.PathLike) else None for item in items]
    sheets = [path for path in paths if path and _is_sheet(path)]
    if subject is None:
        parts = _kept_apart(parts, [None if path in sheets else path for path in paths])
    whole = Gathered.joined(parts)
    if sheets:
        whole.left_out.extend(folders.unlisted_images(sheets, whole.sources))
    return replace(whole, sources=overridden(whole.sources, subject, ppi, recipe, capture))


def overridden(
    sources: list[SampleSource],
    subject: str | None = None,
    ppi: float | None = None,
    recipe: RecipeInput | None = None,
    capture: str | None = None,
) -> list[SampleSource]:
    """What is given applies to every source, in place of what a manifest says."""
    given: dict[str, Any] = {}
    if ppi is not None:
        check_ppi(ppi, ppi)
        given |= {"ppi": float(ppi), "scale_source": "given"}
    if recipe is not None:
        given["recipe"] = plain_recipe(recipe)
    if capture is not None:
        given["capture"] = checked_capture(capture)
    if subject is not None:
        if not (isinstance(subject, str) and subject.strip()):
            raise VestigiaError(f"a subject's ID is text that is not blank, not {subject!r}")
        sources = [replace(source, subject=canonical(subject.strip())) for source in sources]
    if given:
        sources = [replace(s, images=tuple(replace(i, **given) for i in s.images)) for s in sources]
    return list(map(_with_capture, sources))


def labelled(inputs: Inputs, subjects: Labels | None) -> Inputs:
    """Each input under its own subject, or all under one if that is text."""
    if subjects is None:
        return inputs
    if isinstance(subjects, str) or not isinstance(subjects, Iterable):
        return overridden(gather(inputs).sources, subjects)
    items, names = items_of(inputs), list(subjects)
    if len(items) != len(names):
        raise VestigiaError(f"there are {len(items):,} inputs, but {len(names):,} subjects")
    if any(name is None or name != name for name in names):  # NaN differs from itself
        raise VestigiaError("a subject is missing: the labels hold None or NaN")
    pairs = zip(items, names, strict=True)
    return [source for item, name in pairs for source in collect(item, subject=str(name))]


def with_view(sources: list[SampleSource], view: str | None) -> list[SampleSource]:
    """`view` names each image that has no view of its own."""
    if view is None:
        return sources
    if not (name := canonical(view.strip())):
        raise VestigiaError("a view's name cannot be blank")
    return [
        replace(source, images=tuple(replace(i, view=i.view or name) for i in source.images))
        for source in sources
    ]


def _with_capture(source: SampleSource) -> SampleSource:
    """Where none is stated, a recipe's or the column's stands in. The column shows the first."""
    heading = next((n for n in source.columns if n.casefold() == CAPTURE_COLUMN), CAPTURE_COLUMN)
    column = tidy_capture(source.columns.get(heading, "")) or None
    captures = [i.capture or (i.recipe or {}).get("capture") or column for i in source.images]
    if not any(captures):
        return source
    images = tuple(replace(i, capture=c) for i, c in zip(source.images, captures, strict=True))
    shown = {heading: captures[0]} if captures[0] else {}
    return replace(source, images=images, columns={**source.columns, **shown})


def items_of(inputs: Inputs) -> list[Input]:
    if isinstance(inputs, np.ndarray) and inputs.ndim > 2 + (inputs.shape[-1:] <= (MOST_CHANNELS,)):
        return list(inputs)  # A stack of images
    single = isinstance(inputs, str | bytes | np.ndarray) or not isinstance(inputs, Iterable)
    return [inputs] if single else list(inputs)  # type: ignore[arg-type, list-item]


def _kept_apart(parts: list[Gathered], paths: Sequence[Path | None]) -> list[Gathered]:
    """`left` of `A` and `left` of `B` become `A/left` and `B/left`, as under one parent."""
    homes = [
        path and Path(os.path.realpath(path if os.path.isdir(path) else path.parent))  # noqa: PTH112
        for path in paths
    ]
    found_in: dict[str | None, set[Path]] = defaultdict(set)
    for part, home in zip(parts, homes, strict=True):
        for source in part.sources if home else ():
            found_in[source.subject].add(home or Path())
    shared = {name: places for name, places in found_in.items() if name and len(places) > 1}
    if not shared:
        return parts

    def named(subject: str, home: Path) -> str:
        levels = zip(*(place.parts for place in shared[subject]), strict=False)
        depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        return canonical(Path(*home.parts[depth:], subject).as_posix())

    for part, home in zip(parts, homes, strict=True):
        part.sources[:] = [
            replace(source, subject=named(source.subject, home))
            if home and source.subject in shared
            else source
            for source in part.sources
        ]
    subject, places = next(iter(shared.items()))
    examples = " and ".join(repr(named(subject, home)) for home in sorted(places)[:2])
    remark = (
        f"namesakes in different folders are different subjects, such as {examples}; "
        "if they are the same, enrol one folder at a time"
    )
    return [*parts, Gathered(remarks=[remark])]


def collect_one(
    item: Inputs,
    *,
    ppi: float | None = None,
    recipe: RecipeInput | None = None,
    capture: str | None = None,
) -> SampleSource:
    sources = collect(item, ppi=ppi, recipe=recipe, capture=capture)
    if len(sources) != 1:
        raise VestigiaError(f"one sample is needed here, but the input holds {len(sources)}")
    return sources[0]


def plain_recipe(recipe: RecipeInput) -> dict[str, Any]:
    from vestigia.samples.recipe import parse_recipe, read_recipe

    if isinstance(recipe, str | os.PathLike):
        return read_recipe(Path(recipe))
    return parse_recipe(recipe).as_json()


def _expand(item: Input) -> Gathered:
    if isinstance(item, SampleSource):
        return Gathered([item])
    if not isinstance(item, str | os.PathLike | np.ndarray | Sample):
        raise VestigiaError(f"an input is a path or a NumPy array, not {type(item).__name__}")
    try:
        if isinstance(item, Sample):
            return Gathered([_from_sample(item)])
        if isinstance(item, np.ndarray):
            content = encode_array(item)
            name = f"array-{hashlib.sha256(content).hexdigest()[:8]}"
            return Gathered([SampleSource(name, None, (ImageSource(content, name),))])
        return _from_path(Path(item), os.fspath(item))
    except (InputError, OSError) as error:
        name = os.fspath(item) if isinstance(item, str | os.PathLike) else "array"
        return Gathered([_unusable(name, getattr(error, "strerror", None) or str(error))])


def _unusable(name: str, problem: str) -> SampleSource:
    return SampleSource(canonical(name), None, (), problem=showable(problem))


def _from_sample(sample: Sample) -> SampleSource:
    if not sample.pictures:
        raise InputError("the sample has no pictures")
    if any(picture.mask is not None for picture in sample.pictures):
        raise InputError("a mask cannot be stored with a picture; give it as a recipe")
    name = canonical(sample.id)
    images = tuple(
        ImageSource(
            encode_array(p.pixels),
            name,
            p.ppi,
            "given" if p.ppi else "unknown",
            p.side,
            p.view,
            capture=p.capture,
        )
        for p in sample.pictures
    )
    return SampleSource(name, sample.subject and canonical(sample.subject), images)


def _is_sheet(path: Path) -> bool:
    return path.suffix.lower() in SHEET_SUFFIXES and os.path.isfile(path)  # noqa: PTH113


def _from_path(path: Path, written: str) -> Gathered:
    if not written or not path.exists():  # `Path` would take "" for the working folder
        raise InputError("there is no such file or folder")
    if path.is_dir():
        found = folders.from_folder(path)
        if not found.sources:
            found.sources.append(_unusable(written, "the folder holds no images"))
        return found
    if not path.is_file():
        raise InputError(folders.NOT_A_FILE)
    if _is_sheet(path):
        return read_manifest(path)
    return folders.from_file(path, written, canonical(path.stem))
