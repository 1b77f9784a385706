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
from vestigia.samples.manifest import NoManifestError, Resolver, files_named_in, read_manifest
from vestigia.samples.names import canonical
from vestigia.samples.sheets import SHEET_SUFFIXES
from vestigia.samples.source import ImageSource, SampleSource
from vestigia.web.schemas import Described, NewEnrolment


def one_sample(images: Sequence[tuple[Described, Path]]) -> SampleSource:
    sources = tuple(
        ImageSource(
            file,
            canonical(image.name),
            side=image.side,
            view=image.view and canonical(image.view),
            recipe=(image.recipe and image.recipe.as_json()) or None,
            page=image.page,
        )
        for image, file in images
    )
    subject = folders.subject_in_folder(PurePosixPath(sources[0].name))
    return SampleSource(sources[0].label, subject or None, sources)


class Dropped:
    """Files that came together: what their manifests list, if there are any, or else them all."""

    def __init__(self, files: Sequence[tuple[Described, Path]], new: NewEnrolment) -> None:
        self.new = new
        self.files = [each for each in files if new.one_sample or not _is_clutter(each[0].name)]
        self._by_name = {_key(image.name): file for image, file in self.files}
        self.manifests: list[str] = []  # Found by `gather`, chosen or not

    def gather(self) -> Gathered:
        found = Gathered([one_sample(self.files)]) if self.new.one_sample else self._listed_or_all()
        added = {canonical(name): canonical(text) for name, text in self.new.columns.items()}
        sources = [replace(each, columns={**each.columns, **added}) for each in found.sources]
        return replace(found, sources=overridden(sources, self.new.subject, self.new.ppi))

    def _listed_or_all(self) -> Gathered:
        sheets = list(filter(_is_sheet, self._by_name))
        parts, used, is_listed = [], set(sheets), False
        for sheet in sheets:
            try:
                listed, files = self._read(sheet)
            except NoManifestError as error:
                parts.append(_left_out(sheet, f"it is no manifest: {error}"))
                continue
            self.manifests.append(sheet)
            if self.new.manifest in (None, sheet):
                parts.append(listed)
                used, is_listed = used | files, True
            else:
                parts.append(_left_out(sheet, "it was not chosen as the manifest"))
        for image, file in self.files:
            if (name := _key(image.name)) not in used:
                parts.append(
                    _left_out(name, folders.NOT_LISTED) if is_listed else _unlisted(image, file)
                )
        return Gathered.joined(parts)

    def _read(self, sheet: str) -> tuple[Gathered, set[str]]:
        """An unreadable manifest is a failure. So is a note, but only if it came alone."""
        try:
            return _listed(sheet, self._by_name)
        except InputError as error:
            is_note = isinstance(error, NoManifestError) or sheet.lower().endswith(".txt")
            if is_note and len(self._by_name) > 1:
                raise NoManifestError(error) from error
            return Gathered([SampleSource(sheet, None, (), problem=str(error))]), set()


def resolver_among(files: Mapping[str, Path]) -> Resolver:
    """For files that were chosen one by one, and so have no folders."""
    by_name = {_key(name): file for name, file in files.items()}
    asked: dict[str, str] = {}

    def resolve(written: str) -> Path:
        name = posixpath.basename(path := _key(written))
        if name not in by_name:
            raise InputError(f"there is no file {written}; choose it together with the sheet")
        if asked.setdefault(name, path) != path:
            raise InputError(f"{name} could be {path} or {asked[name]}; rename one of them")
        return by_name[name]

    return resolve


def _left_out(name: str, reason: str) -> Gathered:
    return Gathered(left_out=[LeftOut(name, reason)])


def _unlisted(image: Described, file: Path) -> Gathered:
    if image.recipe or image.side or image.view or image.page:
        return Gathered([one_sample([(image, file)])])
    return folders.from_file_in_folder(file, image.name, PurePosixPath(_key(image.name)))


def _key(name: str) -> str:
    return canonical(posixpath.normpath(name.replace("\\", "/")))


def _is_clutter(name: str) -> bool:
    return any(part != ".." and folders.is_clutter(part) for part in PurePosixPath(name).parts)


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
