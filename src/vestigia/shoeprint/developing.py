"""From a decoded picture and its recipe to what the shoe methods see."""

from typing import TYPE_CHECKING

from vestigia.samples.capture import checked_capture
from vestigia.samples.sample import Picture

if TYPE_CHECKING:
    from vestigia.samples.recipe import Recipe


def develop(picture: Picture, recipe: "Recipe | None") -> Picture:
    if picture.capture:
        checked_capture(picture.capture)
    if recipe:
        from vestigia.samples.preparation import prepare

        picture = prepare(picture, recipe)
    return picture
