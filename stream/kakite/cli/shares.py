"""`kakite shares`."""

import kakite
from kakite.audiences.settings import SharesSettings
from kakite.cli.command import command, keywords
from kakite.cli.output import ReportSettings, write_report
from kakite.cli.streams import Problems


class SharesReportSettings(ReportSettings, SharesSettings):
    pass


@command(SharesReportSettings)
def shares(settings: SharesReportSettings) -> None:
    """Show who writes, by segment and time, from enriched records.

    A bad record is named on standard error, the rest is counted, and the exit status is 1.
    """
    problems = Problems()
    given = keywords(settings, *ReportSettings.model_fields)
    result = kakite.shares(on_problem=problems.add, **given)
    write_report(result, settings, settings.files)
    problems.exit()
