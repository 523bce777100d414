"""A classifier around a file or a topic, as a competent engineer would write it instead of kakite.

`python -m benchmarks.speed.peers NAME MODEL ARGUMENT...` runs one until it is stopped. The peers
do less than kakite: no abstention, prior, source headers or dead letters.
"""

import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.speed.classifiers import CLASSES, Record, load

BATCH = 1000


def _enricher(model: str) -> Callable[[list[Record]], list[Record]]:
    classify = load(Path(model))

    def enrich(records: list[Record]) -> list[Record]:
        estimates = classify([record["text"] for record in records])
        for (name, classes), p in zip(CLASSES.items(), estimates, strict=True):
            key = f"{name}_p"
            for record, own in zip(records, p.astype(float).round(4).tolist(), strict=True):
                record[key] = dict(zip(classes, own, strict=True))
        return records

    return enrich


def offline(model: str, path: str) -> None:
    """A file in, standard output out."""
    enrich = _enricher(model)
    with Path(path).open("rb") as lines:
        while records := [orjson.loads(line) for line in islice(lines, BATCH)]:
            sys.stdout.buffer.write(b"\n".join(map(orjson.dumps, enrich(records))) + b"\n")


def confluent(model: str, servers: str, source: str, target: str) -> None:
    """confluent-kafka in transactions."""
    from confluent_kafka import Consumer, Producer

    enrich = _enricher(model)
    reading = {"group.id": target, "auto.offset.reset": "earliest", "enable.auto.commit": False}
    consumer = Consumer({"bootstrap.servers": servers, "fetch.queue.backoff.ms": 10, **reading})
    producer = Producer({"bootstrap.servers": servers, "transactional.id": target})
    consumer.subscribe([source])
    producer.init_transactions()
    while True:
        if messages := consumer.consume(BATCH, 0.5):
            records = enrich([orjson.loads(message.value()) for message in messages])
            producer.begin_transaction()
            for message, record in zip(messages, records, strict=True):
                producer.produce(target, orjson.dumps(record), message.key(), message.partition())
            positions = consumer.position(consumer.assignment())
            producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
            producer.commit_transaction()


def quix(model: str, servers: str, source: str, target: str) -> None:
    """Quix Streams, exactly once. It pays for a window in order to batch the records of a key."""
    from quixstreams import Application
    from quixstreams.dataframe.windows import Collect

    enrich = _enricher(model)
    app = Application(
        broker_address=servers,
        consumer_group=target,
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        commit_every=BATCH,
        state_dir=Path(model).with_name(target),
        loglevel="ERROR",
    )
    windows = app.dataframe(app.topic(source)).tumbling_count_window(BATCH)
    batches = windows.agg(records=Collect()).final()
    batches.apply(lambda window: enrich(window["records"]), expand=True).to_topic(app.topic(target))
    app.run()


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (offline, confluent, quix)}
    peers[sys.argv[1]](*sys.argv[2:])
