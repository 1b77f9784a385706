"""The report on which a laboratory accepts a version."""

from vestigia.evaluation.figures import figure_rows
from vestigia.report import plots
from vestigia.report.evaluation import plot_uri
from vestigia.report.page import render
from vestigia.validation import wording
from vestigia.validation.conditions import LIBRARY
from vestigia.validation.record import RECORD_ID, Validation


def validation_page(validation: Validation, gallery: str, caution: str = "") -> str:
    run, top, changes = validation.evaluation, validation.top, validation.changes
    tables = {"": [validation.overall], **validation.by_column}
    libraries = {n: v for n, v in validation.conditions.items() if n.startswith(LIBRARY)}
    return render(
        "validation.html",
        title=f"Validation on {gallery}",
        caution=caution,
        validation=validation,
        run=run,
        conditions={n: v for n, v in validation.conditions.items() if n not in libraries},
        libraries=[f"{name.removeprefix(LIBRARY)} {value}" for name, value in libraries.items()],
        tables=[wording.group_rows(name, groups, top) for name, groups in tables.items()],
        figures=figure_rows({run.name: run}, top)[1:],
        curves=plot_uri(plots.curves({run.name: run})),
        repeatability=wording.on_repeatability(validation.repeatability),
        changes=wording.on_changes(changes, top) if changes else [],
        record=validation.to_json(),
        record_id=RECORD_ID,
    )
