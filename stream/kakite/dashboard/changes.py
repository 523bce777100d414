"""The days on which a stream's prior moved, or its texts began or ceased to be unfamiliar."""

from collections import defaultdict

from kakite.audiences.layout import Saved
from kakite.audiences.periods import name_of, start_of
from kakite.audiences.read.rows import ParsedRows
from kakite.audiences.settings import Every
from kakite.records.schema import DOMAINS

_UNKNOWN = DOMAINS.index("unknown")


class Changes:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[int, list[int]]] = {}
        self._days: dict[int, set[str]] = defaultdict(set)

    def add(self, batch: ParsedRows, horizon: int) -> None:
        """Days up to `horizon` are not kept."""
        columns = (batch.rows[name].tolist() for name in ("day", "domain", "version"))
        for entry, day, domain, versions in zip(batch.entries, *columns, strict=True):
            old_domain, old_versions = self._latest.get(entry.stream, (domain, versions))
            self._latest[entry.stream] = domain, versions
            # The first verdict on a stream is no change in it.
            if domain != old_domain and _UNKNOWN not in (domain, old_domain):
                self._days[day].add("domain")
            if versions != old_versions:
                self._days[day].add("prior")
        for day in [day for day in self._days if day <= horizon]:
            del self._days[day]

    def saved(self) -> Saved:
        days = [(day, sorted(kinds)) for day, kinds in self._days.items()]
        return {"latest": list(self._latest.items()), "days": days}

    def restore(self, saved: Saved) -> None:
        self._latest = dict(saved["latest"])
        self._days.update((day, set(kinds)) for day, kinds in saved["days"])

    def by_period(self, every: Every) -> dict[str | None, set[str]]:
        periods: dict[str | None, set[str]] = defaultdict(set)
        for day, kinds in self._days.items():
            periods[name_of(start_of(day, every), every)] |= kinds
        return periods
