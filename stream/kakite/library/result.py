"""What every function returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING

from kakite.errors import KakiteError

if TYPE_CHECKING:
    import pandas as pd

Rows = tuple[Sequence[str], Iterable[Sequence[object]]]


class Result(ABC):
    """Printed, or as a notebook cell's value, a result is what its command shows."""

    @abstractmethod
    def __repr__(self) -> str: ...

    @abstractmethod
    def _rows(self) -> Rows:
        """The header and the rows of `to_frame`."""

    def to_frame(self) -> "pd.DataFrame":
        """The figures as a pandas frame, with a gap where there is none."""
        try:
            from kakite.files import frames
        except ModuleNotFoundError as error:
            raise KakiteError("a frame needs pandas: pip install pandas") from error
        return frames.of_rows(*self._rows())

    def to_xlsx(self) -> bytes:
        """The same figures as an Excel workbook, in which no cell is a formula."""
        from kakite.files.workbook_output import write_workbook

        header, rows = self._rows()
        rows, out = list(rows), BytesIO()
        write_workbook(out, header, rows, len(rows))
        return out.getvalue()
