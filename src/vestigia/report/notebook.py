"""Results as fragments of HTML, for a notebook."""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from itertools import islice

import numpy as np
from markupsafe import Markup

from vestigia.evaluation import Evaluation
from vestigia.evaluation.figures import figure_rows
from vestigia.gallery.results import SearchResult, SearchResults
from vestigia.gallery.search.comparing import Comparison
from vestigia.method import Inspection
from vestigia.pictures import contact_sheet, reduced
from vestigia.report import plots
from vestigia.report.evaluation import plot_uri, thumbnail
from vestigia.report.page import data_uri
from vestigia.tabular import Row, Tabular

# A notebook keeps all that it shows, so a long result is cut short.
ROWS_SHOWN, RESULTS_SHOWN, CANDIDATES_PICTURED = 60, 5, 5
PICTURE_PX = 320
FIGURE = Markup(
    '<figure style="display:inline-block;margin:4px;max-width:240px;vertical-align:top">'
    '<img src="{}" alt="" style="height:150px;max-width:100%;object-fit:contain">'
    '<figcaption style="overflow-wrap:anywhere">{}</figcaption></figure>'
)


def _each(tag: str, contents: Iterable[object]) -> Markup:
    return Markup().join(Markup("<{0}>{1}</{0}>").format(tag, each) for each in contents)


def _cell(value: object) -> object:
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else value


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Markup:
    lines = [_each("th", header), *(_each("td", map(_cell, row)) for row in rows)]
    return _each("table", [_each("tr", lines)])


def _rows(rows: Iterable[Row], without: Sequence[str] = ()) -> Markup:
    shown = list(islice(rows, ROWS_SHOWN + 1))
    filled = (name for row in shown for name, value in row.items() if value is not None)
    header = [name for name in dict.fromkeys(filled) if name not in without]
    table = _table(header, ([row.get(name) for name in header] for row in shown[:ROWS_SHOWN]))
    return table + _each("p", ["to_frame() has the rest."] * (len(shown) > ROWS_SHOWN))


def _figures(pictures: Iterable[tuple[str, np.ndarray | None]]) -> Markup:
    found = ((name, reduced(pixels, PICTURE_PX)) for name, pixels in pictures if pixels is not None)
    return _each("div", [Markup().join(FIGURE.format(data_uri(p), name) for name, p in found)])


@singledispatch
def as_html(result: Tabular) -> Markup:
    return _rows(result.records())


@as_html.register
def _search(result: SearchResult) -> Markup:
    heading = _each("h4", [result.probe]) + _each("p", filter(None, [result.error, *result.notes]))
    if result.error:
        return heading
    pictured = result.candidates[:CANDIDATES_PICTURED]
    pictures = [(f"{c.rank}. {c.subject}", thumbnail(c.original)) for c in pictured if c.original]
    figures = _figures([("Probe", thumbnail(result.source)), *pictures])
    return heading + figures + _rows(result.records(), without=["probe"])


@as_html.register
def _searches(results: SearchResults) -> Markup:
    more = [f"The first {RESULTS_SHOWN} of {len(results):,} probes; to_frame() has them all."]
    shown = Markup().join(map(_search, results[:RESULTS_SHOWN]))
    return shown + _each("p", more * (len(results) > RESULTS_SHOWN))


@as_html.register
def _comparison(pair: Comparison) -> Markup:
    pictures = zip(("Probe", "Reference"), map(contact_sheet, pair.samples), strict=True)
    return _figures(pictures) + _rows(pair.records()) + _each("p", pair.result.notes)


@as_html.register
def _inspection(inspection: Inspection) -> Markup:
    return _figures(inspection.stages.items()) + _rows(inspection.records())


@as_html.register
def _evaluation(run: Evaluation) -> Markup:
    header, *rows = figure_rows({run.name: run})
    curves = Markup('<img src="{}" alt="CMC and DET curves" style="max-width:100%">')
    plot = curves.format(plot_uri(plots.curves({run.name: run})))
    return _table(header, rows) + _each("p", run.notices) + plot
