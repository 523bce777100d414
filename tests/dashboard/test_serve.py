import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from benchmarks.speed.measure import peak_mb
from kakite.audiences.voices import mentions
from kakite.dashboard.board import Board
from kakite.dashboard.question import Question
from kakite.dashboard.settings import DashboardSettings
from kakite.errors import KakiteError
from tests.audiences.world import entries, lines, writers
from tests.dashboard.hotels import inn


def ask(process, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(process.url).netloc)
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    response.content = response.read()
    connection.close()
    return response


def test_it_listens_on_this_machine_and_answers_only_to_known_names(served):
    assert served.url.startswith("http://127.0.0.1:")
    hosts = ("localhost:8050", "reviews.example", "other.example")
    assert [ask(served, "/api/view", Host=host).status for host in hosts] == [200, 200, 400]


def test_the_page_may_load_only_its_own_files(served):
    assert "default-src 'self'" in ask(served, "/").headers["Content-Security-Policy"]
    assert ask(served, "/../app.py").status == 404


@pytest.mark.parametrize(
    ("body", "status"),
    [("あ".encode() * 20_000, 200), (b"a" * 20_001, 413), (b"a" * 90_000, 413), (b"\xff\0", 200)],
    ids=["longest", "too long", "too large", "not text"],
)
def test_a_text_to_explain_has_a_limit(served, body, status):
    assert ask(served, "/api/explain", body).status == status


@pytest.mark.parametrize("body", [b"[]", b"{", b"[[{}]]", b"[1]"])
def test_only_a_table_becomes_csv(served, body):
    assert ask(served, "/api/csv", body).status == 400


def test_sixty_requests_at_once_take_little_more_memory_than_one(served):
    text = ("駅から歩いて宿に着き、窓から海を見た。" * 150).encode()

    def status(at):
        return (ask(served, "/api/explain", text) if at % 6 else ask(served, "/api/view")).status

    assert status(0) == status(1) == 200
    before = peak_mb(served)
    with ThreadPoolExecutor(60) as pool:
        assert set(pool.map(status, range(60))) == {200}
    assert peak_mb(served) < before + 40


def test_ctrl_c_ends_it_quietly_even_on_an_open_pipe(dashboard):
    with dashboard() as process:
        assert ask(process, "/").status == 200
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, b"")


def test_a_taken_port_is_named(dashboard):
    taken = socket.create_server(("127.0.0.1", 0))
    with taken, dashboard(port=taken.getsockname()[1]) as process:
        assert process.wait(30) == 1
        assert b"another --port" in process.stderr.read()


def test_it_stops_when_its_source_fails(dashboard):
    with dashboard("--label-field", "sex=x") as process:
        process.stdin.write(lines(writers(1)))
        process.stdin.flush()
        assert process.wait(30) == 1
        assert b"the model has no sex" in process.stderr.read()


def test_partitions_with_different_priors_are_no_change():
    board = Board(DashboardSettings(time_field="at", min_size=1))
    ahead = writers(2, at="2026-01-05", domain="shifted")
    for record in ahead:
        record["kakite"]["age"]["prior_version"] = 7
    for one, other in zip(
        entries(writers(2, at="2026-01-05"), "0"), entries(ahead, "1"), strict=True
    ):
        board.add([one, other])
    assert board.view(Question())["periods"][0]["changes"] == []
    board.add(entries(ahead[:1], "0"))
    assert board.view(Question())["periods"][0]["changes"] == ["domain", "prior"]


def test_many_records_of_1970_leave_the_chart_to_the_rest():
    board = Board(DashboardSettings(time_field="at"))
    for day in ("1970-01-01", "2026-01-05", "2026-02-05", "2026-04-05"):
        board.add(entries(writers(60, at=day)))
    assert [x["place"] for x in board.view(Question(every="month"))["periods"]] == [0, 3, 4, 6]


def test_a_wrong_audience_stops_the_reading_and_a_wrong_name_the_start():
    with pytest.raises(KakiteError, match="--audience 'cats'"):
        Board(DashboardSettings(audience="cats")).add(entries(writers(1)))
    with pytest.raises(KakiteError, match="--field-name hotle"):
        DashboardSettings.check({"by": "hotel", "field_name": "hotle=宿"})


def test_a_file_name_that_is_not_utf8_can_be_shown():
    name = "宿.jsonl".encode("cp932").decode(errors="surrogateescape")
    assert Board(DashboardSettings(files=name)).view(Question())["source"] == "\ufffdh.jsonl"


def test_a_backlog_is_counted_first_and_only_its_latest_standing_texts_are_read(monkeypatch):
    monkeypatch.setattr(mentions, "LIVE_TEXTS", 300)
    monkeypatch.setattr(mentions, "_READ_AT_ONCE", 70)
    settings = DashboardSettings(by="hotel", id_field="id")
    batches = [entries(inn(f"宿{at % 6}", 100, 0.5, at % 6)) for at in (*range(6), 9, 11, 11)]
    late, prompt = Board(settings), Board(settings)
    for batch in batches:
        late.add(batch)
        prompt.add(batch)
        prompt.read_words(60)
    assert not late.read_words(0)
    before = late.view(Question())
    assert (before["chosen"]["records"], before["voices"]["says"]["texts"]) == (600, 0)
    assert late.read_words(60)
    says = [each.view(Question())["voices"]["says"] for each in (late, prompt)]
    assert says[0] == says[1]
    assert (says[0]["texts"], says[0]["terms"][0]["term"]) == (300, "子供")


def test_the_order_of_a_records_keys_changes_no_figure():
    def backwards(value):
        is_object = isinstance(value, dict)
        return {key: backwards(value[key]) for key in reversed(value)} if is_object else value

    def view(records):
        board = Board(DashboardSettings())
        board.add(entries(records))
        return board.view(Question(audience="female,40-59"))

    usual, other = view(writers(200)), view(list(map(backwards, writers(200))))
    assert list(other["classes"]) == ["gender", "age"]
    assert other["classes"]["age"] == usual["classes"]["age"]
    shares = [each["whole"]["measures"]["share"]["own"] for each in (usual, other)]
    assert shares[1] == pytest.approx(shares[0], abs=0.002)
