"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from vestigia.errors import VestigiaError
from vestigia.options import narrowed_poses

GalleryPath = Annotated[Path, Argument(metavar="GALLERY", help="The gallery's folder.")]
InputPaths = Annotated[
    list[str], Argument(metavar="INPUT...", help="Images, folders or manifests (CSV, XLSX).")
]
KindName = Annotated[
    str | None, Option("--kind", help="shoeprint (the default), trail, vein or fusion.")
]
MethodName = Annotated[str | None, Option("--method", help="Another method than the default.")]
Ppi = Annotated[float | None, Option("--ppi", help="Pixels per inch; overrides any other scale.")]
RecipePath = Annotated[
    Path | None, Option("--recipe", help="Prepare each image by this JSON file from the workbench.")
]
Capture = Annotated[
    str | None,
    Option(
        "--capture",
        metavar="HOW",
        help="print (as on the floor), lift, sole (a photograph of the shoe) or cast.",
    ),
]
View = Annotated[
    str | None,
    Option("--view", metavar="NAME", help="For fusion: the view of each image that names none."),
]
Where = Annotated[
    list[str] | None,
    Option(
        "--where",
        metavar="TEST",
        help="Only samples with COLUMN=VALUE, or 'COLUMN!=VALUE', '>=' or '<='. All must hold.",
    ),
]
LaboratoryPath = Annotated[
    Path | None,
    Option(
        "--laboratory",
        envvar="VESTIGIA_LABORATORY",
        help="A TOML file with your own conclusion scales and rules.",
    ),
]
Top = Annotated[int, Option("--top", min=1, help="How many candidates to give.")]
Upright = Annotated[bool, Option("--upright", help="Search rotations of about ±20° only.")]
NoMirror = Annotated[bool, Option("--no-mirror", help="The same foot only, not its mirror image.")]
MethodOptions = Annotated[
    list[str] | None,
    Option("--option", metavar="NAME=VALUE", help="Set one of the method's own options."),
]
ReportPath = Annotated[Path | None, Option("--report", help="Write an HTML page to this file.")]
CaseReportPath = Annotated[
    Path | None,
    Option("--report", help="Write the case report to this file: a PDF, if its name ends in .pdf."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Marks = Annotated[
    bool,
    Option("--marks", help="Make it a gallery of scene marks, to link and to search shoes in."),
]
References = Annotated[
    Path | None,
    Option(metavar="GALLERY", help="The soles that the marks are judged and searched against."),
]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler", metavar="ADDRESS", help="Share the work among this Dask scheduler's workers."
    ),
]


def chosen(
    written: list[str] | None, upright: bool = False, no_mirror: bool = False
) -> dict[str, Any]:
    """The method's options, from `--option` and the two flags that stand for one."""
    values: dict[str, Any] = {}
    for text in written or ():
        name, equals, value = text.partition("=")
        if not (equals and name.strip()):
            raise VestigiaError(f"--option takes NAME=VALUE, not {text!r}")
        values[name.strip()] = value
    return values | narrowed_poses(upright, not no_mirror)
