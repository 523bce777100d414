"""`kakite run` and its peers, on Apache Kafka."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from threading import Thread

from confluent_kafka import Consumer

from benchmarks.speed.measure import (
    ENVIRONMENT,
    KAKITE,
    LAPS,
    PEERS,
    Costs,
    Rate,
    alternate,
    cpu_seconds,
    running,
    steady_rate,
)
from benchmarks.speed.released import RELEASE
from benchmarks.speed.topics import Topic

Command = Callable[[Topic, Topic], Sequence[object]]

LATENCY_RATE = 100
LATENCY_SECONDS = 20
IDLE_SECONDS = 5


def kakite(*flags: str) -> Command:
    return lambda source, target: [
        *(KAKITE, "run", "--bootstrap-servers", source.servers, "--group-id", target.name),
        *("--input-topic", source.name, "--output-topic", target.name, *flags),
    ]


def peer(name: str, model: Path) -> Command:
    return lambda source, target: [*PEERS, name, model, source.servers, source.name, target.name]


def race(servers: str, values: Sequence[bytes], models: Mapping[str, Path], rounds: int) -> Costs:
    sources = {times: filled(servers, 3, [*values] * times) for times in (1, LAPS)}

    def contestant(times: int, command: Command) -> Callable[[], Rate]:
        return partial(drain, command, sources[times], len(values) * times)

    contestants = {
        "`reviews`": contestant(1, kakite()),
        "`reviews-fast`": contestant(LAPS, kakite("--model", "reviews-fast")),
        "tokenizing": contestant(1, peer("confluent", models["tokenizing"])),
        "tokenizing, on Quix Streams": contestant(1, peer("quix", models["tokenizing"])),
        "characters": contestant(1, peer("confluent", models["characters"])),
        "fastText": contestant(LAPS, peer("confluent", models["fastText"])),
    }
    return alternate(contestants, rounds)


def scale(servers: str, values: Sequence[bytes], rounds: int) -> None:
    shapes = {
        "1 worker, 1 partition": (1, 1),
        "1 worker, 100 partitions": (1, 100),
        "2 workers, 4 partitions": (2, 4),
    }
    contestants = {
        name: partial(drain, kakite(), filled(servers, partitions, values), len(values), workers)
        for name, (workers, partitions) in shapes.items()
    }
    alternate(contestants, rounds)


def replay(servers: str, values: Sequence[bytes]) -> None:
    """Check that each of three partitions comes out as `enrich` would have it."""
    source, target = filled(servers, 3, values), Topic(servers, 3)
    started = time.monotonic()
    subprocess.run(kakite("--stop-at-end")(source, target), env=ENVIRONMENT, check=True)
    seconds = time.monotonic() - started
    messages = target.read(len(values))
    for partition in source.partitions:
        lines = b"\n".join(values[partition::3])
        offline = subprocess.check_output([KAKITE, "enrich"], input=lines, env=ENVIRONMENT)
        served = [message.value() for message in messages if message.partition() == partition]
        if served != offline.splitlines():
            raise RuntimeError(f"partition {partition} differs from the output of enrich")
    print(
        f"{len(values):,} records match `enrich` byte for byte, "
        f"at {len(values) / seconds:,.0f} a second from start to exit"
    )


def latency(servers: str, values: Sequence[bytes], released: Sequence[str]) -> Costs:
    """From producing a record to reading its output as committed; then the cost of idling."""
    contestants = {"3 partitions": (3, ()), RELEASE: (3, released), "100 partitions": (100, ())}
    print("| | median ms | p99 ms | use of one core | when idle |\n" + "| --- " * 5 + "|")
    costs = {}
    for name, (partitions, prefix) in contestants.items():
        ages, busy, idle = _light_stream(servers, values, partitions, prefix)
        cuts = statistics.quantiles(ages, n=100)
        print(f"| {name} | {cuts[49]:.0f} | {cuts[98]:.0f} | {busy:.1%} | {idle:.1%} |", flush=True)
        costs[name] = [busy]
    return costs


def _light_stream(
    servers: str, values: Sequence[bytes], partitions: int, prefix: Sequence[str]
) -> tuple[list[float], float, float]:
    source, target = filled(servers, partitions, values[-1000:]), Topic(servers, partitions)
    count = LATENCY_RATE * LATENCY_SECONDS
    with running([*prefix, *kakite()(source, target)]) as worker, target.reader() as reader:
        reader.assign(target.places())
        _await_each(reader, 1000)
        before = cpu_seconds(worker)
        Thread(target=_trickle, args=(source, values[:count])).start()
        ages = _await_each(reader, count)
        busy = cpu_seconds(worker)
        time.sleep(IDLE_SECONDS)
        idle = cpu_seconds(worker) - busy
    return ages, (busy - before) / LATENCY_SECONDS, idle / IDLE_SECONDS


def _await_each(reader: Consumer, count: int) -> list[float]:
    """The age of each record on arrival, in milliseconds; outputs keep their timestamps."""
    ages = []
    for _ in range(count):
        if (message := reader.poll(60)) is None:
            raise RuntimeError("the worker stopped publishing")
        ages.append(time.time() * 1000 - message.timestamp()[1])
    return ages


def _trickle(topic: Topic, values: Sequence[bytes]) -> None:
    producer = topic.producer()
    producer.list_topics(topic.name)
    time.sleep(1)
    started = time.monotonic()
    for index, value in enumerate(values):
        time.sleep(max(0, started + index / LATENCY_RATE - time.monotonic()))
        producer.produce(topic.name, value, partition=index % len(topic.partitions))
    producer.flush()


def filled(servers: str, partitions: int, values: Sequence[bytes]) -> Topic:
    topic = Topic(servers, partitions)
    topic.fill(values)
    return topic


def drain(command: Command, source: Topic, total: int, workers: int = 1) -> Rate:
    target = Topic(source.servers, len(source.partitions))
    with ExitStack() as stack:
        group = stack.enter_context(source.reader(group=target.name))

        def committed() -> int:
            time.sleep(0.02)
            return sum(max(place.offset, 0) for place in group.committed(source.places()))

        processes = [stack.enter_context(running(command(source, target))) for _ in range(workers)]
        rate = steady_rate(processes, committed, total)
        target.read(total)
    target.delete()
    return rate
