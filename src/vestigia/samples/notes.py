"""What a reader must know of how a sample's pictures were read."""

from collections.abc import Iterable, Sequence

from vestigia.samples.sample import Picture, Sample, Weights


def in_words(weights: Weights) -> str:
    """Such as "0.8 red − 0.6 green"."""
    terms = sorted(zip(weights, ("red", "green", "blue"), strict=True), reverse=True)
    words = " ".join(f"{'+' if w > 0 else '−'} {abs(w):g} {name}" for w, name in terms if w)
    return words.removeprefix("+ ")


def notes_of(picture: Picture) -> tuple[str, ...]:
    if not picture.mix:
        return picture.notes
    mix = f"The picture was read in colour, as {in_words(picture.mix)}, in place of plain grey."
    return *picture.notes, mix


def numbered(notes: Sequence[Iterable[str]]) -> tuple[str, ...]:
    """Those of each picture in turn. With several pictures, each says whose it is."""
    return tuple(
        f"Image {number}: " * (len(notes) > 1) + note
        for number, own in enumerate(notes, start=1)
        for note in own
    )


def notes_on(sample: Sample) -> tuple[str, ...]:
    return numbered(list(map(notes_of, sample.pictures)))
