"""A whole source as one report."""

import logging
from collections.abc import Callable, Iterator

from kakite.audiences.estimate.report import Report, unchecked_shift
from kakite.audiences.estimate.result import Group
from kakite.audiences.order import ordered
from kakite.audiences.read.whole import read_whole
from kakite.audiences.settings import SharesSettings
from kakite.audiences.tally.people import PeopleTally
from kakite.audiences.tally.tally import Tally
from kakite.files.read import FileRow
from kakite.records.field_check import WRITER
from kakite.records.record import Record

log = logging.getLogger(__name__)


def summarise(
    settings: SharesSettings,
    records: Iterator[FileRow[Record]] | None,
    complain: Callable[[str], None],
) -> list[Group]:
    """`records` are read in place of files. `complain` is told of all that could not be read."""
    every = settings.every or ("month" if settings.time_field else None)
    people = PeopleTally(settings, every) if settings.count == "writers" else None
    tally = people or Tally(settings, every)
    read_whole(tally.reader, tally.add, complain, records, [WRITER] if people else ())
    if people:
        people.weigh()
    if (counted := tally.counted()) is None:
        return []
    report = Report(counted, settings, settings.by)
    if unchecked_shift(report.whole()):
        log.warning(
            "many records have domain=shifted, so intervals are wide and may still miss; "
            "declared labels (--label-field) or `kakite adapt` put that right"
        )
    groups = report.periods(every) if every else report.segments()
    if settings.sort is None:
        return groups
    return ordered(groups, settings.sort, settings.ascending, settings.mean_field)
