"""What a column means: the right answer or a question, on generated files and on known faults."""

import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from rejectcore.core.errors import worded
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import read_cases
from rejectcore.io.questions import AmbiguousFile
from rejectcore.present.flags import as_flag
from tests.io.files import read

COSTS = ("--fp", 5, "--fn", 10, "--reject", 1)
SEEDS = range(10)
CLASSES = [(0, 1), ("no", "yes"), ("ham", "spam"), (False, True), ("negative", "positive")]


class Study:
    """Clean cases, which it saves with the columns in any order and in one of five formats."""

    def __init__(self, seed, rows=160):
        self.seed, self.generator = seed, np.random.default_rng(seed)
        self.truth = self.generator.random(rows) < 0.4
        margins = self.generator.normal(1.6 * self.truth - 0.8)
        self.scores = (1 / (1 + np.exp(-1.6 * margins))).round(3).clip(0.001, 0.999)
        self.is_called = self.scores >= 0.5
        self.confidence = np.where(self.is_called, self.scores, 1 - self.scores).round(3)
        self.levels = np.exp(margins).round(2) + 0.0
        self.ages = self.generator.integers(30, 80, rows)
        self.classes = np.array(self.pick(*CLASSES), object)
        self.labels = self.classes[1 * self.truth]

    def pick(self, *options):
        return options[self.generator.integers(len(options))]

    def auc(self, scores, rows=slice(None)):
        return pytest.approx(roc_auc_score(self.truth[rows], scores[rows]), abs=1e-12)

    def saved(self, columns):
        frame, file = pd.DataFrame(columns).infer_objects(), io.BytesIO()
        frame = frame[self.generator.permutation(frame.columns)]
        [
            lambda: frame.to_csv(file, index=False),
            lambda: frame.to_csv(file, index=False, sep=";", decimal=",", lineterminator="\r\n"),
            lambda: frame.to_json(file, orient="records", lines=True),
            lambda: frame.to_parquet(file),
            lambda: frame.to_excel(file, index=False),
        ][self.seed % 5]()
        return file.getvalue()


@pytest.fixture(params=SEEDS)
def study(request):
    return Study(request.param)


def asked(content, **choices):
    """The first answer to each question."""
    with pytest.raises(AmbiguousFile) as raised:
        read(content, **choices)
    return {question.about: question.options[0] for question in raised.value.questions}


def said(cases):
    return " ".join(worded(notice, as_flag) for notice in cases.notices)


def test_a_confidence_raises_a_question_whose_answer_gives_the_clean_auc(study):
    name = study.pick("prediction_label", "Predicted", "call", "Klasse des Modells", "top1")
    classes = study.pick(study.classes, np.array(["LABEL_0", "LABEL_1"]), np.array([0.0, 1.0]))
    top = study.pick(1, 100)
    score = {study.pick("prediction_score", "conf", "certainty"): (top * study.confidence).round(3)}
    content = study.saved({"actual": study.labels, name: classes[1 * study.is_called], **score})
    assert asked(content) == {"predicted": name}
    cases = read(content, predicted=name)
    assert (cases.curve.auc, cases.scores) == (
        study.auc(study.scores),
        pytest.approx(top * study.scores),
    )
    assert read(content, predicted="none").curve.auc == study.auc(study.confidence)


def test_a_prediction_called_label_is_not_taken_for_the_truth(study):
    truth = study.pick("Survived", "sentiment", "is_fraud", "churn")
    called = study.classes[1 * study.is_called]
    content = study.saved({truth: study.labels, "label": called, "score": study.confidence})
    assert asked(content) == {"label": truth, "predicted": "label"}
    assert read(content, label=truth, predicted="label").curve.auc == study.auc(study.scores)
    content = study.saved({truth: study.labels, "label": called, "score": study.scores})
    assert asked(content) == {"label": truth}
    assert f"--label {truth}" in said(read(content, label="label"))


def test_predicted_classes_with_names_of_their_own_are_matched_by_agreement(study):
    called = np.array(study.pick(["cat", "dog"], ["dog", "cat"]))[1 * study.is_called]
    content = study.saved({"y": study.labels, "pred": called, "p": study.confidence})
    cases = read(content, predicted="pred")
    assert (cases.curve.auc, "named unlike" in said(cases)) == (study.auc(study.scores), True)


def test_a_small_sample_that_one_cut_separates_gets_a_question_only_beside_another_truth():
    rows = [(0, 0.1, 0), (0, 0.2, 1), (0, 0.4, 0), (1, 0.6, 1), (1, 0.7, 0), (1, 0.9, 1)]
    text = "label,score,{}\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    assert asked(text.format("bought")) == {"label": "bought"}
    assert "own predictions" in said(read(text.format("fold")))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_ordinary_files_get_no_question_and_no_notice(seed):
    study = Study(seed, rows=[40, 400][seed % 2])
    high = (0.5 + study.scores / 2).round(4)
    flag = study.generator.random(len(high)) < 0.3 + 0.3 * study.truth
    grades = np.array(["low", "medium", "high"])[study.ages % 3]
    for scores, more in (
        (high, {"smoker": 1 * flag, "age": study.ages}),
        (high, {"predicted": study.classes[1 * (high > 0.75)]}),
        (study.scores, {"prediction": study.classes[1 * study.is_called], "income": grades}),
        (
            study.scores.round(1),
            {"visits": study.ages % 7, "term": [f"{n} days" for n in study.ages]},
        ),
    ):
        study.seed = seed % 4  # any format but the slowest
        cases = read(study.saved({"label": study.labels, "forest": scores, **more}))
        assert (cases.curve.auc, cases.notices) == (study.auc(scores), ())


@pytest.mark.parametrize("seed", range(5))
def test_dates_codes_and_terms_beside_a_marker_raise_no_question(seed):
    study = Study(seed)
    others = {
        "seen": [f"{age % 28 + 1} Jan" for age in study.ages],
        "ward": [f"{age % 9}Q{chr(65 + age % 26)}" for age in study.ages],
        "term": [f"{age} months" for age in study.ages],
        "income": np.array(["low", "medium", "high"])[study.ages % 3],
    }
    assert (
        read(study.saved({"y": study.labels, "ca125": study.levels, **others})).score_name
        == "ca125"
    )


@pytest.mark.parametrize("seed", range(20))
def test_long_tails_and_short_scales_hold_no_codes(seed):
    study = Study(seed)
    study.seed = 0
    for scores in (
        study.levels**3,
        study.ages // 8,
        study.ages // 12 - 3,
        np.log(study.levels + 0.01),
    ):
        assert read(study.saved({"y": study.labels, "s": scores})).count == len(scores)


def test_units_and_limits_give_the_auc_of_the_clipped_values(study):
    unit = study.pick("", " ng/mL", "mg/dl", " µmol/L", " x10^9/L", " mm Hg", "%")
    below, above = study.pick(("<0.5", ">4"), ("< 0.5", "> 4"), ("<0.50", ">4.0"))
    levels = study.levels
    cells = [(below if x < 0.5 else above if x > 4 else str(x)) + unit for x in levels]
    cells = [cell.replace(".", ",") for cell in cells] if study.seed % 5 == 1 else cells
    name = study.pick("psa", "Troponin I", "result")
    clipped = np.where(levels < 0.5, 0, np.where(levels > 4, 99, levels))
    assert read(study.saved({"outcome": study.labels, name: cells})).curve.auc == study.auc(clipped)
    beside_age = study.saved({"outcome": study.labels, name: cells, "age": study.ages})
    if unit != "%":
        assert list(asked(beside_age)) == ["score"]
    assert read(beside_age, scores=(name,)).curve.auc == study.auc(clipped)


@pytest.mark.parametrize(
    "form", ["[{1}]", "[[{1}]]", "tensor({1})", "[{0},{1}]", "[{0} {1}]", "({0}, {1})", None]
)
def test_brackets_and_vectors(study, form):
    pairs = [[round(1 - score, 3), score] for score in study.scores.tolist()]
    study.seed = study.seed if form else 3
    cells = [form.format(*pair) for pair in pairs] if form else pairs
    columns = {"label": study.labels, study.pick("probability", "out"): cells}
    cases = read(study.saved(columns | {"pred": 1 * study.is_called}))
    assert cases.scores.tolist() == study.scores.tolist()


def test_the_first_of_two_probabilities_is_that_of_class_0():
    text = "y,p\n0,[0.9 0.1]\n1,[0.3 0.7]\n"
    assert read(text, positive="0").scores.tolist() == [0.9, 0.3]


def test_a_score_that_cannot_be_read_is_not_passed_over_for_age(study):
    thirds = np.digitize(study.scores, [0.3, 0.7])
    units = np.array([" ng/mL", " mg/L", " U"])[study.ages % 3]
    for cells, advice in (
        (np.array(["mild", "moderate", "severe"])[thirds], "1 for 'mild', 2 for 'moderate'"),
        (np.array(["green", "amber", "red"])[thirds], "number the words"),
        (np.char.add(study.levels.astype(str), units), "in one unit"),
    ):
        name, other = study.pick("risk", "finding", "band"), study.pick("age", "visits")
        with pytest.raises(AmbiguousFile, match=f"'{name}' may be the score.*{advice}"):
            read(study.saved({"y": study.labels, name: cells, other: study.ages}))


def test_any_other_text_that_is_passed_over_for_age_is_named():
    text = "age,y,titer\n50,0,1:20\n60,0,1:40\n55,1,1:80\n41,1,1:160\n"
    assert "If 'titer' is the score, write cells such as '1:20'" in said(read(text))
    assert "titer" not in said(read(text, scores=("age",)))


def test_a_probability_that_is_declared_a_confidence_gets_a_notice():
    assert "below one half" in said(read("y,c,p\n0,0,0.1\n1,1,0.9\n", predicted="c"))


def test_a_far_score_raises_a_question_and_its_code_is_left_out(study):
    clean = study.pick(study.scores, study.levels, (300 + 500 * study.scores).round())
    code = study.pick(-999, -99, -1, 9999, -9999.9)
    kept = np.arange(len(clean)) >= study.pick(1, 9)
    scores = np.where(kept, clean, code).astype(np.float32 if study.seed % 5 == 3 else float)
    content = study.saved({"y": study.labels, "score": scores})
    assert asked(content) == {"missing": str(code)}
    assert asked(content, direction="lower") == {"missing": str(code)}
    cases = read(content, missing=(str(code),))
    assert (cases.curve.auc, cases.dropped_rows) == (study.auc(clean, kept), np.sum(~kept))
    assert read(content, missing=("none",)).count == len(clean)


def test_a_second_code_does_not_hide_the_first():
    text = "y,s\n0,1.5\n0,2\n1,4\n0,3.5\n1,7\n1,-999\n0,-99\n1,999\n1,ND\n"
    assert asked(text, missing=("nd",)) == {"missing": "-999"}
    assert asked(text, missing=("nd", "-999", "999")) == {"missing": "-99"}
    assert read(text, missing=("nd", "-999", "999", "-99.0")).count == 5


def test_a_code_among_the_labels(study):
    code, kept = study.pick(-1, 9, 99), study.ages % 8 > 0
    ratings = np.ceil(10 * study.scores)  # among which 9 is a real one
    content = study.saved({"disease": np.where(kept, study.truth, code), "score": ratings})
    assert asked(content, label="disease")["missing"] == str(code)
    assert read(content, missing=(str(code),)).curve.auc == study.auc(ratings, kept)
    assert asked(content, label="disease", positive="1")["missing"] == str(code)
    rest = read(content, label="disease", positive="1", missing=("none",))
    assert (rest.count, rest.is_positive.sum()) == (len(kept), (study.truth & kept).sum())


def test_one_of_ten_digits_against_the_rest_gets_no_notice():
    text = "digit,p\n" + "".join(f"{at % 10},0.{at * 7 % 10}{at}\n" for at in range(40))
    assert "--missing" not in said(read(text, label="digit", positive="1"))


@pytest.mark.slow
def test_a_table_of_counts_is_its_cases(study, command, tmp_path):
    rows = pd.DataFrame({"truth": study.labels, "score": study.scores.round(1)})
    name = study.pick("n", "Freq", "pop", "count(*)", "subjects")
    table = study.saved(rows.value_counts().reset_index(name=name))
    assert asked(table) == {"count": name}
    assert "--count" in said(read(table, weight=name))
    assert read(table, count="none").count == len(rows.drop_duplicates())
    assert read(table, count=name).curve.auc == study.auc(study.scores.round(1))
    (tmp_path / "table").write_bytes(table)
    (tmp_path / "rows").write_bytes(study.saved(rows))
    flags = (*COSTS, "--sensitivity", 0.8, "--json")
    counted = json.loads(command("fit", tmp_path / "table", "--count", name, *flags).out)
    spelled = json.loads(command("fit", tmp_path / "rows", *flags).out)
    assert counted["targets"] == spelled["targets"]
    assert counted["rules"]["roc"]["cost"] == pytest.approx(spelled["rules"]["roc"]["cost"])


def test_counts_hold_beside_weights_groups_and_a_second_score():
    text = "y,a,b,n,w,site\n0,.1,.3,2,5,x\n1,.9,.2,1,7,z\n1,.5,.6,0,1,z\n"
    cases = read(text, scores=("a", "b"), count="n", weight="w", group="site")
    assert (cases.scores.tolist(), cases.rivals["b"].tolist()) == ([0.1, 0.1, 0.9], [0.3, 0.3, 0.2])
    assert (cases.weights.tolist(), cases.members.tolist()) == ([5, 5, 7], [0, 0, 1])


# For each known fault: what is said first, and the further flags that give the right answer.
OUTCOMES = {
    "top_class_score.csv": ("--predicted prediction_label", "--predicted prediction_label"),
    "top_class_weka.csv": ("--predicted predicted", "--predicted predicted"),
    "predicted_named_label_hf.csv": ("--label sentiment", "--label sentiment --predicted label"),
    "predicted_named_label_pycaret2.csv": ("--label Survived", "--label 1 --predicted Label"),
    "no_truth_column.csv": ("no true labels", None),
    "no_truth_column.csv --label y_pred": ("not the model's own predictions", None),
    "labels_only.csv": ("no scores", None),
    "units_beside_age.csv": ("--score psa", "--score psa"),
    "ordinal_beside_age.csv": ("1 for 'low', 2 for 'medium' and 3 for 'high'", None),
    "censored.csv": ("beyond their limit", ""),
    "probability_vector.csv": ("the second", ""),
    "bracketed_score.csv": ("Scores from 'prob'", ""),
    "sentinel_score.csv": ("--missing=-999", "--missing -999"),
    "unlabelled_code.csv": ("Left out 3 rows", ""),
    "frequency_table.csv": ("--count pop", "--count pop"),
    "frequency_table.csv --score rating --count pop": ("counts from 'pop'", ""),
    "sideways.csv": ("sideways", None),
    "numeric_preamble.csv": ("--skip 3", "--skip 3"),
    "weka_plain.txt": ("Weka's plain-text output", None),
    "three_row_header.tab": ("Scores from 'LR (yes)'", ""),
    "column_per_class.csv": ("a column of scores for each class", None),
    "arrays.npz": ("NumPy", None),
    "constant_score.csv": ("Every score is the same", None),
}


def test_each_known_fault(shared, command):
    for entry in json.loads((shared / "faults" / "index.json").read_text()):
        file, right = entry["file"], entry["right"]
        words, more = OUTCOMES.get(f"{file} {entry['flags']}") or OUTCOMES[file]
        line = ("fit", shared / "faults" / file, *shlex.split(entry["flags"]), *COSTS, "--json")
        first = command(*line)
        assert words in first.err, entry
        assert "--score id" not in first.err
        if "auc" in right:
            assert first.code == (0 if more == "" else 2), entry
        if more is not None:
            result = json.loads(command(*line, *shlex.split(more)).out)
            result["cost"] = result["rules"]["roc"]["cost"]
            for key in ("rows", "positives", "auc", "cost"):
                assert result[key] == pytest.approx(right[key], abs=1e-6), entry


@pytest.mark.slow
def test_real_scores_raise_no_doubt(shared):
    for path in (shared / "scores").glob("*.parquet"):
        frame = pd.read_parquet(path)
        for name in frame.select_dtypes("floating"):
            assert read_cases(path, Choices(scores=(name,))).count == len(frame), (path, name)
