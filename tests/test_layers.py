"""What `lint-imports` cannot see."""

import re
from pathlib import Path

import vestigia

SOURCE = Path(vestigia.__file__).parent


def test_nothing_outside_the_gallery_reaches_its_store_through_an_attribute():
    files = [path for path in SOURCE.rglob("*.py") if SOURCE / "gallery" not in path.parents]
    assert [path.name for path in files if re.search(r"\._?store\b", path.read_text("utf-8"))] == []
    assert len(files) > 100
