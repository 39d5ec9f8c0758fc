"""The script that Streamlit runs on every interaction."""

import streamlit as st

import mixcore as mx
from app import link, regressing, smoothing, state
from app.panels import saved, style
from app.panels.messages import explained, warn
from app.screens import lab, learn, regression, smoother

PAGES = [
    st.Page(smoother.page, title="Smoother", icon=":material/ssid_chart:", default=True),
    st.Page(
        regression.page, title="Regressions", icon=":material/call_split:", url_path="regressions"
    ),
    st.Page(lab.page, title="Prior lab", icon=":material/science:", url_path="lab"),
    st.Page(learn.page, title="Learn", icon=":material/school:", url_path="learn"),
]
_TITLED = {page.title: page for page in PAGES}
HOMES: dict[type, saved.Home] = {
    mx.Smoother: saved.Home(_TITLED["Smoother"], smoother.RUN, smoothing.adopt),
    mx.RegressionMixture: saved.Home(_TITLED["Regressions"], regressing.RUN, regressing.adopt),
}

style.apply()
page = st.navigation(PAGES, position="top")
faults = link.read() if state.begin(page.title) else []
with st.container():
    if faults:
        warn(f"This link is not valid ({'; '.join(faults)}), so the defaults are shown.")
    saved.open_received(HOMES, page)
with explained():
    page.run()
link.write()
