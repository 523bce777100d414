"""A restart from the cache gives what reading everything again would."""

import random
import stat
from zipfile import ZipFile

import orjson
import pytest

from kakite.bookmark import Bookmark, Prefix
from kakite.dashboard.board import Board
from kakite.dashboard.cache import Cache
from kakite.dashboard.question import Question
from kakite.dashboard.settings import DashboardSettings
from kakite.errors import KakiteError
from tests.audiences.world import entries, lines, writers
from tests.dashboard.hotels import inn, wait_until_live

BOOKMARK = Bookmark([Prefix(9, 8, None)], "id", {0: 7}, 6.5)
RARE = "孔雀"


@pytest.fixture
def cache_with(tmp_path):
    def make(model="m", **changes):
        given = {"by": "hotel", "time_field": "at", "mean_field": ["stars", "nps"], "topic": "t"}
        settings = DashboardSettings(**given | changes)
        return Cache(tmp_path, settings, model), Board(settings)

    return make


def add(board, records):
    board.add(entries(records))
    board.read_words(60)


def view(board):
    return board.view(Question()) | {"version": None}


def with_rare_word(records):
    return [each | {"text": f"{each['text']}。{RARE}がいた"} for each in records]


@pytest.mark.parametrize("changes", [{}, {"id_field": "id"}, {"where": "stars<=1"}])
@pytest.mark.parametrize("first", [1, 300])
def test_a_restored_board_goes_on_as_the_one_that_was_saved(cache_with, changes, first):
    cache, board = cache_with(**changes)
    records = inn("海", 300, 0.6, 1)
    women = [each for each in records if each["truth"]["gender"] == "female"]
    add(board, [{"no": "estimates"}, *with_rare_word(women[:3]), *records][:first])
    cache.save(board, BOOKMARK)
    restored, bookmark = cache_with(**changes)[0].load()
    assert bookmark == BOOKMARK
    assert view(restored) == view(board)
    for each in (board, restored):
        add(each, [*with_rare_word(women[3:60]), *inn("山", 80, 0.3, 2)])
    assert view(restored) == view(board)
    assert changes or RARE in str(view(restored)["voices"]["says"])


def test_it_holds_no_text_and_no_word_of_under_five_writers_and_is_private(cache_with):
    cache, board = cache_with(id_field="id")
    records = inn("海", 100, 0.6, 1)
    copies = [with_rare_word(records)[0] | {"id": f"copy {at}"} for at in range(20)]
    add(board, [*records, *copies])
    cache.save(board, BOOKMARK)
    with ZipFile(cache.path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert "子供".encode() in content
    assert RARE.encode() not in content
    assert not any(each["text"][:12].encode() in content for each in records)
    assert stat.S_IMODE(cache.path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"by": "area"}, "other settings"),
        ({"timezone": "UTC"}, "other settings"),
        ({"model": "other"}, "another model"),
        ({"port": 1, "audience": "male", "field_name": "hotel=宿", "min_size": 20}, None),
    ],
)
def test_it_is_ignored_with_whatever_would_change_the_sums(cache_with, caplog, changes, why):
    cache, board = cache_with()
    cache.save(board, BOOKMARK)
    assert (cache_with(**changes)[0].load() is None) == bool(why)
    assert why in caplog.text if why else not caplog.text


def test_damage_anywhere_is_noticed_or_harmless(cache_with, caplog):
    cache, board = cache_with(id_field="id")
    add(board, inn("海", 30, 0.6, 1))
    cache.save(board, BOOKMARK)
    sound, chance = cache.path.read_bytes(), random.Random(0)
    places = [*chance.sample(range(len(sound)), 30), *chance.sample(range(-1500, -1), 30)]
    flipped = [sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :] for at in places]
    for content in (b"", sound[:-9], *flipped):
        cache.path.write_bytes(content)
        caplog.clear()
        if loaded := cache.load():
            assert view(loaded[0]) == view(board)
        else:
            assert "damaged" in caplog.text


def test_a_place_or_an_input_that_cannot_serve_is_refused(tmp_path):
    (taken := tmp_path / "file").touch()
    with pytest.raises(KakiteError, match="cannot make"):
        Cache(taken, DashboardSettings(topic="t"), "m")
    with pytest.raises(KakiteError, match="a pipe cannot be read again"):
        Cache(tmp_path, DashboardSettings(), "m")


def test_a_restart_reads_only_what_is_new_unless_the_file_was_replaced(dashboard, tmp_path):
    path, records = tmp_path / "enriched.jsonl", writers(90)

    def served(content, more=b""):
        path.write_bytes(content)
        with dashboard(path, "--cache-dir", tmp_path / "cache") as process:
            wait_until_live(process, content.count(b"\n"))
            with path.open("ab") as file:
                file.write(more)
            wait_until_live(process, (content + more).count(b"\n"))
            process.terminate()
            assert process.wait(30) == 0
            return [orjson.loads(line) for line in process.stderr]

    assert served(lines(records[:30]), lines(records[30:40])) == []
    (said,) = served(lines(records[:60]))
    assert (said["message"], said["records"]) == ("reading on from the cache", 40)
    (said,) = served(lines(records[5:]))
    assert "the input was replaced" in said["message"]
