"""Uploaded files as sample sources. A name, even inside a manifest, is never opened as a path."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from vestigia.errors import InputError
from vestigia.samples import folders
from vestigia.samples.gathered import Gathered, LeftOut
from vestigia.samples.inputs import overridden
from vestigia.samples.manifest import NoManifestError, files_named_in, read_manifest
from vestigia.samples.names import canonical
from vestigia.samples.sheets import SHEET_SUFFIXES
from vestigia.samples.source import ImageSource, SampleSource
from vestigia.web.schemas import Image, NewEnrolment

Files = Mapping[str, Path]  # By SHA-256


def one_sample(images: Sequence[Image], files: Files) -> SampleSource:
    sources = tuple(
        ImageSource(
            files[image.sha256],
            canonical(image.name),
            side=image.side,
            view=image.view and canonical(image.view),
            recipe=(image.recipe and image.recipe.as_json()) or None,
            page=image.page,
        )
        for image in images
    )
    subject = folders.subject_in_folder(PurePosixPath(images[0].name))
    return SampleSource(sources[0].label, subject or None, sources)


def gather_dropped(new: NewEnrolment, files: Files) -> Gathered:
    """What the manifests list, if there are any; otherwise every image."""
    if new.one_sample:
        found = Gathered([one_sample(new.files, files)])
    else:
        dropped = [image for image in new.files if not _is_clutter(image.name)]
        found = _listed_or_all(dropped, files)
    added = {canonical(name): canonical(text) for name, text in new.columns.items()}
    sources = [replace(each, columns={**each.columns, **added}) for each in found.sources]
    return replace(found, sources=overridden(sources, new.subject, new.ppi))


def _key(name: str) -> str:
    return canonical(posixpath.normpath(name.replace("\\", "/")))


def _is_clutter(name: str) -> bool:
    return any(part != ".." and folders.is_clutter(part) for part in PurePosixPath(name).parts)


def _listed_or_all(dropped: Sequence[Image], files: Files) -> Gathered:
    by_name = {_key(image.name): files[image.sha256] for image in dropped}
    parts, used, has_manifest = [], set(), False
    for name in filter(_is_sheet, by_name):
        used.add(name)
        try:
            listed, chosen = _listed(name, by_name)
        except InputError as error:
            is_note = isinstance(error, NoManifestError) or name.lower().endswith(".txt")
            if is_note and len(by_name) > 1:
                reason = f"it is no manifest: {error}"
                parts.append(Gathered(left_out=[LeftOut(name, reason)]))
                continue
            listed, chosen = Gathered([SampleSource(name, None, (), problem=str(error))]), set()
        parts.append(listed)
        used |= chosen
        has_manifest = True
    for image in dropped:
        if (name := _key(image.name)) in used:
            continue
        if has_manifest:
            parts.append(Gathered(left_out=[LeftOut(name, folders.NOT_LISTED)]))
        elif image.recipe or image.side or image.view or image.page:
            parts.append(Gathered([one_sample([image], files)]))
        else:
            path = PurePosixPath(name)
            parts.append(folders.from_file_in_folder(files[image.sha256], image.name, path))
    return Gathered.joined(parts)


def _is_sheet(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in SHEET_SUFFIXES


def _listed(sheet: str, by_name: Mapping[str, Path]) -> tuple[Gathered, set[str]]:
    """A manifest's samples, and the names of the dropped files that it uses."""
    written = set(map(_key, files_named_in(by_name[sheet])))
    meant = _meanings(written, sheet, by_name.keys() - {sheet})
    if not any(meant.values()) and sheet.lower().endswith(".txt"):
        raise NoManifestError("it lists none of these files")
    guessed = (names for path, names in meant.items() if names != [_beside(sheet, path)])
    claims = Counter(chain.from_iterable(guessed))

    def resolve(name: str) -> Path:
        candidates = meant[_key(name)]
        if not candidates:
            raise InputError(f"there is no file {name}")
        if len(candidates) > 1:
            raise InputError(
                f"{name} could be {candidates[0]} or {candidates[1]}; write its folder"
            )
        if claims[candidates[0]] > 1:
            raise InputError(
                f"{candidates[0]} could be {name} or another row's file of that name; "
                "add the folder that holds the sheet and the images"
            )
        return by_name[candidates[0]]

    return read_manifest(by_name[sheet], resolve, sheet), set(chain(*meant.values()))


def _beside(sheet: str, written: str) -> str:
    return _key(posixpath.join(posixpath.dirname(sheet), written))


def _meanings(written: Iterable[str], sheet: str, dropped: Set[str]) -> dict[str, list[str]]:
    """For each path in a sheet, the dropped files that it may mean.

    A browser does not tell where files lie, so one of the two may lack the other's leading
    folders. A file in another folder never stands in, nor does one that a row names exactly.
    """
    exact = {path: _beside(sheet, path) for path in written}
    spare = dropped - set(exact.values())
    by_ending = defaultdict(list)
    for name in sorted(spare):
        for ending in _endings(name):
            by_ending[ending].append(name)
    # A path that is found where it says shows that the folders have come through whole.
    is_whole = len(spare) < len(dropped)

    def guesses(path: str) -> list[str]:
        shorter = (ending for ending in _endings(path) if ending in spare)
        return [] if is_whole else by_ending.get(path) or list(islice(shorter, 1))

    return {path: [at] if at in dropped else guesses(path) for path, at in exact.items()}


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
