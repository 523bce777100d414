"""A worker's clients, which are opened, and after any error replaced, together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from kafka import ConsumerGroupMetadata, KafkaAdminClient
from kafka.errors import LogTruncationError, NoOffsetForPartitionError, OffsetOutOfRangeError

from kakite.kafka.client.assignor import EvenAssignor
from kakite.kafka.client.clients import open_admin, open_consumer, open_producer
from kakite.kafka.client.consumer import Consumer, Polled
from kakite.kafka.client.identity import check_unchanged
from kakite.kafka.client.transactions import Transactions
from kakite.kafka.service.job import Job
from kakite.kafka.service.replay import Replay, open_replay
from kakite.kafka.service.writers.memories import Memories, open_memories

POLL_MS = 1_000
LEAVE_MS = 3_000


@dataclass(frozen=True)
class Connection:
    admin: KafkaAdminClient
    consumer: Consumer
    transactions: Transactions
    replay: Replay | None
    memories: Memories | None

    def poll(self, max_bytes: int) -> tuple[Polled | None, ConsumerGroupMetadata | None]:
        """Records, or None if the consumer must be told where to read; and our place in the group.

        The broker refuses a commit from an old generation, so it is the generation of the poll
        that must go with the records. Outside the group there is none, and nothing is fenced.
        """
        restoring = self.memories and self.memories.restoring and self.consumer.membership()
        try:
            polled = self.consumer.poll_up_to_date(0 if restoring else POLL_MS, max_bytes)
        except (NoOffsetForPartitionError, OffsetOutOfRangeError, LogTruncationError):
            polled = None
        group = self.consumer.membership()
        if polled and group and self.replay:
            polled = self._follow_pointers(self.replay, polled, max_bytes)
        return polled, group

    def _follow_pointers(self, replay: Replay, polled: Polled, max_bytes: int) -> Polled:
        """The dead letters that do not fit in this batch are polled again."""
        followed = replay.follow_some(polled, max_bytes)
        for partition, letters in polled.items():
            rest = letters[len(followed.get(partition, ())) :]
            if rest and partition in self.consumer.assignment():
                self.consumer.seek(partition, rest[0].offset)
        return followed


@contextmanager
def connect(job: Job, transactional_id: str) -> Iterator[Connection]:
    settings = job.settings
    with ExitStack() as stack:
        admin = stack.enter_context(open_admin(settings))
        check_unchanged(admin, job.topic_ids)
        assignor = EvenAssignor(f"kakite:{settings.output_topic}")
        consumer = open_consumer(
            settings, group_id=settings.group, partition_assignment_strategy=[assignor]
        )
        stack.callback(consumer.close, timeout_ms=LEAVE_MS)
        transactions = Transactions(open_producer(settings, transactional_id))
        stack.callback(transactions.close)
        transactions.start(settings.written_topics)
        consumer.subscribe(settings.input_topic)
        replay = stack.enter_context(open_replay(settings, admin, job.superseded))
        memories = stack.enter_context(open_memories(settings, admin))
        yield Connection(admin, consumer, transactions, replay, memories)
