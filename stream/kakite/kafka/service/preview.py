"""`--dry-run`: the next records as they would be published, with the cluster left as it is."""

from collections.abc import Iterator

import orjson
from kafka import KafkaAdminClient

from kakite.kafka.client.batches import ConsumedRecord
from kakite.kafka.client.clients import open_admin, open_consumer
from kakite.kafka.client.failures import explained
from kakite.kafka.client.identity import topic_ids
from kakite.kafka.client.read import read_between
from kakite.kafka.client.topics import count_partitions
from kakite.kafka.service.bounds import Bounds
from kakite.kafka.service.codec import open_codec
from kakite.kafka.service.destinations import describe_writers
from kakite.kafka.service.messages import enrich
from kakite.kafka.service.partitions import resume
from kakite.kafka.service.replay import open_replay
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.startup_check import StartupCheck
from kakite.kafka.service.superseded import find_superseded
from kakite.kafka.service.writers.keying import report_keying
from kakite.kafka.service.writers.memories import Owned, open_memories
from kakite.pipeline.enrichment import Enrichment
from kakite.pipeline.pipeline import Pipeline
from kakite.records.codecs.reading import as_json, read_records
from kakite.records.codecs.splicing import SplicingCodec
from kakite.records.field_check import FieldCheck
from kakite.records.record import Rejected, Value
from kakite.records.registry.settings import REGISTRY_FORMATS


def preview(settings: RunSettings, pipeline: Pipeline, count: int) -> Iterator[bytes]:
    """A JSON object for each of the next `count` records, or for as many as there are."""
    enrichment = Enrichment(pipeline, codec := open_codec(settings))
    fields = FieldCheck(pipeline.asked)
    with (
        explained(settings),
        open_admin(settings) as admin,
        open_replay(settings, admin, find_superseded(admin, settings)) as replay,
    ):
        bounds, ids = Bounds.resolve(admin, settings), topic_ids(admin, settings.input_topic)
        # A consumer that never subscribes can read the group's offsets without joining it.
        with open_consumer(settings, group_id=settings.group) as group:
            owned = resume(admin, group, settings, pipeline, bounds.ends, bounds, ids)
        if settings.remember_writers:
            report_keying(settings, enrichment, bounds)
            _restore_writers(settings, admin, owned)
        check = StartupCheck(settings, enrichment, admin)
        starts = {partition: progress.start for partition, progress in owned.items()}
        for polled in read_between(settings, starts, bounds.ends):
            if replay:
                polled = {at: list(map(replay.follow, each[:count])) for at, each in polled.items()}
            check.inspect_poll(polled)
            for source, records in polled.items():
                batch = owned[source].tracker, records[:count]
                enriched = enrich(enrichment, [batch], settings.format)
                fields.add(enriched.census)
                [results] = enriched.outputs
                if settings.format in REGISTRY_FORMATS and isinstance(codec, SplicingCodec):
                    results = list(map(as_json, read_records(codec.framing, results)))
                yield from map(_show, records, results)
                count -= len(results)
            if not count:
                break
    check.conclude()
    fields.close()


def _restore_writers(settings: RunSettings, admin: KafkaAdminClient, owned: Owned) -> None:
    with open_memories(settings, admin) as memories:
        exists = count_partitions(admin, settings.writers, needs=())
        if memories and exists and (topic := describe_writers(admin, settings)):
            memories.take_up(owned, topic)
            while memories.restoring:
                memories.restore_some()


def _show(record: ConsumedRecord, result: Value) -> bytes:
    place = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
    if result is None:
        return orjson.dumps({"tombstone": place})
    if isinstance(result, Rejected):
        return orjson.dumps(
            {"dead_letter": place | {"cause": result.cause, "message": result.message}}
        )
    return result
