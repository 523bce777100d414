"""`enrich` writes CSV and workbooks, and the other commands read it back."""

import csv
import io
import json
import re
from datetime import datetime

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from demo.reviews import stream_of
from kakite.cli.main import main
from kakite.files import table_output
from kakite.files.spreadsheet import guarded, unguarded
from kakite.files.workbook import sheet_rows
from kakite.files.workbook_output import write_workbook


def kakite(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def enrich(tmp_path):
    def run(records, *flags):
        path = tmp_path / "in.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return kakite("enrich", path, "--model=reviews-fast", *flags)

    return run


def test_every_field_gets_a_column_and_none_is_a_formula(enrich):
    records = [
        {"text": "=1+1\r\n満足", "Hotel": "海", "guest": {"age": 30}, "kakite_model": "old"},
        {"text": None, "hotel": "山", "@id": 10**24, "tags": ["朝食"], "score": -0.5},
        {"text": " +良い", "guest.age": 1, "guest": {"age": 2}},
    ]
    output = enrich(records, "--output-format=csv").stdout_bytes
    header, *rows = table(output)
    assert output.startswith(b"\xef\xbb\xbf")
    assert [row[:8] for row in (header, *rows)] == [
        [
            "text",
            "Hotel",
            "guest.age",
            "'@id",
            "tags",
            "score",
            "guest.age",
            "kakite_schema_version",
        ],
        ["'=1+1\r\n満足", "海", "30", "", "", "", "", "1"],
        ["", "山", "", f"'{10**24}", '["朝食"]', "-0.5", "", "1"],
        ["' +良い", "", "1", "", "", "", "2", "1"],
    ]
    assert rows[1][header.index("kakite_gender_abstain_reason")] == "no_text"


@given(st.text("'=-+@ \t01e.a", max_size=6))
def test_the_guard_comes_off_again(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(("=", "+", "@"))


def test_too_many_columns_are_refused(enrich, monkeypatch):
    monkeypatch.setattr(table_output, "MAX_COLUMNS", 50)
    result = enrich([{"text": "", f"k{n}": 1} for n in range(50)], "--output-format=csv")
    assert (result.exit_code, "--keep-field" in result.stderr) == (1, True)


def as_excel_reads(cell):
    return float(f"{float(cell):.6g}") if re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell


def test_shares_and_enrich_read_it_back_even_after_excel(enrich, tmp_path):
    names = ["007", "=海", 4.0, 4, None, "1-2"]
    records = [
        {
            "text": each["text"],
            "inn": {"name": names[n % 6]},
            "id": 10**15 + n % 290,
            "stars": n % 5,
        }
        | {"time": 1774969200000 + n * 10**7}
        for n, each in enumerate([*stream_of(298), {"text": ""}, {"text": "Nice."}])
    ]
    for name in ("out.jsonl", "out.csv", "out.xlsx"):
        assert enrich(records, "--output", tmp_path / name).exit_code == 0
    written = (tmp_path / "out.csv").read_bytes()
    book, resaved = Workbook(), io.StringIO(newline="")
    for row in table(written):
        cells = list(map(as_excel_reads, row))
        book.active.append(cells)
        csv.writer(resaved).writerow(f"{x:G}" if isinstance(x, float) else x for x in cells)
    book.save(tmp_path / "excel.xlsx")
    (tmp_path / "excel.csv").write_bytes(resaved.getvalue().encode("utf-8-sig"))

    header, _, body = written.partition(b"\n")
    (tmp_path / "capitals.csv").write_bytes(header.upper() + b"\n" + body)

    flags = ["--by=inn.name", "--id-field=id", "--time-field=time", "--mean-field=stars"]
    expected, *others = [
        kakite("shares", tmp_path / name, *flags, "--output-format=json")
        for name in ("out.jsonl", "out.csv", "out.xlsx", "excel.csv", "excel.xlsx", "capitals.csv")
    ]
    assert len(json.loads(expected.stdout)["groups"]) > 5
    assert [(each.exit_code, each.stdout) for each in others] == [(0, expected.stdout)] * 5
    for name in ("out.csv", "out.xlsx"):
        again = kakite("enrich", tmp_path / name, "--model=reviews-fast", "--output-format=csv")
        assert again.stdout_bytes == written


def test_a_workbook_has_numbers_and_dates_but_no_formula(enrich, tmp_path):
    texts = {"text": "=1+1", "=head": "#N/A", "code": "007", "id": 10**17}
    values = {"stars": "4", "score": -0.5, "day": "2026-04-01"}
    assert enrich([texts | values], "--output", tmp_path / "out.xlsx").exit_code == 0
    header, row = load_workbook(tmp_path / "out.xlsx").active.rows
    assert [x.value for x in row[:7]] == [*map(str, texts.values()), 4, -0.5, datetime(2026, 4, 1)]
    assert {(x.data_type, x.quotePrefix) for x in (header[1], *row[:4])} == {("s", True)}


PIECES = [
    *"'=-+ 01.:e#\r\n\0\ufffe<&😀_",
    "_x0041",
    "2026-02-28",
    "2026-02-30",
    " 00:00:00",
    " 09:30:00",
]


@settings(max_examples=10, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), min_size=100))
def test_each_cell_of_a_workbook_reads_back_as_it_was(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("book") / "out.xlsx"
    with path.open("wb") as file:
        write_workbook(file, ["text", "end"], [[text, "end"] for text in texts], len(texts))
    _, *rows = sheet_rows(str(path), None, bool)
    assert [unguarded(cells[0]) for _, cells in rows] == texts


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": "", "long": "あ" * 32_768}], "32,767 characters"),
        ([{"text": "", "escaped": "\r" * 5000}], "32,767 characters"),
        ([{"text": ""}] * 3, "first 2 records"),
    ],
)
def test_what_a_workbook_cannot_hold_is_refused(enrich, tmp_path, monkeypatch, records, message):
    monkeypatch.setattr(table_output, "MOST_ROWS", 2)
    result = enrich(records, "--output", tmp_path / "out.xlsx")
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert not (tmp_path / "out.xlsx").exists()
    assert enrich(records, "--output", tmp_path / "out.csv").exit_code == 0
