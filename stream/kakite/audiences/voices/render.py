"""Lists of terms as a table, CSV or JSON."""

from collections.abc import Sequence
from textwrap import fill

import orjson

from kakite.audiences.estimate.result import Figure
from kakite.audiences.render import ENDS, ends, header_of
from kakite.audiences.voices.result import TermList
from kakite.audiences.voices.sample import FEWEST_WRITERS
from kakite.audiences.voices.settings import VoicesSettings
from kakite.columns import align, printable
from kakite.files.spreadsheet import csv_text

FORMAT_VERSION = 1

_FROM_TRAINING = (
    "Where writers declared nothing, the model guesses who they are from these same words. So a "
    "list partly reflects the model's own training, and can miss what is special to your writers."
)
_UNCORRECTED = " No declared labels were used: name any that you have with --label-field."
_CORRECTED = " The declared labels correct that in part."
_INTERVALS = "In brackets: the 90% interval. A writer, or a text with its copies, counts once."
_CLEAR = "▲: clearly more. A term without it is only a lead, and may be chance."
_EXAMPLES = (
    "Examples are by any writer, in the audience or not. A term has none if nearly all its users "
    "are on one side."
)

_WIDTH = 100
_HEADING = ("period", "previous", "audience", "versus", "status", "texts", "declared")
_FIGURES = ("rate", "versus_rate", "ratio")
_OF_TERM = ("term", "kind", "writers", "clear")
_COLUMNS = [*_HEADING, *_OF_TERM, *(name + end for name in _FIGURES for end in ENDS)]


def notes(lists: Sequence[TermList], settings: VoicesSettings) -> list[str]:
    """What the rows of terms cannot say."""
    if not lists:
        return [_why_no_lists(settings)]
    empty = [_why_empty(found, settings) for found in lists if not found["terms"]]
    more = [f"Empty lists in all: {len(empty):,}."] * (len(empty) > 1)
    return [*empty[:1], *more, *_on_training(lists)]


def as_json(lists: Sequence[TermList], settings: VoicesSettings) -> str:
    told = notes(lists, settings)
    report = {"format_version": FORMAT_VERSION, "interval": 0.9, "notes": told, "lists": lists}
    return orjson.dumps(report, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def rows(lists: Sequence[TermList], by: Sequence[str]) -> tuple[list[str], list[list[object]]]:
    """The header, and a row for each term."""
    examples = max((len(x.get("examples", ())) for each in lists for x in each["terms"]), default=0)
    columns = [*_COLUMNS, *(f"example_{at + 1}" for at in range(examples))]
    table = [
        [
            *(found["by"].get(path) for path in by),
            *map(found.get, _HEADING),
            *map(term.get, _OF_TERM),
            *ends(term["rate"]),
            *ends(term["versus_rate"]),
            *ends(term["ratio"]),
            *[*term.get("examples", ()), *[None] * examples][:examples],
        ]
        for found in lists
        for term in found["terms"]
    ]
    return header_of(by, columns), table


def as_csv(lists: Sequence[TermList], by: Sequence[str]) -> str:
    return csv_text(*rows(lists, by))


def as_table(lists: Sequence[TermList], settings: VoicesSettings) -> str:
    parts = [_table(x) if x["terms"] else _why_empty(x, settings) for x in lists]
    if any(found["terms"] for found in lists):
        legend = [_INTERVALS, _CLEAR, *[_EXAMPLES] * bool(settings.examples), *_on_training(lists)]
        parts.append("\n".join(fill(each, _WIDTH) for each in legend))
    return "\n\n".join(parts) or _why_no_lists(settings)


def _on_training(lists: Sequence[TermList]) -> list[str]:
    guessed = [x for x in lists if x["terms"] and x["audience"] and x["declared"] < x["texts"]]
    if not guessed:
        return []
    return [_FROM_TRAINING + (_CORRECTED if any(x["declared"] for x in guessed) else _UNCORRECTED)]


def _sides(found: TermList) -> tuple[str, str]:
    return (
        found["period"] or found["audience"] or "",
        found["previous"] or found["versus"] or "the rest",
    )


def _title(found: TermList) -> str:
    names = [f"{path}={name or '(none)'}" for path, name in found["by"].items()]
    whose = [found["audience"]] if found["period"] and found["audience"] else []
    return printable("; ".join([*names, *whose, " against ".join(_sides(found))]))


def _why_no_lists(settings: VoicesSettings) -> str:
    where = f" in a segment of {settings.min_size} writers" * bool(settings.by)
    if settings.every:
        return f"No two periods have Japanese texts{where}."
    return f"No Japanese texts{where}."


def _why_empty(found: TermList, settings: VoicesSettings) -> str:
    if found["status"] == "withheld":
        return f"{_title(found)}: withheld, since one side has under {settings.min_size} writers."
    return f"{_title(found)}: no term that {FEWEST_WRITERS} writers used leans this way."


def _table(found: TermList) -> str:
    declared = f", {found['declared']:,} declared" * bool(found["declared"])
    title = f"{_title(found)}: % of texts ({found['texts']:,} in all{declared})"
    table = [["term", "kind", "writers", *_sides(found), "ratio", ""]]
    for term in found["terms"]:
        rates = (_cell(each, 100) for each in (term["rate"], term["versus_rate"]))
        named = term["term"], term["kind"], f"{term['writers']:,}"
        table.append([*named, *rates, _cell(term["ratio"], 1), "▲" * term["clear"]])
    header, *aligned = align(table, numbers=(2,))
    lines = [title, header]
    for line, term in zip(aligned, found["terms"], strict=True):
        lines += [line, *(f"    「{printable(each)}」" for each in term.get("examples", ()))]
    return "\n".join(lines)


def _cell(figure: Figure, scale: int) -> str:
    value, low, high = (scale * x for x in (figure["value"], figure["low"], figure["high"]))
    digits = 2 if value < 0.1 else 1
    return f"{value:4.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"
