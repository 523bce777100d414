"""Reading a source to its end, and saying what was wrong with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import ParsedRows, RowReader
from kakite.audiences.read.source import read_entries
from kakite.errors import KakiteError
from kakite.files.read import FileRow, has_table
from kakite.records.record import Record

# So many bad records before any good one are a wrong file, not a damaged one.
PATIENCE = 1000

# Without one of these fields, the answer would be to another question.
_REQUIRED = ("by", "time_field", "mean_field", "id_field", "where")

_OF_RECORDS = "and needs the same --envelope if that had one"
_OF_TABLES = (
    "with its kakite_ columns under their own names. "
    "If it was saved again with tabs or semicolons, give --format tsv or --delimiter"
)


def read_whole(
    reader: RowReader,
    add: Callable[[Sequence[Entry]], ParsedRows],
    complain: Callable[[str], None],
    records: Iterator[FileRow[Record]] | None = None,
    also_required: Iterable[str] = (),
) -> None:
    """`add` passes each batch through `reader`. `records` are read in place of files.

    `complain` is told of each record or field that could not be read.
    """
    settings, bad = reader.settings, 0
    if reader.every and not (settings.time_field or settings.topic):
        raise KakiteError("--every needs --time-field, since a file has no Kafka timestamps")
    for entries in read_entries(settings, records=records):
        for problem in add(entries).problems:
            complain(problem)
            bad += 1
        if bad >= PATIENCE and not reader.annotations.classes:
            break
    if bad and not reader.annotations.classes:
        raise KakiteError(
            "found no enriched record; this command reads what `kakite enrich` writes, "
            + (_OF_TABLES if has_table(settings.files, settings) else _OF_RECORDS)
        )
    check = reader.check
    if check.records and (missing := check.missing([*_REQUIRED, *also_required])):
        raise KakiteError(check.explain(missing))
    check.close()
    for problem in reader.unread.news(final=True):
        complain(problem)
    reader.filter.close()
