import json

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kakite.records.codecs import json_bytes

awkward = st.text(st.sampled_from('a."\\{}[],: \n書'), max_size=4)
keys = st.sampled_from(["kakite", "a", "b"]) | awkward
values = st.recursive(
    st.none() | st.booleans() | st.integers() | awkward,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def written(draw):
    """An object, and its bytes as some program might write them."""
    record = draw(st.dictionaries(keys, values, max_size=4))
    text = json.dumps(
        record,
        ensure_ascii=draw(st.booleans()),
        indent=draw(st.sampled_from([None, 2, "\t"])),
        separators=draw(st.sampled_from([(",", ":"), (" ,\r\n", " : ")])),
    )
    around = draw(st.sampled_from(["{}", "\ufeff{}", " \n{}\r\n"]))
    return record, around.format(text).encode()


@settings(max_examples=300)
@given(written())
def test_the_annotation_replaces_any_other_and_the_rest_stays(case):
    record, value = case
    output = json_bytes.append(
        json_bytes.without_annotation(value) if "kakite" in record else value, b"7"
    )
    others = [(key, value) for key, value in record.items() if key != "kakite"]
    assert list(json.loads(output).items()) == [*others, ("kakite", 7)]
    assert [key for key, _ in json.loads(output, object_pairs_hook=list)].count("kakite") == 1
    assert b"\n" not in output


@settings(max_examples=300)
@given(written())
def test_only_kept_fields_stay(case):
    record, value = case
    # Names match whatever their spacing, which has tests of its own.
    inner = record["b"] if isinstance(record.get("b"), dict) else {}
    assume(all(key == "a" or "".join(key.split()) != "a" for key in (*record, *inner)))
    expected = {key: record[key] for key in ("a", "b.a") if key in record}
    if isinstance(record.get("b"), dict) and "a" in record["b"]:
        expected["b"] = {"a": record["b"]["a"]}
    assert json.loads(json_bytes.keep_only(value, ["a", "b.a"])) == expected


def test_an_escaped_or_repeated_key_is_still_replaced():
    value = rb'{"\u006bakite": 1, "price": 1.10, "kakite": {"kakite": 2}}'
    assert json_bytes.without_annotation(value) == b'{"price": 1.10}'
