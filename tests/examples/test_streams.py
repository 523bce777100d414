import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from benchmarks.traffic import Client, Sent
from demo.reviews import stream_of
from kakite import Enricher
from tests.waiting import until

RECORDS = [*stream_of(1500), {"id": "rating-only", "rating": 4}]
TOMBSTONE = Sent(None, key=b"withdrawn")


@pytest.fixture(scope="module")
def client(cluster):
    return Client(cluster.bootstrap_servers)


@pytest.fixture
def running(cluster, pytestconfig, tmp_path):
    # A background job starts with Ctrl-C ignored, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def running(name, *topics):
        script = pytestconfig.rootpath / "examples" / name
        command = [sys.executable, script, cluster.bootstrap_servers, *topics]
        with (
            (tmp_path / "printed").open("ab") as printed,
            subprocess.Popen(command, cwd=tmp_path, stdout=printed) as process,
        ):
            try:
                yield process
            finally:
                process.send_signal(signal.SIGINT)

    return running


def messages(records):
    return [TOMBSTONE, *(Sent(json.dumps(record).encode()) for record in records)]


def test_a_consumer_loop_goes_on_from_its_saved_prior(client, running, tmp_path):
    client.create("loop")
    for part in (RECORDS[:1200], RECORDS[1200:]):
        client.send("loop", messages(part))
        with running("consumer_loop.py", "loop") as process:
            until((tmp_path / "prior.state").exists, process)
            until(lambda: client.committed("my-app", "loop") == client.ends("loop"), process)
    printed = [json.loads(line) for line in (tmp_path / "printed").read_bytes().splitlines()]
    assert printed == Enricher().enrich_many(RECORDS)
    assert printed[1200]["kakite"]["domain"] != "unknown"


def test_a_quix_dataflow_publishes_what_the_library_gives(client, running):
    records = RECORDS[-100:]
    client.create("quix-in")
    client.create("quix-out")
    client.send("quix-in", messages(records))
    with running("quix_dataflow.py", "quix-in", "quix-out") as process:
        until(lambda: client.ends("quix-out")[0] >= len(records), process)
    published = [json.loads(message.value) for message in client.read("quix-out")]
    assert published == Enricher().enrich_many(records)
