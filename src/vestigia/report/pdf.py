"""A report as a PDF: its text on A4, then its plates at natural size."""

import io
import math
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby, product
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image
from reportlab import platypus
from reportlab.lib.pagesizes import A3, A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from vestigia.casework.plates import Plate
from vestigia.pictures import as_jpeg
from vestigia.report import document as blocks
from vestigia.report.document import Block, Document, Text
from vestigia.report.page import PDF_CREATOR, made_by

SANS, BOLD, MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"
# PDF readers supply these for Chinese, Japanese and Korean, each with the code page that it covers.
READERS_FONTS = {"STSong-Light": "gbk", "HeiseiMin-W3": "shift_jis", "HYSMyeongJo-Medium": "euc_kr"}
QUIET, RULE = "#5a6675", "#c9ced6"
MARGIN, TEXT_WIDTH = 15 * mm, A4[0] - 30 * mm
# Round a plate: room for its title above, a bar to its left, and a bar and the footer below.
LEFT, RIGHT, TOP, BOTTOM = 20 * mm, 10 * mm, 24 * mm, 28 * mm
SHEETS = A4, landscape(A4), A3, landscape(A3)
OVERLAP, MOST_SHEETS = 10 * mm, 6
BAR_MM = 100


def _style(font: str, size: float, **more: Any) -> ParagraphStyle:
    return ParagraphStyle("", fontName=font, fontSize=size, leading=1.35 * size, **more)


STYLES = {
    "plain": _style(SANS, 8.5),
    "strong": _style(BOLD, 8.5),
    "quiet": _style(SANS, 7.5, textColor=QUIET),
    "label": _style(SANS, 8.5, textColor=QUIET),
    "error": _style(SANS, 8.5, textColor="#a11a1a"),
    "code": _style(MONO, 7),
    "h1": _style(BOLD, 15, spaceAfter=6),
    "h2": _style(BOLD, 11.5, spaceBefore=14, spaceAfter=4),
    "h3": _style(BOLD, 10, spaceBefore=8, spaceAfter=2),
}


@cache
def _fonts() -> dict[str, TTFont]:
    """Matplotlib ships them."""
    folder = files("matplotlib") / "mpl-data" / "fonts" / "ttf"
    fonts = {name: TTFont(name, str(folder / f"{name}.ttf")) for name in (SANS, BOLD, MONO)}
    for font in (*fonts.values(), *map(UnicodeCIDFont, READERS_FONTS)):
        pdfmetrics.registerFont(font)
    return fonts


def _paragraph(text: str, style: str) -> platypus.Paragraph:
    """A character that no font has is given by its number, so that nothing is lost unseen."""
    glyphs = _fonts()[STYLES[style].fontName].face.charToGlyph

    def font_for(character: str) -> str | None:
        if character.isspace() or ord(character) in glyphs:
            return ""
        able = (name for name, page in READERS_FONTS.items() if character.encode(page, "ignore"))
        return next(able, None) if character.isprintable() else None

    def run(font: str | None, characters: str) -> str:
        if font is None:
            return "".join(f"[U+{ord(character):04X}]" for character in characters)
        written = escape(characters).replace("\n", "<br/>")
        return f'<font name="{font}">{written}</font>' if font else written

    runs = (run(font, "".join(characters)) for font, characters in groupby(text, font_for))
    return platypus.Paragraph("".join(runs), STYLES[style])


def _table(rows: Sequence[Any], widths: Sequence[float], *more: Any, **options: Any) -> Any:
    everywhere = (0, 0), (-1, -1)
    style = [
        ("VALIGN", *everywhere, "TOP"),
        *((f"{side}PADDING", *everywhere, 1.5) for side in ("TOP", "BOTTOM", "RIGHT")),
        ("LEFTPADDING", *everywhere, 0),
    ]
    return platypus.Table(rows, widths, style=[*style, *more], hAlign="LEFT", **options)


def _image(plate: Plate, width: float) -> platypus.Image:
    jpeg = io.BytesIO(as_jpeg(plate.pixels, blocks.Figures.PIXELS))
    return platypus.Image(jpeg, width, width / plate.shape, hAlign="LEFT")


def _cell(cell: blocks.Cell) -> object:
    if isinstance(cell, Plate):
        return _image(cell, min(19, 15 * cell.shape) * mm)
    return [_paragraph(each.text, each.style) for each in cell] or ""


def _flowables(block: Block) -> Iterator[platypus.Flowable]:
    match block:
        case blocks.Heading(text, level):
            yield platypus.CondPageBreak(35 * mm)
            yield _paragraph(text, f"h{level}")
        case Text(text, style):
            yield _paragraph(text, style)
        case blocks.Facts(facts):
            rows = [[_paragraph(name, "label"), _cell([value])] for name, value in facts]
            yield _table(rows, [38 * mm, TEXT_WIDTH - 38 * mm], splitInRow=1, spaceAfter=4)
        case blocks.Table(columns, body):
            head = [_paragraph(name, "strong") for name, _ in columns]
            widths = [TEXT_WIDTH * share / 100 for _, share in columns]
            ruled = "LINEBELOW", (0, 0), (-1, -1), 0.4, RULE
            lines = [head, *(list(map(_cell, row)) for row in body)]
            yield _table(lines, widths, ruled, repeatRows=1, splitInRow=1, spaceAfter=6)
        case blocks.Figures():
            for row in block.rows():
                figures = [[_image(p, w * mm), _paragraph(p.caption, "quiet")] for p, w in row]
                yield _table([figures], [(w + block.GAP_MM) * mm for _, w in row], spaceAfter=4)
        case blocks.Signatures(names):
            signed = [each for name in names for each in (_paragraph(name, "quiet"), "")]
            widths = [TEXT_WIDTH / len(names) - 8 * mm, 8 * mm] * len(names)
            rules = [("LINEABOVE", (n, 0), (n, 0), 0.6, "black") for n in range(0, len(signed), 2)]
            yield _table([signed], widths, *rules, spaceBefore=16 * mm)


def _write(canvas: Canvas, text: str, style: str, top: float, width: float) -> float:
    """Returns where it ends."""
    paragraph = _paragraph(text, style)
    bottom = top - paragraph.wrap(width, top)[1]
    paragraph.drawOn(canvas, MARGIN, bottom)
    return bottom


def _footer(canvas: Canvas, text: str) -> None:
    _write(canvas, f"{text[:80]} · page {canvas.getPageNumber()}", "quiet", 12 * mm, TEXT_WIDTH)


def _bar(canvas: Canvas, x: float, y: float, angle_deg: float) -> None:
    """In fields of 10 mm, with no outline that could add to its length."""
    canvas.saveState()
    canvas.translate(x, y)
    canvas.rotate(angle_deg)
    canvas.rect(0, 0, BAR_MM * mm, 0.8 * mm, stroke=0, fill=1)
    for start in (*range(0, BAR_MM // 2, 20), *range(BAR_MM // 2, BAR_MM, 20)):
        canvas.rect(start * mm, 0, 10 * mm, 3 * mm, stroke=0, fill=1)
    canvas.setFont(SANS, 7.5)
    canvas.drawString((BAR_MM + 3) * mm, 0.4 * mm, f"{BAR_MM} mm")
    canvas.restoreState()


def _spans(length_px: int, room_px: float, overlap_px: float) -> list[tuple[int, int]]:
    """The fewest equal, overlapping parts that fit."""
    count = max(1, math.ceil((length_px - overlap_px) / (room_px - overlap_px)))
    step = (length_px - overlap_px) / count
    return [(round(n * step), round((n + 1) * step + overlap_px)) for n in range(count)]


def _sheets(plate: Plate) -> tuple[tuple[float, float], list[np.ndarray]]:
    """The paper on which it takes the fewest sheets, and the part of it for each."""
    assert plate.ppi
    pixels, px_per_point = plate.pixels, plate.ppi / inch
    if plate.box:
        left, top, right, bottom = plate.box
        pixels = pixels[top:bottom, left:right]

    def parts(paper: tuple[float, float]) -> list[list[tuple[int, int]]]:
        rooms = paper[1] - TOP - BOTTOM, paper[0] - LEFT - RIGHT
        return [
            _spans(length, room * px_per_point, OVERLAP * px_per_point)
            for length, room in zip(pixels.shape, rooms, strict=False)
        ]

    paper = min(SHEETS, key=lambda each: math.prod(map(len, parts(each))))
    if math.prod(map(len, parts(paper))) > MOST_SHEETS:
        return A4, []
    return paper, [pixels[slice(*down), slice(*across)] for down, across in product(*parts(paper))]


def _print_plate(canvas: Canvas, title: str, plate: Plate, footer: str) -> None:
    (width, height), parts = _sheets(plate)
    points_per_px = inch / (plate.ppi or 1)
    sheets: list[np.ndarray | None] = [*parts] or [None]
    for number, part in enumerate(sheets, 1):
        canvas.setPageSize((width, height))
        which = f", sheet {number} of {len(parts)}" if len(parts) > 1 else ""
        said = f"Natural size. Print at 100% on {'A4' if max(width, height) == A4[1] else 'A3'}"
        said += f", and measure both bars. {plate.note}"
        if part is None:
            said = "At its stated scale this picture is too large to print at natural size."
        room = width - 2 * MARGIN
        below = _write(
            canvas, f"{plate.caption}{which}. {title[:90]}", "strong", height - 7 * mm, room
        )
        _write(canvas, said, "quiet", below, room)
        if part is not None:
            tall, wide = np.multiply(part.shape[:2], points_per_px)
            canvas.drawImage(
                ImageReader(Image.fromarray(part)), LEFT, height - TOP - tall, wide, tall
            )
            _bar(canvas, LEFT, BOTTOM - 8 * mm, 0)
            _bar(canvas, LEFT - 5 * mm, BOTTOM, 90)
        _footer(canvas, footer)
        canvas.showPage()


def as_pdf(document: Document) -> bytes:
    class WithPlates(Canvas):
        def save(self) -> None:
            for block in document.blocks:
                if isinstance(block, blocks.NaturalSize):
                    for plate in block.plates:
                        _print_plate(self, block.title, plate, document.footer)
            self.setViewerPreference("PrintScaling", "None")
            super().save()

    story = [_paragraph(document.title, "h1")]
    story += [each for block in document.blocks for each in _flowables(block)]
    story += [platypus.Spacer(0, 4 * mm), _paragraph(made_by(), "quiet")]
    frame = platypus.Frame(MARGIN, MARGIN, TEXT_WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    page = platypus.PageTemplate("", [frame], lambda canvas, _: _footer(canvas, document.footer))
    file, said = io.BytesIO(), {"title": document.title, "creator": PDF_CREATOR, "lang": "en"}
    template = platypus.BaseDocTemplate(file, pagesize=A4, pageTemplates=[page], author="", **said)
    template.build(story, canvasmaker=WithPlates)
    return file.getvalue()
