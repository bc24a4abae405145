"""The dashboard with Streamlit's own slider and chart in place of the live ones."""

import streamlit as st

from rejectcore.dashboard import live, shell


def track(label, stops, value, on_change, *, key, **_):
    st.slider(
        label,
        0,
        len(stops) - 1,
        live.nearest(stops, value),
        key=f"track-{key}",
        label_visibility="collapsed",
        on_change=lambda: on_change(stops[st.session_state[f"track-{key}"]]),
    )


def chart(figure, *, key, height=380, **_):
    st.plotly_chart(figure, key=f"chart-{key}", height=height)


live.track, live.chart, live.handle = track, chart, lambda *_: None
shell.run()
