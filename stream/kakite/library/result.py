"""What every function returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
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
