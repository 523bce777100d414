"""What a competent engineer would write instead of kakite, and the floor under all of them.

`python -m benchmarks.speed.peers NAME MODEL ARGUMENT...` runs one until it is stopped. The peers
do less than kakite: no abstention, prior, source headers or dead letters.
"""

import json
import pickle
import sys
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import fugashi
import orjson

BATCH = 1000

Record = dict[str, Any]


@cache
def _tagger(options: str) -> fugashi.Tagger:
    return fugashi.Tagger(options)


def by_nodes(text: str) -> list[str]:
    return [word.surface for word in _tagger("")(text)]


def by_wakati(text: str) -> list[str]:
    return _tagger("-Owakati").parse(text).split()


def train(records: Sequence[Record], path: Path) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.pipeline import make_union

    features = make_union(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=3),
        TfidfVectorizer(tokenizer=by_wakati, token_pattern=None, ngram_range=(1, 2), min_df=3),
    )
    matrix = features.fit_transform([_text(record) for record in records])
    labels = {
        "gender": [record["gender"] for record in records],
        "age": [min(record["age"], "60s") for record in records],
    }
    heads = {name: SGDClassifier("log_loss").fit(matrix, y) for name, y in labels.items()}
    for head in heads.values():
        # In this order the product does not copy the weights on every call.
        head.coef_ = head.coef_.copy("F")
    path.write_bytes(pickle.dumps((features, heads)))


def _text(record: Record) -> str:
    return unicodedata.normalize("NFKC", record["text"])


def _enricher(
    model: str, tokenizer: Callable[[str], list[str]]
) -> Callable[[list[Record]], list[Record]]:
    features, heads = pickle.loads(Path(model).read_bytes())
    features.transformer_list[1][1].tokenizer = tokenizer

    def enrich(records: list[Record]) -> list[Record]:
        matrix = features.transform([_text(record) for record in records])
        for name, head in heads.items():
            classes = head.classes_.tolist()
            for record, p in zip(
                records, head.predict_proba(matrix).round(4).tolist(), strict=True
            ):
                record[f"{name}_p"] = dict(zip(classes, p, strict=True))
        return records

    return enrich


def plain(model: str, servers: str, source: str, target: str) -> None:
    """kafka-python, fugashi and scikit-learn, at least once."""
    from kafka import KafkaConsumer, KafkaProducer

    enrich = _enricher(model, by_nodes)
    consumer = KafkaConsumer(source, **_consuming(servers, target))
    producer = KafkaProducer(bootstrap_servers=servers, linger_ms=20, batch_size=2**19)
    while True:
        if messages := [each for batch in consumer.poll(500).values() for each in batch]:
            records = enrich([json.loads(message.value) for message in messages])
            for message, record in zip(messages, records, strict=True):
                value = json.dumps(record, ensure_ascii=False).encode()
                producer.send(target, value, message.key, partition=message.partition)
            producer.flush()
            consumer.commit()


def confluent(model: str, servers: str, source: str, target: str) -> None:
    """confluent-kafka in transactions, `-Owakati`, scikit-learn and orjson."""
    from confluent_kafka import Consumer, Producer

    enrich = _enricher(model, by_wakati)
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
    """Quix Streams, exactly once. It batches by key, so the input has one key a partition."""
    from quixstreams import Application
    from quixstreams.dataframe.windows import Collect

    enrich = _enricher(model, by_wakati)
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


def floor(_: str, servers: str, source: str, target: str) -> None:
    """kafka-python copying records in transactions, and a bare MeCab parse of each."""
    from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata

    parse = _tagger("-Owakati").parse
    consumer = KafkaConsumer(
        source, isolation_level="read_committed", **_consuming(servers, target)
    )
    producer = KafkaProducer(
        bootstrap_servers=servers,
        transactional_id=target,
        linger_ms=1000,
        batch_size=2**19,
        retry_backoff_ms=10,
    )
    producer.init_transactions()
    while True:
        if polled := consumer.poll(500):
            producer.begin_transaction()
            for message in (each for batch in polled.values() for each in batch):
                parse(orjson.loads(message.value)["text"])
                producer.send(target, message.value, message.key, partition=message.partition)
            offsets = {
                at: OffsetAndMetadata(batch[-1].offset + 1, "", -1) for at, batch in polled.items()
            }
            producer.send_offsets_to_transaction(offsets, consumer.group_metadata())
            producer.commit_transaction()


def offline(model: str, path: str) -> None:
    """The confluent-kafka peer without Kafka: a file in, standard output out."""
    enrich = _enricher(model, by_wakati)
    with Path(path).open("rb") as lines:
        while records := [orjson.loads(line) for line in islice(lines, BATCH)]:
            sys.stdout.buffer.write(b"\n".join(map(orjson.dumps, enrich(records))) + b"\n")


def _consuming(servers: str, group: str) -> dict[str, Any]:
    return {
        "bootstrap_servers": servers,
        "group_id": group,
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        "max_poll_records": BATCH,
    }


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (plain, confluent, quix, floor, offline)}
    peers[sys.argv[1]](*sys.argv[2:])
