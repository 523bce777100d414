"""`kakite voices`."""

import logging

import kakite
from kakite.audiences.voices.settings import VoicesSettings
from kakite.cli.command import command, keywords
from kakite.cli.output import ReportSettings, write_report
from kakite.cli.streams import Problems

log = logging.getLogger(__name__)


class VoicesReportSettings(ReportSettings, VoicesSettings):
    pass


@command(VoicesReportSettings)
def voices(settings: VoicesReportSettings) -> None:
    """Show what an audience says more than the rest, from enriched records.

    A bad record is named on standard error, the rest is counted, and the exit status is 1.
    """
    problems = Problems()
    given = keywords(settings, *ReportSettings.model_fields)
    found = kakite.voices(on_problem=problems.add, **given)
    if settings.form != "table":
        for note in found.notes:
            log.warning(note)
    write_report(found, settings, settings.files)
    problems.exit()
