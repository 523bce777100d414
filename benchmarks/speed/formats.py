"""A corpus's texts in records with made-up fields, in each form that kakite reads."""

import csv
import random
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import orjson
from openpyxl import Workbook

from benchmarks.formats import serializer
from benchmarks.speed.offline import write_lines

Row = dict[str, Any]

FIELDS = {
    **dict.fromkeys(("id", "writer", "rating"), "long"),
    **dict.fromkeys(("time", "hotel", "plan", "gender", "text"), "string"),
}
DECLARING = 0.05
TEXTS_A_WRITER = 3

_TYPES = {"long": "int64", "string": "string"}
_ROW_SCHEMA = {
    "type": "struct",
    "fields": [{"type": _TYPES[x], "optional": True, "field": name} for name, x in FIELDS.items()],
}
_SOURCE = {"connector": "postgresql", "db": "shop", "schema": "public", "table": "reviews"}


def made_up(texts: Sequence[str]) -> list[Row]:
    """A year of reviews of 90 hotels. The first writer declares, so no field is missing."""
    rng, step = random.Random(0), timedelta(days=365) / len(texts)
    rows = []
    for at, text in enumerate(texts):
        writer = rng.randrange((at and len(texts) // TEXTS_A_WRITER) or 1)
        declares = not at or rng.random() < DECLARING
        values = (
            *(at, writer, rng.randint(1, 5)),
            (datetime(2026, 1, 1) + at * step).isoformat(timespec="seconds"),
            f"hotel-{rng.randrange(90)}",
            rng.choice(("素泊まり", "朝食付き", "一泊二食")),
            ("女性", "男性")[writer % 2] if declares else "",
            text,
        )
        rows.append(dict(zip(FIELDS, values, strict=True)))
    return rows


def encoder(form: str, registry_url: str = "") -> Callable[[Row], bytes]:
    """`form` is `json`, an envelope, or one of a registry's formats."""
    if form == "json":
        return orjson.dumps
    if form == "connect":
        return lambda row: orjson.dumps({"schema": _ROW_SCHEMA, "payload": row})
    if form == "debezium":
        return lambda row: orjson.dumps(
            {"before": None, "after": row, "source": _SOURCE, "op": "c", "ts_ms": row["id"]}
        )
    return serializer(form, registry_url, f"speed-{form}", FIELDS)


def write_files(rows: Sequence[Row], folder: Path) -> None:
    """`json.in`, `connect.in`, `debezium.in`, `in.csv` and `in.xlsx`."""
    for form in ("json", "connect", "debezium"):
        write_lines(folder / f"{form}.in", map(encoder(form), rows))
    table = [list(FIELDS), *(list(row.values()) for row in rows)]
    with (folder / "in.csv").open("w", encoding="cp932", errors="replace", newline="") as file:
        csv.writer(file).writerows(table)
    book = Workbook()
    for cells in table:
        book.active.append(cells)
    book.save(folder / "in.xlsx")
