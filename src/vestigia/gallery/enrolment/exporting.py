"""Writing samples as a zip that needs no Vestigia to read. It carries no casework, and no model."""

import csv
import hashlib
import io
import json
import re
import time
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from vestigia.errors import first_few
from vestigia.gallery.enrolment.edits import PATTERN_COLUMN
from vestigia.gallery.enrolment.export_layout import EXPORT_FORMAT, INDEX, MANIFEST, guarded
from vestigia.gallery.enrolment.selection import distinct_name
from vestigia.gallery.identity import folded
from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.storage.files import COPY_BYTES, damaged_original
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store
from vestigia.outputs import Output
from vestigia.samples.decode import page_count

README = """\
These samples were exported from a Vestigia gallery of the kind '{kind}'.

images/        The original files, untouched, in a folder for each subject.
manifest.csv   A row for each image: its file, its subject and what is known of it. Rows with the
               same subject and sample are one sample. An apostrophe in front of =, +, - or @ is
               no part of the value: it keeps a spreadsheet from running the cell.
recipes/       How some images are cropped, turned or scaled before use, as JSON.
vestigia.json  The same facts for programs, with each file's SHA-256.

To add them to a gallery: vestigia enroll GALLERY THIS-FILE.zip
"""
# Two of them and a folder to unzip into fit Windows' 260 characters.
NAME_CHARACTERS = 60
UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]|[. ]$')
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}")


@dataclass(frozen=True)
class Exported:
    samples: int
    subjects: int
    files: int
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def export(
    store: Store, state: State, entries: Sequence[Entry], output: Output, progress: Progress
) -> Exported:
    files = _readable_names(store, entries)
    index = _index(state, entries, files)
    with output.writing() as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", README.format(kind=index["kind"]))
        manifest = _csv(list(_rows(archive, entries, index["samples"])))
        archive.writestr(MANIFEST, manifest)
        index["manifest_sha256"] = hashlib.sha256(manifest).hexdigest()
        archive.writestr(INDEX, json.dumps(index))
        for number, (digest, name) in enumerate(files.items(), start=1):
            _copy(store.originals.path(digest), archive, name)
            progress("Exporting", number, len(files))
    subjects, notes = {entry.subject for entry in entries}, _other_pages(store, entries, files)
    return Exported(len(entries), len(subjects), len(files), notes)


def _other_pages(
    store: Store, entries: Sequence[Entry], files: Mapping[str, str]
) -> tuple[str, ...]:
    pages = {(i["sha256"], i["page"]) for entry in entries for i in entry.images if i.get("page")}
    partial = [
        files[digest]
        for digest, count in sorted(Counter(digest for digest, _ in pages).items())
        if count < page_count(store.originals.path(digest))
    ]
    note = "Originals go whole, so these also hold pages that are not among the exported samples"
    return (f"{note}: {first_few(partial)}.",) if partial else ()


def _safe(name: str) -> str:
    """One name of a file or folder, on any system."""
    short = name.encode()[: 3 * NAME_CHARACTERS].decode(errors="ignore")[:NAME_CHARACTERS]
    return "_" * bool(DEVICE.match(short)) + UNSAFE.sub("_", short) or "_"


class _Names:
    """Those given so far, which must differ even where case does not count."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, stem: str, suffix: str = "") -> str:
        name, key = stem + suffix, folded(stem + suffix)
        while self._uses[folded(name)]:
            self._uses[key] += 1
            name = f"{stem} ({self._uses[key]}){suffix}"
        self._uses[folded(name)] += 1
        return name


def _readable_names(store: Store, entries: Sequence[Entry]) -> dict[str, str]:
    """By SHA-256. A file that several subjects share lies with the first."""
    names, folders, files = _Names(), dict[str, str](), dict[str, str]()
    for entry in entries:
        for image in entry.images:
            if (digest := image["sha256"]) in files:
                continue
            if entry.subject not in folders:
                folders[entry.subject] = names.new(f"images/{_safe(entry.subject)}")
            path = PureWindowsPath(image["name"])
            stem, suffix = path.stem, path.suffix
            if not SUFFIX.fullmatch(suffix):
                stem, suffix = path.name, _suffix_of(store.originals.path(digest))
            files[digest] = names.new(f"{folders[entry.subject]}/{_safe(stem)}", suffix)
    return files


def _suffix_of(file: Path) -> str:
    """For an image that came as an array, or under a name with none."""
    from PIL import Image

    with suppress(Exception), Image.open(file) as image:  # A suffix is only a convenience
        return f".{image.format}".lower()
    return ""


def _index(state: State, entries: Sequence[Entry], files: Mapping[str, str]) -> dict[str, Any]:
    places = {entry.id: place for place, entry in enumerate(entries)}
    fitted, subjects = state.settings["fitted"], {entry.subject for entry in entries}
    samples = [
        {
            "subject": entry.subject,
            "sample": entry.sample,
            "images": [{"file": files[image["sha256"]], **image} for image in entry.images],
            "columns": entry.columns,
            PATTERN_COLUMN: min(subjects.intersection(entry.same_pattern_as), default=None),
        }
        for entry in entries
    ]
    return {
        "format": EXPORT_FORMAT,
        "kind": state.settings["kind"],
        "method": state.settings["method"],
        "options": state.options,
        "samples": samples,
        # With these, a new gallery fits the very model that this one has.
        "fitted": [places[each] for each in fitted] if places.keys() >= set(fitted) else [],
    }


def _rows(
    archive: zipfile.ZipFile, entries: Sequence[Entry], samples: Sequence[Mapping[str, Any]]
) -> Iterator[dict[str, object]]:
    """The manifest's. Each recipe is written as its row is made."""
    uses, recipes = Counter((entry.subject, entry.sample) for entry in entries), dict[str, str]()
    for entry, sample in zip(entries, samples, strict=True):
        name = entry.sample if uses[entry.subject, entry.sample] == 1 else distinct_name(entry)
        for image in sample["images"]:
            recipe = image.get("recipe") and json.dumps(image["recipe"])
            if recipe and recipe not in recipes:
                recipes[recipe] = f"recipes/{len(recipes) + 1}.json"
                archive.writestr(recipes[recipe], recipe)
            row = {"path": image["file"], "subject": entry.subject, "sample": name}
            # A fourth decimal keeps 1.125 from being taken for a thousand and more.
            row["ppi"] = image["ppi"] and re.sub(r"^\d\.\d{3}$", r"\g<0>0", repr(image["ppi"]))
            row |= {each: image.get(each) for each in ("side", "view", "page", "capture")}
            row |= {"recipe": recipes.get(recipe), PATTERN_COLUMN: sample[PATTERN_COLUMN]}
            yield {heading: value for heading, value in row.items() if value} | {
                heading: text
                for heading, text in entry.columns.items()
                if not row.get(folded(heading))
            }


def _csv(rows: Sequence[Mapping[str, object]]) -> bytes:
    """With the mark by which Excel knows UTF-8, and quotes, since some countries split at `;`."""
    headings = {folded(heading): heading for row in rows for heading in row}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(map(guarded, headings.values()))
    for row in rows:
        cells = {folded(heading): str(value) for heading, value in row.items()}
        writer.writerow(guarded(cells.get(key, "")) for key in headings)
    return text.getvalue().encode("utf-8-sig")


def _copy(original: Path, archive: zipfile.ZipFile, name: str) -> None:
    """Stored as it is, since most images are compressed already."""
    member, copied = zipfile.ZipInfo(name, time.localtime()[:6]), hashlib.sha256()
    try:
        content = original.open("rb")
    except FileNotFoundError:
        raise damaged_original(original, name) from None
    member.file_size = original.stat().st_size
    with content, archive.open(member, "w") as copy:
        while piece := content.read(COPY_BYTES):
            copied.update(piece)
            copy.write(piece)
    if copied.hexdigest() != original.name:
        raise damaged_original(original, name)
