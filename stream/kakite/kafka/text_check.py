"""Stops a new deployment from committing its way through a topic that it cannot read."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter

from kakite.errors import KakiteError
from kakite.kafka.claims import Claim
from kakite.kafka.read import Polled
from kakite.kafka.settings import RunSettings
from kakite.pipeline.fields import has_any
from kakite.pipeline.records import Record, Rejected, parse

ENOUGH = 20
NAMES_SHOWN = 30
NAME_LENGTH = 60
NAME_DEPTH = 3


class TextCheck:
    def __init__(self, settings: RunSettings, claims: Iterable[Claim]) -> None:
        established = any(claim.committed is not None for claim in claims)
        self.passed = established or settings.skip_text_check or settings.format == "text"
        self._paths = settings.text_field
        self._causes: Counter[str] = Counter()
        self._fields: dict[str, None] = {}

    @property
    def misses(self) -> int:
        return self._causes.total()

    @property
    def failed(self) -> bool:
        return self.misses >= ENOUGH

    def inspect(self, polled: Polled) -> None:
        """Look at records in the order of their arrival, until the check passes or fails."""
        for record in heapq.merge(*polled.values(), key=attrgetter("timestamp")):
            if self.passed or self.failed:
                return
            if record.value is not None:
                self._inspect(record.value)

    def conclude(self) -> None:
        """With no more records to look at: raise, if some came and none had the field."""
        if self.passed or not self.misses:
            self.passed = True
            return
        [(cause, _)] = self._causes.most_common(1)
        raise KakiteError(
            f"none of the first {self.misses} records has the text field "
            f"{' or '.join(self._paths)}, so nothing was committed. Likely cause: {cause}. "
            f"Fields seen: {', '.join(islice(self._fields, NAMES_SHOWN)) or 'none'}. "
            "If this is expected, pass --skip-text-check"
        )

    def _inspect(self, value: bytes) -> None:
        record = parse(value)
        if isinstance(record, Rejected):
            self._causes[_likely_cause(value, record)] += 1
        elif has_any(record, self._paths):
            self.passed = True
        else:
            self._causes["a wrong --text-field"] += 1
            names = islice(_field_names(record, NAME_DEPTH), NAMES_SHOWN)
            self._fields |= dict.fromkeys(repr(name[:NAME_LENGTH])[1:-1] for name in names)


def _likely_cause(value: bytes, rejected: Rejected) -> str:
    text = value.decode(errors="replace")
    if text.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
        return f"values that are not sound JSON objects ({rejected.message})"
    if "\ufffd" in text or any(character < "\t" for character in text):
        return "binary values such as Avro or Protobuf; kakite reads JSON or plain text in UTF-8"
    return "plain text, which needs --format text"


def _field_names(record: Record, depth: int) -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict) and value and depth > 1:
            yield from (f"{name}.{inner}" for inner in _field_names(value, depth - 1))
        else:
            yield name
