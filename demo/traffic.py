"""Sample reviews onto a topic: `python -m demo.traffic --bootstrap-servers HOST:PORT`."""

import argparse
import json
import random
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import count
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer

from demo.reviews import JAPAN, make_up, stream_of

TOPIC = "reviews"
_BACKLOG = 6000
_PER_SECOND = 10


def create_topic(servers: str, partitions: int) -> None:
    with closing(KafkaAdminClient(bootstrap_servers=servers)) as admin:
        if TOPIC not in admin.list_topics():
            admin.create_topics({TOPIC: {"num_partitions": partitions, "replication_factor": -1}})


def publish(servers: str, reviews: Iterable[dict[str, Any]]) -> None:
    with closing(KafkaProducer(bootstrap_servers=servers)) as producer:
        for review in reviews:
            value = json.dumps(review, ensure_ascii=False).encode()
            producer.send(TOPIC, value, key=review["id"].encode())
        producer.flush()


def live() -> Iterator[dict[str, Any]]:
    """A backlog, so that charts have something to show, and then a trickle without end."""
    yield from stream_of(_BACKLOG, until=datetime.now(JAPAN))
    chance = random.Random()
    for number in count(_BACKLOG):
        time.sleep(1 / _PER_SECOND)
        yield make_up(f"s-{number}", datetime.now(JAPAN), chance)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bootstrap-servers", default="127.0.0.1:9092")
    parser.add_argument("--partitions", type=int, default=3)
    options = parser.parse_args()
    create_topic(options.bootstrap_servers, options.partitions)
    publish(options.bootstrap_servers, live())
