"""A tracker's state, and its bytes in format 2, which docs/reference/formats.md describes."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kakite.arrays import Ints
from kakite.mix.blocks import BLOCK, LARGEST_TALLY, Columns
from kakite.mix.correction import Correction, Corrector, Targets
from kakite.mix.drift import WANDER_BLOCKS, Wander, Wording
from kakite.mix.filter import Posterior
from kakite.mix.keys import WIDTH
from kakite.mix.repeats import REMEMBERED
from kakite.model.attribute import Attribute
from kakite.model.decision import Rule
from kakite.model.model import Model
from kakite.records.estimates import Domain, Mix

FORMAT = b"kakite-priors-2\n"
DOMAINS: tuple[Domain, ...] = ("unknown", "ok", "shifted")
MIX_UNIT = 10_000
"""What a share of 1 in a prior is saved as."""
CONTEXT_UNIT = 32
"""What a gradient or an offset of 1 is kept as, in a learner."""

_UINT32 = struct.Struct("<I")


class UnusableStateError(Exception):
    """Saved state that is damaged, or belongs to another model or format."""


class Settings(NamedTuple):
    """Hashes of the settings that the state was formed under."""

    start: int
    targets: int

    @classmethod
    def of(cls, start: list[Mix], fixed: bool, targets: Targets) -> "Settings":
        return cls(*(zlib.crc32(repr(each).encode()) for each in ((start, fixed), list(targets))))


@dataclass(frozen=True)
class AudienceState:
    filled: int
    """Records in `filling`, the block that is not yet whole."""
    waited: int
    """Blocks since the last rebalance."""
    blocks: Ints
    filling: Ints
    sample: Ints
    declarers: Ints
    """(attributes, k + 1) Their summed scores less those of as many others, then their number."""
    wander: Wander
    settled: Posterior
    """The belief about the records that have left `blocks`."""
    correction: Correction

    @classmethod
    def blank(cls, corrector: Corrector) -> Self:
        block = np.zeros((1, corrector.columns.width), np.int16)
        sample = np.zeros((0, len(corrector.filter.trained) + 1), np.int8)
        declarers = np.zeros((len(corrector.filter.start), sample.shape[1]), np.int32)
        initial = corrector.filter.initial
        wander = Wander(initial.wording)
        return cls(0, 0, block[:0], block[0], sample, declarers, wander, initial, corrector.first)


@dataclass
class LearnerState:
    mix: Mix
    """The mix at the last refit."""
    sums: dict[int, list[int]]
    """By context value, the oldest first: its labels, then a gradient for each class."""
    offsets: dict[int, list[float]]
    """By context value, what it adds to each logit, as of the last refit."""
    slope_precision: float = 0.0
    slope_information: float = 0.0

    @classmethod
    def of(cls, attribute: Attribute, mix: Mix) -> Self:
        """What the bundle knows."""
        rows = [] if attribute.context is None else attribute.context.tolist()
        return cls(mix, {value: sums for value, *sums in rows}, {})


@dataclass(frozen=True)
class State:
    settings: Settings
    records: int
    drift: float
    domain: Domain
    versions: list[int]
    recent: Ints
    """The partition's last whole blocks, and then the one that is being filled."""
    texts: list[int]
    writers: list[int]
    directions: Ints
    counters: Ints
    traffic: int
    nominees: list[int]
    audiences: dict[int, AudienceState]
    """By the hash of their key. The first is that of all other records, under 0."""
    learners: list[LearnerState]

    @classmethod
    def blank(cls, corrector: Corrector, settings: Settings) -> Self:
        model = corrector.model
        return cls(
            settings=settings,
            records=0,
            drift=0.0,
            domain="unknown",
            versions=[0] * len(model.attributes),
            recent=np.zeros((1, corrector.columns.width), np.int16),
            texts=[],
            writers=[],
            directions=np.zeros((0, model.reference.axes.shape[1]), np.int8),
            counters=np.zeros(2 * WIDTH, int),
            traffic=0,
            nominees=[],
            audiences={0: AudienceState.blank(corrector)},
            learners=list(map(LearnerState.of, model.attributes, corrector.filter.start)),
        )


def encode(state: State, model: Model) -> bytes:
    head = [*state.settings, state.records, DOMAINS.index(state.domain), state.traffic]
    arrays: list[tuple[str, ArrayLike]] = [
        ("<u8", [*head, len(state.directions)]),
        ("<f8", [state.drift]),
        ("<u4", state.versions),
        ("<i2", state.recent),
        ("<u4", state.texts),
        ("<u4", state.writers),
        ("i1", state.directions),
        ("<u2", state.counters),
        ("<u4", state.nominees),
        ("<u4", list(state.audiences)),
    ]
    for audience in state.audiences.values():
        wander, settled, correction = audience.wander, audience.settled, audience.correction
        arrays += [
            ("u1", [audience.filled, audience.waited, wander.blocks]),
            ("<i2", np.vstack([audience.blocks, audience.filling])),
            ("i1", audience.sample),
            ("<i4", audience.declarers),
            ("<f8", [wander.excess]),
            ("<f8", np.append(wander.usual.position, wander.usual.sampling_variance)),
            ("<f8", np.vstack([settled.mean, settled.covariance])),
            ("<f8", np.append(settled.wording.position, settled.wording.sampling_variance)),
            ("<u2", np.rint(correction.mix * MIX_UNIT)),
            ("<f8", [correction.slope, correction.offset, correction.centre]),
            ("<f8", [each for rule in correction.rules for each in rule.thresholds]),
            ("<f8", [(rule.range_price, rule.evenness) for rule in correction.rules]),
        ]
    for learner in state.learners:
        arrays += [
            ("<f8", [learner.slope_precision, learner.slope_information]),
            ("<u2", np.rint(np.multiply(learner.mix, MIX_UNIT))),
            ("<u4", list(learner.sums)),
            ("<i2", list(learner.sums.values())),
            ("<u4", list(learner.offsets)),
            ("i1", np.multiply(list(learner.offsets.values()), CONTEXT_UNIT)),
        ]
    packed = (np.asarray(values).astype(kind).tobytes() for kind, values in arrays)
    body = b"".join([FORMAT, model_hash(model), *(_UINT32.pack(len(x)) + x for x in packed)])
    return body + _UINT32.pack(zlib.crc32(body))


def decode(saved: bytes, corrector: Corrector) -> State:
    model, columns = corrector.model, corrector.columns
    reader = _Reader(checked_body(saved, FORMAT, model))
    start, targets, records, domain, traffic, directions = reader.read("<u8", 6).tolist()
    require(domain < len(DOMAINS) and records < 2**63 and traffic <= 4 * BLOCK)
    require(directions <= REMEMBERED)
    state = State(
        settings=Settings(start, targets),
        records=records,
        drift=float(reader.floats(1, least=0)[0]),
        domain=DOMAINS[domain],
        versions=reader.read("<u4", len(model.attributes)).tolist(),
        recent=reader.read("<i2", -1, columns.width),
        texts=reader.read("<u4", -1).tolist(),
        writers=reader.read("<u4", -1).tolist(),
        directions=reader.read("i1", directions, model.reference.axes.shape[1]),
        counters=reader.read("<u2", 2 * WIDTH),
        traffic=traffic,
        nominees=reader.read("<u4", -1).tolist(),
        audiences={key: _audience(reader, corrector) for key in reader.read("<u4", -1).tolist()},
        learners=[_learner(reader, len(each.classes)) for each in model.attributes],
    )
    require(next(iter(state.audiences), None) == 0 and 0 not in state.nominees)
    require(max(state.versions) < 2**31 and could_be_sums(state.recent, records % BLOCK, columns))
    return state


def _audience(reader: "_Reader", corrector: Corrector) -> AudienceState:
    reference, columns = corrector.model.reference, corrector.columns
    k, n = len(corrector.filter.trained), len(corrector.filter.initial.mean)
    filled, waited, wandered = reader.read("u1", 3).tolist()
    rows, sample = reader.read("<i2", -1, columns.width), reader.read("i1", -1, k + 1)
    require(filled < BLOCK and could_be_sums(rows, filled, columns))
    require(((sample[:, -1] >= 0) & (sample[:, -1] < len(reference.mix))).all())
    declarers = reader.read("<i4", len(columns.classes), k + 1)
    require((declarers[:, -1] >= 0).all())
    require(wandered <= WANDER_BLOCKS)
    excess, axes = float(reader.floats(1)[0]), reference.axes.shape[1]
    wander = Wander(_wording(reader, axes), excess, wandered)
    moments = reader.floats(n + 1, n)
    settled = Posterior(moments[0], moments[1:], _wording(reader, axes))

    shares = reader.read("<u2", k).tolist()
    slope, offset, centre = reader.floats(3, k)
    require(slope.min() >= 0 and slope.max() <= 2)
    thresholds = reader.read("<f8", k).tolist()
    ranges = reader.floats(len(columns.classes), 2, least=0, most=1).tolist()
    rules = tuple(
        Rule(mix_of(shares[own]), tuple(thresholds[own]), *each)
        for own, each in zip(columns.classes, ranges, strict=True)
    )
    correction = Correction(rules, slope, offset, centre)
    return AudienceState(
        filled, waited, rows[:-1], rows[-1], sample, declarers, wander, settled, correction
    )


def _wording(reader: "_Reader", axes: int) -> Wording:
    numbers = reader.floats(axes + 1)
    require(numbers[-1] >= 0)
    return Wording(numbers[:-1], float(numbers[-1]))


def _learner(reader: "_Reader", classes: int) -> LearnerState:
    precision, information = reader.floats(2, least=-1e9, most=1e9).tolist()
    mix = mix_of(reader.read("<u2", classes).tolist())
    values = reader.read("<u4", -1).tolist()
    sums = reader.read("<i2", len(values), 1 + classes)
    require(precision >= 0 and (sums[:, 0] > 0).all())
    fitted = reader.read("<u4", -1).tolist()
    offsets = reader.read("i1", len(fitted), classes) / CONTEXT_UNIT
    return LearnerState(
        mix=mix,
        sums=dict(zip(values, sums.tolist(), strict=True)),
        offsets=dict(zip(fitted, offsets.tolist(), strict=True)),
        slope_precision=precision,
        slope_information=information,
    )


class _Reader:
    """Arrays in turn, each after its length in bytes."""

    def __init__(self, body: bytes) -> None:
        self._body, self._at = body, 0

    def read(self, kind: str, *shape: int) -> NDArray[Any]:
        try:
            start = self._at + _UINT32.size
            self._at = start + _UINT32.unpack_from(self._body, self._at)[0]
            return np.frombuffer(self._body[start : self._at], kind).reshape(shape).copy()
        except (struct.error, ValueError):
            raise UnusableStateError("it is damaged") from None

    def floats(self, *shape: int, least: float = -100, most: float = 100) -> NDArray[np.float64]:
        values = self.read("<f8", *shape)
        require(((least <= values) & (values <= most)).all())
        return values


def model_hash(model: Model) -> bytes:
    return _UINT32.pack(zlib.crc32(model.id.encode()))


def checked_body(saved: bytes, name: bytes, model: Model) -> bytes:
    """What lies between the model's hash and the checksum. Every format is framed so."""
    body, checksum = saved[: -_UINT32.size], saved[-_UINT32.size :]
    require(body.startswith(name), "it is in another format")
    require(checksum == _UINT32.pack(zlib.crc32(body)))
    require(body.startswith(name + model_hash(model)), "it was saved under another model")
    return body[len(name) + _UINT32.size :]


def mix_of(parts: Sequence[int]) -> Mix:
    require(min(parts) > 0 and sum(parts) == MIX_UNIT)
    return tuple(part / MIX_UNIT for part in parts)


def could_be_sums(rows: Ints, filled: int, columns: Columns) -> bool:
    """Whether the rows could be whole blocks, then one of `filled` records."""
    records = np.append(np.full(max(len(rows) - 1, 0), BLOCK), filled)
    return bool(
        len(rows)
        and (np.abs(rows.astype(int)) <= records[:, None] * LARGEST_TALLY).all()
        and (rows[:, columns.weight] >= records).all()
        and (rows[:, columns.scatter] >= 0).all()
        and (rows[:, columns.declared] >= 0).all()
    )


def require(condition: object, reason: str = "it is damaged") -> None:
    if not condition:
        raise UnusableStateError(reason)
