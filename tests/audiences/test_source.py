import json

from click.testing import CliRunner

from benchmarks.traffic import Client, Sent
from kakite.audiences.read.source import read_entries
from kakite.audiences.settings import SourceSettings
from kakite.bookmark import Bookmark
from kakite.cli.main import main
from tests.audiences.world import lines, writers

APRIL = 1774969200000  # midnight in Tokyo


def test_a_topic_is_dated_by_its_source_and_follows_edits_and_tombstones(cluster):
    def sent(record, time):
        key, headers = record["id"].encode(), [("kakite.source.timestamp", b"%d" % time)]
        return Sent(lines([record]), key[-1] % 2, b"key-" + key, headers)

    records, client = writers(60), Client(cluster.bootstrap_servers)
    march = [sent(record, APRIL - 1) for record in records]
    moved = [sent(record, APRIL) for record in records[:20]]
    removed = [message._replace(value=None) for message in march[50:]]
    client.create("shares-edited", partitions=2)
    client.send("shares-edited", march + moved + removed)

    def periods(*flags):
        source = ["--bootstrap-servers", cluster.bootstrap_servers, "--topic", "shares-edited"]
        result = CliRunner().invoke(
            main, ["shares", *source, "--every", "month", "--output-format", "json", *flags]
        )
        return {group["period"]: group["records"] for group in json.loads(result.stdout)["groups"]}

    assert periods("--id-field", "id") == {"2026-03": 30, "2026-04": 20}
    assert periods("--timezone", "UTC") == {"2026-03": 80}


def test_a_followed_file_gives_each_line_once_and_only_when_it_is_whole(tmp_path):
    path = tmp_path / "growing.jsonl"
    path.write_bytes(b'{"n": 1}\n{"n"')
    batches = read_entries(SourceSettings(files=(str(path),)), follow=Bookmark())

    def after(more):
        with path.open("ab") as file:
            file.write(more)
        return [(entry.position, entry.value) for entry in next(filter(None, batches))]

    assert after(b"") == [(1, b'{"n": 1}')]
    assert after(b": 2}") == [(2, b'{"n": 2}')]
    assert after(b'\n{"n": 3}\n') == [(3, b'{"n": 3}')]
    batches.close()
