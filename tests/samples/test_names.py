import unicodedata

from vestigia.samples.names import canonical, showable


def test_both_spellings_of_an_accent_are_one_name():
    assert canonical(unicodedata.normalize("NFD", "Müller 鞋")) == "Müller 鞋"


def test_undecodable_names_can_be_encoded_and_stay_apart():
    read = [name.encode("latin-1").decode(errors="surrogateescape") for name in ("Mü", "Mö")]
    assert [showable(name).encode().decode() for name in read] == ["M\ufffdFC", "M\ufffdF6"]
    assert canonical(read[0]) == canonical(canonical(read[0])) == "M\ufffdFC"
