"""The dashboard. Start it with `rejectcore app` or `streamlit run app.py`."""

from rejectcore.dashboard import shell

shell.run()
