"""The groups of a report, as the rows that the page draws. Nothing is computed here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kakite.audiences.estimate.result import THE_REST, Figure, Figures, Group, Mark, Size, mean_of
from kakite.audiences.tally.tally import OTHERS

Json = dict[str, Any]

SHARE = "share"
MEAN = "mean:"
_UNREAD = ("not_japanese", "no_text")


@dataclass(frozen=True)
class Rows:
    """`own`, `versus` and `everyone` are specs. A measure is `SHARE`, or `MEAN` and a field."""

    own: str
    versus: str | None
    everyone: str
    mean_fields: Sequence[str]
    min_size: int

    @property
    def specs(self) -> list[str]:
        return [spec for spec in (self.own, self.versus, self.everyone) if spec]

    @property
    def measures(self) -> list[str]:
        return [SHARE, *(MEAN + field for field in self.mean_fields)]

    def row(self, group: Group) -> Json:
        own = group["audiences"][self.own]
        return label_of(group) | {
            "records": group["records"],
            "declared": own["declared"],
            "few": own["status"] == "few",
            "why": self._why_withheld(group, own),
            "abstained": {name: found["abstained"] for name, found in group["attributes"].items()},
            "measures": {measure: self._figures(group, measure) for measure in self.measures},
        }

    def mixes(self, group: Group) -> Json:
        return {
            attribute: {
                "why": self._why_withheld(group, found),
                "mean_age": found.get("mean_age"),
                "classes": {
                    name: {measure: _read(figures, measure)[0] for measure in self.measures}
                    for name, figures in found["classes"].items()
                },
            }
            for attribute, found in group["attributes"].items()
        }

    def _figures(self, group: Group, measure: str) -> Json:
        """`other` is the second audience's figure or, of a mean, everyone's."""
        own, mark = _read(group["audiences"][self.own], measure)
        beside = self.versus or (self.everyone if measure != SHARE else self.own)
        other = _read(group["audiences"][beside], measure)[0] if beside != self.own else None
        found: Json = {"own": own, "mark": mark, "other": other}
        for each in group["comparisons"] if measure != SHARE else ():
            lead, ahead = mean_of(each, measure.removeprefix(MEAN))
            if lead and each["second"] == (self.versus or THE_REST):
                found["versus"] = {"mark": ahead}
        return found

    def _why_withheld(self, group: Group, size: Size) -> str | None:
        """A group may be large, and yet have few texts that could be read."""
        if size["status"] != "withheld":
            return None
        abstained = next(iter(group["attributes"].values()))["abstained"]
        if abstained and group["records"] - sum(abstained[x] for x in _UNREAD) < self.min_size:
            return max(_UNREAD, key=abstained.__getitem__)
        return "few"


def label_of(group: Group) -> Json:
    """`name` is None for the whole, and "" for the records that have no value."""
    name = next((value or "" for value in group.get("by", {}).values()), None)
    return {"name": name, "folded": group.get("folded"), "overflow": name == OTHERS}


def _read(figures: Figures, measure: str) -> tuple[Figure | None, Mark]:
    if measure == SHARE:
        return figures["share"], figures.get("mark")
    return mean_of(figures, measure.removeprefix(MEAN))
