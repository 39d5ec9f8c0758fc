"""The script that Streamlit runs on every interaction."""

import streamlit as st

from app import link, state
from app.panels import style
from app.panels.messages import explained, warn
from app.screens import smoother

PAGES = [
    st.Page(smoother.page, title="Smoother", icon=":material/ssid_chart:", default=True),
]

style.apply()
page = st.navigation(PAGES, position="top")
faults = link.read() if state.begin(page.title) else []
with st.container():
    if faults:
        warn(f"This link is not valid ({'; '.join(faults)}), so the defaults are shown.")
with explained():
    page.run()
link.write()
