"""Filling a gallery with made-up samples, segment by segment. They have no originals."""

import hashlib

from vestigia.gallery.enrolment.extraction import SEGMENT_SAMPLES
from vestigia.gallery.results import Entry
from vestigia.numerics.threads import parallel_map


def fill(gallery, size, make_templates, columns=lambda number: {}):
    """Up to `size` samples. `make_templates(numbers)` gives those of one segment."""
    store, method, like = gallery.store, gallery.method(), gallery.page(limit=1).entries[0]
    held, offset = gallery.facts().samples, store.state().settings["next_id"]

    def entry(number):
        name, digest = f"simulated-{number}", hashlib.sha256(b"%d" % number).hexdigest()
        images = ({**like.images[0], "sha256": digest, "name": f"{name}.png"},)
        return Entry(name, f"{name}.png", digest, images, columns(number), id=offset + number)

    def segment(start):
        numbers = range(start, min(start + SEGMENT_SAMPLES, size))
        block = method.pack(make_templates(numbers))
        return store.write_segment([offset + number for number in numbers], block.arrays)

    with store.writing():
        new = list(parallel_map(segment, range(held, size, SEGMENT_SAMPLES)))
        entries = list(map(entry, range(held, size)))
        store.commit("enroll", {"samples": len(entries)}, inserted=entries, new=new)
    return gallery
