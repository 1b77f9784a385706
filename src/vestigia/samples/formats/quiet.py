"""Keeps decoders' remarks on harmless oddities out of the log, while Vestigia is the caller."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_decoding = ContextVar("decoding", default=False)

for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).addFilter(lambda _record: not _decoding.get())


@contextmanager
def quietly() -> Iterator[None]:
    token = _decoding.set(True)
    try:
        yield
    finally:
        _decoding.reset(token)
