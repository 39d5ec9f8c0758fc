"""Words on the page. Streamlit reads Markdown nearly everywhere, and users' text is not that."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

import mixcore as mx

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def plain(text: object) -> str:
    """Text that a label, caption or alert shows as it is. Options of a select box need none."""
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(str(text).split()))


def fail(problem: object) -> None:
    st.error(plain(problem), icon=":material/error:")


def warn(problem: object) -> None:
    st.warning(plain(problem), icon=":material/warning:")


def bullets(sentences: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))


def heading(title: str, about: str = "") -> None:
    with st.container(gap=None):
        st.title(plain(title), anchor=False)
        if about:
            st.caption(plain(about))


@contextmanager
def explained() -> Iterator[None]:
    """Show a `MixcoreError` as a message, and carry on after the block."""
    try:
        yield
    except mx.MixcoreError as error:
        fail(error)
