import os
from contextlib import closing

import pytest

from kakite.bookmark import Bookmark
from kakite.errors import SourceReplacedError
from kakite.files.follow import follow_files
from kakite.files.settings import FileSettings

OLD = b'{"n": 1}\n{"n": 2}\n{"n": 3}\n'


def until_the_end(batches):
    return [row.value for batch in iter(batches.__next__, []) for row in batch]


def overwrite(content):
    def change(path):
        with path.open("r+b") as file:
            file.write(content)
        os.utime(path, (0, 0))  # two writes in one tick of the clock have the same time

    return change


def rename(path):
    path.with_name("new").write_bytes(OLD + OLD)
    path.with_name("new").replace(path)


CHANGES = {
    "truncated": lambda path: os.truncate(path, 9),
    "renamed over": rename,
    "deleted": lambda path: path.unlink(),
    "edited in the middle": overwrite(OLD.replace(b"2", b"9")),
    "overwritten by more": overwrite(OLD.replace(b"2", b"9") + OLD),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("place", [0, 1], ids=["earlier", "growing"])
def test_a_change_to_what_was_read_is_noticed_before_any_new_row(tmp_path, place, change):
    paths = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for path in paths:
        path.write_bytes(OLD)
    with closing(follow_files([*map(str, paths)], FileSettings(), Bookmark())) as batches:
        assert until_the_end(batches) == 2 * OLD.splitlines()
        CHANGES[change](paths[place])
        with pytest.raises(SourceReplacedError):
            next(filter(None, batches))


def test_the_end_is_told_only_after_the_last_row_and_a_table_is_still_watched(tmp_path):
    (path := tmp_path / "a.csv").write_text("n\n" + "1\n" * 2500)
    batches = follow_files([str(path)], FileSettings(), Bookmark())
    assert len(until_the_end(batches)) == 2500
    path.write_text("n\n2\n")
    with pytest.raises(SourceReplacedError):
        next(batches)


def test_the_last_line_is_read_when_lines_end_in_cr(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(OLD.replace(b"\n", b"\r"))
    assert [value for _, value in read_on([path], Bookmark())] == OLD.splitlines()


def read_on(paths, bookmark):
    """The lines and values after the bookmark, as a new process would find them."""
    with closing(follow_files([*map(str, paths)], FileSettings(), bookmark)) as batches:
        return [(row.line, row.value) for batch in iter(batches.__next__, []) for row in batch]


@pytest.mark.parametrize("old", [OLD, OLD.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + OLD])
def test_a_bookmark_gives_only_the_lines_that_came_after_it(tmp_path, old):
    paths, bookmark = [tmp_path / "a.csv", tmp_path / "b.jsonl"], Bookmark()
    paths[0].write_text("n\n0\n")
    paths[1].write_bytes(old)
    assert len(read_on(paths, bookmark)) == 4
    assert read_on(paths, bookmark) == []
    paths[1].write_bytes(old + b'{"n": 4}')
    assert read_on(paths, bookmark) == [(4, b'{"n": 4}')]
    paths[1].write_bytes(old + b'{"n": 4}\n{"n": 5}\n')
    assert read_on(paths, bookmark) == [(5, b'{"n": 5}')]


@pytest.mark.parametrize("change", ["truncated", "edited in the middle", "overwritten by more"])
@pytest.mark.parametrize("place", [0, 1], ids=["earlier", "growing"])
def test_a_bookmark_is_refused_by_other_content(tmp_path, place, change):
    paths, bookmark = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"], Bookmark()
    for path in paths:
        path.write_bytes(OLD)
    read_on(paths, bookmark)
    CHANGES[change](paths[place])
    with pytest.raises(SourceReplacedError):
        read_on(paths, bookmark)


@pytest.mark.parametrize("content", [OLD + b'{"n"', b'[\n{"n": 1},\n', b'[{"n": 1}]'])
def test_a_bookmark_inside_a_line_or_an_array_holds_only_until_the_file_grows(tmp_path, content):
    (path := tmp_path / "a.json").write_bytes(content)
    read_on([path], bookmark := Bookmark())
    assert read_on([path], bookmark) == []
    path.write_bytes(content + b'{"n": 4}\n')
    with pytest.raises(SourceReplacedError):
        read_on([path], bookmark)
