"""Records as Kafka's batches.

kafka-python lays a record out a byte at a time, which takes over twice as long as joining its
parts. So the records are laid out here, and the library adds each batch's header and compression.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from kafka.record.default_records import DefaultRecordBatchBuilder
from kafka.record.memory_records import MemoryRecordsBuilder
from kafka.record.util import encode_varint

from kakite.kafka.client.batches import Headers

Message = tuple[int, bytes | None, bytes | None, Headers]  # timestamp, key, value, headers

_RECORD_FORMAT = 2
_NO_ATTRIBUTES = b"\0"
_NULL = (b"\1",)  # a length of -1


def size_of(message: Message) -> int:
    """At most this many bytes hold the message in a batch of its own."""
    size: int = DefaultRecordBatchBuilder.estimate_size_in_bytes(*message[1:])
    return size


def pack(messages: Sequence[Message], max_bytes: int, codec: int) -> Iterator[MemoryRecordsBuilder]:
    """Batches of up to `max_bytes` before compression. A larger message has one to itself."""
    start = 0
    while start < len(messages):
        records = MemoryRecordsBuilder(_RECORD_FORMAT, codec, max_bytes)
        builder, first_timestamp, count = records._builder, messages[start][0], 0
        for at in range(start, len(messages)):
            record = _record(messages[at], count, first_timestamp)
            if count and len(builder._buffer) + len(record) > max_bytes:
                break
            builder._buffer += record
            count += 1
        builder._first_timestamp = first_timestamp
        builder._max_timestamp = max([each[0] for each in messages[start : start + count]])
        builder._num_records, builder._last_offset = count, count - 1
        records.skip(count)
        yield records
        start += count


def _record(message: Message, offset: int, first_timestamp: int) -> bytes:
    timestamp, key, value, headers = message
    parts = [_NO_ATTRIBUTES, _varint(timestamp - first_timestamp), _varint(offset)]
    parts += _NULL if key is None else (_varint(len(key)), key)
    parts += _NULL if value is None else (_varint(len(value)), value)
    parts.append(_varint(len(headers)))
    for name, content in headers:
        parts += _varint(len(spelled := name.encode())), spelled
        parts += _NULL if content is None else (_varint(len(content)), content)
    body = b"".join(parts)
    return _varint(len(body)) + body


@lru_cache(maxsize=2**13)
def _varint(number: int) -> bytes:
    written = bytearray()
    encode_varint(number, written.append)
    return bytes(written)
