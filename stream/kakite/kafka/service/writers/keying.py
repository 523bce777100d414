"""For the dry run: whether each writer's records are in one partition, as a memory needs them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping

from kafka import TopicPartition

from kakite.kafka.client.read import read_between
from kakite.kafka.service.bounds import Bounds
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.values import values_of
from kakite.pipeline.enrichment import Enrichment
from kakite.writers.ids import id_at

log = logging.getLogger(__name__)

SAMPLE = 20_000
# So many returning writers do not each stay in one partition by chance.
ENOUGH = 10
ADVICE = (
    "each partition has a memory of its own, so their texts in the others are no evidence. "
    "To use all of them, give one topic the writer's id as its key"
)


def report_keying(settings: RunSettings, enrichment: Enrichment, bounds: Bounds) -> None:
    """Judges by the latest records of each partition."""
    if len(bounds.ends) == 1:
        log.info("the input has one partition, so all of a writer's texts are remembered together")
        return
    share = max(SAMPLE // len(bounds.ends), 1)
    starts = {at: max(bounds.firsts[at], end - share) for at, end in bounds.ends.items()}
    places: defaultdict[bytes, Counter[TopicPartition]] = defaultdict(Counter)
    keys_are_ids = True
    for polled in read_between(settings, starts, bounds.ends):
        for source, records in polled.items():
            rows, _ = enrichment.decode(values_of(records, settings.format))
            for record, row in zip(records, rows, strict=True):
                if isinstance(row, Mapping) and (name := id_at(row, settings.writer_field or "")):
                    places[name][source] += 1
                    keys_are_ids &= record.key == name
    returning = [each for each in places.values() if each.total() > 1]
    scattered = sum(len(each) > 1 for each in returning)
    counts = {"writers": len(places), "returning": len(returning)}
    if scattered:
        details = counts | {"in_several_partitions": scattered, "advice": ADVICE}
        log.warning("the input is not keyed by writer", extra=details)
    elif places and (keys_are_ids or len(returning) >= ENOUGH):
        log.info("the input is keyed by writer", extra=counts)
    else:
        log.warning("too few writers return to tell if the input is keyed by writer", extra=counts)
