import json
import unicodedata
import zipfile

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from rigs import toy
from vestigia import Gallery, InputError
from vestigia.samples.inputs import collect, gather

ROWS = [
    ["path", "subject", "ppi", "brand"],
    ["Fälle/a.png", "007", "299.5", "Größe"],
    ["Fälle/b.png", "7", "300", ""],
    ["Fälle/c.png", "NA", "", "鞋"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
MEANT = [("a.png", "007", 299.5, {"brand": "Größe"}), ("b.png", "7", 300, {})]
MEANT += [("c.png", "NA", None, {"brand": "鞋"})]
EXCEL = "Cases 2024;;;\n\n" + CLEAN.replace(",", ";").replace("299.5", "299,5") + ";;;\n"


@pytest.fixture
def folder(tmp_path):
    for number, name in enumerate("abc"):
        toy.save(tmp_path / "Fälle" / f"{name}.png", number)
    return tmp_path


def sheet(folder, content, name="sheet.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(folder, rows=ROWS, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(folder / "sheet.xlsx")
    return folder / "sheet.xlsx"


def read(path):
    return [
        source.problem or (i.file.name, source.subject, i.ppi, source.columns)
        for source in collect(path)
        for i in source.images[:1] or [None]
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + EXCEL.replace("\n", "\r\n").replace("path", "Path").replace("/", "\\"),
        "sep=;\n" + EXCEL,
        CLEAN.replace("\n", "\r"),
        "Image\n" + CLEAN.replace("path,subject,ppi", "File name,Subject ID,Resolution (dpi)"),
        CLEAN.replace("path,subject", "IMAGE,subject_id"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("ppi", "DPI").replace("300", "300 dpi"),
        "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
        CLEAN.replace("\n", ",,\n\n").rstrip(),
        CLEAN + CLEAN.splitlines()[0],
        CLEAN.replace("Fälle", unicodedata.normalize("NFD", "Fälle")),
    ],
    ids=lambda _: "",
)
def test_a_csv_is_read_however_it_was_saved(folder, content):
    assert read(sheet(folder, content)) == MEANT


def test_a_workbook_is_read_like_the_clean_sheet(folder):
    typed = [["Cases"], [], ROWS[0], ["Fälle\\a.png", "007", 299.5, "Größe"]]
    typed += [["Fälle/b.png", 7, 300], [], ROWS[3]]
    assert read(workbook(folder, typed, lambda book: book.create_sheet("Notes", 0))) == MEANT


def xlsx(folder, merged):
    return workbook(folder, change=lambda book: merged and book.active.merge_cells("B2:B3"))


def xls(folder, merged):
    book = xlwt.Workbook()
    page = book.add_sheet("List")
    for top, row in enumerate(ROWS):
        for left, cell in enumerate(row):
            if not (merged and (top, left) == (2, 1)):
                page.write_merge(top, top + (merged and (top, left) == (1, 1)), left, left, cell)
    book.save(folder / "sheet.xls")
    return folder / "sheet.xls"


def ods(folder, merged, repeats=1):
    book, page = opendocument.OpenDocumentSpreadsheet(), table.Table(name="List")
    for top, row in enumerate(ROWS):
        page.addElement(line := table.TableRow(numberrowsrepeated=repeats))
        for left, written in enumerate(row):
            spanned = 1 + (merged and (top, left) == (1, 1))
            cell = table.TableCell(
                valuetype="string", numberrowsspanned=spanned, numbercolumnsrepeated=repeats
            )
            cell.addElement(text.P(text=written))
            line.addElement(table.CoveredTableCell() if merged and (top, left) == (2, 1) else cell)
    page.addElement(padding := table.TableRow(numberrowsrepeated=10**6))  # As LibreOffice writes
    padding.addElement(table.TableCell(numbercolumnsrepeated=1024))
    book.spreadsheet.addElement(page)
    book.save(folder / "sheet.ods")
    return folder / "sheet.ods"


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_every_sort_of_workbook_is_read_and_a_merged_cell_belongs_to_each_row(folder, write):
    assert read(write(folder, merged=False)) == MEANT
    assert [row[1] for row in read(write(folder, merged=True))] == ["007", "007", "NA"]


@pytest.mark.parametrize("column", range(4))
def test_an_error_cell_is_named_alike_in_a_workbook_and_a_csv(folder, column):
    rows = [ROWS[0], [*ROWS[1][:column], "#DIV/0!", *ROWS[1][column + 1 :]]]
    for path in (workbook(folder, rows), sheet(folder, "\n".join(map(",".join, rows)))):
        found = gather(path)
        (said,) = found.remarks if column == 3 else [found.sources[0].problem]
        assert f"row 2: {ROWS[0][column]} holds the spreadsheet's error #DIV/0!" in said
        assert found.sources[0].columns == {}


def test_a_columns_own_name_wins_and_a_missing_subject_column_is_pointed_out(folder):
    found = gather(sheet(folder, "Image,path,Owner\nfront,Fälle/a.png,x"))
    assert found.sources[0].columns == {"Image": "front", "Owner": "x"}
    assert "if one of 'Image', 'Owner' holds the subjects" in found.remarks[0]


def test_a_second_list_in_a_workbook_is_never_dropped_silently(folder):
    (problem,) = read(workbook(folder, change=lambda book: book.copy_worksheet(book.active)))
    assert "several worksheets" in problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("path", "Datei"), "no 'path' column"),
        (CLEAN.replace("path", "File").replace("brand", "Image"), "could each be the path"),
        (CLEAN.replace("brand", "Subject"), "2 columns are called 'subject'"),
        (CLEAN.replace("007", '"007'), "line 2 has a stray quotation mark"),
        (CLEAN.replace("鞋", "").encode("cp1252"), "line 2 is not UTF-8; save the sheet as"),
        (CLEAN.splitlines()[0], "no rows"),
        (b"", "no 'path' column"),
        (b"PK\x03\x04 and no more", "not a readable workbook"),
        (b"\xd0\xcf\x11\xe0", "not a readable workbook"),
    ],
    ids=lambda _: "",
)
def test_a_sheet_that_cannot_be_read_says_why(folder, content, cause):
    (problem,) = read(sheet(folder, content))
    assert cause in problem


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("absent.png,x", "there is no file"),
        ("x" * 999 + "\0,x", "there is no file"),
        (",x", "the path is empty"),
        ("Fälle/a.png,x,high", "ppi must be a positive number"),
        ("Fälle/a.png,x,0", "ppi must be a positive number"),
        ("Fälle/a.png,x,1e300", "ppi must be a positive number"),
        ('Fälle/a.png,x,"1,200"', "ppi '1,200' can be read two ways; write 1200 or 1.2000"),
        ("Fälle/a.png,x,299,5,brand", "it has more cells than the header"),
    ],
    ids=lambda _: "",
)
def test_a_bad_row_is_named_and_the_rest_are_read(folder, row, cause):
    *good, problem = read(sheet(folder, CLEAN + row))
    assert good == MEANT
    assert f"sheet.csv row 5: {cause}" in problem


def test_rows_of_one_sample_are_joined(folder):
    rows = "path,subject,sample,side\nFälle/a.png,x,1,L\nFälle/c.png,y,1,\nFälle/b.png,x,1,Right"
    first, second = collect(sheet(folder, rows))
    assert [image.side for image in first.images] == ["left", "right"]
    assert (second.subject, len(second.images)) == ("y", 1)


def test_oversized_sheets_are_refused_before_they_are_read(folder, monkeypatch):
    (problem,) = read(workbook(folder, change=lambda book: book.active.cell(10**6, 16_384, "x")))
    assert "row 1,000,000 and column 16,384" in problem
    assert "a worksheet filled as far as" in read(ods(folder, False, repeats=9000))[0]
    with zipfile.ZipFile(bomb := workbook(folder), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(2_000_000))
    monkeypatch.setenv("VESTIGIA_MAX_SHEET_MB", "1")
    for path in (bomb, sheet(folder, CLEAN * 20_000)):
        (problem,) = read(path)
        assert "limit of 1 MB; set VESTIGIA_MAX_SHEET_MB" in problem


def test_a_row_with_no_subject_among_labelled_ones_is_pointed_out(folder):
    outcome = Gallery(folder / "g", "toy").enroll(sheet(folder, CLEAN.replace("NA", "")))
    assert outcome.notices == ["Fälle/c.png: no subject is given, so it is 'c'"]


def test_a_recipe_comes_from_an_option_or_a_column_and_is_replayed(cli, folder):
    recipe = sheet(folder, json.dumps({"crop": [0, 0, 16, 24], "ppi": 50}), "crop.json")
    listed = sheet(folder, "path,recipe\nFälle/a.png,crop.json\nFälle/b.png,absent.json")
    image, gallery = folder / "Fälle" / "a.png", Gallery(folder / "g", "toy")
    assert cli("enroll", gallery.path, image, "--recipe", recipe, "--kind", "toy").status == 0
    outcome = gallery.enroll([listed, image])
    assert (len(outcome.already_enrolled), len(outcome.added)) == (1, 1)
    assert "row 3" in outcome.failures[0].error
    pictures = [gallery.source(entry).load().picture for entry in gallery.list()]
    assert {(p.pixels.shape, p.ppi) for p in pictures} == {((24, 16), 50), ((32, 32), None)}
    assert len(gallery.store.originals.names()) == 1
    with pytest.raises(InputError, match="not a valid recipe"):
        collect(image, recipe={"crop": 1})
