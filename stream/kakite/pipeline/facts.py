"""Reading what records say besides their texts. Only hashes of keys, ids and context go on."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from kakite.arrays import Ints
from kakite.mix.evidence import Facts, hashed, hashed_context
from kakite.pipeline.settings import PipelineSettings
from kakite.records.categories import category_at, identifier_at

Records = Sequence[Mapping[str, Any]]
# The key of each message, where there are messages.
MessageKeys = Sequence[bytes | None] | None


def read_facts(
    records: Records, settings: PipelineSettings, declared: Ints, keys: MessageKeys = None
) -> Facts:
    key, writer = np.zeros((2, len(records)), np.uint32)
    if settings.key_field:
        keys = _values(records, settings.key_field, category_at)
    if keys:
        key[:] = list(map(hashed, keys))
    if settings.writer_field and not settings.remember_writers:  # the memory numbers them
        writer[:] = list(map(hashed, _values(records, settings.writer_field, identifier_at)))
    return Facts(declared, key, writer, read_context(records, settings.context_paths))


def read_context(records: Records, paths: Sequence[str]) -> Ints:
    """`Facts.context` alone."""
    context = np.zeros((len(records), len(paths)), np.uint32)
    for column, path in enumerate(paths):
        context[:, column] = hashed_context(path, _values(records, path, category_at))
    return context


def _values(
    records: Records, path: str, read: Callable[[Mapping[str, Any], str], str | None]
) -> list[bytes]:
    return [(read(record, path) or "").encode(errors="replace") for record in records]
