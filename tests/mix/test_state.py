import gc
import logging
import struct
import tracemalloc
import zlib
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.mix.evidence import gather
from kakite.mix.state import FORMAT
from kakite.records.estimates import Prior
from tests.mix.world import PET, World, write

# Two changes of mix, one of wording, a window that overflows, labels, repeats, context, writers,
# and keys that come and go.
_TEXTS = write(3000, pet=(0.15, 0.85)) + write(700, pet=(0.9, 0.1)) + write(900, reworded=0.3)
_ROW = np.arange(4600)
_TEXTS = _TEXTS.declaring(every=7).saying(
    context=np.column_stack([1 + _TEXTS.labels[:, 1], 2**24 + _ROW]),
    writer=1 + _ROW * (_ROW % 11 > 0),
    key=np.where(_ROW % 4, 0, 77 + _ROW // 1700),
)
EVENTFUL = _TEXTS[np.insert(_ROW, np.arange(0, 4600, 13), 5)]
AFTERWARDS = EVENTFUL[:700]


def published(world, tracker, texts):
    made = world.read(tracker, texts)
    columns = [made.p, *(np.c_[x.verdict, x.first, x.last] for x in made.decisions)]
    beliefs = [(made.beliefs[at], *x) for at, x in zip(made.belief, made.prior, strict=True)]
    return list(zip(beliefs, np.hstack(columns).tolist(), strict=True))


@pytest.fixture(scope="module")
def oracle(world):
    tracker = world.tracker()
    rows = published(world, tracker, EVENTFUL)
    assert len({belief for belief, _ in rows}) > 30
    return rows, tracker.save()


@settings(derandomize=True, max_examples=25, deadline=None)
@given(cuts=st.lists(st.integers(0, len(EVENTFUL)), max_size=30), restart=st.booleans())
def test_batching_and_restarts_change_nothing(world, oracle, cuts, restart):
    tracker, rows = world.tracker(), []
    for start, stop in pairwise([0, *sorted(cuts), len(EVENTFUL)]):
        rows += published(world, tracker, EVENTFUL[start:stop])
        if restart:
            tracker = world.tracker(tracker.save())
    assert (rows, tracker.save()) == oracle


def test_a_restart_after_every_single_record_changes_nothing(world, oracle):
    tracker, rows = world.tracker(), []
    for row in range(800):
        rows += published(world, tracker, EVENTFUL[row : row + 1])
        tracker = world.tracker(tracker.save())
    assert rows == oracle[0][:800]


def test_state_and_memory_stay_bounded(world):
    logging.disable()
    evidence = gather(world.model, write(5000).scores)
    tracker, held = world.tracker(), []
    tracemalloc.start()
    try:
        for _ in range(10):
            tracker.observe(evidence)
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
            assert len(tracker.save()) < 20_000
    finally:
        tracemalloc.stop()
        logging.disable(logging.NOTSET)
    assert tracker.records == 50_000
    assert max(held[5:]) < max(held[:5]) + 10_000


def test_state_of_another_model_is_set_aside(oracle, caplog):
    other = World(texts=500, name="pets-2")
    assert other.tracker(oracle[1]).save() == other.tracker().save()
    (line,) = caplog.records
    assert (line.message, line.reason) == (
        "saved prior set aside",
        "it was saved under another model",
    )


@pytest.mark.parametrize("saved", [b"", b"{}", FORMAT, b"kakite-priors-3\n" + bytes(3000)])
def test_state_in_another_format_is_set_aside(world, saved, caplog):
    assert world.tracker(saved).save() == world.tracker().save()
    assert [line.message for line in caplog.records] == ["saved prior set aside"]


def test_new_settings_apply_at_once_and_keep_the_evidence(world):
    tracker = world.tracker()
    world.feed(tracker, write(2000, pet=(0.15, 0.85)))
    moved = tracker.belief.priors[0]
    fixed = world.tracker(tracker.save(), fixed=True)
    assert fixed.belief.priors[0] == Prior(PET.prior, moved.version + 1)
    assert world.tracker(fixed.save()).belief.priors[0].mix == pytest.approx(moved.mix, abs=0.04)


def test_a_new_precision_target_applies_at_once(world):
    tracker, texts = world.tracker(), write(50)
    world.feed(tracker, write(2050))
    strict = world.tracker(tracker.save(), targets=[(0.95, 0.95), (0.8,) * 3])
    loose, few = (world.read(each, texts).decisions[0].verdict >= 0 for each in (tracker, strict))
    assert few.sum() < loose.sum() / 2


def test_a_new_starting_prior_replaces_one_that_has_seen_no_evidence(world):
    tracker = world.tracker(world.tracker().save(), start={"pet": (0.3, 0.7)})
    assert tracker.belief.priors[0] == Prior((0.3, 0.7), 1)


# Half of the edits fall on the head, where the counts are.
edits = st.lists(
    st.tuples(st.integers(0, 80) | st.integers(0, 30_000), st.integers(0, 255)), max_size=4
)


def edited(saved, changes):
    damaged = bytearray(saved)
    for place, byte in changes:
        damaged[place % len(damaged)] = byte
    return bytes(damaged)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(changes=edits, keep=st.none() | st.integers(0, 30_000))
def test_damaged_state_is_set_aside(world, oracle, changes, keep):
    damaged = edited(oracle[1], changes)[:keep]
    expected = damaged if damaged == oracle[1] else world.tracker().save()
    assert world.tracker(damaged).save() == expected


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=150, deadline=None)
@given(changes=edits)
def test_nonsense_with_a_good_checksum_never_stops_the_stream(world, oracle, changes):
    body = edited(oracle[1][:-4], changes)
    tracker = world.tracker(body + struct.pack("<I", zlib.crc32(body)))
    for belief in set(world.feed(tracker, AFTERWARDS)):
        for prior in belief.priors:
            assert min(prior.mix) > 0
            assert sum(prior.mix) == pytest.approx(1)
    assert world.tracker(tracker.save()).save() == tracker.save()
