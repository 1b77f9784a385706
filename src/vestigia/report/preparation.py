"""A recipe in words."""

from vestigia.samples.notes import in_words
from vestigia.samples.recipe import Colours, Mix, parse_recipe


def steps_in_words(document: object) -> list[str]:
    recipe, steps = parse_recipe(document or {}), []
    if recipe.paint:
        steps.append(f"Clutter painted out (brush strokes: {len(recipe.paint)})")
    if recipe.outline:
        steps.append("One mark outlined, and the rest of the photograph left out")
    if recipe.ppi:
        steps.append(f"Scale typed in as {recipe.ppi:g} ppi")
    if ruler := recipe.ruler:
        how = "read by the software and confirmed" if ruler.automatic else "marked"
        steps.append(f"Scale from {ruler.length_mm:.4g} mm of ruler, {how} by the examiner")
    if known := recipe.rectangle:
        size = f"{known.width_mm:g} × {known.height_mm:g} mm"
        gives = "Perspective" if recipe.ppi or recipe.ruler else "Perspective and scale"
        steps.append(f"{gives} from a rectangle of {size}")
    if angle := recipe.angle_deg:
        steps.append(f"Turned {abs(angle):g}° {'anticlockwise' if angle > 0 else 'clockwise'}")
    if crop := recipe.crop:
        steps.append(f"Cropped to {crop[2] - crop[0]:.0f} × {crop[3] - crop[1]:.0f} pixels")
    if isinstance(picked := recipe.colour, Colours):
        mark, ground = (", ".join(f"{v:.0f}" for v in rgb) for rgb in (picked.mark, picked.ground))
        steps.append(f"Colours picked as red, green, blue: mark {mark}; ground {ground}")
    elif isinstance(picked, Mix):
        steps.append(f"Channels mixed as {in_words(picked.weights)}")
    elif picked:
        steps.append("Searched in plain grey")
    if recipe.viewing.model_dump(exclude_defaults=True):
        steps.append("Tone adjusted on screen only: it is in neither the score nor these pictures")
    return steps
