"""Records and offsets in one transaction, with a deadline.

This module reaches below kafka-python's public interface. `KafkaProducer.send` is slow, and
refuses null header values and records with neither key nor value. Its commit waits for ever, and
can succeed although a send has failed.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from kafka import (
    ConsumerGroupMetadata,
    KafkaAdminClient,
    KafkaProducer,
    OffsetAndMetadata,
    TopicPartition,
)
from kafka.errors import BrokerResponseError, KafkaError, KafkaTimeoutError
from kafka.producer.producer_batch import ProducerBatch

from kakite.errors import KakiteError
from kakite.kafka.client.packing import Message, pack
from kakite.kafka.client.topics import SAFE_MESSAGE_BYTES

# The first version of TxnOffsetCommit that names the member and its generation (KIP-447).
FENCED_COMMIT = 3


def check_fencing(admin: KafkaAdminClient) -> None:
    """By what the brokers can do, since a service that imitates Kafka has no version of it."""
    newest = {api.name: newest for api, (_, newest) in admin.api_versions().items()}
    if newest.get("TxnOffsetCommit", -1) < FENCED_COMMIT:
        raise KakiteError(
            "the brokers lack the transactions of Kafka 2.5 and later, without which a worker "
            "that the group has dropped could still commit, and publish records twice"
        )


class Transactions:
    """Good until its first error: the producer would send stale offsets in its next transaction."""

    def __init__(self, producer: KafkaProducer) -> None:
        self._producer = producer
        self._manager = producer._transaction_manager
        self._accumulator = producer._accumulator
        self._sender = producer._sender

    def start(self, topics: Iterable[str]) -> None:
        """Settle whatever an earlier producer with this id left open, and fence it."""
        for topic in topics:
            self._sender.add_topic(topic)
        try:
            self._producer.init_transactions()
        except KafkaTimeoutError:
            raise KafkaTimeoutError(
                "no broker coordinates transactions; too few are up, or the cluster is smaller "
                "than its transaction.state.log.replication.factor"
            ) from None

    def commit(
        self,
        messages: Mapping[TopicPartition, Sequence[Message]],
        max_bytes: Mapping[str, int],
        offsets: Mapping[TopicPartition, OffsetAndMetadata],
        group: ConsumerGroupMetadata,
    ) -> None:
        """Publish all or nothing. After an error, only the committed offsets tell which it was."""
        codec = self._producer.config["compression_attrs"]
        batches = [
            ProducerBatch(partition, records)
            for partition, bound in messages.items()
            for records in pack(bound, min(max_bytes[partition.topic], SAFE_MESSAGE_BYTES), codec)
        ]
        deadline = time.monotonic() + self._producer.config["transaction_timeout_ms"] / 1000
        self._producer.begin_transaction()
        # A broker takes a request that overdraws a quota, and throttles those that follow it. So
        # a very large record goes last, or it could never be committed.
        heavy = {
            x.topic_partition for x in batches if x.records.size_in_bytes() > SAFE_MESSAGE_BYTES
        }
        first = [batch for batch in batches if batch.topic_partition not in heavy]
        last = [batch for batch in batches if batch.topic_partition in heavy]
        for batch in first:
            self._enqueue(batch)
        self._await_request(self._manager.send_offsets_to_transaction(offsets, group), deadline)
        for batch in first:
            self._await_delivery(batch, deadline)
        for batch in last:
            self._enqueue(batch)
            self._sender.wakeup()
            self._await_delivery(batch, deadline)
        self._await_request(self._manager.begin_commit(), deadline)

    def close(self) -> None:
        self._sender.force_close()
        self._sender.join(timeout=1)
        with suppress(KafkaError):
            self._producer.close(timeout=0)

    def _enqueue(self, batch: ProducerBatch) -> None:
        self._manager.maybe_add_partition_to_transaction(batch.topic_partition)
        with self._accumulator._tp_lock(batch.topic_partition):
            self._accumulator._incomplete.add(batch)
            self._accumulator._batches[batch.topic_partition].append(batch)

    def _await_request(self, result: Any, deadline: float) -> None:
        self._sender.wakeup()
        if not result.wait(timeout_ms=max(0, deadline - time.monotonic()) * 1000):
            raise KafkaTimeoutError("the transaction's coordinator did not answer in time")

    def _await_delivery(self, batch: ProducerBatch, deadline: float) -> None:
        if not batch.produce_future.wait(max(0, deadline - time.monotonic())):
            raise KafkaTimeoutError(f"{batch.topic_partition.topic} did not take records in time")
        _, _, error_of_record = batch.produce_future.value
        if error_of_record is not None:
            error = error_of_record(0)
            if isinstance(error, BrokerResponseError):  # a broker's own words may quote a record
                raise type(error)(f"in writing to {batch.topic_partition.topic}")
            raise error
