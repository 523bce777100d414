"""`kakite.shares`, which `kakite shares` prints."""

from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from kakite.audiences import render
from kakite.audiences.estimate.result import Group
from kakite.audiences.settings import SharesSettings
from kakite.audiences.summarise import summarise
from kakite.library.arguments import Data, raise_problem, read_arguments
from kakite.library.result import Result, Rows


@dataclass(frozen=True, repr=False)
class SharesResult(Result):
    """`groups` are as in the command's JSON."""

    groups: list[Group]
    _settings: SharesSettings

    def to_csv(self) -> str:
        """No cell is a formula. For Excel, write it with the encoding `utf-8-sig`."""
        return render.as_csv(self.groups, self._settings.by)

    def to_json(self) -> str:
        return render.as_json(self.groups)

    def __repr__(self) -> str:
        settings = self._settings
        table = render.as_table(self.groups, settings.mean_field, settings.min_size, settings.count)
        return table.rstrip("\n")

    def _rows(self) -> Rows:
        return render.rows(self.groups, self._settings.by)


def shares(
    data: "Data | None" = None,
    *,
    on_problem: Callable[[str], None] = raise_problem,
    **settings: object,
) -> SharesResult:
    """Estimate who writes, from enriched records. The settings are `kakite shares`'.

    A record or a value that cannot be read is an error, unless `on_problem` takes the message.
    """
    checked, records = read_arguments(SharesSettings, data, settings, needs_text=False)
    # More threads would only wait for the next small matrix, each keeping a core busy.
    with threadpool_limits(1):
        return SharesResult(summarise(checked, records, on_problem), checked)
