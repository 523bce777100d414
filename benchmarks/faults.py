"""Exactly once, shown: a seeded campaign of faults against three brokers and several workers.

    python -m benchmarks.faults
    python -m benchmarks.faults --remember-writers
    python -m benchmarks.faults --avro --quick --faults 14 --records 5000
    python -m benchmarks.faults --break-transactions --faults 12 --records 20000   # must fail

Records flow all the while. At the end, a read_committed reader must find each input once, in
order, in the output or the dead letters, and equal to what the pipeline gives offline.
"""

import argparse
import ctypes
import itertools
import logging
import os
import random
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import orjson
from confluent_kafka import KafkaException
from kafka.errors import KafkaError

from benchmarks.formats import REVIEW, serializer
from benchmarks.published import DEAD_LETTERS, GROUP, INPUT, LABEL_FIELD, OUTPUT, REMEMBER, compare
from benchmarks.speed.measure import KAKITE, peak_mb
from benchmarks.traffic import Client, Sent, by_writers, reviews
from docker.broker import Cluster
from docker.registry import Running, registry
from kakite.kafka.service.codec import open_codec
from kakite.kafka.service.settings import RunSettings
from kakite.records.codecs.codec import Codec
from kakite.settings import flag

T = TypeVar("T")

RECORDS_PER_S = 150
PATIENCE_S = 300
QUOTA_BYTES_PER_S = 100 << 10
LONG_TEXT_CHARACTERS = 40_000
MOST_MEMORY_MB = 600
NEW_SCHEMA_EVERY = 1000
WRITERS = 1000
# The same faults with less waiting, for the test suite.
QUICK_BROKER = {
    "group.min.session.timeout.ms": 1000,
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 500,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
}
QUICK_WORKER = (
    "session_timeout_ms=3000",
    "transaction_timeout_ms=4000",
    "metadata_max_age_ms=2000",
)


@dataclass
class Report:
    faults: Counter[str] = field(default_factory=Counter)
    resumed_after_kill_s: list[float] = field(default_factory=list)
    records: int = 0
    aborted: int = 0
    peak_mb: float = 0
    problems: list[str] = field(default_factory=list)


class Campaign:
    def __init__(
        self,
        cluster: Cluster,
        logs: Path,
        seed: int,
        quick: bool = False,
        broken: bool = False,
        registry: Running | None = None,
        remember: bool = False,
    ) -> None:
        """With a `registry`, records are Avro, in three schemas that take turns.

        With `remember`, they have writers who return, and the workers remember them.
        """
        self.cluster, self.logs, self.seed = cluster, logs, seed
        self.client = Client(cluster.bootstrap_servers)
        self.chance = random.Random(seed)
        self.report = Report()
        self.partitions = 4
        self.session_s = 3 if quick else 10
        self.backlog, self.flood = (500, 20) if quick else (6000, 200)
        self.feeding = True
        self.workers: list[subprocess.Popen[bytes]] = []
        self._log_of: dict[subprocess.Popen[bytes], Path] = {}
        self._settings = REMEMBER if remember else {}
        self._environment = os.environ | {"KAKITE_WRITER_KEY": secrets.token_hex(32)}
        self._command = [
            *([sys.executable, "-m", "benchmarks.broken_worker"] if broken else [KAKITE]),
            *("run", f"--bootstrap-servers={cluster.bootstrap_servers}"),
            f"--label-field={LABEL_FIELD}",
            *(f"{flag(name)}={value}" for name, value in self._settings.items()),
            *(f"--client-setting={setting}" for setting in QUICK_WORKER * quick),
        ]
        self.registry = registry
        self._serializers = []
        if registry:
            self._command += "--format=avro", f"--schema-registry-url={registry.url}"
            for extra in ({}, {"a": "long"}, {"a": "long", "b": "long"}):
                self._serializers.append(serializer("avro", registry.url, INPUT, REVIEW | extra))
                # This registers the schema, before any outage.
                self._encode(b"{}", NEW_SCHEMA_EVERY * len(extra))

    def run(self, faults: int, records: int) -> Report:
        self.client.create(INPUT, self.partitions)
        with ThreadPoolExecutor() as pool:
            feeder = pool.submit(self._feed, records)
            try:
                for _ in range(3):
                    self.join()
                self._await(lambda: OUTPUT in self.client.topics())
                self._await_output()
                self._strike(faults)
                self.feeding = False
                feeder.result()
                ends = self.client.ends(INPUT)
                self._await(lambda: self.client.committed(GROUP, INPUT) == ends)
                for topic in (OUTPUT, DEAD_LETTERS):
                    self._await_readable(topic, self.client.ends(topic, committed=False))
            finally:
                self.feeding = False
                for worker in self.workers:
                    worker.kill()
                    worker.wait()
        inputs, outputs = self.client.read(INPUT), self.client.read(OUTPUT)
        self.report.records = len(inputs)
        self.report.aborted = len(self.client.read(OUTPUT, "read_uncommitted")) - len(outputs)
        self.report.problems += compare(
            inputs, outputs, self.client.read(DEAD_LETTERS), self._codec(OUTPUT), self._settings
        )
        if self.report.peak_mb > MOST_MEMORY_MB:
            self.report.problems.append(f"a worker took {self.report.peak_mb:.0f} MB")
        return self.report

    def join(self) -> None:
        self.workers.append(self._spawn(f"--input-topic={INPUT}", f"--output-topic={OUTPUT}"))

    def leave(self) -> None:
        if len(self.workers) == 1:
            self.join()
        worker = self.workers.pop(0)
        worker.terminate()
        if worker.wait(PATIENCE_S):
            self.report.problems.append(f"SIGTERM gave exit status {worker.returncode}")

    def kill_worker(self) -> None:
        self._replace(self.workers[self.chance.randrange(len(self.workers))])

    def freeze_worker(self) -> None:
        worker = self.chance.choice(self.workers)
        self._await(lambda: self._has_started(worker))
        worker.send_signal(signal.SIGSTOP)
        time.sleep(self.session_s * self.chance.uniform(1.05, 1.5))
        worker.send_signal(signal.SIGCONT)

    def kill_leader(self) -> None:
        writers = [f"{OUTPUT}.kakite-writers"] * bool(self._settings)
        topic = self.chance.choice([INPUT, OUTPUT, f"{OUTPUT}.kakite-state", *writers])
        self._restart(self._await(lambda: self.client.leader(topic)))

    def kill_group_coordinator(self) -> None:
        partition = coordinating_partition(GROUP, len(self.cluster.nodes))
        self._restart(self._await(lambda: self.client.leader("__consumer_offsets", partition)))

    def kill_transaction_coordinator(self) -> None:
        partition = self.chance.choice(self.cluster.nodes)
        self._restart(self._await(lambda: self.client.leader("__transaction_state", partition)))

    def kill_all_brokers(self) -> None:
        self._restart(list(self.cluster.nodes))

    def add_partition(self) -> None:
        self._await_output()
        for topic in (OUTPUT, INPUT):
            self.client.grow(topic, self.partitions + 1)
        self.partitions += 1

    def idle_restart(self) -> None:
        """A new deployment begins at the end of its input, and is gone before any record comes."""
        source = f"idle-{len(self._log_of)}"
        flags = f"--input-topic={source}", f"--output-topic={source}-out", "--start=latest"
        sent = [Sent(self._encode(review), number % 2) for number, review in enumerate(reviews(40))]
        self.client.create(source, 2)
        self.client.send(source, sent[:10])
        with self._spawn(*flags) as worker:
            try:
                self._await(lambda: b'"message":"assigned"' in self._log_of[worker].read_bytes())
            finally:
                worker.send_signal(self.chance.choice([signal.SIGTERM, signal.SIGKILL]))
        self.client.send(source, sent[10:])
        with self._spawn(*flags, "--stop-at-end") as worker:
            try:
                worker.wait(PATIENCE_S)
            finally:
                worker.kill()
        self._await_readable(f"{source}-out", self.client.ends(f"{source}-out", committed=False))
        later = [record for record in self.client.read(source) if record.offset >= 5]
        self.report.problems += compare(
            later, self.client.read(f"{source}-out"), [], self._codec(f"{source}-out")
        )

    def throttle(self) -> None:
        """A quota comes, a backlog arrives under it, and the quota goes once that is moving."""
        self.client.set_quota("kakite", QUOTA_BYTES_PER_S)
        self._send(reviews(self.backlog, self.chance.randrange(1000)))
        for _ in range(3):
            self._await_output()
        self.client.set_quota("kakite", None)

    def flood_with_long_texts(self) -> None:
        texts = (orjson.loads(review)["text"] for review in reviews(self.flood))
        long = (text * (LONG_TEXT_CHARACTERS // len(text)) for text in texts)
        self._send((orjson.dumps({"text": text}) for text in long), **{"compression.type": "zstd"})

    def freeze_registry(self) -> None:
        """Meanwhile the workers are replaced by ones that know no schema yet."""
        assert self.registry
        self.registry.process.send_signal(signal.SIGSTOP)
        try:
            for worker in [*self.workers]:
                self._replace(worker)
            logs = [self._log_of[worker] for worker in self.workers]
            waiting = b'"message":"waiting for the schema registry"'
            self._await(lambda: any(waiting in log.read_bytes() for log in logs))
        finally:
            self.registry.process.send_signal(signal.SIGCONT)

    def _replace(self, worker: subprocess.Popen[bytes]) -> None:
        self.workers.remove(worker)
        worker.kill()
        worker.wait()
        self.join()

    def _encode(self, review: bytes, number: int = 0) -> bytes:
        if not self.registry:
            return review
        row = {"id": 0, "text": "", "gender": "", "a": 1, "b": 2} | orjson.loads(review)
        return self._serializers[number // NEW_SCHEMA_EVERY % len(self._serializers)](row)

    def _codec(self, output: str) -> Codec:
        """It only looks schemas up, so it finds the workers' own."""
        avro = self.registry and {"format": "avro", "schema_registry_url": self.registry.url}
        topics = {"input_topic": INPUT, "output_topic": output, "register_schemas": False}
        return open_codec(RunSettings.check(topics | (avro or {})))

    def _send(self, values: Iterable[bytes], **config: object) -> None:
        partition = self.chance.randrange(self.partitions)
        records = (Sent(self._encode(value), partition) for value in values)
        self.client.send(INPUT, records, self.client.producer(**config))

    def _spawn(self, *flags: str) -> subprocess.Popen[bytes]:
        path = self.logs / f"worker-{len(self._log_of)}.log"
        with path.open("wb") as log:
            worker = subprocess.Popen([*self._command, *flags], stderr=log, env=self._environment)
        self._log_of[worker] = path
        return worker

    def _strike(self, count: int) -> None:
        calm = True
        for fault in itertools.islice(self._faults(), count):
            if fault not in (self.kill_worker, self.freeze_worker, self.join):
                # A worker that finds no cluster at its start rightly gives up.
                self._await(lambda: all(map(self._has_started, self.workers)))
            time.sleep(self.chance.uniform(0, 2))
            began = time.monotonic()
            fault()
            self.report.faults[fault.__name__] += 1
            timed = calm and fault == self.kill_worker
            # Every other fault is met by the next before the system has recovered.
            if calm := timed or self.chance.random() < 0.5:
                self._await_output()
            took = time.monotonic() - began
            self.report.resumed_after_kill_s += [took] * timed
            print(f"{self.report.faults.total():4} {fault.__name__:29} {took:5.1f} s", flush=True)

    def _faults(self) -> Iterator[Callable[[], None]]:
        """Every kind in the first thirteen or fourteen, and after that more of the cheap ones."""
        workers = [self.kill_worker, self.freeze_worker, self.join, self.leave, self.kill_worker]
        brokers = [self.kill_leader, self.kill_group_coordinator, self.kill_transaction_coordinator]
        traffic = [self.add_partition, self.idle_restart, self.throttle, self.flood_with_long_texts]
        deck = [*workers, *brokers, self.kill_all_brokers, *traffic]
        deck += [self.freeze_registry] * bool(self.registry)
        yield from self.chance.sample(deck, len(deck))
        deck += [*workers, *workers, *[self.kill_worker] * 5]
        while True:
            yield from self.chance.sample(deck, len(deck))

    def _has_started(self, worker: subprocess.Popen[bytes]) -> bool:
        return b'"message":"started"' in self._log_of[worker].read_bytes()

    def _restart(self, nodes: list[int]) -> None:
        self.cluster.kill(*nodes)
        time.sleep(self.session_s * self.chance.uniform(0.1, 1.3))
        self.cluster.start(*nodes)

    def _feed(self, at_least: int) -> None:
        producer = self.client.producer()
        chance, known = random.Random(self.seed), 0
        stream = reviews(sys.maxsize, self.seed, shift_every=4000)
        for number, review in enumerate(by_writers(stream, WRITERS) if self._settings else stream):
            if not self.feeding and number >= at_least:
                break
            if self.feeding and number % 10 == 0:
                time.sleep(10 / RECORDS_PER_S)
            while known < self.partitions:
                with suppress(KafkaException):
                    known = len(producer.list_topics(INPUT, timeout=5).topics[INPUT].partitions)
            whole = self._encode(review, number)
            [value] = chance.choices([whole, whole[:-3], None], weights=[98, 1, 1])
            producer.produce(INPUT, value, b"%d" % number, partition=chance.randrange(known))
            if len(producer) > 50_000:
                producer.flush()
        producer.flush(PATIENCE_S)

    def _await_output(self) -> None:
        """Until each output partition has new records that a read_committed reader can see."""
        ends = self._await(lambda: self.client.ends(OUTPUT, committed=False))
        self._await_readable(OUTPUT, {partition: end + 3 for partition, end in ends.items()})

    def _await_readable(self, topic: str, wanted: dict[int, int]) -> None:
        self._await(lambda: all(end >= wanted[at] for at, end in self.client.ends(topic).items()))

    def _await(self, answer: Callable[[], T]) -> T:
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            if any(worker.poll() is not None for worker in self.workers):
                raise RuntimeError(f"a worker ended by itself; see {self.logs}")
            self.report.peak_mb = max([self.report.peak_mb, *map(peak_mb, self.workers)])
            with suppress(KafkaException, KafkaError):
                if found := answer():
                    return found
            time.sleep(0.25)
        raise RuntimeError(f"no progress in {PATIENCE_S} s; see {self.logs}")


def coordinating_partition(group: str, partitions: int) -> int:
    """Kafka places a group by Java's hash of its name."""
    code = sum(ord(letter) * 31**place for place, letter in enumerate(reversed(group)))
    return abs(ctypes.c_int32(code).value) % partitions


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the exactly-once campaign.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--records", type=int, default=200_000, help="at least this many")
    parser.add_argument("--break-transactions", action="store_true")
    records = parser.add_mutually_exclusive_group()
    records.add_argument("--avro", action="store_true", help="behind a real registry")
    records.add_argument("--remember-writers", action="store_true")
    parser.add_argument("--quick", action="store_true", help="with shorter timeouts")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.disable()  # the offline pipeline would repeat what the workers logged
    logs = Path(tempfile.mkdtemp(prefix="kakite-faults-"))
    with (
        Cluster(3, properties=QUICK_BROKER if options.quick else None) as cluster,
        registry() if options.avro else nullcontext() as schemas,
    ):
        variant = options.quick, options.break_transactions, schemas, options.remember_writers
        campaign = Campaign(cluster, logs, options.seed, *variant)
        report = campaign.run(options.faults, options.records)
    print(f"{report.records:,} records, {report.faults.total()} faults: {dict(report.faults)}")
    print(f"{report.aborted:,} output records were in transactions that aborted")
    resumed = ", ".join(f"{seconds:.1f}" for seconds in sorted(report.resumed_after_kill_s))
    print(f"seconds from kill -9 to new committed output on every partition: {resumed}")
    print(f"the most memory that a worker took: {report.peak_mb:.0f} MB")
    print(f"workers' logs: {logs}")
    print("\n".join(report.problems) or "every input was published once, in order, as offline")
    sys.exit(bool(report.problems))


if __name__ == "__main__":
    main()
