"""Python's, NumPy's and pandas' values as a file would hold them, so that they are read alike."""

import sys
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from kakite.records.fields import is_null
from kakite.records.record import Record

# An object may hold itself.
_DEPTH = 8
_READ_AS_THEY_ARE = frozenset({str, int, bool, list, type(None)})
_READ_AS_WRITTEN = (date, time, timedelta, Decimal, UUID, np.datetime64, np.timedelta64)


def plain_record(record: Mapping[Any, Any], depth: int = _DEPTH) -> Record:
    """A copy, with strings for names."""
    return {
        str(name): value if type(value) in _READ_AS_THEY_ARE else plain_value(value, depth)
        for name, value in record.items()
    }


def plain_value(value: object, depth: int = _DEPTH) -> object:
    """Every kind of gap is None, and a value that JSON has no kind for is its usual string.

    >>> [plain_value(each) for each in (np.int8(4), np.float32(4.1), np.nan, date(2026, 4, 1))]
    [4, 4.1, None, '2026-04-01']
    """
    if is_null(value):
        return None
    if type(value) is float or type(value) in _READ_AS_THEY_ARE:
        return value
    if isinstance(value, Mapping):
        return plain_record(value, depth - 1) if depth else value
    pandas = sys.modules.get("pandas")
    if isinstance(value, _READ_AS_WRITTEN + ((pandas.Period, pandas.Interval) if pandas else ())):
        return None if (written := str(value)) in ("NaT", "NaN") else written
    if isinstance(value, np.floating):
        return plain_value(float(str(value)))  # widened, 4.1 would be 4.099999904632568
    return value.item() if isinstance(value, np.generic) else value
