"""Parquet and workbooks. The policy here is negative below 0.2 and positive from 0.535."""

import datetime
import decimal
import io
import re
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from python_calamine import CalamineWorkbook

import rejectcore as rc
from rejectcore.deploy.names import Names
from rejectcore.io.formats import parquet_writer
from tests.deploy.support import applied


def as_parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def test_parquet_keeps_every_type_across_batches(monkeypatch):
    monkeypatch.setattr(parquet_writer, "_DECIDED_ROWS", 2)
    table = pa.table(
        {
            "id": pa.array([9007199254740993, None, 3], pa.uint64()),
            "code": pa.array(["007", "b", "007"]).dictionary_encode(),
            "score": pa.array([0.1, 0.9, None], pa.float32()),
            "price": [decimal.Decimal("1.10")] * 3,
            "when": pa.array([1, 2, 3], pa.timestamp("ns", "Europe/Rome")),
            "parts": [[{"a": 1}], [], None],
        }
    )
    output, decided = applied(as_parquet(table, compression="zstd"))
    copy = pq.read_table(io.BytesIO(output))
    assert copy.schema.types[:-1] == pq.read_schema(io.BytesIO(as_parquet(table))).types
    assert copy.drop_columns("decision").to_pylist() == table.to_pylist()
    assert copy["decision"].to_pylist() == ["negative", "positive", "review"]
    assert decided.notices == ("Sent 1 row to review with a missing score: row 3.",)
    assert pq.read_metadata(io.BytesIO(output)).row_group(0).column(0).compression == "ZSTD"


def test_pandas_gets_its_index_back():
    frame = pd.DataFrame({"score": [0.1, 0.9]}, index=pd.Index(["a", "b"], name="case"))
    copy = pd.read_parquet(io.BytesIO(applied(frame.to_parquet())[0]))
    pd.testing.assert_frame_equal(copy, frame.assign(decision=["negative", "positive"]))


def test_text_in_a_late_batch_is_named_by_its_row(monkeypatch):
    monkeypatch.setattr(parquet_writer, "_DECIDED_ROWS", 2)
    with pytest.raises(rc.InputError, match="In row 3, the column 'score' holds 'high'"):
        applied(as_parquet(pa.table({"score": ["0.1", "0.2", "high"]})))


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_sheet_edited(data, edit):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members(data).items():
            archive.writestr(name, edit(content) if name.endswith("sheet2.xml") else content)
    return file.getvalue()


@pytest.fixture
def workbook():
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Cases & more")
    for row in (
        [None, "March"],
        [],
        [None, "id", "score", "day"],
        [None, "007", 0.1, datetime.date(2026, 3, 1)],
        [None, "=1+1", None],
        [],
        [None, "c", "=0.5+0.4"],
        [None, "# 7", 0.3],
    ):
        sheet.append(row)
    sheet["B5"].data_type = "s"
    sheet["E3"].font = sheet["G4"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 4, 3, 7))
    sheet.add_chart(chart)
    # As a spreadsheet program saves it: a formula with its value, and a number with 17 digits.
    return with_sheet_edited(
        saved(book),
        lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>0.9</v>", xml).replace(
            b"<v>0.1</v>", b"<v>0.19999999999999998</v>"
        ),
    )


def test_a_workbook_keeps_all_that_it_had(workbook):
    output, decided = applied(workbook, names=Names("=1+1", "<a> & _x0041_", "yes"))
    before, after = members(workbook), members(output)
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet2.xml"]
    values = CalamineWorkbook.from_filelike(io.BytesIO(output)).get_sheet_by_index(1).to_python()
    assert values[2:] == [
        ["id", "score", "day", "decision"],
        ["007", 0.19999999999999998, datetime.date(2026, 3, 1), "=1+1"],
        ["=1+1", "", "", "<a> & _x0041_"],
        ["", "", "", ""],
        ["c", 0.9, "", "yes"],
        ["# 7", 0.3, "", ""],
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(output))["Cases & more"]
    assert [sheet[cell].data_type for cell in ("B5", "E4", "C7")] == ["s", "s", "f"]
    assert sheet["E3"].font.bold
    assert re.findall(rb'r="(\w)4"', after["xl/worksheets/sheet2.xml"]) == [
        b"B",
        b"C",
        b"D",
        b"E",
        b"G",
    ]
    assert decided.reading == "Scores from 'score' in the sheet 'Cases & more'."
    assert decided.notices[1] == "Copied 1 comment without a decision: row 8."


@pytest.mark.parametrize(
    "edit",
    [
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
    ],
    ids=["no addresses", "a namespace prefix"],
)
def test_sheets_as_other_programs_write_them(edit):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (["id", "score"], ["a", 0.1], ["b", 0.9]):
        sheet.append(row)
    output, _ = applied(with_sheet_edited(saved(book), edit), sheet="2")
    # In this mode openpyxl believes the size that the sheet states.
    copy = openpyxl.load_workbook(io.BytesIO(output), read_only=True).worksheets[1]
    assert [row[2] for row in copy.values] == ["decision", "negative", "positive"]


def test_a_formula_without_a_value_is_not_overwritten():
    book = openpyxl.Workbook()
    for row in (["id", "score"], ["a", 0.1, "=B2*2"], ["b", 0.9]):
        book.active.append(row)
    copy = openpyxl.load_workbook(io.BytesIO(applied(saved(book))[0])).active
    assert [cell.value for cell in copy[2]] == ["a", 0.1, "=B2*2", "negative"]


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


def decided_sheet(data):
    output, decided = applied(data)
    return openpyxl.load_workbook(io.BytesIO(output)).active, decided


def test_the_decision_joins_the_filter():
    book, sheet = sheet_of(["id", "score", "note"], ["a", 0.1], ["b", 0.9])
    sheet.auto_filter.ref = "A1:C3"
    sheet.auto_filter.add_filter_column(0, ["a"])
    output = applied(saved(book))[0]
    copy = openpyxl.load_workbook(io.BytesIO(output)).active
    assert (copy.auto_filter.ref, copy["D3"].value) == ("A1:D3", "positive")
    assert copy.auto_filter.filterColumn[0].filters.filter == ["a"]
    assert b"!$A$1:$D$3<" in members(output)["xl/workbook.xml"]


def test_the_decision_joins_the_table_and_the_totals_get_none():
    book, sheet = sheet_of(["id", "score"], ["a", 0.1, None, "aside"], ["b", 0.9], ["All", 0.5])
    sheet.add_table(Table(displayName="Cases", ref="A1:B4", totalsRowCount=1))
    copy, decided = decided_sheet(saved(book))
    table = copy.tables["Cases"]
    assert (table.ref, table.autoFilter.ref[:4]) == ("A1:C4", "A1:C")
    assert table.column_names == ["id", "score", "decision"]
    assert [cell.value for cell in copy["C"]] == ["decision", "negative", "positive", None]
    assert (copy["D2"].value, decided.notices) == (
        "aside",
        ("Row 4 holds totals, and is no case.",),
    )
    sheet["C3"] = "in the way"
    with pytest.raises(rc.InputError, match="where C3 is not empty"):
        applied(saved(book))


def test_a_last_row_called_total_is_no_case_even_outside_a_table():
    book, _ = sheet_of(["id", "score"], ["a", 0.1], ["b", 0.9], ["Total", "=SUM(B2:B3)"])
    copy, _ = decided_sheet(saved(book))
    assert [cell.value for cell in copy["C"]] == ["decision", "negative", "positive", None]


def test_a_word_of_the_cases_makes_no_totals_row():
    book, _ = sheet_of(["score", "grade"], [0.1, "average"], [0.9, "average"], [0.5, "Total"])
    assert decided_sheet(saved(book))[1].rows == 2
    book.active.delete_rows(4)
    assert decided_sheet(saved(book))[1].rows == 2


@pytest.mark.parametrize("stored", [b"<v/>", b"<v>0</v>"])
def test_formulas_that_were_never_calculated_are_not_zero(stored):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (["points", "score"], [10, "=A2/100"], [90, "=A3/100"]):
        sheet.append(row)
    data = with_sheet_edited(saved(book), lambda xml: re.sub(rb"<v ?/>|<v></v>", stored, xml))
    with pytest.raises(rc.InputError, match=r"In row 2, .* a formula with no stored value"):
        applied(data)
    assert applied(data, score="points")[1].rows == 2


def test_in_a_sheet_of_one_column_a_blank_row_is_a_missing_score():
    book, _ = sheet_of(["score"], [], [0.1], [], [0.9], ["#N/A"])
    copy, decided = decided_sheet(saved(book))
    words = ["decision", "review", "negative", "review", "positive", "review"]
    assert ([cell.value for cell in copy["B"]], decided.missing) == (words, 3)


def test_the_known_faults_of_writing(shared):
    def decided(name, **options):
        return applied((shared / "faults" / name).read_bytes(), **options)[1].rows

    rows = {"autofilter.xlsx": 3, "table_with_totals.xlsx": 3, "one_column.xlsx": 4}
    rows |= {"stray_quote.tsv": 6, "backslash_quotes.csv": 3, "int96_dates.parquet": 3}
    assert {name: decided(name) for name in rows} == rows
    with pytest.raises(rc.InputError, match="no stored value"):
        decided("uncalculated_formulas.xlsx")
