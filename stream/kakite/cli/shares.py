"""`kakite shares`."""

from pydantic import Field

from kakite.audiences.settings import Every, TallySettings
from kakite.cli.command import command
from kakite.cli.output import ReportSettings, write_report
from kakite.cli.streams import Problems


class SharesSettings(ReportSettings, TallySettings):
    every: Every | None = Field(
        None, description="Also group by period. With `--time-field` the default is `month`."
    )


@command(SharesSettings)
def shares(settings: SharesSettings) -> None:
    """Show who writes, by segment and time, from enriched records.

    A bad record is named on standard error, the rest is counted, and the exit status is 1.
    """
    from kakite.audiences import render
    from kakite.audiences.summarise import summarise

    problems = Problems()
    every = settings.every or ("month" if settings.time_field else None)
    groups = summarise(settings, every, problems.add)
    if settings.output_format == "json":
        text = render.as_json(groups)
    elif settings.output_format == "csv":
        text = render.as_csv(groups, settings.by)
    else:
        text = render.as_table(groups, settings.mean_field, settings.min_size)
    write_report(text, settings, settings.files)
    problems.exit()
