"""Words on the page. Streamlit reads Markdown nearly everywhere, and users' text is not that."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

import mixcore as mx

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, :icons: and arrows are picked out after escapes are undone, so an unseen mark splits them.
_SHORTHAND = re.compile(r":(?=[^\s:]+:|//)|www(?=\.)|@|[-<](?=[->])|[<>~](?==)", re.IGNORECASE)


def plain(text: object) -> str:
    """Text that a label, caption or alert shows as it is. Options of a select box need none."""
    unbroken = _SHORTHAND.sub("\\g<0>\N{WORD JOINER}", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", unbroken)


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
