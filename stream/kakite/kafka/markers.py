"""A repair to kafka-python 3.0's consumer.

Compaction can leave a transaction's marker as a batch with no record in it. Kafka's own client
passes over such a batch; this one raises, at every attempt, so a compacted topic that is written
in transactions, as the state topic is, sooner or later cannot be read at all.
"""

from kafka.consumer.fetcher import Fetcher
from kafka.record.default_records import DefaultRecordBatch


def holds_abort_marker(_: object, batch: DefaultRecordBatch) -> bool:
    return bool(batch.is_control_batch and batch.records_count and next(batch).abort)


def tolerate_emptied_markers() -> None:
    Fetcher.PartitionRecords._contains_abort_marker = holds_abort_marker
