"""`kakite.adapt`, which `kakite adapt` prints."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kakite.adaptation.account import account
from kakite.adaptation.adapt import Adapted, Change
from kakite.adaptation.job import adapt_bundle
from kakite.adaptation.settings import AdaptSettings
from kakite.library.arguments import Data, log_note, read_arguments
from kakite.library.result import Result, Rows

_HEADER = ("attribute", "class", "method", "labels", "old_prior", "old_p", "prior", "prior_error")


@dataclass(frozen=True, repr=False, eq=False)
class AdaptResult(Result):
    """`output` is the new bundle, which any `model` setting takes."""

    output: Path
    _adapted: Adapted

    @property
    def attributes(self) -> dict[str, Change]:
        names = (attribute.name for attribute in self._adapted.model.attributes)
        return dict(zip(names, self._adapted.changes, strict=True))

    def __repr__(self) -> str:
        return "\n".join([*account(self._adapted), f"wrote {self.output}"])

    def _rows(self) -> Rows:
        rows = (
            (old.name, name, change.method, change.labels, *shares)
            for old, change in zip(
                self._adapted.given.attributes, self._adapted.changes, strict=True
            )
            for name, *shares in zip(
                old.classes, old.prior, change.old_p, change.mix, change.mix_error, strict=True
            )
        )
        return _HEADER, rows


def adapt(
    data: "Data | None" = None, *, on_note: Callable[[str], None] = log_note, **settings: object
) -> AdaptResult:
    """Make a model for your texts, and write it to `output`. The settings are `kakite adapt`'s.

    `on_note` is told what became of the rows, as soon as they are read.
    """
    checked, records = read_arguments(AdaptSettings, data, settings)
    return AdaptResult(checked.output, adapt_bundle(checked, records, on_note))
