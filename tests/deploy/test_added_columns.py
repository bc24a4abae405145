"""What `apply` adds to a file and says about it, and where it refuses to guess."""

import io
import os
import pathlib

import openpyxl
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.deploy import exports
from rejectcore.io.formats.atomic import refuse_overwriting
from rejectcore.io.formats.frames import table_of
from tests.deploy.support import LECTURE_POLICY, applied
from tests.samples.deferral import COLUMNS, FORMS, answers
from tests.samples.written_forms import FORMS as WRITTEN

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = answers(400)


@pytest.fixture(scope="module")
def policies():
    return {
        form: rc.advise(CASES[columns], defer=True, error=9, reject=1).policy
        for form, columns in FORMS.items()
    }


def as_workbook(frame):
    frame.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


FORMATS = {
    "CSV": (lambda frame: frame.to_csv(index=False).encode(), pd.read_csv),
    "Parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "JSON": (lambda frame: frame.to_json(orient="records").encode(), pd.read_json),
    "workbook": (as_workbook, pd.read_excel),
}


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("form", ["columns", "predicted"])
def test_the_answered_class_is_a_second_column(policies, form, kind):
    (write, read), new = FORMATS[kind], CASES[FORMS[form][1:]]
    decided = read(io.BytesIO(applied(write(new), policies[form], column="route")[0]))
    assert [*decided.columns] == [*new.columns, "route", "route_class"]
    due = CASES.predicted.where(CASES.confidence >= policies[form].rule.upper, "")
    assert 0 < (due == "").sum() < len(due)
    assert decided.route_class.fillna("").tolist() == due.tolist()


def test_a_policy_that_knows_no_class_writes_none(policies):
    assert applied(b"confidence\n1\n", policies["correct"])[0] == b"confidence,decision\n1,answer\n"


def test_an_answered_class_stays_text(policies):
    data = b'predicted,confidence\n=1+1,1\n"a, b",1\n'
    decided = pd.read_csv(io.BytesIO(applied(data, policies["predicted"])[0]))
    assert decided.decision_class.tolist() == ["'=1+1", "a, b"]
    with pytest.raises(rc.InputError, match="already has a column 'decision_class'"):
        applied(b"predicted,confidence,decision_class\na,1,b\n", policies["predicted"])


def test_the_formula_takes_the_cells_that_the_classes_have(policies):
    policy = policies["columns"]
    assert exports.first_cells(policy, table_of(CASES[FORMS["columns"]])) == ["B2:E2"]
    apart = CASES[[*COLUMNS[:2], "truth", *COLUMNS[2:]]]
    assert exports.first_cells(policy, table_of(apart)) == ["A2,B2,D2,E2"]
    with pytest.raises(rc.InputError, match="is not 4 cells in a row"):
        exports.spreadsheet_formula(policy.rule, "A2:E2", notation=policy.notation)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["", "0.5"], "a missing score: line 2."),
        (["1.5", "0.5"], "a score outside 0 to 1: line 2."),
        (["1.5", ""], "a missing score, or one outside 0 to 1: lines 2 and 3."),
    ],
)
def test_the_notice_names_only_the_causes_that_occurred(cells, cause):
    data = "id,score\n" + "".join(f"x,{cell}\n" for cell in cells)
    (notice,) = applied(data.encode(), LECTURE_POLICY)[1].notices
    assert notice.endswith(f"to review with {cause}")


@pytest.mark.parametrize(("form", "amount"), [("amounts", 12.5), ("amounts with a comma", 12_500)])
def test_an_amount_is_never_decided_by_its_neighbours(form, amount):
    costs = {"fp": 5, "fn_per_amount": 0.1, "reject": 1.5, "rule": "blended"}
    columns = WRITTEN[form].columns | {"label": WRITTEN[form].labels}
    policy = rc.Policy.from_json(rc.advise(columns, amount="amount", **costs).policy.to_json())
    small, large = policy.decide([0.1, 0.1], amount=[12.5, 12_500])
    assert small != large
    due = policy.names[{0: 0, -1: 1, 1: 2}[int(policy.decide(0.1, amount=amount))]]
    same, other = ("3.50", '"3,50"') if amount < 100 else ('"3,50"', "3.50")
    for neighbour in ("7", same):
        decided = applied(f"id,amount,score\na,12.500,1e-1\nb,{neighbour},1e-1\n".encode(), policy)
        assert decided[0].decode().splitlines()[1].endswith(due)
    with pytest.raises(rc.InputError, match=r"line 2, .* '12.500', whose mark may stand for"):
        applied(f"id,amount,score\na,12.500,1e-1\nb,{other},1e-1\n".encode(), policy)


def test_decisions_never_land_in_a_hidden_column():
    book = openpyxl.Workbook()
    for row in (["id", "note", "score"], ["a", "x", 0.9], ["b", "y", 0.1]):
        book.active.append(row)
    book.active.column_dimensions.group("C", "F", hidden=True)
    book.save(file := io.BytesIO())
    sheet = openpyxl.load_workbook(io.BytesIO(applied(file.getvalue())[0])).active
    assert [cell.value for cell in sheet["D"]] == ["decision", "positive", "negative"]
    spans = {(each.min, each.max): each.hidden for each in sheet.column_dimensions.values()}
    assert spans == {(3, 3): True, (4, 4): False, (5, 6): True}


def test_on_a_drive_without_inodes_the_paths_tell_files_apart(tmp_path, monkeypatch):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    for path in (source, output):
        path.write_text("score\n0.5\n")
    (tmp_path / "link.csv").symlink_to(source)

    def without_inode(path, **options):
        mode, _, *rest = os.stat(path, **options)  # noqa: PTH116
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(pathlib.Path, "stat", without_inode)
    refuse_overwriting(source, output)
    for name in ("in.csv", "link.csv"):
        with pytest.raises(rc.InputError, match="is the input file"):
            refuse_overwriting(source, tmp_path / name)
