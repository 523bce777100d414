"""A worker's three clients, which are opened, and after any error replaced, together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from kafka import ConsumerGroupMetadata, KafkaAdminClient, KafkaConsumer
from kafka.errors import LogTruncationError, NoOffsetForPartitionError, OffsetOutOfRangeError
from kafka.structs import MemberState

from kakite.kafka.assignor import EvenAssignor
from kakite.kafka.claims import owner
from kakite.kafka.clients import open_admin, open_consumer, open_producer
from kakite.kafka.read import Polled
from kakite.kafka.settings import RunSettings
from kakite.kafka.topics import readable_partitions
from kakite.kafka.transactions import Transactions

POLL_MS = 1_000
LEAVE_MS = 3_000


@dataclass(frozen=True)
class Connection:
    admin: KafkaAdminClient
    consumer: KafkaConsumer
    transactions: Transactions

    def poll(self) -> tuple[Polled | None, ConsumerGroupMetadata | None]:
        """Records, or None if the consumer must be told where to read; and our place in the group.

        The broker refuses a commit from an old generation, so it is the generation of the poll
        that must go with the records. Outside the group there is none, and nothing is fenced.
        """
        try:
            polled = self.consumer.poll(POLL_MS)
        except (NoOffsetForPartitionError, OffsetOutOfRangeError, LogTruncationError):
            polled = None
        group = self.consumer.group_metadata()
        joined = group.state == MemberState.STABLE and group.generation_id >= 0
        return polled, group if joined else None


@contextmanager
def connect(settings: RunSettings, transactional_id: str) -> Iterator[Connection]:
    with ExitStack() as stack:
        admin = stack.enter_context(open_admin(settings))
        readable_partitions(admin, settings.input_topic)  # an input may have been deleted
        assignor = EvenAssignor(owner(settings))
        consumer = open_consumer(
            settings, group_id=settings.group, partition_assignment_strategy=[assignor]
        )
        stack.callback(consumer.close, timeout_ms=LEAVE_MS)
        transactions = Transactions(open_producer(settings, transactional_id))
        stack.callback(transactions.close)
        transactions.start([settings.output_topic, settings.dead_letters, settings.state])
        consumer.subscribe(settings.input_topic)
        yield Connection(admin, consumer, transactions)
