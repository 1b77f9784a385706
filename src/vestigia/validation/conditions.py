"""Everything that a run's figures depend on, named for a reader."""

import hashlib
import json
import platform
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import vestigia
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions
from vestigia.validation.record import ProbeResult

LIBRARY = "Library "


def conditions(
    snapshot: Snapshot, options: SearchOptions, ppi: float | None, probes: Sequence[ProbeResult]
) -> dict[str, str]:
    used, entries = snapshot.conditions(options), snapshot.searcher.entries
    settings = snapshot.searcher.method.for_search(options).options
    references = ([e.subject, e.content, e.scale[0], e.capture] for e in entries)
    return {
        "Vestigia": used.software,
        "Program SHA-256": _program_digest(),
        "Kind": used.kind,
        "Method": f"{used.method}, version {used.method_version}",
        "Options": ", ".join(f"{name}={value}" for name, value in settings.items()) or "none",
        "Scale of the probes": f"{ppi:g} ppi, as typed" if ppi else "each one's own",
        "Network SHA-256": " ".join(used.networks) or "none",
        "Model SHA-256": used.model,
        "Gallery ID": snapshot.state.settings["id"],
        "References": f"{len(entries):,} samples of {used.subjects:,} subjects",
        "References SHA-256": _digest_of_set(references),
        "Probes SHA-256": _digest_of_set(probe.key for probe in probes),
        "Python": platform.python_version(),
        "System": platform.platform(),
        "Processor": platform.processor() or platform.machine(),
        **{LIBRARY + name: version for name, version in _libraries().items()},
    }


def _digest_of_set(items: Iterable[object]) -> str:
    return hashlib.sha256("\n".join(sorted(map(json.dumps, items))).encode()).hexdigest()


def _program_digest() -> str:
    """Of the package's source, whichever line endings it was installed with."""
    package = Path(vestigia.__file__).parent
    return _digest_of_set(
        [path.relative_to(package).as_posix(), path.read_text("utf-8")]
        for path in package.rglob("*.py")
    )


def _libraries() -> dict[str, str]:
    """The declared dependencies that are installed, but for those of development."""
    versions = {}
    with suppress(metadata.PackageNotFoundError):  # Run from a checkout
        for requirement in metadata.requires("vestigia") or ():
            name = re.split(r"[^\w.-]", requirement)[0]
            if not re.search("extra == .(dev|training)", requirement):
                with suppress(metadata.PackageNotFoundError):
                    versions[name] = metadata.version(name)
    return versions
