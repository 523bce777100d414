"""A record, and what stands in its place when there is none. A bad record is a value."""

from dataclasses import dataclass
from typing import Any

KEY = "kakite"
"""Of the estimates in an enriched record."""
MAX_RECORD_BYTES = 8 * 2**20

Record = dict[str, Any]


class Revision(Record):
    """A later version of a record. It gets estimates, but its writer has been counted already."""


_JSON_TYPES = {
    dict: "an object",
    list: "an array",
    str: "a string",
    int: "a number",
    float: "a number",
    bool: "a boolean",
    type(None): "null",
}


@dataclass(frozen=True)
class Rejected:
    """Why a record cannot be enriched: a short name, and a sentence that quotes none of it.

    A codec that cannot decode a value says what it `looks_like`, in case none of them decodes.
    """

    cause: str
    message: str
    looks_like: str = ""


# What a row is before and after it is enriched. None is a tombstone.
Value = bytes | Rejected | None

TOO_LARGE = Rejected(
    "record_too_large", f"the record is over the limit of {MAX_RECORD_BYTES:,} bytes"
)


def describe(value: object) -> str:
    """The kind of a value, in JSON's words."""
    return _JSON_TYPES.get(type(value), f"of type {type(value).__name__}")
