"""`run --remember-writers` and `forget`, on a real broker."""

import logging
import zlib
from itertools import islice

import orjson
import pytest
from click.testing import CliRunner
from kafka import TopicPartition

from benchmarks.traffic import Sent, by_writers, offline, reviews
from kakite.cli.main import main
from kakite.errors import KakiteError
from kakite.kafka.client.clients import open_changelog
from kakite.kafka.service.preview import preview
from kakite.kafka.service.writers import sweep
from kakite.writers.memory import Hasher, life_s
from tests.kafka.test_clients import NEEDED, grant, login, tls  # noqa: F401
from tests.waiting import until

KEY = "a key that only tests use"
DAYS = 3
REMEMBER = {"writer_field": "writer", "time_field": "time", "remember_writers": DAYS}
EAGER = {"segment.ms": "50", "min.cleanable.dirty.ratio": "0"}
RECORDS = list(by_writers(reviews(2600), writers=200))
ALICE = "member-00417"


@pytest.fixture
def deployment(new_deployment):
    made = new_deployment()
    made.values |= REMEMBER | {"writer_key": KEY, "model": "reviews-fast"}
    made.writers = made.defaults.writers
    return made


def signed(writer, numbers, **more):
    return [orjson.dumps(orjson.loads(RECORDS[n]) | {"writer": writer} | more) for n in numbers]


def notes(deployment):
    """The values that no tombstone follows."""
    latest = {each.key: each.value for each in deployment.client.read(deployment.writers)}
    return [value for value in latest.values() if value]


def writers_in_memory(worker, deployment):
    place = {"topic": deployment.input, "partition": "0"}
    return worker.metrics.registry.get_sample_value("kakite_remembered_writers", place)


def make_topic(deployment, days=DAYS, **config):
    right = {"cleanup.policy": "compact,delete", "retention.ms": str(life_s(days) * 1000)}
    deployment.client.create(deployment.writers, 1, right | config)


def forget(deployment, lines, key=KEY):
    flags = [f"--output-topic={deployment.output}"]
    env = {"KAKITE_BOOTSTRAP_SERVERS": deployment.defaults.bootstrap_servers}
    return CliRunner().invoke(main, ["forget", *flags], lines, env | {"KAKITE_WRITER_KEY": key})


def logged(caplog, message):
    return [record for record in caplog.records if record.message == message]


def test_restarts_and_added_partitions_give_the_bytes_of_enrich(deployment, client):
    deployment.send(RECORDS[:1100])
    deployment.drain()
    config = deployment.config(deployment.writers)
    assert (config["cleanup.policy"], config["retention.ms"]) == ("compact,delete", "280800000")
    for topic in (deployment.input, deployment.output):
        client.grow(topic, 2)
    deployment.send(RECORDS[1100:2100] + [Sent(value, 1) for value in RECORDS[:200]])
    deployment.drain(client_setting="compression_type=zstd")
    client.grow(deployment.writers, 2)
    deployment.send(RECORDS[2100:], partitions=2)
    deployment.drain()
    deployment.assert_exactly_once()
    strangers = offline(deployment.pipeline(remember_writers=None), RECORDS[:1100])
    assert [record.value for record in deployment.outputs()[:1100]] != strangers
    assert len(notes(deployment)) < 2800 - 500, "what a whole block has left behind is deleted"


def test_a_second_worker_takes_over_and_the_first_restores_nothing_again(deployment, caplog):
    caplog.set_level(logging.INFO, "kakite")
    deployment.send(RECORDS[:200], partitions=2)
    with deployment.running():
        deployment.outputs(at_least=200)
        with deployment.running():
            deployment.send(RECORDS[200:400], partitions=2)
            deployment.assert_exactly_once()
            assert len(logged(caplog, "writers restored")) == 1
        deployment.send(RECORDS[400:600], partitions=2)
        deployment.assert_exactly_once()


def test_the_kafka_timestamp_is_the_time_by_default(deployment):
    deployment.values["time_field"] = None
    values, day = signed(ALICE, range(3)), 86_400_000
    deployment.client.create(deployment.input, 1, {"retention.ms": "-1"})
    deployment.send(Sent(x, timestamp=n * day) for x, n in zip(values, (1, 3, 9), strict=True))
    deployment.drain()
    first, second, third = (
        orjson.loads(x.value)["kakite"]["gender"] for x in deployment.outputs(3)
    )
    assert first["prior"] == third["prior"] != second["prior"]


def test_a_rewind_starts_afresh_and_deletes_the_old_notes(deployment, caplog):
    deployment.send(RECORDS[:100])
    deployment.drain()
    first, count = [each.value for each in deployment.outputs(100)], len(notes(deployment))
    deployment.move_offset(0)
    deployment.drain()
    assert [each.value for each in deployment.outputs(200)] == first * 2
    assert (len(notes(deployment)), len(logged(caplog, "writers set aside"))) == (count, 1)


def test_other_weights_set_the_writers_aside(deployment, caplog):
    deployment.send(signed(ALICE, range(3), gender=""))
    deployment.drain()
    deployment.send(later := signed(ALICE, [3]))
    deployment.drain(model="reviews")
    assert [deployment.outputs(4)[-1].value] == offline(deployment.pipeline(model="reviews"), later)
    assert "other weights" in logged(caplog, "writers set aside")[0].reason


def test_a_shared_configuration_with_a_writer_field_and_a_key_remembers_nobody(new_deployment):
    deployment = new_deployment()
    config = deployment.folder / "shared.toml"
    config.write_text(f'writer_field = "writer"\ntime_field = "time"\nwriter_key = "{KEY}"')
    deployment.send(signed(ALICE, range(3), gender="female"))
    deployment.complete(f"--config={config}")
    assert deployment.defaults.writers not in deployment.client.topics()
    first, _, last = (orjson.loads(x.value)["kakite"]["gender"] for x in deployment.outputs(3))
    assert first["prior"] == last["prior"]


def test_a_writer_who_is_forgotten_between_workers_is_not_restored(deployment):
    deployment.send(signed(ALICE, range(3), gender="female"))
    deployment.drain()
    assert forget(deployment, ALICE).output == "line 1: forgot 3 texts\n"
    deployment.send(later := signed(ALICE, [9]))
    deployment.drain()
    assert [deployment.outputs(4)[-1].value] == offline(deployment.pipeline(), later)


def test_the_memory_clears_the_unkeyed_hashes_that_a_writer_field_alone_saved(deployment, client):
    def saved_hash():
        states = {each.key: each.value for each in client.read(deployment.defaults.state)}
        return zlib.crc32(ALICE.encode()).to_bytes(4, "little") in b"".join(states.values())

    deployment.send(signed(ALICE, range(3)))
    deployment.drain(remember_writers=None)
    assert saved_hash()
    deployment.send(signed("bob", [4]))
    deployment.drain()
    assert not saved_hash()


def test_a_missing_or_changed_key_is_named_and_never_shown(deployment, client):
    deployment.send(RECORDS[:10])
    with pytest.raises(KakiteError, match="KAKITE_WRITER_KEY or --writer-key-file"):
        deployment.drain(writer_key=None)
    assert deployment.output not in client.topics()
    deployment.drain()
    deployment.send(RECORDS[10:20])
    with pytest.raises(KakiteError, match="under another KAKITE_WRITER_KEY") as refusal:
        deployment.drain(writer_key=KEY + "!")
    assert KEY not in str(refusal.value) + repr(deployment.settings())
    assert "under another KAKITE_WRITER_KEY" in forget(deployment, ALICE, KEY + "!").stderr
    deployment.drain()
    deployment.assert_exactly_once()


@pytest.mark.parametrize(
    ("name", "value"),
    [("cleanup.policy", "compact"), ("retention.ms", "-1"), ("retention.ms", "1000")],
)
def test_a_topic_that_would_keep_writers_for_another_time_is_refused(deployment, name, value):
    make_topic(deployment, **{name: value})
    deployment.send(RECORDS[:10])
    with pytest.raises(KakiteError, match=f"has {name}={value}.* kafka-configs.sh"):
        deployment.drain()
    assert notes(deployment) == []


def test_nothing_of_a_forgotten_writer_is_left_after_compaction(deployment, client, monkeypatch):
    monkeypatch.setattr(sweep, "EVERY_S", 0.1)
    monkeypatch.setattr("kakite.kafka.service.worker.MEASURE_LAG_EVERY_S", 0.1)
    make_topic(deployment, **EAGER)
    hashed = Hasher(KEY.encode())(ALICE.encode())[0].to_bytes(8, "little")
    unkeyed = zlib.crc32(ALICE.encode()).to_bytes(4, "little")

    def stored():
        topics = deployment.writers, deployment.defaults.state
        records = (x for topic in topics for x in client.read(topic, "read_uncommitted"))
        return b"".join(each.key + (each.value or b"") for each in records)

    hers = [Sent(value, key=ALICE.encode()) for value in signed(ALICE, range(5), gender="female")]
    deployment.send([*hers, *signed("bob", range(5, 8))])
    with deployment.running() as worker:
        until(lambda: writers_in_memory(worker, deployment) == 2 and hashed in stored())
        assert ALICE.encode() not in stored()
        assert unkeyed not in stored()
        result = forget(deployment, f"\ufeff{ALICE}\rnobody\r\n")
        assert result.output == "line 1: forgot 5 texts\nline 2: nothing is remembered\n"
        until(lambda: writers_in_memory(worker, deployment) == 1 and hashed not in stored())
        assert len(notes(deployment)) == 3
        deployment.send(later := signed(ALICE, [9]))
        assert [deployment.outputs(9)[-1].value] == offline(deployment.pipeline(), later)


def test_notes_leave_an_idle_worker_and_its_topic_by_the_clock(deployment, monkeypatch):
    monkeypatch.setattr("kakite.kafka.service.worker.MEASURE_LAG_EVERY_S", 0.1)
    deployment.values["remember_writers"] = days = 1 / 86_400
    make_topic(deployment, **EAGER, **{"retention.ms": "3600000"})
    deployment.send(signed(ALICE, range(3), time="2099-01-01"))
    deployment.drain(group_id="a group that is gone")
    assert len(deployment.outputs(3)) == 3
    with deployment.running(remember_writers=days) as worker:
        deployment.outputs(6)
        until(lambda: writers_in_memory(worker, deployment) == 0)
        until(lambda: not any(each.value for each in deployment.client.read(deployment.writers)))


def test_a_changelog_reader_passes_over_aborted_records(deployment, client):
    client.create(topic := deployment.writers)
    producer = client.producer(**{"transactional.id": deployment.name})
    producer.init_transactions()
    for value, finish in (b"no", producer.abort_transaction), (b"yes", producer.commit_transaction):
        producer.begin_transaction()
        client.send(topic, [Sent(value * 200, key=b"%d" % n) for n in range(100)], producer)
        finish()
    client.send(topic, [Sent(None, key=b"last")])
    for tailing, count in (False, 100), (True, 0):
        with open_changelog(deployment.defaults) as reader:
            reader.assign([partition := TopicPartition(topic, 0)])
            reader.tailing.update([partition] * tailing)
            found = []
            while (b"last", None) not in found:
                found += reader.poll(200).get(partition, [])
        assert found[:-1] == [(b"%d" % n, b"yes" * 200) for n in range(count)]


@pytest.mark.parametrize("keyed", [True, False])
def test_the_dry_run_recalls_writers_and_says_how_the_topic_is_keyed(deployment, caplog, keyed):
    caplog.set_level(logging.INFO, "kakite")
    by_writer = (Sent(x, zlib.crc32(orjson.loads(x)["writer"].encode()) % 2) for x in RECORDS)
    records = list(islice(by_writer if keyed else RECORDS, 300))
    deployment.send(records[:250], partitions=2)
    deployment.drain()
    deployment.send(records[250:], partitions=2)
    shown = list(preview(deployment.settings(), deployment.pipeline(), 50))
    assert logged(caplog, f"the input is {'' if keyed else 'not '}keyed by writer")
    deployment.drain()
    assert len(shown) == 50
    assert set(shown) < {each.value for each in deployment.outputs(300)}


def test_the_writers_topic_needs_only_read_beyond_the_usual_permissions(deployment, login):  # noqa: F811
    limited = login | {"sasl_username": "limited"}
    grant(deployment, NEEDED)
    deployment.send(RECORDS[:10])
    with pytest.raises(
        KakiteError, match=f"missing permission: Read on topic {deployment.writers}"
    ):
        deployment.drain(**limited)
    grant(deployment, [("TOPIC", "{output}.kakite-writers", "LITERAL", "READ", "")])
    deployment.drain(**limited)
    deployment.assert_exactly_once()
