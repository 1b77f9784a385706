"""A folder's files as samples, each named for where it lies."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path, PurePath, PureWindowsPath

from vestigia.samples.decode import IMAGE_SUFFIXES, is_image
from vestigia.samples.gathered import Gathered, LeftOut
from vestigia.samples.names import canonical
from vestigia.samples.sheets import SHEET_SUFFIXES
from vestigia.samples.source import ImageSource, SampleSource

# Where archivers, network drives and Windows keep previews, settings and deleted files.
CLUTTER = frozenset({
    "__macosx", "@eadir", "$recycle.bin", "system volume information",
    "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r",
})  # fmt: skip
# Hidden files, and the locks of open Office documents.
CLUTTER_STARTS = (".", "~$")
NOT_A_FILE = "not a regular file (a broken link, a pipe or a device)"
NOT_LISTED = "the sheet does not list it"


def is_clutter(name: str) -> bool:
    return name.startswith(CLUTTER_STARTS) or name.casefold() in CLUTTER


def subject_in_folder(relative: PurePath) -> str:
    """An image in a subfolder takes that folder's path, any other its own stem."""
    return canonical(relative.parent.as_posix() if relative.parent.name else relative.stem)


def counts_as_image(name: str, file: Path) -> bool:
    """By its suffix, so that a damaged one is a failure, or else by its content."""
    if PurePath(name).suffix.lower() in IMAGE_SUFFIXES:
        return True
    return os.path.isfile(file) and is_image(file)  # noqa: PTH113 (Path's raises)


def from_file(file: Path, name: str, subject: str | None) -> Gathered:
    """One sample, or one for each page."""
    name = canonical(name)
    images = ImageSource(file, name).pages()
    sources = [SampleSource(image.label, subject, (image,)) for image in images]
    if len(images) == 1:
        return Gathered(sources)
    remark = (
        f"{name}: its {len(images):,} pages are taken as samples of one subject; "
        "a sheet with a 'page' column can give each a subject of its own"
    )
    return Gathered(sources, remarks=[remark])


def from_file_in_folder(file: Path, name: str, relative: PurePath) -> Gathered:
    if not counts_as_image(name, file):
        return Gathered(left_out=[LeftOut(canonical(name), _why_no_sample(relative))])
    if not os.path.isfile(file):  # noqa: PTH113
        subject = subject_in_folder(relative)
        return Gathered([SampleSource(canonical(name), subject, (), problem=NOT_A_FILE)])
    return from_file(file, name, subject_in_folder(relative))


def _why_no_sample(relative: PurePath) -> str:
    if relative.suffix.lower() in SHEET_SUFFIXES - {".txt"}:
        return "a sheet is read only when it is itself the input"
    return "it is not an image"


def from_folder(folder: Path) -> Gathered:
    return Gathered.joined(_walk(folder, PurePath(), frozenset()))


def _walk(folder: Path, relative: PurePath, above: Set[Path]) -> Iterator[Gathered]:
    """Links are followed, except back to a folder `above`. What cannot be read is named."""
    if (real := folder.resolve()) in above:
        return
    try:
        names = _names_in(folder)
    except OSError as error:
        problem = f"cannot read the folder: {error.strerror}"
        yield Gathered([SampleSource(canonical(folder.as_posix()), None, (), problem=problem)])
        return
    for name in names:
        path = folder / name
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises where it may not look)
            yield from _walk(path, relative / name, above | {real})
        else:
            yield from_file_in_folder(path, path.as_posix(), relative / name)


def _names_in(folder: Path) -> list[str]:
    return sorted(name for name in os.listdir(folder) if not is_clutter(name))  # noqa: PTH208


def unlisted_images(sheets: Iterable[Path], sources: Sequence[SampleSource]) -> list[LeftOut]:
    """Images beside the sheets, or beside the files that they list, that no source uses."""
    files = (image.file for source in sources for image in source.images)
    names: dict[Path, set[str]] = {sheet.parent: set() for sheet in sheets}
    for file in (file for file in files if isinstance(file, Path)):
        names.setdefault(file.parent, set()).add(_any_spelling(file.name))
    failed = {_any_spelling(PureWindowsPath(each.id).name) for each in sources if each.problem}
    by_place: dict[Path, tuple[Path, set[str]]] = {}
    for folder, listed in names.items():
        by_place.setdefault(folder.resolve(), (folder, set()))[1].update(listed)
    return [
        LeftOut(canonical((folder / name).as_posix()), NOT_LISTED)
        for folder, listed in by_place.values()
        if os.access(folder, os.R_OK)
        for name in _names_in(folder)
        if _any_spelling(name) not in listed and _any_spelling(name) not in failed
        if counts_as_image(name, folder / name)
    ]


def _any_spelling(name: str) -> str:
    """Windows and macOS find a file whatever the case in which a sheet spells it."""
    return canonical(name).casefold()
