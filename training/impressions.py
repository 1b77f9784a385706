"""A contact map as a test impression, a scene mark, a relief or a photograph of the sole."""

import clutter
import cv2
import numpy as np
from textures import blur, standardised


def _worn(contact, fields, most):
    """Edges moved in or out, as pressure, wear and spreading liquid move them."""
    random = fields.random
    level = 0.47 + most * (random.uniform(-0.2, 0.2) + 0.1 * fields.noise(40, 110))
    level += most * random.uniform(0, 0.08) * fields.noise(3, 10)
    soft = blur(contact, random.uniform(0.5, 0.7 + most))
    return ((soft - level) * random.uniform(2, 7) + 0.5).clip(0, 1)


def _outlined(contact, fields):
    """Ink or water squeezed to the edges of each block, inside them or out."""
    random = fields.random
    soft = blur(contact, random.uniform(0.9, 2.2))
    edges = (
        4 * soft * (1 - soft) * (1.5 * contact, 1.5 * contact, 1, 1.2 - contact)[random.integers(4)]
    )
    return (random.uniform(0, 0.6) * contact + edges).clip(0, 1)


def _lit(height, fields):
    """Shading from a low lamp, or from all round, where hollows are darker."""
    random, turn = fields.random, fields.random.uniform(0, 2 * np.pi)
    slope_x, slope_y = (cv2.Sobel(height, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    slope = standardised(float(np.cos(turn)) * slope_x + float(np.sin(turn)) * slope_y)
    if fields.chance(0.4):  # Shadows are longer and darker than highlights are bright
        slope = np.maximum(slope, random.uniform(-1, 0))
    hollows = standardised(height - blur(height, 4))
    return 0.4 * slope + random.normal(0, 0.2) * hollows


def _smeared(trace, fields):
    """The foot slid, or came down twice."""
    random = fields.random
    step = random.normal(0, 3.5, 2)
    for share in (0.25, 0.5) if fields.chance(0.6) else (1.2,):
        moved = np.roll(trace, np.rint(share * step).astype(int), (0, 1))
        trace = cv2.addWeighted(trace, 0.6, moved, 0.45, 0)
    return trace


def _relief(contact, pressed, fields):
    """In soil, snow or plaster, whose own lumps are lit by the same lamp."""
    random = fields.random
    height = blur(contact, fields.between(0.8, 3.2)) * pressed
    height += fields.between(0.02, 0.15) * fields.noise(2, 6)
    height += fields.between(0.03, 0.3) * fields.noise(8, 25)
    height += fields.between(0.02, 0.2) * blur(fields.floor(), 0.8)
    return _lit(height, fields) + random.uniform(0, 0.1) * fields.noise(1, 3)


def _photographed_sole(contact, sole, fields):
    """Moulded rubber in several colours, with dirt in its grooves, against a backdrop."""
    random = fields.random
    colours = np.tanh(8 * fields.noise(60, 160)) * random.uniform(0, 0.5)
    rubber = _lit(blur(contact, random.uniform(0.7, 1.4)), fields) * (1 + colours)
    rubber += colours + random.normal(0, 0.5) * contact + 0.08 * clutter.ground(fields)
    return rubber * sole + random.normal(0, 1.2) * (1 - sole)


def _deposit(contact, sole, pressed, fields):
    """Dust, powder or liquid on a floor."""
    random = fields.random
    trace = _outlined(contact, fields) if fields.chance(0.22) else contact
    if fields.chance(0.08):  # Laid down in one place and lifted in another
        trace = (trace - 0.5 * sole) * np.tanh(3 * fields.noise(70, 160)) + 0.5 * sole
    if fields.chance(0.25):
        trace = _smeared(trace, fields)
    if fields.chance(0.3):  # The grooves leave a haze too
        trace = trace + (1 - trace) * blur(trace, 4) * random.uniform(0.3, 1)
    trace = trace * pressed
    floor = clutter.ground(fields)
    grain = floor if fields.chance(0.5) else fields.noise(0.8, 3)
    if fields.chance(0.35):  # Particles stick or do not
        trace = ((trace - random.uniform(0.3, 0.8) + 0.3 * grain) * 3).clip(0, 1)
    else:
        trace = trace * (1 + random.uniform(0, 0.6) * grain).clip(0, 2)
    return trace + fields.between(0.05, 0.36) * floor + clutter.dirt(fields)


def _exposed(scene, fields):
    """Through a lens, a tone curve and a sensor."""
    random = fields.random
    if fields.chance(0.45):
        scene = blur(scene, fields.between(0.4, 1.1))
    elif fields.chance(0.4):  # Sharpened
        scene = scene - random.uniform(0.3, 0.7) * blur(scene, 1)
    scene = standardised(scene)
    scene += random.uniform(0, 0.8) * fields.noise(40, 160)
    if fields.chance(0.4):  # Contrast pushed towards black and white
        scene = 1.5 * np.tanh((scene - random.uniform(-0.5, 1)) * random.uniform(0.5, 1.8))
    gain = fields.between(10, 70) * random.choice([1, -1])
    grain = fields.between(0.04, 0.45) * fields.noise(0.6, 1.3)
    return random.uniform(70, 200) + float(gain) * (scene + grain)


def _usable(fields):
    """The part of the picture that was cropped or masked in."""
    random = fields.random
    if not fields.chance(0.18):
        return np.ones(fields.shape, np.float32)
    centre = (fields.side * random.uniform(0.35, 0.65, 2)).tolist()
    size = random.uniform(70, 1.3 * fields.side, 2)
    box = cv2.boxPoints((centre, size, random.uniform(0, 90) * random.integers(2)))
    return cv2.fillConvexPoly(np.zeros(fields.shape, np.float32), box.astype(np.int32), 1)


def as_mark(contact, sole, other_contact, fields):
    """Grey levels, where they are usable, and how far each pixel shows this sole's tread."""
    random, style = fields.random, fields.random.random()
    contact = _worn(contact, fields, 1) if fields.chance(0.8) else contact
    pressed = random.uniform(0.5, 1.15) + random.uniform(0.15, 0.5) * fields.noise(50, 150)
    pressed = (pressed + random.uniform(0, 0.3) * fields.noise(8, 30)).clip(0, 1)
    if style < 0.1:
        scene = _relief(contact, pressed, fields)
    elif style < 0.14:
        scene, pressed = _photographed_sole(contact, sole, fields), 1
    else:
        scene = _deposit(contact, sole, pressed, fields)
    if fields.chance(0.1):  # Someone else's print
        scene += other_contact * (0.2 + 0.4 * fields.noise(60, 140)).clip(0, 0.8)
    grey, usable = _exposed(scene, fields), _usable(fields)
    shown = clutter.cover(grey, fields) * usable * sole * np.minimum(2.2 * pressed, 1)
    return grey.clip(0, 255), usable, shown


def as_reference(contact, sole, fields):
    """Grey levels of an inked or powdered test impression or, at times, of the sole itself."""
    random = fields.random
    if fields.chance(0.04):
        return _exposed(_photographed_sole(contact, sole, fields), fields).clip(0, 255)
    ink = _worn(contact, fields, 0.6) if fields.chance(0.5) else contact
    ink = _outlined(ink, fields) if fields.chance(0.25) else ink
    density = random.uniform(0.45, 1.1) + random.uniform(0.05, 0.3) * fields.noise(30, 110)
    density += fields.between(0.03, 0.35) * fields.noise(0.7, 2.2)
    paper = 255 if fields.chance(0.75) else 215 + random.uniform(0, 6) * fields.noise(1, 3)
    grey = paper * (1 - ink * density.clip(0, 1))
    if fields.chance(0.15):  # A ruler or the sheet's edge, clear of the sole
        beside = grey.copy()
        clutter.cover(beside, fields)
        grey = np.where(sole > 0, grey, beside)
    return grey.clip(0, 255)
