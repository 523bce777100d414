"""The records in one of Kafka's batches, read in bounded memory whatever the batch holds.

kafka-python unpacks a batch whole, however large it turns out to be, and raises at a header name
that is not UTF-8. Either would stop a reader at that offset for good.
"""

import gzip
import io
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import cramjam
import lz4.frame
import zstandard
from kafka import TopicPartition
from kafka.record.default_records import DefaultRecordBatch
from kafka.record.util import decode_varint

from kakite.records.record import Rejected, Value

Headers = list[tuple[str, bytes | None]]

MAX_UNPACKED_BYTES = 64 << 20
MAX_HEADERS = 10_000

BATCH_TOO_LARGE = Rejected(
    "batch_too_large",
    f"the record is in a Kafka batch that unpacks past the limit of {MAX_UNPACKED_BYTES:,} bytes; "
    "lower its producer's batch size",
)
BAD_BATCH = Rejected("bad_batch", "the record is in a Kafka batch that cannot be unpacked")
TOO_MANY_HEADERS = Rejected(
    "too_many_headers", f"the record is over the limit of {MAX_HEADERS:,} headers"
)

_JAVA_SNAPPY = b"\x82SNAPPY\0"
_UNPACKING_ERRORS = (
    *(OSError, EOFError, RuntimeError, struct.error),
    *(zlib.error, zstandard.ZstdError, cramjam.DecompressionError),
)


@dataclass(slots=True)
class ConsumedRecord:
    """A tombstone's value is None. Of a record that cannot be read, only the place is known."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: Value
    headers: Headers
    size: int  # unpacked, in bytes


def records_of(batch: DefaultRecordBatch, source: TopicPartition) -> Iterator[ConsumedRecord]:
    topic, partition = source
    if batch.magic < 2:  # written before Kafka 0.11, which had no headers
        for old in batch:
            size = len(old.key or b"") + len(old.value or b"")
            stamp = -1 if old.timestamp is None else old.timestamp
            yield ConsumedRecord(topic, partition, old.offset, stamp, old.key, old.value, [], size)
    elif isinstance(body := unpack(batch), Rejected):
        for offset in range(batch.base_offset, batch.next_offset):
            yield ConsumedRecord(topic, partition, offset, batch.max_timestamp, None, body, [], 0)
    else:
        yield from _parse(body, batch, topic, partition)


def unpack(batch: DefaultRecordBatch) -> bytes | Rejected:
    packed = bytes(memoryview(batch._buffer)[batch.HEADER_STRUCT.size :])
    try:
        match batch.compression_type:
            case batch.CODEC_NONE:
                body = packed
            case batch.CODEC_GZIP:
                body = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MAX_UNPACKED_BYTES + 1)
            case batch.CODEC_LZ4:
                body = lz4.frame.LZ4FrameFile(io.BytesIO(packed)).read(MAX_UNPACKED_BYTES + 1)
            case batch.CODEC_ZSTD:
                reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
                body = reader.read(MAX_UNPACKED_BYTES + 1)
            case batch.CODEC_SNAPPY:
                blocks = list(_snappy_blocks(packed))
                if sum(map(cramjam.snappy.decompress_raw_len, blocks)) > MAX_UNPACKED_BYTES:
                    return BATCH_TOO_LARGE
                body = b"".join(map(cramjam.snappy.decompress_raw, blocks))
            case _:
                return BAD_BATCH
    except _UNPACKING_ERRORS:
        return BAD_BATCH
    return BATCH_TOO_LARGE if len(body) > MAX_UNPACKED_BYTES else body


def _snappy_blocks(packed: bytes) -> Iterator[bytes]:
    """librdkafka writes one block. Java writes 16 bytes of header, then each block's size first."""
    if not packed.startswith(_JAVA_SNAPPY):
        yield packed
        return
    start = 16
    while start < len(packed):
        stop = start + 4 + struct.unpack_from(">I", packed, start)[0]
        yield packed[start + 4 : stop]
        start = stop


def _parse(
    body: bytes, batch: DefaultRecordBatch, topic: str, partition: int
) -> Iterator[ConsumedRecord]:
    """The broker checked this layout when it took the batch, and the checksum vouches for it."""
    base_offset, base_timestamp = batch.base_offset, batch.first_timestamp
    append_time = batch.max_timestamp if batch.timestamp_type == batch.LOG_APPEND_TIME else None
    end = 0
    for _ in range(batch.records_count):
        size, at = decode_varint(body, end)
        end = at + size
        delay, at = decode_varint(body, at + 1)  # past a byte of unused attributes
        distance, at = decode_varint(body, at)
        timestamp = base_timestamp + delay if append_time is None else append_time
        key, at = sized(body, at)
        value, at = sized(body, at)
        count, at = decode_varint(body, at)
        place = topic, partition, base_offset + distance, timestamp
        if count > MAX_HEADERS:
            yield ConsumedRecord(*place, None, TOO_MANY_HEADERS, [], size)
            continue
        headers: Headers = []
        for _ in range(count):
            name, at = sized(body, at)
            content, at = sized(body, at)
            # Kafka's own client reads such a name in the same way.
            headers.append(((name or b"").decode(errors="replace"), content))
        yield ConsumedRecord(*place, key, value, headers, size)


def sized(body: bytes, at: int) -> tuple[bytes | None, int]:
    """The bytes whose length is given at this place, and where they end."""
    length, at = decode_varint(body, at)
    return (None, at) if length < 0 else (body[at : at + length], at + length)
