"""A whole source as one report."""

import logging
from collections.abc import Callable

from kakite.audiences.estimate.report import Group, Report, unchecked_shift
from kakite.audiences.read.whole import read_whole
from kakite.audiences.settings import Every, TallySettings
from kakite.audiences.tally.tally import Tally

log = logging.getLogger(__name__)


def summarise(
    settings: TallySettings, every: Every | None, complain: Callable[[str], None]
) -> list[Group]:
    """`complain` is told of each record or field that could not be read."""
    tally = Tally(settings, every)
    read_whole(tally.reader, tally.add, complain)
    if (counted := tally.counted()) is None:
        return []
    report = Report(counted, settings, settings.by)
    if unchecked_shift(report.whole()):
        log.warning(
            "many records have domain=shifted, so intervals are wide and may still miss; "
            "declared labels (--label-field) or `kakite adapt` put that right"
        )
    return report.periods(every) if every else report.segments()
