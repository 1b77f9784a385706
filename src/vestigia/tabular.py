"""Results that turn into a data frame, and draw themselves in a notebook."""

from collections.abc import Iterable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from vestigia.errors import VestigiaError

if TYPE_CHECKING:
    import pandas

Row = Mapping[str, Any]
# Named and not imported, since drawing needs layers above every result's.
DRAW = "vestigia.report.notebook:as_html"


class Tabular:
    """A result that is a table."""

    def records(self) -> Iterable[Row]:
        """Its rows, each with plain values by column."""
        raise NotImplementedError

    def to_frame(self) -> "pandas.DataFrame":
        """`records` as a pandas data frame."""
        try:
            import pandas
        except ImportError as error:
            raise VestigiaError("a data frame needs pandas: pip install pandas") from error
        return pandas.DataFrame(list(self.records()))

    def _repr_html_(self) -> str:
        return resolve_name(DRAW)(self)
