"""The policy here is negative below 0.2 and positive from 0.535."""

import csv
import io
import json
import re

import numpy as np
import pytest
from scipy.io import arff

import rejectcore as rc
from rejectcore.deploy.decider import Decider
from rejectcore.deploy.names import DEFAULT_NAMES, Names
from rejectcore.io.formats import delimited_writer
from rejectcore.io.formats.dialect import HEAD_BYTES, detect_dialect
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.reader import read_scores
from tests.deploy.support import LECTURE_POLICY, RAW_POLICY, applied, policy_with, words

# What stands between « and » is absent from the input, and must be all that is added.
FILES = {
    "plain": "id,score«,decision»\n007,0.1«,negative»\n9007199254740993,.535«,positive»\n",
    "no last line end": "id,score«,decision»\r\na,0.10«,negative»\r\nb,2e-1«,review»",
    "mixed line ends": "id,score«,decision»\ra,0.1«,negative»\nb,0.9«,positive»\r\n\x1a",
    "European": "\ufeffscore;Größe«;decision»\n0,1;1.234,5«;negative»\n0,9;2«;positive»\n",
    "percentages": "id\tscore«\tdecision»\na\t53.5%«\tpositive»\nb\t−3 %«\tnegative»\n",
    "gaps": "id,score«,decision»\na,«,review»\nb, NA«,review»\nc,0.1«,negative»\nd,-inf«,negative»",
    "quotes": (
        '"long\nname",score,note«,decision»\n"a,""b""",0.9,"two\r\n\r\nlines"«,positive»\n'
        '=1+1,"0.1",5\'11"«,negative»\n'
    ),
    "titles and comments": (
        "sep=;\nModel 7\n\nid;SCORE«;decision»\n\na;0.3«;review»\n# checked\n;«;»\n"
        "b;0.9«;positive»\n(2 rows)\n\n"
    ),
    "trailing separators": "id,score,«,decision»\na,0.1,«,negative»\nb,0.9,«,positive»\n",
    "only in the header": "id,score«,decision»,\na,0.1«,negative»\nb,0.9«,positive»\n",
    "only in the rows": "id,score«,,decision»\na,0.1,«,negative»\nb,0.9,«,positive»\n",
    "in one row": 'id,score«,decision»\na,0.1«,negative»\n"b,",0.9«,positive»,,\nc,1«,positive»',
    "row names from R": '"y" "score"« decision»\n"1" 0 0.1« negative»\n"2" 1 0.9« positive»\n',
    "aligned": "  id   score« decision»\n   a     0.1 « negative»\n  bb    0.95« positive»\n",
    "from NumPy": "# id,score«,decision»\n1,0.1«,negative»\n2,0.9«,positive»\n",
    "one column": 'score«,decision»\n0.1«,negative»\n«,review»\n0.9«,positive»\n""«,review»\n\n',
    "one column, gap first": 'score«,decision»\n""«,review»\n0.9«,positive»\n',
    "one column, comma": 'score«;decision»\n"0,1"«;negative»\n"0,9"«;positive»\n',
    "one column, no header": "\ufeff0.1«,negative»\n0.9«,positive»\n",
    "only gaps": "id;score«;decision»\na;«;review»\nb;NA«;review»\n",
    "a stray quote": (
        'id\tnote\tscore«\tdecision»\n1\t"Great\t0.1«\tnegative»\n2\tok\t«\treview»\n'
        '3\tfits 15"\t0.9«\tpositive»\n4\t"two\nlines"\t0.3«\treview»\n'
    ),
    "Spark's quotes": (
        'note,score«,decision»\n"said \\"hi\\", then left",0.1«,negative»\nC:\\,0.9«,positive»\n'
    ),
    "Orange": (
        "y\tscore«\tdecision»\nd\tcontinuous«\tdiscrete»\nclass\t«\tmeta»\na\t0.9«\tpositive»\n"
    ),
    "limits and a unit": "id;score«;decision»\na;<0,2 U/L«;negative»\nb;0,2 U/l«;review»\n",
    "limits past a threshold": (
        "id,score«,decision»\na,<0.9«,review»\nb,>0.1«,review»\nc,>0.6«,positive»\n"
    ),
    "vectors": 'id,score«,decision»\na,"[0.9,0.1]"«,negative»\nb,[0.9]«,positive»\n',
    "one row": "id,score«,decision»\na,0.3«,review»\n",
    "ARFF": (
        "@relation r\r\n@attribute id string\r\n@attribute score real\r\n"
        "«@attribute decision {negative,review,positive}\r\n»@data\r\n% note\r\n"
        "'a, b',0.1«,negative»\r\nc,?«,review»\r\n"
    ),
    "JSON Lines": (
        '{"id": 9007199254740993, "score": 0.10«, "decision": "negative"»}\r\n'
        '{"id": "é}"«, "decision": "review"» }\r\n{«"decision": "review"»}'
    ),
    "JSON with carriage returns": (
        '[\r{"score": 0.9«, "decision": "positive"»},\r{"score": 0«, "decision": "negative"»}\r]\r'
    ),
    "JSON records": (
        '\ufeff[\n {\n  "score": 0.9,\n  "more": {"a": [1]}«, "decision": "positive"»\n },\n'
        ' {"score": null«, "decision": "review"»}\n]\n'
    ),
}


def before_and_after(marked):
    return re.sub("«.*?»", "", marked, flags=re.S), re.sub("[«»]", "", marked)


@pytest.fixture(params=[3, 1 << 20], ids=["short blocks", "one block"])
def any_block(request, monkeypatch):
    monkeypatch.setattr(delimited_writer, "_BLOCK_LETTERS", request.param)


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize("name", FILES)
def test_nothing_changes_but_the_new_column(name):
    before, after = before_and_after(FILES[name])
    assert applied(before.encode())[0].decode() == after


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_the_encoding_is_kept(encoding):
    text = FILES["European"].replace("negative", "négatif")
    before, after = before_and_after(text.removeprefix("\ufeff" * (encoding == "cp1252")))
    output, _ = applied(before.encode(encoding), names=Names("négatif", "review", "positive"))
    assert output == after.encode(encoding)


def test_a_byte_of_another_encoding_far_down_is_kept():
    data = b"id,score\n" + (b"x" * 995 + b",0.1\n") * 4_500 + b"caf\xe9\x81,0.9\n"
    assert applied(data)[0].endswith(b",negative\ncaf\xe9\x81,0.9,positive\n")


def test_a_file_in_ascii_takes_names_in_utf8():
    output, _ = applied(b"id,score\na,0.1\n", names=Names("否", "b", "c"))
    assert output.decode() == "id,score,decision\na,0.1,否\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_the_head_may_end_inside_a_letter(encoding):
    row = "😀" * 250 + ",0.1"
    before, after = before_and_after("id,score«,decision»\n" + f"{row}«,négatif»\n" * 4_100)
    assert len(before.encode(encoding)) > HEAD_BYTES
    output, _ = applied(before.encode(encoding), names=Names("négatif", "b", "c"))
    assert output == after.encode(encoding)


def test_the_decider_names_the_new_column():
    data, output = b"score,decision\n0.1,a\n", io.BytesIO()
    decider = Decider(LECTURE_POLICY, DEFAULT_NAMES, title="zone, new")
    dialect = detect_dialect(data, "utf-8")
    delimited_writer.copy_delimited(data, dialect, io.BytesIO(data), output, decider, lambda: None)
    assert output.getvalue() == b'score,decision,"zone, new"\n0.1,a,negative\n'


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize("seed", range(25))
def test_random_tables_read_back_cell_for_cell(seed):
    generator = np.random.default_rng(seed)
    separator, ending = generator.choice([",", ";", "\t", "|"]), generator.choice(["\n", "\r\n"])
    odd = ["007", "", "a,b;c|d\te", 'say "hi"', "=A1", "é", "two\nlines"][: 3 + seed % 5]
    scores = generator.choice([0.1, 0.2, 0.3, 0.535, 0.9, np.nan], 60)
    rows = [["id", "score", "note"]]
    rows += [[f"0{at}", str(score), str(generator.choice(odd))] for at, score in enumerate(scores)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    names = Names("no, never", 'a "look"', "yes;|")
    output, decided = applied(text.getvalue().encode(), names=names)
    given = dict(zip(RAW_POLICY.names, names, strict=True))
    added = ["decision", *(given[word] for word in words(RAW_POLICY.decide(scores)))]
    assert list(csv.reader(io.StringIO(output.decode(), newline=""), delimiter=separator)) == [
        [*row, word] for row, word in zip(rows, added, strict=True)
    ]
    assert (decided.rows, decided.missing) == (60, np.isnan(scores).sum())


def test_files_as_people_saved_them_are_decided_as_they_are_read(shared):
    for path in sorted((shared / "files").iterdir()):
        if path.name == "index.json":
            continue
        table = read_table(path)
        column = max(range(len(table.titles)), key=lambda at: "".join(table.sample(at)).count("0."))
        column = table.marks.index(",") if "," in table.marks else column
        scores = read_scores(
            Inspection(table, Proposal(), Choices(scores=(column + 1,)), "decide")
        ).scores
        policy = policy_with(rc.Rule(*np.nanquantile(scores, [0.3, 0.7], method="nearest")))
        output, _ = applied(path.read_bytes(), policy, score=column + 1)
        copy = read_table(NamedBytes("copy", output))
        assert [copy.head(at, copy.rows) for at in range(len(copy.titles))] == [
            *(table.head(at, table.rows) for at in range(len(table.titles))),
            words(policy.decide(scores)),
        ], path.name


def test_scipy_reads_the_arff():
    text = b"@relation r\n@attribute score real\n@data\n0.1\n0.9\n"
    output, _ = applied(text, names=Names("not now", "review", "yes"))
    assert b"{'not now',review,yes}" in output
    output, _ = applied(text)
    assert arff.loadarff(io.StringIO(output.decode()))[0]["decision"].tolist() == [
        b"negative",
        b"positive",
    ]


def test_json_stays_json_whatever_the_names():
    names = Names('"', "\\", "é")
    output, _ = applied(b'[{"score": 0}, {"score": 0.3}, {"score": 1}]', names=names)
    assert [record["decision"] for record in json.loads(output)] == list(names)


def test_a_name_that_a_spreadsheet_would_run_stays_text():
    data = b"id,score\na,0.1\nb,0.3\nc,0.9\n"
    output, decided = applied(data, names=Names("=1+1", "-x", "@A1"))
    assert output == b"id,score,decision\na,0.1,'=1+1\nb,0.3,'-x\nc,0.9,'@A1\n"
    assert "'=1+1' is written after an apostrophe" in decided.notices[0]
    output, decided = applied(data, names=Names("-", "-1", "+1"))
    assert (output, decided.notices) == (b"id,score,decision\na,0.1,-\nb,0.3,-1\nc,0.9,+1\n", ())


@pytest.mark.usefixtures("any_block")
def test_gaps_and_comments_are_counted_by_their_lines():
    _, decided = applied(b'id,score\na,0.1\nb,\n\n"c\nc",NA\n# 7,0.9\n' + b"d,?\n" * 5)
    assert decided.sentence == "Decided 8 rows: 1 negative, 7 review, 0 positive."
    assert decided.notices == (
        "Sent 7 rows to review with a missing score: lines 3, 5, 8, 9, 10 and 2 more.",
        "Copied 1 comment without a decision: line 7.",
    )


@pytest.mark.parametrize(
    ("scale", "scores", "is_doubted"),
    [
        ("probability", "0\n1", False),
        ("probability", "12\n87", True),
        ("probability", "-0.5\n0.5", True),
        ("percent", "12\n87", False),
        ("percent", "12%\n87%\n" * 5, True),
        ("raw", "-12\n870", False),
    ],
)
def test_scores_on_another_scale_get_a_question(scale, scores, is_doubted):
    rule = rc.Rule(20, 53.5) if scale == "percent" else LECTURE_POLICY.rule
    data, policy = f"score\n{scores.strip()}\n".encode(), policy_with(rule, scale=scale)
    if is_doubted:
        with pytest.raises(rc.InputError, match="On which scale are they"):
            applied(data, policy)
    else:
        assert applied(data, policy)[1].notices == ()


def test_too_few_probabilities_for_a_question_get_a_notice():
    _, decided = applied(b"score\n12%\n87%\n", policy_with(rc.Rule(20, 80), scale="percent"))
    assert any("same scale" in text for text in decided.notices)


def test_a_policy_from_a_file_without_a_header_finds_its_column_by_position():
    policy = policy_with(LECTURE_POLICY.rule, score_name="column 2", score_position=2)
    assert applied(b"0.9 0.1\n0.1 0.9\n", policy)[0] == b"0.9 0.1 negative\n0.1 0.9 positive\n"
    with pytest.raises(rc.InputError, match="only 'a' and 'b'"):
        applied(b"a,b\n0.9,0.1\n", policy)


@pytest.mark.parametrize("name", ["zz", "1"])
def test_the_policy_knows_its_header_above_a_first_row_without_numbers(name):
    policy = policy_with(LECTURE_POLICY.rule, score_name=name)
    before, after = before_and_after(f"a,b,{name}«,decision»\nc,d,NA«,review»\ne,f,0.9«,positive»")
    assert applied(before.encode(), policy)[0].decode() == after


@pytest.mark.parametrize(
    ("data", "notice"),
    [
        (b"id,score\n# 1,0.1\n2,0.9\n", "1 comment without a decision: line 2"),
        (b"Monday\nBob,0.3\nCy,0.9\n", "start on line 2"),
        (b"Ann,\nBob,0.3\nCy,0.9\n", "(?i)line 1"),
    ],
)
def test_a_line_that_may_be_a_case_is_never_passed_over_in_silence(data, notice):
    assert re.search(notice, " ".join(applied(data, score=2)[1].notices))


@pytest.mark.parametrize("data", [b"id,score\n7,0.1\n", b"1,0.9\n0,0.1\n"])
def test_a_name_of_digits_is_never_taken_for_a_position_or_a_label(data):
    with pytest.raises(rc.InputError, match="takes its scores from '1'"):
        applied(data, policy_with(LECTURE_POLICY.rule, score_name="1"))


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"score,Decision\n0.1,yes\n", "already has a column 'Decision'"),
        (b'{"score": 0.1, "decision": "yes"}', "already has a column 'decision'"),
        (b"id,risk\na,0.1\n", "from 'score', and the file has only 'id' and 'risk'"),
        (b"1,0.1\n2,0.9\n", "the file has no header"),
        (b"id,score\na,0.1\nb,0.2\nc,high\n", "On line 4, the column 'score' holds 'high'"),
        (b"id,score\na,0.1\nb,9007199254740993\n", "On line 3, .* too large to keep"),
        (b"id,score\na,0.1\nb,0.2\nc,0.3,x\n", "Line 4 has 3 cells"),
        (b'id,score\na,0.1\nb,0.2\n"c,0.3\nd,0.4\n', "opens on line 4"),
        (b"id,score\n", "no rows"),
        (b"", "empty"),
        (b"%PDF-1.7", "is a PDF"),
        (b'{"score": [0.1, 0.9], "id": [1, 2]}', "not a plain list of records"),
        ("score\n0.1\n".encode("utf-16")[:-1], "cut off"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(rc.InputError, match=message):
        applied(data)


def test_a_name_that_the_encoding_lacks_is_refused():
    with pytest.raises(rc.InputError, match="Windows-1252"):
        applied("é,score\na,0.1\n".encode("cp1252"), names=Names("否", "b", "c"))


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_refused_or_keeps_its_bytes(name):
    original = before_and_after(FILES[name])[0].encode()
    generator = np.random.default_rng(len(original))
    for _ in range(60):
        data = bytearray(original)
        at = generator.integers(len(data))
        data[at : at + generator.integers(3)] = [generator.choice(list(b'",;\n\r\0 #\xe9[}\\'))]
        try:
            output = iter(applied(bytes(data))[0])
        except rc.InputError:
            continue
        assert all(byte in output for byte in data), data  # in order, among the output's
