"""The user's own file: an upload, pasted cells, or the one given to `rejectcore app`."""

import io
import os
import sys
import uuid
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from rejectcore.core import Cases
from rejectcore.dashboard import file_controls, link, state, text
from rejectcore.dashboard.handed_over import FROM_NOTEBOOK
from rejectcore.dashboard.open_file import OpenFile, Reading
from rejectcore.dashboard.workspace import Loaded
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.source import NamedBytes, Source
from rejectcore.io.meaning.choices import Choices
from rejectcore.locations import APP_FOLDER
from rejectcore.notebook_server import Handover
from rejectcore.wording import counted

_PANEL = "file-panel"


def _copy_sharing_bytes(file: UploadedFile, _memo: Any) -> UploadedFile:
    twin = UploadedFile.__new__(UploadedFile)
    io.BytesIO.__init__(twin, file.getvalue())  # copied only if somebody writes to it
    vars(twin).update(vars(file))
    return twin


# Streamlit deep-copies a widget's value on every run, so each step of a slider would copy the file.
UploadedFile.__deepcopy__ = _copy_sharing_bytes  # type: ignore[attr-defined]


def open_given() -> None:
    """For a new tab: what `rejectcore app` was started with. A link's own settings come first."""
    linked, given = state.workspace(), _given()
    _open_given_file(go=linked.values.get("data") in (None, state.UPLOADED))
    if FROM_NOTEBOOK:
        _open_from_notebook(FROM_NOTEBOOK[0])
    if "policy" not in given:
        return
    space, name = state.desk().upload or linked, Path(given["policy"]).name
    if space.awaited_policy == name or not space.portable:
        is_restored = bool(space.portable)
        space.policy = Loaded(name, Policy.load(given["policy"]), is_restored=is_restored)
        space.awaited_policy = None


def _open_from_notebook(given: Handover) -> None:
    """After a reload, the link has the columns and the settings as the user left them."""
    is_wanted = state.workspace().values.get("data") in (None, state.UPLOADED)
    file = _open(given.source.name, given.source, str(os.getpid()).encode(), go=is_wanted)
    if not is_wanted or state.workspace().portable:
        return
    defers = given.policy.settings.defer if given.policy else given.options.get("defer")
    file.take({**given.options, "defer": defers})
    state.update(defer=defers or None)
    if given.settings:
        state.restore(given.settings)
        words = given.options.get("names")
        state.update(names=words if isinstance(words, str | None) else ",".join(words))


def _given() -> dict[str, str]:
    script, *arguments = sys.argv
    if Path(script).resolve() != (APP_FOLDER / "app.py").resolve():
        return {}
    policies = [each for each in arguments if each.startswith("--policy=")]
    files = [each for each in arguments if each not in policies]
    given = {"file": files[0]} if files else {}
    return given | ({"policy": policies[0].partition("=")[2]} if policies else {})


def _open_given_file(*, go: bool) -> None:
    if name := _given().get("file"):
        path = Path(name)
        # Such a file may be too large to read just for its fingerprint.
        facts = (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else ()
        _open(path.name, path, repr((path.name, facts)).encode(), go=go)


def upload_controls() -> None:
    """Draws the uploader, on every page so that it keeps its file."""
    # A paste takes a new uploader, or the old upload would still be shown.
    key = f"upload-{st.session_state.get('pastes', 0)}"
    st.file_uploader("Or upload your scores", key=key, on_change=_on_upload, args=(key,))
    with st.expander("Paste cells", type="compact"), st.form("paste", border=False):
        st.text_area(
            "Cells from a spreadsheet, with a label and a score in each row",
            key="pasted",
            placeholder="label\tscore\n1\t0.91\n0\t0.27",
        )
        st.form_submit_button("Use these cells", on_click=_on_paste)
        if st.session_state.pop("paste-was-empty", False):
            st.warning("There is nothing to use; paste some cells into the box first.")


def uploaded_cases() -> Cases | None:
    """Draws the reading and any question in the main area. None until the reading is settled."""
    if (file := state.own_file()) is None:
        sentence = (
            "Upload scores and true labels in the settings, paste them, or choose other data."
        )
        if state.workspace().fingerprint:
            sentence += " The same file gets its columns and settings back."
        st.info(sentence)
        return None
    file.read_for(defer=state.defers(), has_cap=state.is_given("max_reject_rate"))
    with st.container(gap="xsmall"):
        return _show(file)


def _show(file: OpenFile) -> Cases | None:
    above = st.container()
    if not file.is_read:
        with above, st.spinner("Reading the file"):
            if file.reading().problem:  # which one of the panel's boxes may mend
                st.session_state[_PANEL] = True
    reading = file.reading()
    with above:
        if reading.problem:
            text.error(f"{file.name}: {reading.problem}")
            if file.options():
                fresh = (file, "choices", Choices(defer=file.choices.defer))
                st.button("Forget my choice of columns", on_click=setattr, args=fresh)
        asked = [question.about for question in reading.questions]
        for question in reading.questions:
            if question.about != "predicted" or "label" not in asked:  # it depends on that answer
                file_controls.ask(file, question)
        if reading.questions and not st.session_state.get(_PANEL):
            file_controls.show_first_rows(file, reading)
    if file.table is not None or not reading.questions:
        _panel(file, reading)
    return reading.cases


def _panel(file: OpenFile, reading: Reading) -> None:
    summary = "Choose the columns yourself"
    if reading.cases is not None:
        summary = f"{counted(reading.cases.count, 'case')}. {reading.cases.reading}"
    # A new label makes a new widget, which has to be told whether it is open.
    st.session_state[_PANEL] = st.session_state.get(_PANEL, False)
    label = f"**{text.literal(file.name)}** · {text.literal(summary)}"
    if reading.cases is not None:
        label += " :primary[**Change**]"
    panel = st.expander(label, key=_PANEL, type="compact", on_change="rerun")
    if panel.open:
        with panel:
            file_controls.draw(file, reading)


def _open(name: str, source: Source, content: bytes, *, go: bool = True) -> OpenFile:
    file = OpenFile(uuid.uuid4().hex, name, source)
    state.desk().open(file, link.fingerprint(content), go=go)
    st.session_state[_PANEL] = False
    return file


def _on_upload(key: str) -> None:
    latest = state.desk().upload
    if upload := st.session_state[key]:
        # After `st.switch_page`, Streamlit reports the same upload as a change.
        if upload.file_id != st.session_state.get("last_upload"):
            st.session_state.last_upload, content = upload.file_id, upload.getvalue()
            file = _open(upload.name, NamedBytes(upload.name, content), content)
            st.session_state.upload_id = file.id
    elif latest and latest.file and latest.file.id == st.session_state.get("upload_id"):
        # The data stays "Your file", since replacing an upload also starts by removing it.
        state.desk().close_upload()
        _open_given_file(go=state.get("data") == state.UPLOADED)


def _on_paste() -> None:
    cells = st.session_state.pasted.strip("\n")
    st.session_state["paste-was-empty"] = not cells.strip()
    if cells.strip():
        st.session_state.pastes = st.session_state.get("pastes", 0) + 1
        content = cells.encode(errors="replace")
        _open("Pasted cells", NamedBytes("Pasted cells", content), content)
