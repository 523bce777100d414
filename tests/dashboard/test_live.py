"""The page says "Live" only when it is."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import orjson
from playwright.sync_api import expect

from benchmarks.traffic import Client, Sent
from docker.broker import Cluster
from kakite import Enricher
from tests.audiences.world import lines, writers
from tests.dashboard.hotels import drawn
from tests.envelopes import event


def shows(page, state, reviews=None):
    if reviews:
        expect(page.locator("#count")).to_have_text(f"Based on {reviews} reviews")
    expect(page.locator("#status")).to_have_class(state)


def test_a_replaced_or_truncated_file_gives_the_new_figures(page, dashboard, tmp_path):
    enricher = Enricher("reviews-fast")
    records = enricher.enrich_many(
        {"text": f"{at}番の部屋でした", "hotel": "宿"} for at in range(90)
    )
    (path := tmp_path / "enriched.jsonl").write_bytes(lines(records[:30]))
    with dashboard(path, "--model", "reviews-fast", "--by", "hotle", "--mean-field", "stars") as it:
        page.goto(it.url)
        shows(page, "live", 30)
        notices = page.locator("#notices")
        expect(notices).to_contain_text("Take the ages as provisional")
        expect(notices).to_contain_text("whether it should be “hotel”")
        expect(notices).to_contain_text("No review so far has “stars”")
        expect(page.locator("#time")).to_contain_text("None of these 30 reviews has a date")
        page.fill("#text", "妻と来ました")
        expect(page.locator(".steps")).to_have_count(2)
        expect(page.locator("#explanation .warning")).to_have_count(0)

        path.write_bytes(lines(records[30:]))
        shows(page, "live", 60)
        os.truncate(path, len(lines(records[30:50])))
        shows(page, "live", 20)
        path.write_text('{"text": "まだ分析していない感想"}\n')
        expect(notices).to_contain_text("check its input")
        path.unlink()
        shows(page, "stalled")
        expect(page.locator("#figures")).to_be_hidden()
        path.write_bytes(lines(records))
        shows(page, "live", 90)


def test_it_says_when_it_is_still_reading_has_hung_or_has_ended(page, dashboard):
    enough, some = Event(), lines(writers(200))

    def flood():
        while not enough.is_set():
            process.stdin.write(some)
        process.stdin.close()

    with ThreadPoolExecutor(1) as pool, dashboard() as process:
        pool.submit(flood)
        page.goto(process.url)
        expect(page.locator("#notices")).to_contain_text("cover only some of them")
        enough.set()
        shows(page, "ended")
        process.send_signal(signal.SIGSTOP)
        shows(page, "offline")
        expect(page.locator("#notices")).to_contain_text("may be out of date")
        process.send_signal(signal.SIGCONT)
        shows(page, "ended")


def test_it_follows_change_events_and_says_when_the_broker_is_down(page, dashboard, tmp_path):
    def sent(operation, records):
        side = "before" if operation == "d" else "after"
        events = ((event(operation, **{side: each}), each["id"].encode()) for each in records)
        return [Sent(orjson.dumps(value), key[-1] % 2, key) for value, key in events]

    records = writers(80)
    with Cluster() as cluster:
        client = Client(cluster.bootstrap_servers)
        client.create("events", 2)
        source = "--bootstrap-servers", cluster.bootstrap_servers, "--topic", "events"
        flags = *source, "--envelope", "debezium", "--cache-dir", tmp_path
        with dashboard(*flags) as process:
            page.goto(process.url)
            expect(page.locator("#notices")).to_contain_text("Waiting for reviews")
            client.send("events", [*sent("c", records), Sent(b"{")])
            shows(page, "live", 80)
            expect(page.locator("#notices")).to_contain_text("are left out: 1")
            assert any(drawn(page))

            cluster.kill(0)
            shows(page, "stalled", 80)
            expect(page.locator("#notices")).to_contain_text("cannot be fetched")
            cluster.start(0)
            client.send("events", sent("d", records[:20]))
            shows(page, "live", 60)
            process.terminate()
            assert process.wait(30) == 0
            assert b"the record is not" in process.stderr.read()

        client.send("events", sent("d", records[20:30]))
        with dashboard(*flags) as process:
            page.goto(process.url)
            shows(page, "live", 50)
            assert b"reading on from the cache" in process.stderr.readline()
