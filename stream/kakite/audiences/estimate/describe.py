"""A level's figures as the groups of a result, without what would expose a person."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.audiences.estimate.figures import Errors, Means, Shares
from kakite.audiences.estimate.privacy import Privacy
from kakite.audiences.estimate.result import THE_REST, Figure, Group, Mark, Status
from kakite.audiences.estimate.selection import Selection, classes_of
from kakite.audiences.estimate.table import Linear
from kakite.records.labels import decades_of
from kakite.records.schema import DOMAINS, REASONS

# Under this many records, an estimate says little more than its parent's does.
FEW = 50
_MIDDLE_OF_DECADE = 5
_MARKS: dict[int, Mark] = {1: "above", 0: None, -1: "below"}

# For each field of the result, its value in each wanted group.
Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Description:
    """Of the `wanted` groups of one level. `means` are by field, and `extent` is (2, fields)."""

    shares: Shares
    means: Mapping[str, Means]
    extent: Floats
    privacy: Privacy
    audiences: Mapping[str, Selection]
    wanted: Ints

    def groups(self) -> list[Group]:
        sums, layout = self.shares.sample.sums[self.wanted], self.shares.sample.axes.layout
        columns: Columns = {
            "records": _whole_numbers(sums["records"]),
            "domain": _named(DOMAINS, sums["domains"]),
            "attributes": _rows({x: self._attribute(at) for at, x in enumerate(layout.classes)}),
        }
        if self.audiences:
            shown = self._means_shown()
            columns["audiences"] = _rows(
                {
                    spec: _rows(self._size(writers) | self._figures(writers, shown[spec]))
                    for spec, writers in self.audiences.items()
                }
            )
            columns["comparisons"] = list(map(list, zip(*self._comparisons(shown), strict=True)))
        return cast(list[Group], _rows(columns))

    def _attribute(self, at: int) -> list[dict[str, Any]]:
        sums, layout = self.shares.sample.sums, self.shares.sample.axes.layout
        names = list(layout.classes.values())[at]
        classes = classes_of(at, len(names))
        enough = self.privacy.allows(self.shares.sample, sums["records"])[self.wanted]
        reasons = _named(REASONS, sums["reasons"][self.wanted, at])
        columns: Columns = {
            **self._size(classes[0]),
            "abstained": [x if shown else None for x, shown in zip(reasons, enough, strict=True)],
            "classes": _rows(
                {
                    name: _rows(self._figures(writers, self._large_means(writers)))
                    for name, writers in zip(names, classes, strict=True)
                }
            ),
        }
        if starts := decades_of(names):
            middles = np.r_[np.convolve(starts, [0.5, 0.5])[1:-1], starts[-1] + _MIDDLE_OF_DECADE]
            age, shown = self.shares.of(Selection({at: middles})), self._shown(classes[0])
            columns["mean_age"] = self._intervals(age, self.shares.alone, middles[[0, -1]], shown)
        return _rows(columns)

    def _size(self, writers: Selection) -> Columns:
        known, declared = (each[self.wanted] for each in self.shares.sample.size(writers))
        few = (known < FEW) & (declared < known)
        status: list[Status] = np.where(
            self._shown(writers)[self.wanted], np.where(few, "few", "ok"), "withheld"
        ).tolist()
        return {
            "status": status,
            "known": _whole_numbers(known),
            "declared": _whole_numbers(declared),
        }

    def _figures(self, writers: Selection, means_shown: Sequence[Mask]) -> Columns:
        shares, shown = self.shares, self._shown(writers)
        columns: Columns = {
            "share": self._intervals(shares.of(writers), shares.alone, (0, 1), shown)
        }
        if gap := shares.gap(writers):
            columns["gap"] = self._intervals(gap, shares.apart, (-1, 1), shown)
            columns["mark"] = self._marks(gap, shares.apart, shown)
        figures: Columns = {}
        marks: Columns = {}
        for (field, means), extent, own in zip(
            self.means.items(), self.extent.T, means_shown, strict=True
        ):
            figures[field] = self._intervals(means.of(writers), means.alone, extent, own)
            if gap := means.gap(writers):
                marks[field] = self._marks(gap, means.apart, own)
        return columns | _by_field("mean", figures) | _by_field("mean_mark", marks)

    def _comparisons(self, means_shown: Mapping[str, list[Mask]]) -> Iterator[list[dict[str, Any]]]:
        """The first audience against each of the others, and against the rest."""
        (first, writers), *others = self.audiences.items()
        shares, count = self.shares, len(self.wanted)
        for second, against in [*others, (THE_REST, writers.rest)]:
            difference = shares.of(writers) - shares.of(against)
            # An audience's own share already says how large the rest is.
            shown = self._shown(writers) & self._shown(against) & (second != THE_REST)
            figures: Columns = {}
            marks: Columns = {}
            for at, (field, means) in enumerate(self.means.items()):
                lead, reach = (
                    means.of(writers) - means.of(against),
                    float(np.ptp(self.extent[:, at])),
                )
                both = means_shown[first][at] & means_shown[second][at]
                figures[field] = self._intervals(lead, means.alone, (-reach, reach), both)
                marks[field] = self._marks(lead, means.alone, both)
            columns: Columns = {
                "first": [first] * count,
                "second": [second] * count,
                "share": self._intervals(difference, shares.alone, (-1, 1), shown),
            }
            yield _rows(columns | _by_field("mean", figures) | _by_field("mean_mark", marks))

    def _shown(self, writers: Selection) -> Mask:
        sample = self.shares.sample
        return self.privacy.allows(sample, sample.size(writers)[0])

    def _large_means(self, writers: Selection) -> list[Mask]:
        """For each mean field, where the mean of these writers stands for enough records."""
        return [self.privacy.allows_mean(each.shares, writers) for each in self.means.values()]

    def _means_shown(self) -> dict[str, list[Mask]]:
        """The same for each audience and the rest, where it also gives no other writers away."""
        shape = self.shares.sample.axes.layout.shape
        shown = [each for at, count in enumerate(shape) for each in classes_of(at, count)]
        first, found = next(iter(self.audiences.values())), {}
        for spec, writers in {**self.audiences, THE_REST: first.rest}.items():
            # The first audience and the rest add up to everyone.
            told = first.everyone if writers.inverted else writers
            found[spec] = [
                large & self.privacy.keeps_apart(means.shares, told, () if told.is_class else shown)
                for means, large in zip(
                    self.means.values(), self._large_means(writers), strict=True
                )
            ]
            shown.append(told)
        return found

    def _intervals(
        self, estimate: Linear, errors: Errors, extent: Iterable[float], shown: Mask
    ) -> list[Figure | None]:
        least, most = extent
        value, margin = np.clip(estimate.value, least, most), errors.margin(estimate)
        ends = np.clip([value, value - margin, value + margin], least, most).round(4) + 0.0
        rows = zip(shown[self.wanted].tolist(), *ends[:, self.wanted].tolist(), strict=True)
        return [
            {"value": value, "low": low, "high": high} if told else None
            for told, value, low, high in rows
        ]

    def _marks(self, difference: Linear, errors: Errors, shown: Mask) -> list[Mark]:
        return [_MARKS[sign] for sign in (errors.sign(difference) * shown)[self.wanted].tolist()]


def _by_field(name: str, columns: Columns) -> Columns:
    """The first mean field's column under `name`; and if there are several, all in the plural."""
    first = dict(zip([name], columns.values(), strict=False))
    return first | {f"{name}s": _rows(columns)} if len(columns) > 1 else first


def _rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _named(names: Sequence[str], counts: Floats) -> list[dict[str, int]]:
    return _rows(dict(zip(names, map(_whole_numbers, counts.T), strict=True)))


def _whole_numbers(counts: Floats) -> list[int]:
    return list(map(round, counts.tolist()))
