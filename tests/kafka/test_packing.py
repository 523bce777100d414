from hypothesis import given
from hypothesis import strategies as st
from kafka.record.memory_records import MemoryRecordsBuilder

from kakite.kafka.client.packing import pack

nullable = st.none() | st.binary(max_size=200)
messages = st.tuples(
    st.integers(0, 2**50), nullable, nullable, st.lists(st.tuples(st.text(), nullable), max_size=3)
)


def by_the_library(records, max_bytes, codec):
    batches = []
    for record in records:
        if not batches or batches[-1].append(*record) is None:
            batches.append(MemoryRecordsBuilder(2, codec, max_bytes))
            batches[-1].append(*record)
    return batches


def closed(batch):
    batch.close()
    return batch.next_offset(), batch.buffer()


# Not gzip, whose header holds the time.
@given(st.lists(messages, max_size=20), st.integers(1, 3000), st.sampled_from([0, 2, 3, 4]))
def test_batches_are_the_librarys_own_byte_for_byte(records, max_bytes, codec):
    ours, theirs = (each(records, max_bytes, codec) for each in (pack, by_the_library))
    assert list(map(closed, ours)) == list(map(closed, theirs))
