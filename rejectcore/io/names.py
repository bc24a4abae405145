"""What the names of columns and classes suggest."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from rejectcore.core import shown
from rejectcore.wording import joined


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# From the surest sign of the true class to the weakest.
_LABEL_WORDS = (
    _set("true truth actual actuals gold observed obs gt groundtruth ytrue ytest real reference"),
    _set("label labels target targets outcome y klasse classe clase etiqueta"),
    _set("class status diagnosis response event correct"),
)
_PREDICTED = _set(
    "pred preds predict predicted prediction predictions ypred yhat hat assigned decision "
    "estimate estimated guess forecast output inferred flagged scored classified model"
)
_SCORE = _set(
    "score scores yscore prob probs proba probas yprob probability probabilities p pr phat pred "
    "preds predict predicted prediction predictions ypred yhat hat confidence conf risk logit "
    "logits margin posterior likelihood propensity decision wahrscheinlichkeit probabilité "
    "probabilidad"
)
_UNBOUNDED = _set(
    "logit logits margin decision z distance ratio odds log llr index level similarity anomaly"
)
_MODELS = _set(
    "model logistic logreg lr bayes nb forest rf tree xgb xgboost lgbm lightgbm catboost gbm "
    "boosting knn mlp nn cnn bert ensemble softmax sigmoid pd"
)
_IDENTIFIER = _set("id ids uid uuid index idx key row rowid rownames instance unnamed nr")
_WEIGHT = _set("weight weights wt wgt sampleweight gewicht poids")
_AMOUNT = _set(
    "amount amounts amt price balance exposure ead revenue payment loan principal eur usd gbp chf "
    "betrag umsatz montant importe monto bedrag"
)
_COUNT = _set("count counts n num freq frequency total")
_BOOKKEEPING = _set(
    "fold folds split set subset partition repeat seed epoch group batch sex gender date time "
    "timestamp year month day loss logloss error residual threshold cutoff"
)
_POSITIVE_COUNTS = _set("positives positive pos npos events bads")
_NEGATIVE_COUNTS = _set("negatives negative neg nneg nonevents goods")

# Each pair is the positive class, then the negative one.
_PAIRS = [
    pair.split("/")
    for pair in _set(
        "1/0 1/-1 true/false t/f yes/no y/n +/- p/n pos/neg positive/negative positiv/negativ "
        "wahr/falsch vrai/faux verdadero/falso ja/nein ja/nee oui/non si/no sí/no sim/não"
    )
]
_EVENTS = _set(
    "fraud fraudulent spam malignant malicious malware phishing disease diseased sick ill cancer "
    "abnormal anomaly anomalous attack default defaulted churn churned defect defective faulty "
    "case dead died present positive patient impostor"
)
_NON_EVENTS = _set(
    "ok none normal benign healthy ham legit legitimate genuine clean control alive survived "
    "absent negative"
)
# From the lowest to the highest, as far as they belong to one scale.
_GRADES = (
    *("none", "absent", "negative", "normal", "benign", "minimal", "unlikely", "trace", "lowest"),
    *("low", "weak", "mild", "minor", "niedrig", "faible", "equivocal", "borderline", "possible"),
    *("indeterminate", "medium", "med", "mid", "moderate", "intermediate", "mittel", "moyen"),
    *("suspicious", "probable", "likely", "elevated", "high", "strong", "major", "severe", "hoch"),
    *("élevé", "highest", "definite", "critical", "extreme", "abnormal", "positive", "malignant"),
)
_NEGATIONS = _set("non not no")

TEST_PARTS = _set("test testing holdout heldout eval evaluation external externalvalidation")
FITTING_PARTS = _set("derivation development discovery calibration cal calib tune tuning fit")
VALIDATION_PARTS = _set("validation valid val dev")  # which fit in one field, and test in another
TRAINING_PARTS = _set("train training")


def folded(text: str) -> str:
    """The same for names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(name: str) -> tuple[str, ...]:
    """
    >>> words("PredictedLabel"), words(".pred_Class1")
    (('predicted', 'label'), ('pred', 'class', '1'))
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return tuple(re.findall(r"[^\W\d_]+|\d+", folded(spaced)))


def label_rank(name: str) -> int:
    """From 3 for a name such as `y_true` down to 0 for one that does not suggest the truth."""
    parts = set(words(name))
    if parts == {"y", "test"}:
        return 3
    if parts & (_PREDICTED | _SCORE | _WEIGHT):
        return 0
    # `y` says little as a part of a name, as in `y_forest`.
    parts -= {"y"} if len(parts) > 1 else set()
    return next((3 - at for at, known in enumerate(_LABEL_WORDS) if parts & known), 0)


def is_prediction(name: str) -> bool:
    return bool(_PREDICTED.intersection(words(name)))


def is_surely_prediction(name: str) -> bool:
    """`y_pred`, but not `decision`, which may be a reviewer's."""
    return any(word.startswith(("pred", "ypred", "yhat")) for word in _PREDICTED & {*words(name)})


def is_score(name: str) -> bool:
    return words(name) == ("s",) or bool(_SCORE.intersection(words(name)))


def is_only_score(name: str) -> bool:
    """`score` or `y_prob`, but not `credit_score`, which may be one of the model's inputs."""
    return is_score(name) and set(words(name)) <= _SCORE | {"y", "s", "model"}


def is_probability_name(name: str) -> bool:
    """`score`, `p_fraud` or a model's name, but not `logit`, `z_score` or `p_tau`."""
    parts = set(words(name))
    if parts & _UNBOUNDED:
        return False
    # A lone letter says little beside a word that is no class: p-tau is a protein.
    return bool(parts & (_SCORE - {"p"} | _MODELS)) or parts <= {"p", "s", "y", "0", "1"} | _EVENTS


def is_identifier(name: str) -> bool:
    parts = words(name)
    if not parts:
        return name.strip() == "#"
    runs_on = re.fullmatch(r"(patient|case|user|customer|sample|subject|record)id", parts[-1])
    return bool(runs_on or _IDENTIFIER.intersection(parts) or parts[-1] in ("no", "number"))


def is_weight(name: str) -> bool:
    """`sample_weight` or `count`, but not `birth_weight`."""
    parts = set(words(name))
    qualifiers = {"sample", "sampling", "case", "row", "survey", "instance", "class"}
    return bool(parts - qualifiers) and parts - qualifiers <= _WEIGHT | _COUNT | {"w"}


def is_amount(name: str) -> bool:
    return bool(_AMOUNT.intersection(words(name))) or any(sign in name for sign in "€$£")


def is_count(name: str) -> bool:
    """`n` or `number of cases`, but not `platelet_count`."""
    parts = set(words(name)) - {"of", "star", "case", "row"}
    known = _COUNT | {"cnt", "size", "cases", "rows", "patients", "anzahl", "effectif"}
    return bool(parts & known) and parts <= known | {"number"}


def is_personal(name: str) -> bool:
    """Whether it describes a person, as nearly every clinical table does beside its marker."""
    return bool({"age", "alter", "âge", "edad", "height", "bmi"}.intersection(words(name)))


def is_bookkeeping(name: str) -> bool:
    return is_weight(name) or bool(_BOOKKEEPING.intersection(words(name)))


def is_known(name: str) -> bool:
    """Whether a cell reads like the name of a label or a score column."""
    return label_rank(name) > 0 or is_score(name)


def is_class_word(text: str) -> bool:
    return any(folded(text) in pair for pair in _PAIRS)


def is_yes(key: str) -> bool:
    return any(key == yes for yes, _ in _PAIRS)


def is_no(key: str) -> bool:
    return any(key == no for _, no in _PAIRS)


def ordered_words(cells: Iterable[str]) -> list[str]:
    """The different cells from the lowest grade up, if most of them are grades.

    >>> ordered_words(["High", "very low", "low", "High"]), ordered_words(["0.2", "0.4", "high"])
    (['very low', 'low', 'High'], [])
    """
    distinct, places = [cell for cell in dict.fromkeys(cells) if cell], {}
    for cell in distinct:
        if grades := [_GRADES.index(word) for word in words(cell) if word in _GRADES]:
            outwards = 1 if grades[0] > _GRADES.index("medium") else -1
            places[cell] = grades[0] + (outwards / 2 if "very" in words(cell) else 0)
    if len(places) < 2 or 2 * len(places) <= len(distinct):
        return []
    return sorted(places, key=places.__getitem__)


def how_to_number(grades: Sequence[str]) -> str:
    numbered = (f"{at} for {shown(word)}" for at, word in enumerate(grades[:5], 1))
    return f"number the words in their order, such as {joined(numbered)}"


def counted_class(name: str) -> bool | None:
    """True for a name such as `n_positives`, False for `neg_count`, and None for any other."""
    stem = "".join(word for word in words(name) if word not in _COUNT | {"of", "cases"})
    return True if stem in _POSITIVE_COUNTS else False if stem in _NEGATIVE_COUNTS else None


def usual_positive(classes: Sequence[str]) -> str | None:
    """Of two folded classes, the one that convention makes positive, whatever their order."""
    if len(classes) != 2:
        return None
    for first, second in (classes, classes[::-1]):
        negated = {negation + "".join(words(first)) for negation in _NEGATIONS}
        if [first, second] in _PAIRS or (first in _EVENTS and second in _NON_EVENTS):
            return first
        if words(first) and first not in _NON_EVENTS and "".join(words(second)) in negated:
            return first
        if words(first)[-1:] == ("positive",) and words(second) == (*words(first)[:-1], "negative"):
            return first
    return None


def without_class(name: str, class_name: str) -> tuple[str, ...] | None:
    """What is left of a name such as `prob_fraud` without the class, if it holds the class."""
    whole, part = words(name), words(class_name)
    if class_name.startswith("-") != bool(re.search(r"(^|[_.( ])-\d", name)):
        return None
    for start in range(len(whole) - len(part) + 1 if part else 0):
        if whole[start : start + len(part)] == part:
            return whole[:start] + whole[start + len(part) :]
    return None
