"""Start Kafka, stream the sample reviews through `kakite run`, show the result, and clean up."""

import argparse
import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from demo.reviews import REVIEWS
from demo.traffic import TOPIC, create_topic, live, publish
from docker.broker import Cluster
from kakite.kafka.client.read import read_topic
from kakite.kafka.client.settings import ConnectionSettings

OUTPUT = "reviews-enriched"
DASHBOARD_FLAGS = (
    *("--by", "hotel", "--time-field", "time", "--mean-field", "rating"),
    *("--audience", "female,40-49", "--audience", "male,60+", "--audience", "10-39"),
    *("--label-field", "gender=guest.gender", "--label-field", "age=guest.age"),
)


@contextmanager
def kakite(command: str, servers: str, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    words = [command, "--bootstrap-servers", servers, *flags]
    print("\n$ kakite", *words, flush=True)
    program = Path(sys.executable).with_name("kakite")
    with subprocess.Popen([program, *words, "--log-level", "error"]) as process:
        try:
            yield process
        finally:
            process.terminate()


def describe(estimate: dict[str, Any]) -> str:
    answer = estimate["label"] or f"cannot tell ({estimate['abstain_reason']})"
    if estimate["p"] is None:
        return answer
    likeliest = max(estimate["p"], key=estimate["p"].get)
    details = f"{likeliest} {estimate['p'][likeliest]:.0%}"
    if span := estimate.get("range"):
        details += f", likely {span['min']}" + (f" to {span['max']}" if span["max"] else " or over")
    return f"{answer:<34}{details}"


def tour(servers: str, dashboard: bool) -> None:
    topics = ("--input-topic", TOPIC, "--output-topic", OUTPUT)
    create_topic(servers, partitions=1)
    publish(servers, REVIEWS)
    with kakite("run", servers, *topics, "--stop-at-end") as worker:
        if worker.wait():
            sys.exit("kakite run failed")

    batches = read_topic(ConnectionSettings(bootstrap_servers=servers), OUTPUT)
    values = [message.value for batch in batches for message in batch]
    for record in map(json.loads, values):
        print(f"\n{record['id']}  {record['text'] or '(no text)'}")
        for attribute in ("gender", "age"):
            print(f"    {attribute:<8}{describe(record['kakite'][attribute])}")
    print(f"\nThe first record on {OUTPUT}, as it is:\n{values[0].decode()}")

    if dashboard:
        view = ("--topic", OUTPUT, *DASHBOARD_FLAGS)
        with kakite("run", servers, *topics), kakite("dashboard", servers, *view):
            print("Ctrl-C ends the demo.", flush=True)
            publish(servers, live())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dashboard", action="store_true", help="end on the live dashboard")
    dashboard = parser.parse_args().dashboard
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("The sample reviews were written for this demo by a language model, not by guests.")
    print("Starting a throwaway Apache Kafka…", flush=True)
    with suppress(KeyboardInterrupt), Cluster() as cluster:
        tour(cluster.bootstrap_servers, dashboard)
    print("\nKafka is stopped and its data is deleted.")


main()
