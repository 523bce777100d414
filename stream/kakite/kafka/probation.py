"""Stops a new deployment from committing its way through a topic that it cannot read."""

import heapq
from collections.abc import Iterable
from operator import attrgetter

from kakite.errors import KakiteError
from kakite.kafka.claims import Claim
from kakite.kafka.read import Polled
from kakite.kafka.settings import RunSettings
from kakite.pipeline.text_check import ENOUGH, TextCheck


class Probation(TextCheck):
    def __init__(self, settings: RunSettings, claims: Iterable[Claim]) -> None:
        established = any(claim.committed is not None for claim in claims)
        exempt = settings.skip_text_check or settings.format == "text"
        super().__init__(settings.text_field, passed=established or exempt)

    @property
    def failed(self) -> bool:
        return self.misses >= ENOUGH

    def inspect_poll(self, polled: Polled) -> None:
        """Look at records in the order of their arrival, until the check passes or fails."""
        for record in heapq.merge(*polled.values(), key=attrgetter("timestamp")):
            if self.passed or self.failed:
                return
            if record.value is not None:
                self.inspect(record.value)

    def conclude(self) -> None:
        """With no more records to look at: raise, if some came and none had the field."""
        if self.misses and not self.passed:
            raise KakiteError(
                f"{self.finding}. Nothing was committed. To go on regardless: --skip-text-check"
            )
        self.passed = True
