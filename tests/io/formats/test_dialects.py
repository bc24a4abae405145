"""One table gives one result, however it is written. A broken one gives a sentence."""

import io
import zipfile

import numpy as np
import pytest

from rejectcore import InputError
from rejectcore.io.formats import delimited
from rejectcore.io.formats.dialect import HEAD_BYTES, detect_dialect
from rejectcore.io.formats.encoding import detect_encoding
from tests.io.files import cases, every_format, random_dialect, random_table, read

LABELS = [0, 1, 0, 1, 1, 0, 0, 1]
SCORES = [0.125, 0.9, 0.3, 0.65, 0.2, 1e-05, 0.7, 0.85]
FORMATS = every_format(LABELS, SCORES)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_cases(kind):
    assert cases(read(FORMATS[kind])) == (LABELS, SCORES)


@pytest.mark.slow
@pytest.mark.parametrize("with_arrow", [True, False])
def test_random_dialects_give_the_same_cases_to_the_last_digit(with_arrow, monkeypatch):
    if not with_arrow:
        monkeypatch.setattr(delimited, "parsed_by_arrow", lambda *_: None)
    for seed in range(400):
        generator = np.random.default_rng(seed)
        table = random_table(generator, generator.integers(4, 40))
        dataset = read(random_dialect(generator, *table), direction="higher")
        assert (cases(dataset), dataset.dropped_rows) == (table, 0), seed


def mutated(data, generator):
    data = bytearray(data)
    for _ in range(generator.integers(1, 4)):
        at, length = generator.integers(len(data) + 1), generator.integers(1, 12)
        match generator.integers(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + length]
            case 2:
                data[at:at] = data[at : at + length]
            case 3:
                data[at : at + 1] = generator.bytes(1)
            case _:
                data[at:at] = bytes([generator.choice(list(b"\"',;\t\n\r #%{}[]\\:-e.0"))])
    return bytes(data)


def with_a_mutated_member(data, generator):
    """Changing a workbook's own bytes only ever trips the archive's checksums."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved, "w") as new:
        target = generator.choice(["xl/worksheets/sheet1.xml"] * 9 + old.namelist())
        for name in old.namelist():
            member = old.read(name)
            new.writestr(name, mutated(member, generator) if name == target else member)
    return saved.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "mutate"), [*((kind, mutated) for kind in FORMATS), ("xlsx", with_a_mutated_member)]
)
def test_a_mutated_file_gives_a_result_or_an_input_error(kind, mutate):
    refusals = 0
    for seed in range(250):
        try:
            assert 0 <= read(mutate(FORMATS[kind], np.random.default_rng(seed))).curve.auc <= 1
        except InputError:
            refusals += 1
    assert refusals > 10


@pytest.mark.parametrize(
    "text",
    [
        "label,score\n0,0.1\n1,0.9\n0,0.3,\n1,0.7,,\n",
        "label,score,\n0,0.1\n1,0.9\n0,0.3\n1,0.7\n",
        "Model,forest\nCases,4\n\nlabel,score\n0,0.1\n1,0.9\n0,0.3\n1,0.7\n",
        "Results,,\n,,\nid,label,score\na,0,0.1\nb,1,0.9\n,,\nc,0,0.3\nd,1,0.7\n",
        "# label score\n0.0e+00 1.0e-01\n1.0e+00 9.0e-01\n0.0e+00 3.0e-01\n1.0e+00 7.0e-01\n",
        "label score\n0 0.1\n1 0.9\n# second half, 2 rows\n# 2\n0 0.3\n1 0.7\n",
        "#,label,score\n1,0,0.1\n2,1,0.9\n3,0,0.3\n4,1,0.7\n",
        ",0,1\n0,0,0.1\n1,1,0.9\n2,0,0.3\n3,1,0.7\n",
        "label,0,1\n0,0.9,0.1\n1,0.1,0.9\n0,0.7,0.3\n1,0.3,0.7\n",
        "true label  my score\nnot fraud   0.1\nfraud      0.9\nnot fraud   0.3\nfraud      0.7\n",
        " label | score\n-------+------\n f | 0.1\n t | 0.9\n f | 0.3\n t | 0.7\n(4 rows)\n",
        "```\n| label | score |\n|---|--:|\n| 0 | .1 |\n| 1 | .9 |\n| 0 | .3 |\n| 1 | .7 |\n```",
        'label, note, score\n0, "a, b", 0.1\n1, "c", 0.9\n0, "d", 0.3\n1, "e", 0.7\n',
        'label,size,score\n0,5",0.1\n1,6,0.9\n0,7,0.3\n1,8,0.7\n',
        "no 0,1\nyes 0,9\nno 0,3\nyes 0,7\n",
        "room\tlabel\tscore\nNo 1\t0\t.1\nNo 2\t1\t.9\nNo 3\t0\t.3\nNo 4\t1\t.7\n",
        "street,score,label\n1 A,.1,no\n2 B,.9,yes\n3 C,.3,no\n4 D,.7,yes\n",
        "0,1;0\n0,9;1\n0,3;0\n0,7;1\n",
        "label,score\r\r\n0,0.1\r\r\n1,0.9\n0,0.3\r1,0.7" + "\r\n" * 50 + "\x1a",
        "label\tscore\n0\t10 %\n1\t90,0\u00a0%\n0\t30%\n1\t0,7\n",
        "[[0,0.1],[1,0.9],[0,0.3],[1,0.7]]",
        '{"label": [0,1,0,1], "score": [0.1,0.9,0.3,0.7]}',
        '{"y": {"0":0,"1":1,"2":0,"3":1}, "p": {"0":0.1,"1":0.9,"2":0.3,"3":0.7}}',
        '{"0":{"y":0,"p":0.1},"1":{"y":1,"p":0.9},"2":{"y":0,"p":0.3},"3":{"y":1,"p":0.7}}',
        '{"columns":["y","p"],"index":[0,1,2,3],"data":[[0,0.1],[1,0.9],[0,0.3],[1,0.7]]}',
        '{"n":4,"rows":[{"y":0,"p":0.1},{"y":1,"p":0.9},{"y":0,"p":0.3},{"y":1,"p":"0.7"}]}',
        "".join(
            f'{{"case": {{"label": {y}}}, "probs": [{1 - s}, {s}]}}\n'
            for y, s in [(0, 0.1), (1, 0.9), (0, 0.3), (1, 0.7)]
        ),
    ],
)
def test_habits(text):
    assert cases(read(text)) == ([0, 1, 0, 1], [0.1, 0.9, 0.3, 0.7])


def test_the_dialect_of_a_long_file_is_that_of_its_beginning():
    data = ("Título\nlabel;score\n" + "sí;0,5\nno;1.234,5\n" * 120_000).encode("utf-16")
    dialect = detect_dialect(data[: HEAD_BYTES + 1], detect_encoding(data[:HEAD_BYTES]))
    assert (dialect.encoding, dialect.separator, dialect.marks[1]) == ("utf-16", ";", ",")
    assert (dialect.names, dialect.header_line, dialect.skipped_lines) == (("label", "score"), 2, 2)


def test_a_first_case_without_a_score_is_not_taken_for_the_header():
    dataset = read(
        b"name,flag,zz\nAnn,maybe,NA\nBo,no,0.3\nCy,yes,0.9\n",
        label="flag",
        positive="yes",
        missing=("none",),
    )
    assert (dataset.score_name, dataset.dropped_rows) == ("zz", 1)
