"""Figures 7 and 8, and how much they owe to choices that the paper leaves open."""

import streamlit as st

from rejectcore.dashboard import live, text
from rejectcore.dashboard.render import side_by_side
from rejectcore.paper import findings
from rejectcore.paper.figures.experiments import real_figure
from rejectcore.paper.page.shipped import shipped, show_provenance
from rejectcore.paper.real_result import FIGURES

_READINGS_NOTE = (
    "Each row counts four classifiers on four data sets; the figures use each family's first row. "
    "“Ahead” compares Chow's rule and the ROC rule alone. A lead is clear where its 95% interval "
    "over the runs leaves out 0."
)


def show_real_data() -> None:
    result = shipped().real
    _, costs, choices = findings.real_summary(result)
    st.html(text.paragraphs([costs]))
    st.caption(
        "A point is one classifier under one rule, and a line is that rule's trend. Lower is "
        "better. The paper expects Chow's line to rise above the ROC rule's towards the right."
    )
    for number, datasets in FIGURES.items():
        for place, dataset in zip(side_by_side(f"figure-{number}"), datasets, strict=True):
            with place:
                st.subheader(f"{dataset} (figure {number})", anchor=False)
                live.chart(
                    real_figure(result, dataset),
                    key=f"real-{dataset}",
                    description=f"Mean cost against 1 − AUC for twelve classifiers on {dataset}",
                    height=340,
                )
    st.subheader("Does it depend on what the paper leaves open?", anchor=False)
    st.html(
        text.paragraphs([choices])
        + text.as_html([findings.readings_table(result)])
        + text.paragraphs([_READINGS_NOTE], "note")
    )
    show_provenance("real")
