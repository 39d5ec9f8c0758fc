"""The one module that touches Streamlit's session state.

A session dies with a refresh, so it holds only widgets and the way to a workspace. That way has
two parts: the tab's name, which is in the URL, and the browser's cookie, which is not.
"""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

import mixcore as mx
from app.runs import Run
from app.workspaces import Workspace, Workspaces
from mixcore.launch import BROWSER_COOKIE

T = TypeVar("T")

TAB_PARAMETER = "tab"
_SWEEP_SECONDS = 10


def begin(page: str) -> bool:
    """Start a run of the script. True if this session has only now found its workspace."""
    session = st.session_state
    if session.get("page") != page:
        session.page, session.widgets = page, {}
    if "owner" in session and _workspaces().find(session.owner):
        return False
    browser = st.context.cookies.get(BROWSER_COOKIE) or secrets.token_urlsafe()
    owner = (browser, st.query_params.get(TAB_PARAMETER))
    session.owner = owner if _workspaces().find(owner) else (browser, secrets.token_hex(4))
    _workspaces().attach(session.owner, _context().session_id)
    return True


def tab() -> str:
    return st.session_state.owner[1]


def workspace() -> Workspace:
    found = _workspaces().find(st.session_state.owner)
    if found is None:  # Released while the browser slept: start again from the top.
        st.rerun()
    return found


def run(name: str) -> Run:
    """This tab's background work of that name."""
    return workspace().runs[name]


def kept(name: str, first: Callable[[], T]) -> T:
    """A list, dict or other object of this tab's that survives a page change and a refresh."""
    store = workspace().kept
    if name not in store:
        store[name] = first()
    return store[name]


def remember(name: str, inputs: object, compute: Callable[[], T]) -> T:
    """`compute()`, or its error, reused while `inputs` compare equal. One value per name."""
    store = workspace().remembered
    if name not in store or store[name][0] != inputs:
        try:
            store[name] = inputs, compute()
        except mx.MixcoreError as error:
            store[name] = inputs, error
    outcome = store[name][1]
    if isinstance(outcome, mx.MixcoreError):
        raise outcome.with_traceback(None)
    return outcome


@dataclass(frozen=True, eq=False)
class Same:
    """An input to `remember` that compares by identity, as a table must."""

    value: object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value


def bind(
    name: str, value: Any, store: Callable[[Any], None], *, options: Sequence[Any] | None = None
) -> dict[str, Any]:
    """Keywords for any widget that make it show `value` and pass the user's changes to `store`.

    Messages to and from the browser can be dropped or cross in flight, and an old value would
    come back as if the user had chosen it. So a value set by the program gets a new widget, and
    must be its default too. That is done here for a list, and for a select box given its
    `options`; pass any other widget the value as usual.
    """
    session = st.session_state
    edition, shown = session.widgets.get(name, (0, value))
    edition += shown != value
    key = f"{name}--{edition}" if edition else name

    def changed() -> None:
        # Streamlit also calls this when a late message repeats the value of a widget that is gone.
        live, old = session.widgets.get(name, (None, None))
        if live == edition and (new := session[key]) != old:
            session.widgets[name] = edition, new
            store(new)

    if key not in session or session.widgets.get(name) != (edition, value):
        session[key], session.widgets[name] = value, (edition, value)
    elif session[key] != value:  # A newer run cut the callback short.
        changed()
        st.rerun()
    keywords = {"key": key, "on_change": changed}
    if options is not None:
        return keywords | {"index": list(options).index(value)}
    return keywords | ({"default": value} if isinstance(value, list) else {})


def bind_upload(name: str, receive: Callable[[str, bytes], None]) -> dict[str, Any]:
    """Keywords for a file uploader that hands over each file's name and bytes, and empties."""
    session, counter = st.session_state, f"{name} count"
    key = f"{name}_{session.setdefault(counter, 0)}"

    def changed() -> None:
        # A quick second click repeats this call, when the file has already been taken.
        if isinstance(file := session[key], UploadedFile):
            session[counter] += 1
            _context().uploaded_file_mgr.remove_file(_context().session_id, file.file_id)
            receive(file.name, file.getvalue())

    return {"key": key, "on_change": changed}


def _context() -> Any:
    return get_script_run_ctx()


@cache
def _workspaces() -> Workspaces:
    workspaces, runtime = Workspaces(), get_instance()

    def sweep() -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            workspaces.release_abandoned(runtime.is_active_session, time.monotonic())

    threading.Thread(target=sweep, daemon=True).start()
    return workspaces
