"""`shares` and the dashboard's board on topics with keys."""

import json

import pytest
from click.testing import CliRunner

from benchmarks.traffic import Sent
from kakite.audiences.read.source import read_entries
from kakite.cli.main import main
from kakite.dashboard.board import Board
from kakite.dashboard.question import Question
from kakite.dashboard.settings import DashboardSettings
from tests.audiences.world import lines, numbers, writers
from tests.broker import PASSWORD
from tests.kafka.test_clients import NEEDED, grant
from tests.waiting import until

EAGER = {"segment.ms": "50", "delete.retention.ms": "0", "min.cleanable.dirty.ratio": "0"}


def keyed(records):
    return [Sent(lines([record]), at % 2, b"%d" % at) for at, record in enumerate(records)]


# Sixty reviews, of which twenty are edited and ten deleted.
WRITTEN = keyed(writers(60, stars=1))
CHANGES = keyed(writers(20, seed=1, stars=5)) + [x._replace(value=None) for x in WRITTEN[50:]]


def shares(deployment, *flags):
    source = ["--topic", deployment.input, "--mean-field=stars", "--output-format=json"]
    env = {
        "KAKITE_BOOTSTRAP_SERVERS": deployment.defaults.bootstrap_servers,
        "KAKITE_SASL_PASSWORD": PASSWORD if flags else None,
    }
    result = CliRunner().invoke(main, ["shares", *source, *flags], env=env)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["groups"][0], result.stderr


def test_the_answer_is_the_same_before_and_after_compaction(deployment, client):
    held_back = {"cleanup.policy": "compact", "min.compaction.lag.ms": "3600000"}
    client.create(deployment.input, 2, held_back)
    client.send(deployment.input, WRITTEN + CHANGES)
    before, _ = shares(deployment)
    assert (before["records"], len(client.read(deployment.input))) == (50, 90)

    servers = deployment.defaults.bootstrap_servers
    board = Board(settings := DashboardSettings(bootstrap_servers=servers, topic=deployment.input))
    for entries in read_entries(settings):
        board.add(entries)
    assert board.view(Question())["whole"]["records"] == 50

    def compacted():
        # Only a closed segment is compacted, and only a write closes one.
        client.send(deployment.input, [Sent(None, partition, b"none") for partition in (0, 1)])
        return sum(bool(record.value) for record in client.read(deployment.input)) == 50

    deployment.input += "-compacted"
    client.create(deployment.input, 2, EAGER | {"cleanup.policy": "compact,delete"})
    client.send(deployment.input, WRITTEN + CHANGES)
    until(compacted)
    assert numbers(shares(deployment)[0]) == pytest.approx(numbers(before), abs=2e-4)


def test_records_that_share_a_key_all_count_where_nothing_is_compacted(deployment):
    deployment.send([each._replace(key=b"hotel") for each in WRITTEN], partitions=2)
    assert shares(deployment)[0]["records"] == 60


def test_read_is_permission_enough_and_tombstones_still_count(deployment, client, cluster, ca_file):
    grant(deployment, NEEDED[:1])
    client.grow(deployment.input, 2)
    client.send(deployment.input, WRITTEN + CHANGES)
    found, warnings = shares(
        deployment,
        f"--bootstrap-servers={cluster.address('LOGIN')}",
        "--security-protocol=SASL_SSL",
        f"--ssl-ca-file={ca_file}",
        "--sasl-username=limited",
    )
    assert (found["records"], warnings.count("DescribeConfigs")) == (70, 1)
