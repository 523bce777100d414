"""What the release stored opens whole."""

import json
import logging
import struct
import subprocess
import sys
import zipfile
from collections import Counter
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from benchmarks.traffic import Client, Sent
from kakite import Enricher
from kakite.mix import state
from kakite.model import bundle
from kakite.model.attribute import USUAL_WRITER_CORRELATION
from tests.released.frozen import (
    BUNDLES,
    FOLDER,
    LABEL_FIELDS,
    decoded,
    inputs,
    nearly,
    read,
    records,
)
from tests.waiting import until

TRAINED = FOLDER / "trained.kakite"
LABEL_FLAGS = [f"--label-field={each}" for each in LABEL_FIELDS]
SAVED_AT = 1150
# Records in `continued` that come before the saved block is full.
UNTIL_NEXT_BLOCK = 70


def kakite(*arguments, given=()):
    lines = "".join(json.dumps(record) + "\n" for record in given)
    command = [Path(sys.executable).with_name("kakite"), *arguments]
    return subprocess.check_output(command, input=lines.encode(), timeout=120)


def women(record):
    return record["kakite"]["gender"]["prior"]["female"]


def members(content):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("name", BUNDLES)
def test_a_bundle_gives_the_results_that_it_gave(name):
    model = FOLDER / f"{name}.kakite"
    printed = kakite("enrich", "--model", model, "--prior", "fixed", given=inputs(name))
    assert [json.loads(line) for line in printed.splitlines()] == nearly(records(name))


@pytest.mark.parametrize("name", BUNDLES)
def test_no_part_of_a_bundle_is_lost_in_loading(name):
    content = read(f"{name}.kakite")
    old, new = members(content), members(bundle.dump(bundle.parse(content)))
    assert {name for name in old if new[name] != old[name]} == {"bundle.json", "model.json"}
    described = json.loads(new["model.json"])
    for attribute in described["attributes"]:
        assert attribute.pop("writer_correlation") == USUAL_WRITER_CORRELATION
    assert described == json.loads(old["model.json"])


def test_a_saved_prior_goes_on_as_the_release_went_on(caplog):
    expected = records("continued")
    assert len({each["kakite"]["age"]["prior_version"] for each in expected}) > 2
    with caplog.at_level(logging.WARNING, "kakite"):
        enricher = Enricher(TRAINED, label_field=LABEL_FIELDS, state=read("library.state"))
    assert caplog.messages == []
    enriched = enricher.enrich_many(inputs("continued"))
    assert enriched[:UNTIL_NEXT_BLOCK] == nearly(expected[:UNTIL_NEXT_BLOCK])
    assert women(enriched[-1]) == pytest.approx(women(expected[-1]), abs=0.1)


def test_the_saved_blocks_give_about_the_mix_that_they_gave():
    enricher = Enricher(TRAINED, prior="female=0.7,male=0.3", state=read("library.state"))
    expected = women(records("reestimated")[0])
    assert abs(expected - 0.7) > 0.2
    assert women(enricher.enrich(inputs("reestimated")[0])) == pytest.approx(expected, abs=0.03)


def test_no_part_of_a_saved_prior_is_lost_in_loading():
    saved = read("library.state")
    found = decoded(Enricher(TRAINED, label_field=LABEL_FIELDS, state=saved).save())
    [audience] = found.audiences.values()
    head = (found.settings.start, found.records, audience.waited, found.drift)
    head += (state.DOMAINS.index(found.domain), len(audience.blocks), len(found.texts))
    numbers = [*found.versions, *np.rint(audience.correction.mix * 10_000), *found.texts]
    rows = np.vstack([audience.blocks, audience.filling]).astype("<i2")
    written = struct.pack("<IQBfBBH", *head) + np.array(numbers, "<u4").tobytes() + rows.tobytes()
    assert written == saved[20:-4]


def test_a_worker_goes_on_from_a_record_of_the_state_topic(cluster):
    client = Client(cluster.bootstrap_servers)
    enricher = Enricher(TRAINED, label_field=LABEL_FIELDS, state=read("library.state"))
    expected = enricher.enrich_many(inputs("continued"))
    client.create("released")
    values = [{}] * SAVED_AT + inputs("continued")
    client.send("released", (Sent(json.dumps(value).encode()) for value in values))
    client.create("released-state", config={"cleanup.policy": "compact"})
    client.send("released-state", [Sent(read("state-topic.value"), key=read("state-topic.key"))])

    def commit():
        request = ConsumerGroupTopicPartitions("guests", [TopicPartition("released", 0, SAVED_AT)])
        answer = client.admin.alter_consumer_group_offsets([request])["guests"]
        return not (answer.exception() or answer.result().topic_partitions[0].error)

    until(commit)  # A new broker needs a moment to elect the group's coordinator.
    kakite(
        *("run", "--bootstrap-servers", cluster.bootstrap_servers, "--group-id", "guests"),
        *("--input-topic", "released", "--output-topic", "released-enriched"),
        *("--state-topic", "released-state", "--model", TRAINED, *LABEL_FLAGS, "--stop-at-end"),
    )
    until(lambda: len(client.read("released-enriched")) >= len(expected))
    assert [json.loads(each.value) for each in client.read("released-enriched")] == expected


@pytest.mark.parametrize("name", [*BUNDLES, "continued"])
def test_shares_counts_every_enriched_record(name):
    given = records(name)
    printed = kakite("shares", *LABEL_FLAGS, "--output-format", "json", given=given)
    [whole] = json.loads(printed)["groups"]
    assert whole["records"] == len(given)
    assert Counter(whole["domain"]) == Counter(each["kakite"]["domain"] for each in given)
    for attribute, found in whole["attributes"].items():
        said = [each["kakite"][attribute] for each in given]
        reasons = Counter(each["abstain_reason"] for each in said if each["abstain_reason"])
        assert Counter(found["abstained"]) == reasons
        assert found["known"] == sum(each["p"] is not None for each in said)
        assert found["declared"] == sum(bool(each.get("guest")) for each in given)
        assert list(found["classes"]) == list(said[0]["p"])
    assert list(whole["attributes"]) == ["gender", "age"]
    shares = [p["female"] for each in given if (p := each["kakite"]["gender"]["p"])]
    [blind] = json.loads(kakite("shares", "--output-format", "json", given=given))["groups"]
    share = blind["attributes"]["gender"]["classes"]["female"]["share"]
    assert share["low"] < sum(shares) / len(shares) < share["high"]
