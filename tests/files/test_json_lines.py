from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.files import json_lines
from kakite.files.read import read_values
from kakite.files.settings import FileSettings

PLAIN = st.sampled_from(['{"a": "あ"}\n'.encode(), b'{"b": 1}\r\n'])
ODD = st.sampled_from(
    [
        b"\n",
        b"\r",
        b"{}",
        b"{\n",
        b"[",
        b" ",
        b"\xef\xbb\xbf",
        "\u3000\n".encode(),
        b"x" * 90,
        b"\xff",
    ]
)


@settings(max_examples=200)
@given(st.lists(st.lists(PLAIN, max_size=12).map(b"".join) | ODD, max_size=6))
def test_blocks_give_the_lines_that_decoding_gives(tmp_path_factory, parts):
    path = tmp_path_factory.getbasetemp() / "blocks.jsonl"
    path.write_bytes(b"".join(parts))
    usual, json_lines._BLOCK_BYTES = json_lines._BLOCK_BYTES, 40
    try:
        batches = list(json_lines.value_batches(str(path), FileSettings()))
    finally:
        json_lines._BLOCK_BYTES = usual
    found = [
        (line, value.rstrip(b"\r\n") if isinstance(value, bytes) else value)
        for batch in batches
        for line, value in zip(*batch, strict=True)
    ]
    expected = [(row.line, row.value) for row in read_values(str(path), FileSettings())]
    assert [line for line, _ in found] == [line for line, _ in expected]
    for (_, value), (_, wanted) in zip(found, expected, strict=True):
        # The parser refuses what is not UTF-8.
        assert value == wanted or b"\xff" in value
