"""What the reader chooses, what it asks, and what it says."""

import json
import shlex
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from rejectcore import InputError, roc_from_counts
from rejectcore.core.errors import worded
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.reader import read_cases, read_scores
from rejectcore.io.questions import AmbiguousFile
from rejectcore.present.flags import as_flag
from tests.io.files import cases, parquet, read, workbook


def questions(content, **choices):
    with pytest.raises(AmbiguousFile) as raised:
        read(content, **choices)
    return {question.about: question.options for question in raised.value.questions}


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join(",".join(map(str, row)) for row in (columns, *rows))


@pytest.fixture(params=range(6))
def real_file(shared, request):
    entry = json.loads((shared / "files" / "index.json").read_text())[request.param]
    for key in ("label_column", "score_column"):
        entry[key] = entry[key] + 1 if isinstance(entry[key], int) else entry[key]
    return shared / "files" / entry["file"], entry


def assert_as_indexed(dataset, entry):
    curve = dataset.curve
    assert curve.positives == entry["positives_used"]
    assert curve.positives + curve.negatives == entry["rows_used"]
    assert dataset.dropped_rows == entry["rows_missing_score"]
    assert curve.auc == pytest.approx(entry["auc"], abs=1e-12)


def test_real_files_with_their_columns_given(real_file):
    path, entry = real_file
    choices = Choices(
        label=entry["label_column"],
        scores=(entry["score_column"],),
        positive=str(entry["positive_label"]),
    )
    assert_as_indexed(read_cases(path, choices), entry)
    for column, auc in entry.get("other_score_aucs", {}).items():
        other = read_cases(path, Choices(label=entry["label_column"], scores=(column,)))
        assert other.curve.auc == pytest.approx(auc, abs=1e-12)


def test_real_files_without_flags_give_their_reading_or_offer_it(real_file):
    path, entry = real_file
    if entry["file"] not in ("decimal_comma_quoted.csv", "mlnet_output.txt"):
        assert_as_indexed(read_cases(path), entry)
        return
    asked = questions(path.read_bytes())
    assert entry["score_column"] in asked["score"]
    assert not {"Instance", "Assigned", "Log-loss"} & set(asked["score"])
    assert asked.get("label", ["Label"])[0] == entry["label_column"]


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("0", "1"),
        ("−1", "+1"),
        ("0.0", "1.0"),
        ("FALSE", "true"),
        ("no", "Yes"),
        ("ok", "fraud"),
        ("None", "Fraud"),
        ("non-buyer", "buyer"),
        ("tested_negative", "tested_positive"),
    ],
)
def test_the_positive_class_follows_convention_and_not_the_auc(negative, positive):
    for scores, auc in (([0.1, 0.9], 1), ([0.9, 0.1], 0)):
        dataset = read(table(label=[negative, positive], score=scores))
        assert (cases(dataset)[0], dataset.curve.auc, dataset.dropped_rows) == ([0, 1], auc, 0)


@pytest.mark.parametrize("classes", [("1", "2"), ("cat", "dog"), ("good", "bad"), ("a", "b", "c")])
def test_without_a_convention_the_user_names_the_positive_class(classes):
    text = table(label=classes, score=[0.1, 0.9, 0.5][: len(classes)])
    assert questions(text) == {"positive": classes}
    dataset = read(text, positive=classes[1].upper())
    assert cases(dataset)[0] == [0, 1, 0][: len(classes)]
    assert dataset.negative_name == (classes[0] if len(classes) == 2 else "not b")


def test_case_and_spaces_make_no_new_class():
    dataset = read(table(y=["Yes", "yes ", "YES", " no", "NO"], s=[5, 4, 3, 2, 1]))
    assert (cases(dataset)[0], dataset.positive_name) == ([1, 1, 1, 0, 0], "Yes")


def test_none_beside_two_classes_is_a_gap():
    assert read(table(y=[0, 1, "None"], s=[0.1, 0.9, 0.5])).dropped_rows == 1


def test_an_absent_positive_class_lists_those_found():
    with pytest.raises(InputError, match="No label is 'frod'; choose among 'fraud' and 'ok'"):
        read(table(y=["fraud", "ok"], s=[0.9, 0.1]), positive="frod")


def test_a_question_names_flags_that_a_shell_takes():
    with pytest.raises(AmbiguousFile) as raised:
        read(table(**{"label": [-2, "it's"], "first score": [0.1, 0.2], "p": [0.3, 0.4]}))
    score, positive = (
        shlex.split(line.split("Add ")[1]) for line in worded(raised.value, as_flag).split("\n")
    )
    assert score == ["--score", "first score", "or", "--score", "p."]
    assert positive == ["--positive=-2", "or", "--positive", "it's."]


GENERATOR = np.random.default_rng(0)
TRUTH = GENERATOR.integers(2, size=80)
SCORES = np.round(np.clip(GENERATOR.normal(0.4 + 0.2 * TRUTH, 0.2), 0.01, 0.99), 3)
PREDICTED = (SCORES > 0.5).astype(int)
IDS = GENERATOR.permutation(10**6)[:80]


@pytest.mark.parametrize(
    "columns",
    [
        {"PredictedLabel": PREDICTED, "churned": TRUTH, "xgb": SCORES},
        {"label": PREDICTED, "actual": TRUTH, "score": SCORES},
        {"y_pred": PREDICTED, "y_test": TRUTH, "y_prob": SCORES},
        {"customer": IDS, "fold": IDS % 2, "bought": TRUTH, "output": SCORES},
        {"age": IDS % 60, "label": TRUTH, "forest": SCORES, "sex": IDS % 2},
        {"label": TRUTH, "prob_0": 1 - SCORES, "prob_1": SCORES, "prediction": PREDICTED},
    ],
    ids=",".join,
)
def test_the_truth_and_the_score_are_found_among_lookalikes(columns):
    assert cases(read(table(**columns))) == (TRUTH.tolist(), SCORES.tolist())


@pytest.mark.parametrize(
    ("columns", "about"),
    [
        ({"label": PREDICTED, "fraud": TRUTH, "score": SCORES}, "label"),
        ({"cancer": TRUTH, "dead": IDS % 2, "score": SCORES}, "label"),
        ({"label": TRUTH, "credit_score": IDS % 500, "forest": SCORES}, "score"),
        ({"label": TRUTH, "score_0": SCORES / 2, "score_1": SCORES}, "score"),
    ],
)
def test_a_prediction_is_never_the_truth_nor_an_id_the_score(columns, about):
    assert list(questions(table(**columns))) == [about]


@pytest.mark.parametrize(
    ("columns", "sentence"),
    [
        ({"prediction": PREDICTED, "score": SCORES}, "no true labels"),
        ({"id": IDS, "p": SCORES, "decision": PREDICTED}, "no true labels"),
        ({"id": IDS, "age": IDS % 15, "p": SCORES, "y_hat": PREDICTED}, "no true labels"),
        ({"id": IDS, "label": TRUTH}, "no scores"),
        ({"customer": IDS, "label": TRUTH}, "no scores"),
        ({"label": TRUTH, "y_pred": PREDICTED}, "no scores"),
    ],
)
def test_a_file_without_the_truth_or_the_scores_is_told_so_and_offered_nothing(columns, sentence):
    with pytest.raises(InputError, match=sentence) as raised:
        read(table(**columns))
    assert not isinstance(raised.value, AmbiguousFile)


def test_with_a_column_for_each_class_the_positive_one_is_taken():
    text = table(
        truth=["cat", "dog", "ox"], cat=[0.7, 0.1, 0.2], dog=[0.2, 0.6, 0.3], ox=[0.1, 0.3, 0.5]
    )
    assert cases(read(text, positive="dog")) == ([0, 1, 0], [0.2, 0.6, 0.3])


def test_a_score_named_after_a_class_makes_it_positive():
    assert read(table(y=["cat", "dog"], prob_dog=[0.9, 0.1])).positive_name == "dog"


def test_a_rare_class_in_a_long_file_is_found():
    text = "fraud,score\n" + "0,0.25\n" * 200_000 + "1,0.75\n"
    assert read(text).curve.positives == 1


def test_columns_by_name_in_any_case_or_by_position():
    text = "A,B,B\n0,0.1,0.8\n1,0.2,0.7\n"
    dataset = read(text, label="a", scores=("3",))
    assert (cases(dataset)[1], dataset.score_position) == ([0.8, 0.7], 3)
    for choices, sentence in (
        ({"scores": ("B",)}, "Several columns are called 'B'.*2 or 3"),
        ({"scores": ("4",)}, "no column '4'.*from 1 to 3"),
        ({"label": 2, "scores": (2,)}, "as the label and the score"),
    ):
        with pytest.raises(InputError, match=sentence):
            read(text, **choices)


def test_the_reading_states_every_choice():
    dataset = read("y;p;w\nno;9;1\nyes;1;2\n", weight="w", direction="lower", scale="percent")
    assert dataset.reading == (
        "Scores from 'p' as percentages (lower is more positive), weights from 'w', "
        "labels from 'y', with 'yes' as positive and 'no' as negative."
    )
    assert (cases(dataset)[1], dataset.scale, dataset.notices) == ([9, 1], "percent", ())


def test_reversed_scores_get_a_question_and_are_not_flipped():
    text = table(y=[1, 1, 0, 0], s=[0.1, 0.2, 0.8, 0.9])
    with pytest.raises(AmbiguousFile, match="direction='lower' or direction='higher'"):
        read(text)
    stated = read(text, direction="higher")
    assert stated.curve.auc == 0
    assert "--direction lower" in worded(stated.notices[0], as_flag)
    assert (read(text, direction="lower").curve.auc, read(text, direction="lower").notices) == (
        1,
        (),
    )


def test_only_a_needless_percent_scale_gets_a_hint():
    assert read("y,s\n0,12%\n1,87%\n").notices == read("y,s\n0,12\n1,87\n").notices == ()
    assert "already" in read("y,s\n0,12%\n1,87%\n", scale="percent").notices[0]


def test_weights_are_used_only_when_asked_for():
    weights = IDS % 7
    text = table(label=TRUTH, score=SCORES, sample_weight=weights)
    plain, weighted = read(text), read(text, weight="sample_weight")
    assert plain.curve.auc == pytest.approx(roc_auc_score(TRUTH, SCORES))
    assert "'sample_weight' looks like weights" in plain.notices[0]
    assert weighted.curve.auc == pytest.approx(roc_auc_score(TRUTH, SCORES, sample_weight=weights))
    assert len(weighted.weights) == np.count_nonzero(weights)


@pytest.mark.parametrize(("weight", "found"), [("-1", "holds -1"), ("", "has no value")])
def test_a_bad_weight_is_named_by_its_line(weight, found):
    with pytest.raises(InputError, match=f"On line 4, the column 'w' {found};"):
        read(f"y,s,w\n0,.1,1\n1,.6,1\n0,.9,{weight}\n", weight="w")


def test_counts_are_recognised_and_are_cases():
    dataset = read("score,n_negatives,n_positives\n0.2,30,\n0.5,10,10\nNULL,1,1\n0.8,0,40\n")
    expected = roc_from_counts([0.2, 0.5, 0.8], [0, 10, 40], [30, 10, 0])
    assert (dataset.curve.auc, dataset.curve.positives, len(dataset.scores)) == (
        expected.auc,
        50,
        0,
    )
    assert "counts of positives from 'n_positives'" in dataset.reading
    assert dataset.dropped_rows == 1


def test_counts_can_be_named_and_must_be_whole():
    named = {"positive_counts": "a", "negative_counts": "b"}
    assert read("s,a,b\n0.2,1,3\n0.8,4,1\n", **named).curve.positives == 5
    with pytest.raises(InputError, match=r"On line 3, the column 'a' holds 4\.5;"):
        read("s,a,b\n0.2,1,3\n0.8,4.5,1\n", **named)
    with pytest.raises(InputError, match="give both"):
        read("s,a,b\n0.2,1,3\n0.8,4,1\n", positive_counts="a")


def test_more_scores_groups_and_a_split_line_up_with_the_rows_used():
    text = table(
        y=[0, 1, 0, 1, 0, 1],
        a=[0.1, "", 0.3, 0.4, 0.5, 0.6],
        b=[0.9, 0.8, "NA", 0.6, 0.5, 0.4],
        patient=[2**53, 1, 2**53 + 1, 2**53, 2, 3],
        part=["val", "val", "Test", "test", "train", "val"],
    )
    dataset = read(text, scores=("a", "b"), group="patient", split="part")
    rows = dataset
    assert cases(dataset) == ([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.6])
    np.testing.assert_array_equal(rows.rivals["b"], [0.9, np.nan, 0.6, 0.4])
    assert (rows.members.tolist(), rows.is_test.tolist()) == (
        [0, 1, 0, 2],
        [False, True, True, False],
    )
    assert "training part" in dataset.notices[1]


def test_a_split_with_unknown_parts_gets_a_question():
    with pytest.raises(InputError, match=r"are 'a' and 'b'\. Which one is to test"):
        read("y,s,part\n0,.1,a\n1,.9,b\n", split="part")
    assert read("y,s,is_test\n0,.1,1\n1,.9,0\n", split=3).is_test.tolist() == [True, False]


def test_sheets():
    first = [
        ["Title"],
        [],
        [None, "label", "score"],
        [None, 0, 0.1],
        [None, 1, "#N/A"],
        [None, 1, 0.9],
    ]
    second = [["y", "s"], [True, 0.25], [False, "0,5"]]
    alone = read(workbook(Notes=[["Read me"]], First=first))
    assert cases(alone) == ([0, 1], [0.1, 0.9])
    assert "sheet 'First'" in alone.reading
    assert alone.notices == ("Left out 1 row with a missing score: row 5.",)
    both = workbook(First=first, Second=second)
    assert questions(both) == {"sheet": ("First", "Second")}
    assert cases(read(both, sheet="second")) == ([1, 0], [0.25, 0.5])
    with pytest.raises(InputError, match="no sheet 'Third'; choose 'First' or 'Second'"):
        read(both, sheet="Third")


def test_a_sheet_that_holds_csv_lines_in_one_column():
    assert cases(read(workbook(A=[["y;s"], ["0;0,1"], ["1;0,9"]]))) == ([0, 1], [0.1, 0.9])


def scored(content, **choices):
    data = content.encode() if isinstance(content, str) else content
    table = read_table(NamedBytes("new.csv", data))
    return read_scores(Inspection(table, Proposal(), Choices(**choices), "check"))


@pytest.mark.parametrize(
    "content",
    [
        "score\n0,5\nNA\n0,25\n",
        "0.5\n?\n0.25\n",
        "id,flag,score,decision\n1,0,0.5,reject\n2,1,,reject\n3,0,0.25,negative\n",
        parquet(score=[0.5, None, 0.25]),
    ],
)
def test_scores_without_labels(content):
    found = scored(content)
    np.testing.assert_array_equal(found.scores, [0.5, np.nan, 0.25])
    assert (found.label_name, found.is_labelled.any()) == (None, False)


@pytest.mark.parametrize(
    ("labels", "positive", "is_positive"),
    [
        (["", "ok", "fraud"], "fraud", [False, False, True]),
        (["", "fraud", "fraud"], "fraud", [False, True, True]),
        (["", "ok", "ok"], "fraud", [False, False, False]),
        (["", "True", "False"], "1", [False, True, False]),
    ],
)
def test_scores_with_some_labels(labels, positive, is_positive):
    found = scored(table(verdict=labels, score=[0.1, 0.2, 0.3]), label="verdict", positive=positive)
    assert found.is_labelled.tolist() == [False, True, True]
    assert found.is_positive.tolist() == is_positive


def test_the_manuals_query_gives_the_curve_of_the_rows(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")
    query = manual.split("```sql")[1].split("```")[0]
    with duckdb.connect() as database:
        database.register("predictions", pa.table({"label": TRUTH, "score": SCORES.round(1)}))
        database.sql(query).write_parquet(str(tmp_path / "counts.parquet"))
    curve = read_cases(tmp_path / "counts.parquet").curve
    assert (curve.positives, curve.negatives) == (TRUTH.sum(), len(TRUTH) - TRUTH.sum())
    assert curve.auc == pytest.approx(roc_auc_score(TRUTH, SCORES.round(1)))
