import io
import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

from demo.reviews import stream_of
from kakite import Enricher, KakiteError
from kakite.cli.main import main
from kakite.files import frames

TEXTS = [review["text"] for review in stream_of(1200)]
FIELDS = {
    "label_field": ["gender=sex", "age=born"],
    "time_field": "at",
    "writer_field": "member",
    "context_field": "trip",
    "key_field": "hotel",
}


@pytest.fixture(scope="module")
def fixed():
    return Enricher("reviews-fast", prior="fixed")


def estimates(frame):
    return frame.filter(like="kakite_").reset_index(drop=True)


def survey():
    random, rows = np.random.default_rng(0), len(TEXTS)
    return pd.DataFrame(
        {
            "text": pd.array([*TEXTS[:-3], None, "Lovely hotel.", "5"], dtype=object),
            "sex": random.choice(["男性", "男性", "女性", None], rows),
            "born": random.choice([1950, 1984, 2001, np.nan], rows),
            "at": pd.date_range("2024-12-01", periods=rows, freq="h"),
            "member": np.where(random.random(rows) < 0.1, np.nan, random.integers(0, 2000, rows)),
            "trip": random.choice(["出張", "家族", None], rows),
            "hotel": random.integers(0, 2, rows),
        }
    )


@pytest.fixture(scope="module")
def by_the_command(tmp_path_factory):
    path = tmp_path_factory.mktemp("frames") / "survey.csv"
    flags = ["--model=reviews-fast", str(path), "--output-format=csv"]
    for name, values in FIELDS.items():
        flags += [f"--{name.replace('_', '-')}={each}" for each in np.atleast_1d(values)]
    survey().astype({"born": "Int64", "member": "Int64"}).to_csv(path, index=False)
    result = CliRunner().invoke(main, ["enrich", *flags])
    assert result.exit_code == 0, result.stderr
    found = estimates(pd.read_csv(io.BytesIO(result.stdout_bytes)))
    assert found["kakite_gender_prior_male"].iloc[-1] > 0.5  # the labels were read
    return found


def with_numpy_scalars(frame):
    cells = {name: list(frame[name].to_numpy()) for name in frame}
    return pd.DataFrame({name: pd.Series(each, dtype=object) for name, each in cells.items()})


SHAPES = {
    "as it is": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "categorical": lambda frame: frame.astype("category"),
    "numpy scalars": with_numpy_scalars,
    "narrow numbers": lambda frame: frame.astype({"born": "float32", "hotel": "uint8"}),
    "zoned times": lambda frame: frame.assign(
        at=frame["at"].dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC")
    ),
    "a number among texts": lambda frame: frame.assign(text=[*frame["text"][:-1], 5]),
    "a repeating index": lambda frame: frame.set_axis([3, 1] * (len(frame) // 2)),
    "fields in the index": lambda frame: frame.set_index(["at", "hotel"]),
    "other names": lambda frame: pd.concat(
        [frame.rename(columns={"text": "TEXT "}), frame["hotel"].rename(7), frame["at"].rename(7)],
        axis=1,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_frame_gets_the_commands_columns_and_keeps_its_own(shape, by_the_command, monkeypatch):
    monkeypatch.setattr(frames, "_ROWS_AT_ONCE", 700)
    frame = SHAPES[shape](survey())
    before = frame.copy()
    enriched = Enricher("reviews-fast", **FIELDS).enrich_frame(frame)
    assert_frame_equal(frame, before)
    assert_frame_equal(enriched.iloc[:, : frame.shape[1]], frame, check_column_type=False)
    found = estimates(enriched.iloc[:, frame.shape[1] :])
    expected = by_the_command.astype(found.dtypes)
    assert_frame_equal(found, expected, check_column_type=False, check_exact=True)


def test_dicts_of_numpy_scalars_are_read_as_the_frame_is(by_the_command):
    frame = with_numpy_scalars(survey())
    records = [dict(zip(frame, row, strict=True)) for row in frame.to_numpy()]
    assert isinstance(records[0]["hotel"], np.integer)
    found = Enricher("reviews-fast", **FIELDS).enrich_many(records)
    priors = [record["kakite"]["age"]["prior"]["age_40s"] for record in found]
    assert priors == by_the_command["kakite_age_prior_age_40s"].tolist()


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"text": TEXTS[:2]}),
        pd.DataFrame({"text": [np.nan, np.nan]}),
        pd.DataFrame({"text": [None, pd.NA, pd.NaT, np.float32("nan")]}, dtype=object),
        pd.DataFrame({"text": []}),
        pd.DataFrame(),
    ],
)
def test_the_types_never_depend_on_the_rows(fixed, frame):
    found = estimates(fixed.enrich_frame(frame))
    assert len(found) == len(frame)
    types = found.dtypes.astype(str).rename(lambda name: name.removeprefix("kakite_"))
    some = ["gender_label", "gender_p_male", "age_range_max", "age_prior_version", "domain"]
    assert types[some].tolist() == ["string", "float64", "Int64", "int64", "string"]
    gaps = frame.isna().any(axis=1).to_numpy()
    assert found["kakite_age_abstain_reason"][gaps].tolist() == ["no_text"] * gaps.sum()
    assert found["kakite_gender_p_male"].isna().tolist() == gaps.tolist()


@pytest.mark.parametrize(("name", "column"), [(None, "text"), ("感想", "感想"), (0, 0)])
def test_a_series_is_the_column_of_texts(fixed, name, column):
    texts = pd.Series(TEXTS[:3], index=list("cab"), name=name)
    expected = fixed.enrich_frame(texts.to_frame("text")).rename(columns={"text": column})
    assert_frame_equal(fixed.enrich_frame(texts), expected)


def test_enriching_again_replaces_the_estimates_of_any_model(fixed):
    frame = pd.DataFrame({"text": TEXTS[:3], "kakite_note": 1})
    once = fixed.enrich_frame(frame)
    other = once.rename(columns=lambda name: name.replace("gender", "sex")).assign(kakite=[{}] * 3)
    assert_frame_equal(fixed.enrich_frame(once), once)
    assert_frame_equal(fixed.enrich_frame(other), once)


@pytest.mark.parametrize(("label", "field"), [(0, 0), (("review", "body"), "review.body")])
def test_a_column_need_not_be_named_by_a_string(fixed, label, field):
    frame = pd.DataFrame({label: TEXTS[:3]})
    found = Enricher("reviews-fast", prior="fixed", text_field=field).enrich_frame(frame)
    expected = fixed.enrich_frame(pd.Series(TEXTS[:3]))["kakite_gender_p_male"]
    assert found["kakite_gender_p_male"].tolist() == expected.tolist()
    assert found[label].tolist() == TEXTS[:3]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"txet": TEXTS[:1]}), r"no column named text \(did you mean txet\?\)"),
        (pd.DataFrame({TEXTS[0]: TEXTS[1:9]}), "no column named text; name the one [ -~]+$"),
        (pd.DataFrame([TEXTS[:2]], columns=["text", "text"]), "2 columns are named text"),
        (pd.DataFrame({"text": [*TEXTS, ["満足"]]}), "record 1200: the field text is an array"),
        (TEXTS, "takes a pandas frame"),
    ],
)
def test_a_bad_frame_is_explained_and_changes_nothing(fixed, frame, message):
    before = fixed.save()
    with pytest.raises(KakiteError, match=message):
        fixed.enrich_frame(frame)
    assert fixed.save() == before


def test_a_misspelt_field_gets_a_hint(caplog):
    frame = pd.DataFrame({"text": TEXTS[:3], "member": 1})
    Enricher("reviews-fast", writer_field="membre").enrich_frame(frame)
    assert "did you mean member?" in caplog.text


def test_cells_are_read_as_pandas_would_write_them():
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2026-04-01", None]),
            "month": pd.PeriodIndex(["2026-04", None], freq="M"),
            "band": pd.cut([1, 9], [0, 5]),
            "score": np.array([4.1, np.nan], "float32"),
            "price": [Decimal("4.50"), Decimal("NaN")],
            "user": [{"born": date(1984, 1, 2), "id": np.int64(7)}, None],
        }
    )
    first, second = frames.records(frame, frames.Wanted())
    user = {"born": "1984-01-02", "id": 7}
    assert list(first.values()) == ["2026-04-01", "2026-04", "(0, 5]", 4.1, "4.50", user]
    assert second == dict.fromkeys(frame)


def test_only_a_frame_needs_pandas():
    script = """
import sys, kakite
assert "numpy" not in sys.modules
sys.modules["pandas"] = None
from kakite import *
Enricher("reviews-fast").enrich({"text": "満足", "score": 0.5, "tags": {1}})
try:
    explain("満足", model="reviews-fast").to_frame()
except KakiteError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "a frame needs pandas: pip install pandas\n", done.stderr
