"""A recipe in words."""

from vestigia.samples.recipe import parse_recipe


def steps_in_words(document: object) -> list[str]:
    recipe, steps = parse_recipe(document or {}), []
    if recipe.paint:
        steps.append(f"Clutter painted out (brush strokes: {len(recipe.paint)})")
    if recipe.ppi:
        steps.append(f"Scale typed in as {recipe.ppi:g} ppi")
    if ruler := recipe.ruler:
        how = "read by the software and confirmed" if ruler.automatic else "marked"
        steps.append(f"Scale from {ruler.length_mm:.4g} mm of ruler, {how} by the examiner")
    if known := recipe.rectangle:
        size = f"{known.width_mm:g} × {known.height_mm:g} mm"
        steps.append(f"Perspective and scale from a rectangle of {size}")
    if angle := recipe.angle_deg:
        steps.append(f"Turned {abs(angle):g}° {'anticlockwise' if angle > 0 else 'clockwise'}")
    if crop := recipe.crop:
        steps.append(f"Cropped to {crop[2] - crop[0]:.0f} × {crop[3] - crop[1]:.0f} pixels")
    if recipe.viewing.model_dump(exclude_defaults=True):
        steps.append("Tone adjusted on screen only: it is in neither the score nor these pictures")
    return steps
