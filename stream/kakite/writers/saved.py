"""A memory's bytes, which docs/reference/formats.md describes."""

import hashlib
import struct
import zlib
from dataclasses import astuple
from functools import lru_cache

from kakite.errors import KakiteError
from kakite.mix.state import UnusableStateError, require
from kakite.model.model import Model
from kakite.writers.memory import BLOCK, CAPACITY, Memory, StreamTime
from kakite.writers.notes import Notes

FORMAT = b"kakite-writers-1\n"

_CHECKPOINT = struct.Struct("<8sIQQIHQI")
_HEAD = struct.Struct("<4sI")
_CHECKSUM = struct.Struct("<I")


def checkpoint(memory: Memory, writer_field: str) -> bytes:
    """All but the notes."""
    owner = _weights_hash(memory.model), _field_hash(writer_field)
    return _CHECKPOINT.pack(*owner, memory.notes.first, memory.notes.end, *astuple(memory.time))


def resume(memory: Memory, writer_field: str, saved: bytes) -> range:
    """Go on from a checkpoint. Gives the numbers of the notes, which are then to be put back."""
    require(len(saved) == _CHECKPOINT.size)
    weights, field, first, end, *time = _CHECKPOINT.unpack(saved)
    require(weights == _weights_hash(memory.model), "they were scored with other weights")
    require(field == _field_hash(writer_field), "their ids came from another field")
    require(0 < first <= end <= first + CAPACITY and StreamTime(*time).filled < BLOCK)
    memory.notes, memory.time = Notes(memory.notes.layout, first), StreamTime(*time)
    return range(first, end)


def pack(prior: bytes, memory: Memory, writer_field: str) -> bytes:
    """A saved prior and a whole memory, as one."""
    memory.expire()
    head = FORMAT, _HEAD.pack(memory.hasher.check, len(prior)), prior
    body = b"".join([*head, checkpoint(memory, writer_field), *memory.notes.packed()])
    return body + _CHECKSUM.pack(zlib.crc32(body))


def prior_in(saved: bytes) -> bytes:
    """The saved prior in what `pack` gave. Anything else is handed back."""
    try:
        return _parts(saved)[1]
    except UnusableStateError:
        return saved


def unpack(saved: bytes, memory: Memory, writer_field: str) -> None:
    """Fill an empty memory from what `pack` gave."""
    check, _, rest = _parts(saved)
    if check != memory.hasher.check:
        raise KakiteError("writer_key is not the key under which the state's writers were saved")
    numbers = resume(memory, writer_field, bytes(rest[: _CHECKPOINT.size]))
    size = memory.notes.layout.size
    for number, at in zip(numbers, range(_CHECKPOINT.size, len(rest), size), strict=True):
        memory.notes.put(number, bytes(rest[at : at + size]))
    memory.notes.index(numbers.stop)
    memory.expire()


def _parts(saved: bytes) -> tuple[bytes, bytes, memoryview]:
    body, start = memoryview(saved)[: -_CHECKSUM.size], len(FORMAT) + _HEAD.size
    require(saved.startswith(FORMAT), "none were saved")
    require(len(body) >= start and saved.endswith(_CHECKSUM.pack(zlib.crc32(body))))
    check, size = _HEAD.unpack_from(body, len(FORMAT))
    return check, bytes(body[start : start + size]), body[start + size :]


@lru_cache(maxsize=2)
def _weights_hash(model: Model) -> bytes:
    """Of all that a note's numbers depend on. The calibration is no part of it."""
    classes = [(attribute.name, attribute.classes) for attribute in model.attributes]
    hashed = hashlib.blake2b(repr(classes).encode(), digest_size=8)
    for array in (model.featurizer.scale, model.weights):
        hashed.update(array.astype("<f4").tobytes())
    return hashed.digest()


def _field_hash(writer_field: str) -> int:
    return zlib.crc32(writer_field.encode(errors="replace"))
