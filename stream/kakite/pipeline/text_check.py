"""Tells a stream that kakite cannot read at all from one with some bad records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from kakite.pipeline.fields import has_any
from kakite.pipeline.records import Record, Rejected, parse

ENOUGH = 20

_NAMES_SHOWN = 30
_NAME_LENGTH = 60
_NAME_DEPTH = 3


class TextCheck:
    """Passes for good at the first record that has a text field, even a null or empty one."""

    def __init__(self, paths: Sequence[str], passed: bool = False) -> None:
        self.paths = paths
        self.passed = passed
        self._causes: Counter[str] = Counter()
        self._fields: dict[str, None] = {}

    @property
    def misses(self) -> int:
        return self._causes.total()

    @property
    def finding(self) -> str:
        """What went wrong, after at least one miss."""
        [(cause, _)] = self._causes.most_common(1)
        return (
            f"none of the first {self.misses} records has the text field "
            f"{' or '.join(self.paths)}. Likely cause: {cause}. "
            f"Fields seen: {', '.join(islice(self._fields, _NAMES_SHOWN)) or 'none'}"
        )

    def inspect(self, value: bytes) -> None:
        record = parse(value)
        if not isinstance(record, Rejected) and has_any(record, self.paths):
            self.passed = True
        elif self.misses >= ENOUGH:
            return
        elif isinstance(record, Rejected):
            self._causes[_likely_cause(value, record)] += 1
        else:
            self._causes["a wrong --text-field"] += 1
            names = islice(_field_names(record, _NAME_DEPTH), _NAMES_SHOWN)
            self._fields |= dict.fromkeys(repr(name[:_NAME_LENGTH])[1:-1] for name in names)


def _likely_cause(value: bytes, rejected: Rejected) -> str:
    text = value.decode(errors="replace")
    if text.lstrip("\ufeff \t\r\n").startswith(("{", "}", "[", '"')):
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
