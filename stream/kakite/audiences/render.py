"""Groups as a table, CSV or JSON."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from kakite.audiences.estimate.describe import FEW
from kakite.audiences.estimate.result import (
    Figure,
    Figures,
    Group,
    Mark,
    MeanFigures,
    Size,
    mean_of,
)
from kakite.columns import align, printable
from kakite.files.spreadsheet import csv_text

FORMAT_VERSION = 1

Cell = str | int | float | None

ENDS = ("", "_low", "_high")  # of the names of a figure's columns
_FIGURES = [f"{kind}{end}" for kind in ("share", "gap", "mean") for end in ENDS]
_COLUMNS = [
    *("period", "attribute", "class", "records", "known", "declared", "status", *_FIGURES),
    *("mark", "mean_mark", *(f"mean_age{end}" for end in ENDS)),
]
_SIGNS = {"above": " ▲", "below": " ▼", None: ""}


def as_json(groups: Sequence[Group]) -> str:
    report = {"format_version": FORMAT_VERSION, "interval": 0.9, "groups": groups}
    return orjson.dumps(report, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def as_csv(groups: Sequence[Group], by: Sequence[str]) -> str:
    return csv_text(*rows(groups, by))


def rows(groups: Sequence[Group], by: Sequence[str]) -> tuple[list[str], list[list[Cell]]]:
    """A header, and a row for each class, audience and comparison of each group."""
    fields = [x for group in groups[:1] for x in next(_lines(group))[3].get("means", ())]
    columns = [*_COLUMNS, *(f"mean:{x}{end}" for x in fields for end in (*ENDS, "_mark"))]
    body: list[list[Cell]] = []
    for group in groups:
        start = [*group["by"].values(), group.get("period")]
        for attribute, name, size, figures in _lines(group):
            row: list[Cell] = [*start, attribute, name, group["records"]]
            row += size.get("known"), size.get("declared"), size.get("status")
            for kind in ("share", "gap", "mean"):
                row += ends(figures.get(kind))
            row += figures.get("mark"), figures.get("mean_mark"), *ends(size.get("mean_age"))
            for field in fields:
                row += *ends(figures["means"][field]), figures.get("mean_marks", {}).get(field)
            body.append(row)
    return header_of(by, columns), body


def header_of(by: Sequence[str], columns: Sequence[str]) -> list[str]:
    """A field that is named like one of the `columns` is set apart from it."""
    return [*(f"by_{path}" if path in columns else path for path in by), *columns]


def _lines(group: Group) -> Iterator[tuple[str, str, Mapping[str, Any], Mapping[str, Any]]]:
    """The attribute, the class, the size and the figures of each of a group's rows."""
    for attribute, found in group["attributes"].items():
        for name, figures in found["classes"].items():
            yield attribute, name, found, figures
    for spec, audience in group.get("audiences", {}).items():
        yield "audience", spec, audience, audience
    for each in group.get("comparisons", ()):
        yield "comparison", f"{each['first']} vs {each['second']}", {}, each


def ends(figure: Figure | None) -> list[Cell]:
    return [figure["value"], figure["low"], figure["high"]] if figure else [None] * len(ENDS)


def as_table(
    groups: Sequence[Group], mean_fields: Sequence[str], min_size: int, unit: str = "records"
) -> str:
    """Tables of shares and of each field's means: for the audiences, or else for each attribute."""
    if not groups:
        return "No records.\n"
    tables = [
        *(
            each
            for name in groups[0]["attributes"]
            for each in _classes(groups, name, mean_fields, unit)
        ),
        *(_audiences(groups, mean_fields, unit) if "audiences" in groups[0] else ()),
    ]
    notes = {
        "": "In brackets: the 90% interval.",
        "▲": "▲ ▼: above or below the whole, by more than chance. A period's whole is its segment.",
        "few": f"few: under {FEW} {unit}, which say little of their own.",
        "withheld": f"withheld: under {min_size}, few enough to expose a person.",
    }
    text = "\n".join(tables)
    used = [note for sign, note in notes.items() if sign in text.replace("▼", "▲")]
    if folded := groups[-1].get("folded"):
        name = next(iter(groups[-1]["by"].values()))
        used.append(f"{name}: all segments under {min_size} ({folded:,}), without their names.")
    return "\n".join([text, *used, ""])


def _classes(
    groups: Sequence[Group], attribute: str, fields: Sequence[str], unit: str
) -> Iterator[str]:
    sizes = [group["attributes"][attribute] for group in groups]
    columns = {name: [each["classes"][name] for each in sizes] for name in sizes[0]["classes"]}
    shares = _shares(columns)
    if "mean_age" in sizes[0]:
        shares["mean age"] = [_number(each["mean_age"], digits=1) for each in sizes]
    yield _table(f"{attribute}: % of {unit}", unit, groups, sizes, shares)
    for field in fields:
        yield _table(f"{attribute}: mean {field}", unit, groups, sizes, _means(columns, field))


def _audiences(groups: Sequence[Group], fields: Sequence[str], unit: str) -> Iterator[str]:
    columns = {x: [group["audiences"][x] for group in groups] for x in groups[0]["audiences"]}
    sizes = [min(group["audiences"].values(), key=lambda each: each["known"]) for group in groups]
    compared = {
        f"{each[0]['first']} vs {each[0]['second']}": each
        for each in zip(*(group["comparisons"] for group in groups), strict=True)
    }
    # An audience's share already says how large the rest is.
    leads = {name: [_lead(x["share"]) for x in each] for name, each in list(compared.items())[:-1]}
    yield _table(f"audiences: % of {unit}", unit, groups, sizes, _shares(columns) | leads)
    for field in fields:
        means = _means(columns, field) | _means(compared, field, signed=True)
        yield _table(f"audiences: mean {field}", unit, groups, sizes, means)


def _table(
    title: str,
    unit: str,
    groups: Sequence[Group],
    sizes: Sequence[Size],
    columns: Mapping[str, Sequence[str]],
) -> str:
    labels = [*groups[0]["by"], *["period"] * ("period" in groups[0])]
    lines = [[*labels, unit, "known", *columns, ""]]
    for group, size, *cells in zip(groups, sizes, *columns.values(), strict=True):
        names = [*group["by"].values(), *([group["period"]] if "period" in group else [])]
        counts = f"{group['records']:,}", f"{size['known']:,}"
        status = size["status"].removeprefix("ok")
        lines.append([*(name or "(none)" for name in names), *counts, *cells, status])
    return "\n".join([printable(title), *align(lines, numbers=(len(labels), len(labels) + 1)), ""])


def _shares(columns: Mapping[str, Sequence[Figures]]) -> dict[str, list[str]]:
    return {
        name: [_share(x["share"], x.get("mark")) for x in each] for name, each in columns.items()
    }


def _means(
    columns: Mapping[str, Sequence[MeanFigures]], field: str, signed: bool = False
) -> dict[str, list[str]]:
    return {
        name: [_number(*mean_of(figures, field), signed=signed) for figures in column]
        for name, column in columns.items()
    }


def _share(figure: Figure | None, mark: Mark) -> str:
    if figure is None:
        return "-"
    value, low, high = (100 * each for each in (figure["value"], figure["low"], figure["high"]))
    return f"{value:2.0f} ({low:.0f}–{high:.0f}){_SIGNS[mark]}"


def _lead(figure: Figure | None) -> str:
    if figure is None:
        return "-"
    value, low, high = (100 * each for each in (figure["value"], figure["low"], figure["high"]))
    return f"{value:+z.0f} ({low:+z.0f} to {high:+z.0f})"


def _number(figure: Figure | None, mark: Mark = None, digits: int = 2, signed: bool = False) -> str:
    if figure is None:
        return "-"
    form, between = (f"+z,.{digits}f", " to ") if signed else (f",.{digits}f", "–")
    value, low, high = (format(x, form) for x in (figure["value"], figure["low"], figure["high"]))
    return f"{value} ({low}{between}{high}){_SIGNS[mark]}"
