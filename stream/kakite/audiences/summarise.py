"""A whole source as one report."""

import logging
from collections.abc import Callable

from kakite.audiences.estimate.report import Group, Report, unchecked_shift
from kakite.audiences.read.source import read_entries
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.tally.tally import Tally
from kakite.errors import KakiteError

log = logging.getLogger(__name__)

# So many bad records before any good one are a wrong file, not a damaged one.
PATIENCE = 1000

# Without one of these fields, the answer would be to another question.
_REQUIRED = ("by", "time_field", "mean_field", "id_field", "where")


def summarise(
    settings: TallySettings, every: Every | None, complain: Callable[[str], None]
) -> list[Group]:
    """`complain` is told of each record or field that could not be read."""
    if every and not (settings.time_field or settings.topic):
        raise KakiteError("--every needs --time-field, since a file has no Kafka timestamps")
    tally, bad = Tally(settings, every), 0
    for entries in read_entries(settings):
        for problem in tally.add(entries).problems:
            complain(problem)
            bad += 1
        if bad >= PATIENCE and not tally.reader.annotations.classes:
            break
    if bad and not tally.reader.annotations.classes:
        raise KakiteError(
            "found no enriched record; this command reads what `kakite enrich` writes, "
            "and needs the same --envelope if that had one"
        )
    check = tally.reader.check
    if check.records and (missing := check.missing(_REQUIRED)):
        raise KakiteError(check.explain(missing))
    check.close()
    for problem in tally.reader.unread.news(final=True):
        complain(problem)
    tally.reader.filter.close()
    if (counted := tally.counted()) is None:
        return []
    report = Report(counted, settings, settings.by)
    if unchecked_shift(report.whole()):
        log.warning(
            "many records have domain=shifted, so intervals are wide and may still miss; "
            "declared labels (--label-field) or `kakite adapt` put that right"
        )
    return report.periods(every) if every else report.segments()
