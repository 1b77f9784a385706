"""Erasing a search's probe, and nothing that another case rests on."""

from collections.abc import Sequence

from vestigia.casework.history import case_of
from vestigia.casework.opinions import replay
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError, first_few
from vestigia.gallery.events import Event
from vestigia.gallery.identity import folded


def erase_probe(parts: Sequence[PastSearch]) -> list[str]:
    """From one search, and from the other searches of the same images in its case.

    Outside any case, those others are the ones that have no conclusion. Returns a notice for each
    gallery in which a file of the probe stays.
    """
    files = {image["sha256"] for image in parts[0].record.images}
    enrolling = [past for past in parts if all(map(past.journal.original, files))]
    if len(enrolling) == len(parts):
        raise VestigiaError(
            f"{parts[0].record.probe} is enrolled in {parts[0].folder.name}, so nothing was "
            "erased; removing that sample erases it"
        )
    stays = {
        past: "it is enrolled" if past in enrolling else _erase_in(past, files) for past in parts
    }
    return [f"the file stays in {past.folder.name}: {why}" for past, why in stays.items() if why]


def _erase_in(past: PastSearch, files: set[str]) -> str | None:
    """Why the gallery still holds one of the files, if it does."""
    record, journal = past.record, past.journal
    enrolled = any(map(journal.original, files))
    with journal.writing() as ledger:
        own = ledger.of_search(record.search)
        keeping = {filed.search: filed for file in files for filed in ledger.index.keeping(file)}
        leaving = [
            search
            for search, filed in keeping.items()
            if record.search in keeping
            and folded(filed.case) == folded(case_of(own))
            and (search == record.search or _goes_with(own, ledger.of_search(search)))
        ]
        others = [filed for search, filed in keeping.items() if search not in leaving]
        needed = {file for filed in others for file in ledger.index.files_kept_for(filed.search)}
        holders = dict.fromkeys(
            f"case {f.case}" if f.case else f"search {f.search}" for f in others
        )
        stays = f"it is also held for {first_few(holders)}" if holders else None
        stays = "some of its images are enrolled" if enrolled else stays
        # The events are committed only if the files could be erased.
        plates = [file for file, of in ledger.index.plates_showing(files).items() if of in leaving]
        journal.erase(files - needed, plates)
        action, why = ("release", {"the file stays": stays}) if stays else ("erase", {})
        for search in leaving:
            ledger.add(action, {"search": search, "probe": record.probe} | why)
    return stays


def _goes_with(own: Sequence[Event], other: Sequence[Event]) -> bool:
    def images(events: Sequence[Event]) -> set[tuple[str, int]]:
        return {(image["sha256"], image.get("page", 0)) for image in events[0].detail["images"]}

    return images(own) == images(other) and (bool(case_of(own)) or not replay(other))
