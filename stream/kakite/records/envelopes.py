"""Telling Kafka Connect's and Debezium's envelopes from rows."""

from collections.abc import Mapping
from typing import Any

from kakite.records.record import KEY


def is_wrapped(record: Mapping[str, Any]) -> bool:
    """Whether it is {"schema": …, "payload": …}, or that enriched as if it were a row."""
    return (
        "payload" in record
        and record.keys() - {KEY} == {"schema", "payload"}
        and isinstance(record["schema"], dict | None)
    )


def envelope_of(record: Mapping[str, Any]) -> str:
    """The `--envelope` that a record looks to need, in words, if it needs one."""
    wrapped = is_wrapped(record)
    inside = record["payload"] if wrapped else record
    if isinstance(inside, Mapping) and all(name in inside for name in ("op", "after", "source")):
        return "Debezium's change events, which need --envelope debezium"
    return "Kafka Connect's envelopes, which need --envelope connect" if wrapped else ""
