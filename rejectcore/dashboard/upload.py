"""The user's own file: an upload, pasted cells, or the one given to `rejectcore app`."""

import io
import sys
import uuid
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from rejectcore.core import Cases
from rejectcore.dashboard import file_controls, state, text
from rejectcore.dashboard.open_file import OpenFile, Reading
from rejectcore.io.formats.source import NamedBytes, Source
from rejectcore.locations import APP_FOLDER
from rejectcore.wording import counted

_PANEL = "file-panel"


def _copy_sharing_bytes(file: UploadedFile, _memo: Any) -> UploadedFile:
    twin = UploadedFile.__new__(UploadedFile)
    io.BytesIO.__init__(twin, file.getvalue())  # copied only if somebody writes to it
    vars(twin).update(vars(file))
    return twin


# Streamlit deep-copies a widget's value on every run, so each step of a slider would copy the file.
UploadedFile.__deepcopy__ = _copy_sharing_bytes  # type: ignore[attr-defined]


def upload_controls() -> str | None:
    """Draws the uploader, on every page so that it keeps its file. Returns the file's name."""
    if "open_file" not in st.session_state:
        _open_given_file()
        if st.session_state.open_file and not state.is_set("data"):
            state.update(data=state.UPLOADED)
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
    file: OpenFile | None = st.session_state.open_file
    return file.name if file else None


def uploaded_cases() -> Cases | None:
    """Draws the reading and any question in the main area. None until the reading is settled."""
    file: OpenFile | None = st.session_state.open_file
    if file is None:
        st.info("Upload scores and true labels in the sidebar, paste them, or choose other data.")
        return None
    file.read_for(defer=state.defers(), has_cap=state.is_given("max_reject_rate"))
    with st.container(gap="xsmall"):
        return _show(file)


def _show(file: OpenFile) -> Cases | None:
    above = st.container()
    if not file.is_read:
        with above, st.spinner("Reading the file"):
            reading = file.reading()
        if reading.cases is None or st.session_state.get("file-is-asking"):
            st.session_state[_PANEL] = reading.cases is None
    reading = file.reading()
    # A panel that opened only for a question folds once it is answered.
    st.session_state["file-is-asking"] = bool(reading.questions)
    with above:
        if reading.problem:
            text.error(f"{file.name}: {reading.problem}")
        asked = [question.about for question in reading.questions]
        for question in reading.questions:
            if question.about != "predicted" or "label" not in asked:  # it depends on that answer
                file_controls.ask(file, question)
    if file.table is not None or not reading.questions:
        _panel(file, reading)
    return reading.cases


def _panel(file: OpenFile, reading: Reading) -> None:
    summary = "The columns, and the first rows"
    if reading.cases is not None:
        summary = f"{counted(reading.cases.count, 'case')}. {reading.cases.reading}"
    # A new label makes a new widget, which has to be told whether it is open.
    st.session_state[_PANEL] = st.session_state.get(_PANEL, reading.cases is None)
    label = f"**{text.literal(file.name)}** · {text.literal(summary)}"
    if reading.cases is not None:
        label += " :primary[**Change**]"
    panel = st.expander(
        label,
        key=_PANEL,
        type="compact",
        on_change="rerun",
    )
    if panel.open:
        with panel:
            file_controls.draw(file, reading)


def _open(name: str, source: Source) -> None:
    st.session_state.open_file = OpenFile(uuid.uuid4().hex, name, source)
    st.session_state[_PANEL] = False


def _open_given_file() -> None:
    st.session_state.open_file = None
    script, *given = sys.argv
    if given and Path(script).resolve() == (APP_FOLDER / "app.py").resolve():
        _open(Path(given[0]).name, Path(given[0]))


def _on_upload(key: str) -> None:
    if upload := st.session_state[key]:
        # After `st.switch_page`, Streamlit reports the same upload as a change.
        if upload.file_id == st.session_state.get("last_upload"):
            return
        st.session_state.last_upload = upload.file_id
        _open(upload.name, NamedBytes(upload.name, upload.getvalue()))
        st.session_state.upload_id = st.session_state.open_file.id
        state.update(data=state.UPLOADED)
    elif (file := st.session_state.open_file) and file.id == st.session_state.get("upload_id"):
        # The data stays "Your file", since replacing an upload also starts by removing it.
        _open_given_file()


def _on_paste() -> None:
    cells = st.session_state.pasted.strip("\n")
    st.session_state["paste-was-empty"] = not cells.strip()
    if cells.strip():
        st.session_state.pastes = st.session_state.get("pastes", 0) + 1
        _open("Pasted cells", NamedBytes("Pasted cells", cells.encode(errors="replace")))
        state.update(data=state.UPLOADED)
