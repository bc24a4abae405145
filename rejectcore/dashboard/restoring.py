"""A loaded policy gives its settings and its columns to the user's data, once there is some."""

from rejectcore.core.chow import scale_of
from rejectcore.core.setting import NONE
from rejectcore.dashboard import state
from rejectcore.dashboard.open_file import OpenFile, missing_for, remembered_answers
from rejectcore.deploy.policy import Policy
from rejectcore.io.column import Column
from rejectcore.io.meaning.choices import DECLINABLE, REMEMBERED


def has_own_data() -> bool:
    if state.get("data") == state.UPLOADED:
        return state.own_file() is not None
    return bool(state.get("data") != state.SIMULATED)


def restore_loaded_policy() -> str | None:
    """Call it before any control is drawn. It says so if the file lacks the policy's columns."""
    loaded = state.workspace().policy
    if loaded is None or loaded.is_restored or not has_own_data():
        return None
    file = state.own_file()
    if file and file.table is None and file.reading().questions and file.table is None:
        return None  # until its sheet is chosen
    state.restore(loaded.policy.settings)
    loaded.is_restored = True
    if file is None or _read_as(file, loaded.policy):
        return None
    return (
        f"{file.name} cannot be read as the data of {loaded.name} was, with its scores in "
        f"“{loaded.policy.score_name}”. Check the columns below."
    )


def _read_as(file: OpenFile, policy: Policy) -> bool:
    """Whether the file has the policy's columns and class. If not, its reading stays as it was."""
    file.read_for(defer=bool(policy.settings.defer))
    if file.table is None:
        return False
    if policy.settings.defer:
        return file.read_answers_as(policy)
    positions: dict[str, Column] = {name: at for at, name in enumerate(file.table.names, 1)}
    if policy.notation.classes:  # the score's name is then their pattern
        positions[policy.score_name] = policy.score_name
    if {policy.score_name, policy.label_name, *policy.column_names.values()} - positions.keys():
        return False
    earlier = file.choices
    file.choose(
        scores=(positions[policy.score_name],),
        label=positions[policy.label_name],
        positive=policy.positive_name,
        direction=policy.rule.direction,
        scale=policy.notation.stated_scale,
        missing=missing_for(policy.notation) or earlier.missing,
        also_positive=policy.notation.also_positive,
        **dict.fromkeys(REMEMBERED)
        | dict.fromkeys(DECLINABLE, NONE)
        | remembered_answers(policy)
        | {role: positions[name] for role, name in policy.column_names.items()},
    )
    reading = file.reading()
    if reading.problem:
        file.choices = earlier
    elif reading.cases is None or scale_of(reading.cases.curve) != policy.scale:
        file.choose(scale=policy.scale)
    return not reading.problem
