"""Settings to and from the URL. Nothing about a user's own table ever goes there."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from app import settings, sources, state
from app.settings import Setting


def read() -> list[str]:
    """Apply the URL's settings. If any is at fault, apply none and say what is wrong."""
    values, faults = {}, []
    for name, written in st.query_params.items():
        if name == state.TAB_PARAMETER:
            continue
        if name not in settings.DECLARED:
            faults.append(f"there is no setting '{name[:40]}'")
        elif (value := _decode(settings.DECLARED[name], written)) is None:
            faults.append(f"'{name}' cannot be '{written[:40]}'")
        else:
            values[name] = value
    if values and not faults:
        state.workspace().settings = values
    return faults


def write() -> None:
    wanted = _parameters() | {state.TAB_PARAMETER: state.tab()}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def address() -> str:
    """A link to this page with its settings, to hand out."""
    return f"{st.context.url}?{urlencode(_parameters())}".removesuffix("?")


def _parameters() -> dict[str, str]:
    if sources.is_private():
        return {}
    return {
        name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in state.workspace().settings.items()
        if settings.DECLARED[name].accepts(value)
    }


def _decode(setting: Setting, written: str) -> Any:
    if setting.accepts(written):
        return written
    with suppress(ValueError, RecursionError):
        if setting.accepts(value := json.loads(written)):
            return value
    return None
