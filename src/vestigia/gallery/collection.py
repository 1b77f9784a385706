"""Every verb that needs only the gallery itself. `vestigia.Gallery` adds decisions and casework."""

import builtins
import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vestigia.errors import VestigiaError
from vestigia.gallery.cluster.scheduler import connected
from vestigia.gallery.cluster.workers import SharedExtractor, SharedSearcher
from vestigia.gallery.enrolment.editing import Editor
from vestigia.gallery.enrolment.edits import Edit, Edited
from vestigia.gallery.enrolment.enrolling import Enroller
from vestigia.gallery.enrolment.export_layout import EXPORT
from vestigia.gallery.enrolment.exporting import Exported, export
from vestigia.gallery.enrolment.extraction import Extractor, MakeExtractor
from vestigia.gallery.enrolment.intake import Intake
from vestigia.gallery.enrolment.joining import OnClash, is_gallery
from vestigia.gallery.enrolment.rebuilding import Rebuilt, rebuild
from vestigia.gallery.enrolment.removal import Removed, Remover
from vestigia.gallery.journal import Journal
from vestigia.gallery.marks import partners
from vestigia.gallery.results import Enrolment, Entry, Facts, Progress, no_progress
from vestigia.gallery.search import repeats
from vestigia.gallery.search.filters import Where, parse_tests
from vestigia.gallery.search.listing import Page
from vestigia.gallery.search.searcher import Searcher
from vestigia.gallery.search.snapshots import Snapshot, Snapshots, none_passing
from vestigia.gallery.storage.checking import Checked, check
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store
from vestigia.method import Method
from vestigia.options import Options, as_text, checked
from vestigia.outputs import Output
from vestigia.registry import Choice, MethodName, choose, find_kind, method_name
from vestigia.samples.inputs import Inputs, Labels, RecipeInput, labelled, plain_recipe
from vestigia.samples.names import canonical
from vestigia.samples.source import SampleSource

if TYPE_CHECKING:
    from vestigia.gallery.marks.index import MarkIndex

__all__ = ["Collection", "is_gallery"]

PAGE_SAMPLES = 100
NOT_ALL_ERASED = (
    "what was removed can no longer be found, but some of its data is still on disk, because "
    "another program has the gallery open or the disk is full. Mend that; the next change to the "
    "gallery then erases it, as does 'vestigia remove GALLERY --finish'"
)

Folder = str | os.PathLike[str]


class Collection:
    def __init__(
        self,
        path: str | os.PathLike[str],
        kind: str | None = None,
        method: MethodName | None = None,
        *,
        options: Options | None = None,
        scheduler: str | None = None,
    ) -> None:
        self._asked, self.scheduler = (kind, method, dict(options or {})), scheduler
        self._open(Path(path))
        if isinstance(method, type) and (state := self.store.state_if_any()):
            method_name(find_kind(state.settings["kind"]), method)  # Every verb then knows it

    def _open(self, path: Path) -> None:
        self.path, self.store = path, Store(path)
        self.journal, self._snapshots = Journal(self.store), Snapshots(self.store)
        self._marks: MarkIndex | None = None

    def close(self) -> None:
        """Let go of its files, so that Windows can move or delete them. Any use reopens it."""
        self._open(self.path)
        gc.collect()  # Whatever still maps a file is in a cycle

    @property
    def marks(self) -> "MarkIndex | None":
        """None unless it is a gallery of marks."""
        if not partners.holds_marks(self.store.state().settings):
            return None
        from vestigia.gallery.marks.index import MarkIndex

        self._marks = self._marks or MarkIndex(self._snapshots)
        return self._marks

    def standing_searches(self) -> tuple[builtins.list["MarkIndex"], builtins.list[str]]:
        """Its own marks, or else the galleries of marks that name it, with notices on lost ones."""
        if self.marks:
            return [self.marks], []
        with self.store.reading() as tables:
            if not tables.marks.watchers():
                return [], []
        from vestigia.gallery.marks.index import watching

        return watching(self.store)

    def _search_standing(self, progress: Progress) -> tuple[int, builtins.list[str]]:
        """How many new hits wait, and notices. The change itself is safe whatever happens here."""
        indexes, notices = self.standing_searches()
        hits = 0
        for index in indexes:
            try:
                hits += index.catch_up(progress)
            except VestigiaError as error:
                notices.append(
                    f"the standing search of {index.folder} was not made, and will be when it is "
                    f"next used: {error}"
                )
        return hits, notices

    def _asked_for(
        self, marks: bool, references: Folder | None, method: MethodName | None = None
    ) -> tuple[MethodName | None, Store | None]:
        """The method, and the collection that the marks are to be judged against."""
        method = method or self._asked[1]
        if not marks and references is None:
            return method, None
        if method not in (None, partners.MARKS):
            raise VestigiaError(
                f"a gallery of marks has its own method, and cannot have {method!r}"
            )
        if references is None:
            return partners.MARKS, None
        partners.check_collection(collection := Store(Path(references)))
        if self.path.exists() and collection.folder.samefile(self.path):
            raise VestigiaError("marks cannot be judged against their own gallery")
        return partners.MARKS, collection

    @property
    def exists(self) -> bool:
        return self.store.state_if_any() is not None

    @property
    def choice(self) -> Choice:
        """The gallery's kind and method."""
        state = self.store.state_if_any()
        return choose(*self._asked) if state is None else self._agreeing(state)

    def _agreeing(self, state: State) -> Choice:
        kind, method, options = self._asked
        method = method and method_name(find_kind(state.settings["kind"]), method)
        for name, asked in (("kind", kind), ("method", method)):
            if asked not in (None, state.settings[name]):
                raise VestigiaError(
                    f"the {name} of {self.path} is {state.settings[name]!r}, not {asked!r}"
                )
        for name, value in checked(state.choice.method, options).items():
            if value != (
                own := state.options.get(name, getattr(state.choice.method, name).default)
            ):
                raise VestigiaError(
                    f"{self.path} has {as_text({name: own})}; 'vestigia rebuild {self.path} "
                    f"--option {as_text({name: value})}' changes that"
                )
        return state.choice

    def facts(self) -> Facts:
        state = self.store.state()
        names = "id", "kind", "method", "samples", "subjects"
        return Facts(
            **{name: state.settings[name] for name in names},
            needs_rebuild=state.needs_rebuild,
            options=state.options,
            references=partners.collection_folder(self.store),
        )

    @property
    def id(self) -> str:
        """Lasts through every change and move. A copy of the folder has it too."""
        return self.store.state().settings["id"]

    def create(self, *, marks: bool = False, references: Folder | None = None) -> None:
        """Make an empty gallery, unless there is one. `enroll` does this by itself."""
        method, collection = self._asked_for(marks, references)
        choice = self.choice if self.exists else choose(self._asked[0], method, self._asked[2])
        with self.store.writing():
            if not self.exists:
                self._create(choice, collection)

    def _create(self, choice: Choice, collection: Store | None) -> None:
        settings = self.store.write_model(choice, {}) | partners.naming(collection, self.store)
        self.store.commit("create", {"kind": choice.kind.name}, settings=settings)
        if collection:
            partners.watch(collection, self.store)

    def move(self, path: str | os.PathLike[str]) -> None:
        """Rename its folder, on the same disk."""
        target = Path(path)
        if target.exists() and not target.samefile(self.path):
            raise VestigiaError(f"{target} exists already")
        with self._changing():
            pass  # No one else is writing, and nothing of ours is open
        with self.store.failing_by_name():
            self.path.rename(target)
        self._open(target)

    def delete(self) -> None:
        """Erase the whole gallery, with its history. Other files in its folder stay."""
        partners.leave_collection(self.store)
        self._snapshots.forget()
        self.store.delete()

    @contextmanager
    def _extracting(self) -> Iterator[MakeExtractor]:
        if self.scheduler is None:
            yield Extractor
            return
        with connected(self.scheduler) as cluster:
            yield partial(SharedExtractor, cluster)

    @contextmanager
    def _changing(self) -> Iterator[MakeExtractor]:
        """The right to write to a gallery that exists."""
        self.store.state()
        self._snapshots.forget()
        with self._extracting() as make_extractor, self.store.writing():
            yield make_extractor

    def enroll(
        self,
        inputs: Inputs,
        *,
        subject: Labels | None = None,
        ppi: float | None = None,
        recipe: RecipeInput | None = None,
        capture: str | None = None,
        view: str | None = None,
        on_clash: OnClash | None = None,
        marks: bool = False,
        references: Folder | None = None,
        progress: Progress = no_progress,
        stop: Callable[[], bool] = lambda: False,
    ) -> Enrolment:
        """Add samples. An unusable one is listed in `failures`, and the rest are added.

        `subject` is that of every input, or a list with one for each.
        An input may be an export or another gallery. Where it has other samples under one of our
        subjects' IDs, `on_clash` must say whether to keep those subjects "apart" or "merge" them.
        `marks` makes a new gallery one of scene marks, which are judged against the gallery
        `references` and searched for its shoes. The gallery remembers both.
        Once `stop` returns true, what is finished is kept and the outcome is returned.
        """
        self.choice  # noqa: B018 (a wrong kind or method is refused before any folder is made)
        if not isinstance(subject, str):
            inputs, subject = labelled(inputs, subject), None
        intake = Intake(inputs, subject, ppi, recipe, capture, view, on_clash)
        (kind, _, options), (method, collection) = self._asked, self._asked_for(marks, references)
        choice = intake.agreeing(
            self.choice if self.exists else intake.choice(kind, method, options)
        )
        with self._extracting() as make_extractor, self.store.writing():
            choice = intake.agreeing(self.choice) if self.exists else choice  # Another was first
            if self.exists and method == partners.MARKS:
                partners.confirm(self.store, collection)
            elif collection:
                self._create(choice, collection)
            outcome = Enroller(self.store, choice, progress, make_extractor, stop).run(intake)
        if outcome.added and not outcome.stopped and repeats.can_tell(choice.method):
            repeats.find_repeats(self._snapshots.current, outcome, progress)
        if self.exists and not outcome.stopped:
            outcome.hits, notices = self._search_standing(progress)
            outcome.notices += notices
        return outcome

    def edit(
        self,
        subject: str,
        *,
        sample: str | None = None,
        rename: str | None = None,
        columns: Mapping[str, str] | None = None,
        ppi: float | None = None,
        recipe: RecipeInput | None = None,
        same_pattern_as: str | None = None,
        own_pattern: bool = False,
        progress: Progress = no_progress,
    ) -> Edited:
        """Change every sample of a subject, or one. Renaming onto another subject merges them.

        An empty value clears a column. Only `ppi` and `recipe` extract anything again.
        """
        steps = None if recipe is None else plain_recipe(recipe)
        edit = Edit(
            subject, sample, rename, columns or {}, ppi, steps, same_pattern_as, own_pattern
        )
        return self.edit_many([edit], progress=progress)

    def edit_sheet(
        self,
        sheet: str | os.PathLike[str],
        *,
        resolve: Callable[[str], Path] | None = None,
        name: str = "",
        progress: Progress = no_progress,
    ) -> Edited:
        """Apply each row of a sheet that has a `subject` column. An empty cell changes nothing.

        For a sheet that has left its folder, `resolve` finds its recipes and `name` is its name.
        """
        from vestigia.gallery.enrolment.edit_sheet import read_edits

        return self.edit_many(read_edits(Path(sheet), resolve, name), progress=progress)

    def edit_many(self, edits: Sequence[Edit], *, progress: Progress = no_progress) -> Edited:
        """All of them, or none if one cannot be made."""
        with self._changing() as make_extractor:
            return Editor(self.store, edits, progress, make_extractor).run()

    def remove(
        self,
        *subjects: str,
        sample: str | None = None,
        expected: int | None = None,
        progress: Progress = no_progress,
    ) -> Removed:
        """Erase every sample of these subjects, or one `sample`, and refit a model that held it.

        Nothing is removed if one is not enrolled, or if the samples are not as many as `expected`.
        """
        names = builtins.list(dict.fromkeys(map(canonical, subjects)))
        with self._changing() as make_extractor:
            removed = Remover(self.store, progress, make_extractor).run(names, sample, expected)
            self.store.erase_pictures(removed)  # Those that were kept meanwhile
        if self.store.is_erasing:
            removed.erased = False
            removed.notices.append(NOT_ALL_ERASED)
        return removed

    def rebuild(
        self,
        method: MethodName | None = None,
        *,
        options: Options | None = None,
        marks: bool = False,
        references: Folder | None = None,
        progress: Progress = no_progress,
    ) -> Rebuilt:
        """Remake the model and all templates from the originals, with any new method or options.

        `marks` turns it into a gallery of marks, and `references` names their collection.
        """
        kind, _, chosen = self._asked
        wanted, collection = self._asked_for(marks, references, method)
        options = (chosen if method is None else {}) | dict(options or {})
        with self._changing() as make_extractor:
            if collection:
                choose(self.store.state().settings["kind"], wanted)  # Refused for another kind
                partners.name_collection(self.store, collection)
            rebuilt = rebuild(self.store, wanted, options, progress, make_extractor)
        self._asked = kind, None, {}
        hits, notices = self._search_standing(progress)
        return replace(rebuilt, hits=hits, notices=(*rebuilt.notices, *notices))

    def check(self, *, head: str | None = None, progress: Progress = no_progress) -> Checked:
        """Verify the catalogue and every hash. The result is true if nothing is wrong.

        `head` is that of the history's chain, as a report printed it. The chain must still hold it.
        """
        checked = check(self.path, progress, head)
        lost = checked.samples and partners.lost_collection(Store(self.path, migrate=False))
        return replace(checked, notices=(*checked.notices, lost)) if lost else checked

    def export(
        self, path: str | os.PathLike[str], *, where: Where = None, progress: Progress = no_progress
    ) -> Exported:
        """Write the originals and a manifest as a zip. It carries no casework."""
        output, tests = Output.at(path, EXPORT), parse_tests(where)
        with self.store.reading() as tables:
            state = self.store.state_in(tables)
            page = self._snapshots.listing(tables).page(tables.samples, tests, "", slice(None))
        if not state.sample_count:
            raise VestigiaError(f"{self.path} is empty, so there is nothing to export")
        if not page.entries:
            raise none_passing(self.path, tests, page.notes)
        exported = export(self.store, state, page.entries, output, progress)
        return replace(exported, notes=page.notes + exported.notes)

    def list(self, *, where: Where = None) -> builtins.list[Entry]:
        """The samples that pass every test of `where`, such as "brand=Nike" or "size>=9"."""
        return self.page(where=where, limit=None).entries

    def page(
        self,
        *,
        where: Where = None,
        words: str = "",
        offset: int = 0,
        limit: int | None = PAGE_SAMPLES,
    ) -> Page:
        """Part of `list`. Each of `words` must be somewhere in a sample's names or columns."""
        tests, part = parse_tests(where), slice(offset, None if limit is None else offset + limit)
        with self.store.reading() as tables:
            listing = self._snapshots.listing(tables)
            return listing.page(tables.samples, tests, words, part)

    def columns(self) -> dict[str, dict[str, int]]:
        """Each column's values, counted. One with over 500 values lists none."""
        with self.store.reading() as tables:
            return self._snapshots.listing(tables).columns(tables.samples)

    def samples_of(self, subject: str) -> builtins.list[Entry]:
        with self.store.reading() as tables:
            return tables.samples.of_subjects([canonical(subject)])

    def find(self, content: str) -> Entry | None:
        with self.store.reading() as tables:
            return next(iter(tables.samples.with_contents([content])), None)

    def still_enrolled(self, ids: Iterable[int]) -> dict[int, Entry]:
        """As they are now, by `Entry.id`."""
        with self.store.reading() as tables:
            entries = tables.samples.read(sorted(tables.samples.still_enrolled(ids)))
        return {entry.id: entry for entry in entries}

    def source(self, entry: Entry) -> SampleSource:
        """An enrolled sample, to be read again from its originals."""
        return self.store.source(entry)

    def file(self, sha256: str) -> Path | None:
        """An enrolled original, or the kept probe of a recorded search."""
        return self.journal.file(sha256)

    def method(self) -> Method:
        """With the present model."""
        with self.store.reading() as tables:
            return self.store.method(self.store.state_in(tables))

    def model_identity(self) -> tuple[str, int, str, tuple[str, ...]]:
        """The present method, its version, and the digests of its model and networks."""
        said = self.store.state().settings
        return said["method"], said["method_version"], said["model"], tuple(said["networks"])

    def searcher(self) -> Searcher:
        return self.snapshot().searcher

    def snapshot(self, where: Where = None, progress: Progress = no_progress) -> Snapshot:
        """The gallery as it stands now, ready to score. Later enrolments do not disturb it."""
        if self.marks:
            self._agreeing(self.store.state())
            return self.marks.snapshot(parse_tests(where), progress)
        snapshot = self._snapshots.current(parse_tests(where))
        self._agreeing(snapshot.state)
        if self.scheduler is None:
            return snapshot
        return replace(snapshot, searcher=SharedSearcher.of(snapshot, self.scheduler))

    def store_calibration(
        self, made_for: Snapshot, calibration: dict[str, Any], detail: dict[str, Any]
    ) -> None:
        with self.store.writing():
            now, then = self.store.state(), made_for.state
            if (now.model_id, now.settings["edition"]) != (then.model_id, then.settings["edition"]):
                raise VestigiaError(f"{self.path} or its model changed meanwhile; calibrate again")
            self.store.commit("calibrate", detail, settings={"calibration": calibration})
