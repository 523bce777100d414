"""What remembering many writers costs a worker, on Apache Kafka.

    python -m benchmarks.writers_scale --corpora DIR --writers 1000000

A worker first reads three texts for every two writers, all in one partition. In each round it is
killed, and another takes over and drains a backlog. So does a worker that remembers nobody.
"""

import argparse
import random
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import orjson
import psutil

from benchmarks import corpora
from benchmarks.speed import measure, service
from benchmarks.speed.measure import Rate, alternate, peak_mb, running, spread, steady_rate
from benchmarks.speed.topics import Topic
from benchmarks.traffic import Client, Sent
from docker.broker import Cluster
from kakite.writers.memory import life_s

DAYS = 365
FILLING_CHARACTERS = 12
"""A note's size does not depend on its text, and short texts fill the memory sooner."""


class Members:
    """Every third text is by someone who has written before, as in Fukui."""

    def __init__(self, texts: list[str]) -> None:
        self.count, self._texts, self._chance = 0, cycle(texts), random.Random(0)

    def write(self, records: int, characters: int | None = None) -> Iterator[bytes]:
        for number in range(records):
            self.count += (is_new := number % 3 < 2)
            writer = self.count if is_new else self._chance.randint(1, self.count)
            text = next(self._texts)[:characters]
            yield orjson.dumps({"writer": f"member-{writer:08}", "text": text})


class Deployment:
    """One worker at a time that remembers writers, and all that it has been sent."""

    def __init__(self, servers: str, stack: ExitStack, flags: list[str]) -> None:
        self.source, self.target = Topic(servers, 1), Topic(servers, 1)
        self._group = stack.enter_context(self.source.reader(group=self.target.name))
        self._stack, self._sent = stack, 0
        self._command = service.kakite(*flags, f"--remember-writers={DAYS}")
        self.worker = self._start()

    def send(self, values: list[bytes]) -> None:
        self.source.fill(values)
        self._sent += len(values)

    def backlog(self) -> int:
        time.sleep(0.05)
        if self.worker.poll() is not None:
            raise RuntimeError("the worker ended")
        return self._sent - max(self._group.committed(self.source.places())[0].offset, 0)

    def catch_up(self, leaving: int = 0) -> None:
        while self.backlog() > leaving:
            pass

    def take_over(self, values: list[bytes], *flags: str) -> tuple[float, float]:
        """The seconds from kill -9 until a new worker commits, and the CPU time that it took."""
        self.worker.kill()
        began = time.monotonic()
        self.worker = self._start(*flags)
        self.send(values)
        self.catch_up(leaving=len(values) - 1)
        return time.monotonic() - began, measure.cpu_seconds(self.worker)

    def scattered(self) -> str:
        """A copy of the writers topic with each note in a batch of its own, as on a slow stream."""
        client, copy = Client(self.source.servers), f"{self.target.name}.scattered"
        config = {"cleanup.policy": "compact,delete", "retention.ms": str(life_s(DAYS) * 1000)}
        client.create(copy, 1, config)
        notes = client.read(f"{self.target.name}.kakite-writers")
        producer = client.producer(**{"batch.num.messages": 1, "enable.idempotence": False})
        client.send(copy, (Sent(note.value, key=note.key) for note in notes), producer)
        return copy

    def _start(self, *flags: str) -> psutil.Popen:
        return self._stack.enter_context(
            running([*self._command(self.source, self.target), *flags])
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--writers", type=int, default=1_000_000)
    parser.add_argument("--records", type=int, default=120_000, help="in each round's backlog")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--model", default="reviews")
    parser.add_argument("--scattered", action="store_true", help="also restore from tiny batches")
    options = parser.parse_args()
    texts = [each["text"] for each in corpora.records(options.corpora, "economy")]
    members, model = Members(texts), f"--model={options.model}"
    measure.ENVIRONMENT["KAKITE_WRITER_KEY"] = secrets.token_hex(32)

    with Cluster(jvm=("-Xmx1g",)) as cluster, ExitStack() as stack:
        servers, count = cluster.bootstrap_servers, options.records
        deployment = Deployment(servers, stack, [model, "--writer-field=writer"])
        filling = members.write(options.writers * 3 // 2, FILLING_CHARACTERS)
        while values := list(islice(filling, count)):
            deployment.send(values)
        deployment.catch_up()
        print(f"{members.count:,} writers, read at a peak of {peak_mb(deployment.worker):.0f} MB")
        take_overs = []

        def remembering() -> Rate:
            take_overs.append(deployment.take_over(list(members.write(count))))
            rate = steady_rate([deployment.worker], lambda: count - deployment.backlog(), count)
            deployment.catch_up()
            return rate

        plain = service.filled(servers, 1, list(Members(texts).write(count)))
        forgetful = partial(service.drain, service.kakite(model), plain, count)
        alternate({"without": forgetful, "remembering": remembering}, options.rounds)
        seconds, cpu = (spread(each, 1) for each in zip(*take_overs, strict=True))
        print(f"from kill -9 to a new worker's first commit: {seconds} s; its CPU time {cpu} s")
        if options.scattered:
            flag = f"--writers-topic={deployment.scattered()}"
            took, used = deployment.take_over(list(members.write(100)), flag)
            print(f"with each note in a batch of its own: {took:.1f} s; its CPU time {used:.1f} s")


if __name__ == "__main__":
    main()
