"""Gaps, broken rows, files of the wrong kind, and the limits."""

import gzip
import io
import json
import tomllib
import zipfile

import numpy as np
import openpyxl
import pytest

from rejectcore import InputError
from rejectcore.io.formats import limits
from rejectcore.io.meaning.reader import read_cases
from rejectcore.locations import APP_FOLDER
from tests.io.files import arff, parquet, read, workbook

GOOD = "label,score\n0,0.1\n1,0.9\n0,0.3\n"


def npz():
    saved = io.BytesIO()
    np.savez_compressed(saved, y=[0, 1], s=[0.1, 0.9])
    return saved.getvalue()


def short_id(value):
    return value[:30] if isinstance(value, str) else "bytes"


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("y,s\n0,.1\n1,NaN\n0,.4\n1,.9\n", "line 3"),
        ("Title\r\n\r\ny;s\r\n0;,1\r\n\r\n;\r\n1;#N/A\r\n0;,4\r\n1;,9\r\n", "line 7"),
        ('y,s,note\n0,.1,"two\nlines"\n# aside\n1,,x\n0,.4,x\n1,.9,x\n', "line 5"),
        ("1,NA\n0,.1\n0,.4\n1,.9\n", "line 1"),
        ("yes,NA\nno,.1\nno,.4\nyes,.9\n", "line 1"),
        (arff([0, 1, 0, 1], [0.1, 0.2, 0.4, 0.9]).replace(b"0.2,", b"%a,b\n?,"), "line 9"),
        ('{"y":0,"s":0.1}\n\n{"y":1}\n{"y":0,"s":0.4}\n{"y":1,"s":0.9}', "line 3"),
        ('[{"y":0,"s":0.1},{"y":1,"s":null},{"y":0,"s":0.4},{"y":1,"s":0.9}]', "record 2"),
        (parquet(y=[0, 1, 0, 1], s=[0.1, None, 0.4, 0.9]), "row 2"),
        (
            workbook(A=[[], [], *([None, *row] for row in [[0, 0.1], [1], [0, 0.4], [1, 0.9]])]),
            "row 4",
        ),
    ],
    ids=short_id,
)
def test_a_missing_score_is_left_out_and_named_by_its_place_in_the_file(content, place):
    dataset = read(content)
    assert (len(dataset.is_positive), dataset.dropped_rows, dataset.curve.auc) == (3, 1, 1)
    assert dataset.notices == (f"Left out 1 row with a missing score: {place}.",)
    with pytest.raises(InputError, match=f"The score is missing .n {place};"):
        read(content, strict=True)


def test_many_gaps_are_counted_and_the_first_few_named():
    dataset = read(GOOD + "".join(f"{gap},0.5\n" for gap in ["", "NA", "null", "?"]) + "1,\n" * 4)
    assert dataset.notices == (
        "Left out 8 rows with a missing score or label: lines 5, 6, 7, 8, 9 and 3 more.",
        "Rows with a score and no label still count for the shares and the cap.",
    )


@pytest.mark.parametrize("indent", [None, 1])
def test_long_json_is_read_alike_whether_or_not_it_is_regular(indent):
    records = [{"label": at % 2 == 1, "score": at / 1000} for at in range(1000)]
    records[700]["score"] = None
    regular = read(json.dumps(records, indent=indent))
    records[700] |= {"score": "NA", "late": 1}
    irregular = read(json.dumps(records, indent=indent))
    assert (regular.digest, regular.notices) == (irregular.digest, irregular.notices)
    assert regular.notices[0].endswith("line 2802." if indent else "record 701.")


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        (GOOD + "1,high\n", "On line 5, the column 'score' holds 'high', which is not a number"),
        ("y,s\nyes,high\nno,0.1\nyes,0.9\nno,0.2\n", "On line 2, .* holds 'high'"),
        ("yes,high\nno,0.1\nyes,0.9\nno,0.2\n", "On line 1, column 2 holds 'high'"),
        (GOOD + "label,score\n1,0.8\n", "On line 5, .* holds 'score'"),
        (GOOD + "1,0.5\n" * 900_000 + "0,x\n", "On line 900,005, .* holds 'x'"),
        (GOOD + "1,0,5\n0,0.2\n", "Line 5 has 3 cells where the table has 2: '1,0,5'; remove"),
        (GOOD + "1\n0,0.2\n", "Line 5 has 1 cell where the table has 2: '1'; complete"),
        ("label,score\n1\n0,0.1\n1,0.9\n", "Line 2 has 1 cell"),
        ("1\n0,0.1\n1,0.9\n0,0.3\n", "Line 1 has 1 cell"),
        ("label,score\n0,0,1\n1,0,9\n0,0,3\n", "Line 2 has 3 cells where the table has 2"),
        (GOOD + "1", "Line 5 has 1 cell .*'1'; the file may be cut off"),
        ("label,score\n0,0.1\n1", "Line 3 has 1 cell"),
        (GOOD + '1,"0.', "quote that opens on line 5 before '0.' is never closed"),
        ('y,s,n\n0,.1,5"\n1,.9,"a\n0,.3,b\n1,.7,c\n', "quote that opens on line 3"),
        (gzip.compress(GOOD.encode())[:-6], "gzip file is cut off at line 5"),
        (GOOD.encode("utf-16")[:-3], "cut off or damaged on line 4"),
        ('{"y":0,"s":0.1}\n{"y":1,"s":0.', "JSON is cut off or broken on line 2, at '.*0.'"),
        ('[\n{"y":0,"s":0.1},\n{"y":1,"s":0.9}\n', "JSON is cut off or broken on line 3"),
        (parquet(y=[0, 1], s=[0.1, 0.9])[:-20], "Parquet file is cut off"),
        (workbook(A=[[0, 0.1], [1, 0.9]])[:-50], "workbook is cut off"),
        ("y,s\n1,.1\n1,.2\n1,.3\n", "only one class, since every label in 'y' is '1'"),
        ("y,s\n0,.1\n1,\n", "only one class, since no positive case has a score"),
        ("y,score\n0,\n1,\n", "No row has both a label and a score"),
        ("score\n0.1\n0.9\n", "only one column"),
        ("a,b\n0.1,0.2\n0.3,0.4\n", "No column holds classes"),
        ("a,b\nyes,red\nno,green\n", "No column holds numbers"),
        ("", "The file is empty"),
        (b"\xef\xbb\xbf\r\n", "The file is empty"),
        ("label,score\n", "a header but no rows"),
        (workbook(A=[["label", "score"]]), "a header but no rows"),
        (parquet(label=[], score=[]), "a header but no rows"),
        (
            parquet(label=[0, 1], probability=[[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]]),
            "score='probability.2'",
        ),
        ("y,score\n0,[0.1 0.3]\n1,[0.2 0.9]\n", "score='score.1'"),
        ("y,psa\n0,1 ng/mL\n1,9 ng/mL\n0,2 mg/L\n", "line 4, .* where the unit is 'ng/mL'"),
        ("y,s\n0,1 ng/mL\n1,9 ng/mL\n0,2%\n", "line 4, .* where the unit is 'ng/mL'"),
        (GOOD + "1,5 kg\n", "line 5, .* holds '5 kg', which is not a number"),
        (GOOD + "1,(0.5)\n", "line 5, .* which is not a number"),
        ("y,grade\n0,Low\n1,High\n0,Mid\n", "1 for 'Low', 2 for 'Mid' and 3 for 'High'"),
        ("y,grade\nno,mild\nyes,severe\nno,moderate\n", "1 for 'mild', 2 for 'moderate'"),
        ("label,0,0,1,1,0,1\nscore,.1,.2,.8,.7,.4,.6\n", "lies sideways"),
        ("no;no;yes;yes;no;yes\n0,1;0,2;0,8;0,7;0,4;0,6\n", "lies sideways"),
        ("healthy,diseased\n1,7\n2,9\n4,8\n3,\n", "a column of scores for each class"),
        ("a,b\n0.1,0.2\n0.3,0.5\n", "the scores of one class, stack them"),
        ("1,2,3,4\n5.5\n" + "0,0.1\n1,0.9\n" * 3, "below line 2, skip that many with skip=2"),
        (arff([0, 1], [0.1, 0.9]).replace(b",yes\n", b",yes,{2.5}\n"), "ends in a weight"),
        (bytes(12) + b"\xc2\xea\x81\x60" + bytes(300), "format of SAS"),
        (npz(), "NumPy arrays"),
        (GOOD + "0,<LOD\n", "a limit without its number; write that out"),
        (parquet(age=[50, 41, 60], y=[0, 1, 1], probs=[[0.5, 0.3, 0.2]] * 3), "score='probs.2'"),
        (
            workbook(A=[["=NOW()"], ["label", "ill", "s"], ["=B3", 0, 0.1], ["=B4", 1, 0.9]]),
            "'label' holds a formula with no stored value",
        ),
        ("[]", "holds no records"),
        ('```json\n[{"y":0,"s":0.1},{"y":1,"s":0.9}]\n```', "Line 1 holds a comment or a code"),
        ('{"y":0,"s":0.1}\n// more\n{"y":1,"s":0.9}', "Line 2 holds a comment or a code"),
        (GOOD.encode() + "、,0.5\n".encode("cp932"), "line 5, or is not in UTF-8, UTF-16 or"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "is a picture"),
        (b"\xff\xd8\xff\xe0" + bytes(50), "is a picture"),
        (b"%PDF-1.7\n1 0 obj\n", "is a PDF"),
        (b"<!DOCTYPE html><p>Sign in", "is a web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "Workbook".encode("utf-16-le"), r"legacy \.xls"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (bytes(range(256)), "not text"),
    ],
    ids=short_id,
)
def test_each_fault_has_its_own_sentence(content, sentence):
    with pytest.raises(InputError, match=sentence):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "y,s\n0,0.1\n1,#DIV/0!\n0,#WERT!\n1,0.9\n",
        "y,-1,+1\n-1,0.9,0.1\n1,0.1,0.9\n",
        "truth,+1\n0,0.1\n1,0.9\n",
        "y\tp\nno yes\tcontinuous\nclass\t\nno\t0.1\nyes\t0.9\n",
        arff([0, 1], [0.1, 0.9]).replace(b"@attribute", b"    @attribute"),
        'y,note,s\n0,"a \\"b\\", c",0.1\n1,"C:\\",0.9\n',
        'y,note,s\n0,"5\\"\\"",0.1\n1,"\\"a\nb\\" \\\\",0.9\n',
        'y\tnote\ts\n0\t"Great\t0.1\n1\tfits 15"\t0.9\n',
    ],
    ids=short_id,
)
def test_forms_that_need_no_refusal(content):
    dataset = read(content)
    assert (dataset.is_positive.tolist(), dataset.scores.tolist()) == ([0, 1], [0.1, 0.9])


def test_skipped_lines_keep_their_numbers():
    rows = [[7, 0.5], [3, 0.25], ["y", "s"], [0, 0.1], [1, ""], [1, 0.9]]
    text = "".join(f"{first},{second}\n" for first, second in rows)
    for content, place in ((text, "line 5"), (workbook(A=rows), "row 5")):
        dataset = read(content, skip=2)
        assert dataset.notices == (f"Left out 1 row with a missing score: {place}.",)
        assert (dataset.scores.tolist(), dataset.score_name) == ([0.1, 0.9], "s")
    for skip, sentence in ((6, "Nothing is left below line 6"), (-1, "-1")):
        with pytest.raises(InputError, match=sentence):
            read(text, skip=skip)
    for content in (parquet(y=[0, 1], s=[0.1, 0.9]), '{"y":0,"s":0.1}\n' * 3):
        with pytest.raises(InputError, match="has no lines to skip"):
            read(content, skip=1)


def test_a_split_of_ids_is_told_what_parts_are():
    text = "row,y,s\n" + "".join(f"{at},{at % 2},0.{at}\n" for at in range(1500))
    with pytest.raises(InputError, match="with the parts, such as 'train' and 'test'"):
        read(text, split="row")


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_cases(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_cases(tmp_path)


def far_cell():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZ1048576"] = 1
    book.save(saved)
    return saved.getvalue()


def padded_workbook(padding):
    saved = io.BytesIO(workbook(A=[[0, 0.1], [1, 0.9]]))
    with zipfile.ZipFile(saved, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * padding)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        ("1," * limits.COLUMNS + "1\n", "more than 10,000 columns"),
        (json.dumps([dict.fromkeys(range(limits.COLUMNS + 1), 1)]), "more than 10,000 columns"),
        (GOOD + "0," + "1" * limits.LINE_BYTES + "\n", "Line 5 is longer than 1 MB"),
        ("[" * 30 + "1" + "]" * 30, "more than 20 levels"),
        ('{"a":' * 100_000, "more than 20 levels"),
        (far_cell(), "1,048,576 rows and 702 columns"),
        (gzip.compress(b"0,0.5\n" * 1_000_000), "unpacks to more than 2 MB"),
        (padded_workbook(5_000_000), "unpacks to more than 2 MB"),
        (parquet(y=[0] * 3_000_000, s=[0.5] * 3_000_000), "unpacks to more than"),
    ],
    ids=short_id,
)
def test_limits(content, sentence, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 2_000_000)
    with pytest.raises(InputError, match=sentence):
        read(content)


@pytest.mark.slow
def test_a_file_at_the_limit_of_columns_is_read():
    rest = ",0.5" * (limits.COLUMNS - 2)
    names = "".join(f",x{at}" for at in range(limits.COLUMNS - 2))
    assert read(f"label,score{names}\n0,0.1{rest}\n1,0.9{rest}\n").curve.auc == 1


def test_the_upload_limit_is_the_servers():
    config = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] << 20 == limits.UPLOAD_BYTES
