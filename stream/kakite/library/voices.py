"""`kakite.voices`, which `kakite voices` prints."""

from collections.abc import Callable
from dataclasses import dataclass

from kakite.audiences.voices import render
from kakite.audiences.voices.job import find_voices
from kakite.audiences.voices.result import TermList
from kakite.audiences.voices.settings import VoicesSettings
from kakite.library.arguments import Data, raise_problem, read_arguments
from kakite.library.result import Result, Rows


@dataclass(frozen=True, repr=False)
class VoicesResult(Result):
    """`lists` has the terms of each audience, segment and period, as in the command's JSON."""

    lists: list[TermList]
    _settings: VoicesSettings

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures should be told with them."""
        return render.notes(self.lists, self._settings)

    def to_csv(self) -> str:
        """No cell is a formula. For Excel, write it with the encoding `utf-8-sig`."""
        return render.as_csv(self.lists, self._settings.by)

    def to_json(self) -> str:
        return render.as_json(self.lists, self._settings)

    def __repr__(self) -> str:
        return render.as_table(self.lists, self._settings)

    def _rows(self) -> Rows:
        return render.rows(self.lists, self._settings.by)


def voices(
    data: "Data | None" = None,
    *,
    on_problem: Callable[[str], None] = raise_problem,
    **settings: object,
) -> VoicesResult:
    """What an audience says more than the rest. The settings are `kakite voices`'s.

    `data` is enriched. A record or a field that cannot be read is an error, unless you pass an
    `on_problem` to be told of it.
    """
    checked, records = read_arguments(VoicesSettings, data, settings)
    return VoicesResult(find_voices(checked, on_problem, records), checked)
