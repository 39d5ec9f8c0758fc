"""A page's heading, with the link that reproduces the page."""

import streamlit as st

from app import link, sources
from app.panels.messages import heading


def heading_with_link(title: str, about: str) -> None:
    with st.container(horizontal=True, vertical_alignment="top"):
        heading(title, about)
        # Opening it reruns the page, so the link takes in whatever changed inside a tab.
        box = st.popover("Share", icon=":material/link:", key="share", on_change="rerun")
    with box:
        if sources.is_private():
            st.markdown(
                "A link never carries your own table, or settings that refer to it. Choose an "
                "example or a simulation to get a link that reproduces this page."
            )
        else:
            st.markdown("This link opens the page with the same data, settings and seed.")
            st.code(link.address(), language=None, wrap_lines=True, width=420)
