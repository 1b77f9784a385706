import pytest

from rigs import toy
from vestigia import VestigiaError, registry


def test_another_package_adds_a_method_through_an_entry_point(tmp_path, monkeypatch):
    package = tmp_path / "other-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: other\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[vestigia.methods]\nvein.mine = rigs.toy:Plain\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert registry.choose("vein", "mine").method is toy.Plain
    with pytest.raises(VestigiaError, match=r"choose from dense, marks, scri, sift$"):
        registry.choose("shoeprint", "mine")


def test_another_package_adds_a_whole_kind(tmp_path, monkeypatch, cli):
    package = tmp_path / "ears-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: ears\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[vestigia.kinds]\near = ears:KIND\n")
    (tmp_path / "ears.py").write_text(
        f"from vestigia.method import Kind\nKIND = Kind('ear', {{'plain': '{toy.__name__}:Plain'}})"
    )
    monkeypatch.syspath_prepend(tmp_path)
    files = [toy.save(tmp_path / f"{n}.png", n) for n in range(3)]
    assert cli("enroll", tmp_path / "g", *files, "--kind", "ear").status == 0
    (line,) = cli("search", tmp_path / "g", files[1], "--json").lines
    assert line["candidates"][0]["subject"] == "1"
