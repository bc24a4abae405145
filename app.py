"""The dashboard. Start it with `rejectcore app` or `streamlit run app.py`."""

import streamlit as st

# Streamlit imports this file once to find the server, then runs it as `__main__` for each page.
if __name__ == "__main__":
    from rejectcore.dashboard import shell

    shell.run()
else:
    from rejectcore.dashboard import server

    app = st.App(__file__, routes=server.routes(), lifespan=server.lifespan)
