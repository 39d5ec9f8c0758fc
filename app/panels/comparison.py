"""Fits kept by name, and their comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

import mixcore as mx
from app import state
from app.panels import progress, table
from app.panels.chart import chart
from app.panels.messages import fail, plain, warn
from mixcore.analysis.compare import same_rows
from mixcore.rows import listed

MOST_KEPT = 12
_QUICK_SECONDS = 1.5
_CURRENT = "this fit"
_SHOWN = {
    "waic": "WAIC",
    "p_waic": "effective parameters",
    "waic_diff": "WAIC difference",
    "waic_diff_se": "its SE",
    "elpd_loo": "elpd (LOO)",
    "elpd_diff": "elpd difference",
    "elpd_diff_se": "its SE ",
    "flagged": "flagged rows",
}


@dataclass(frozen=True)
class Kept:
    """`restore` moves the controls back to this fit's settings, where that is possible."""

    fit: mx.Fit
    about: str
    restore: Callable[[], None] | None = None


def kept() -> dict[str, Kept]:
    return state.kept("kept fits", dict)


def keep(entry: Kept, name: str = "") -> None:
    """Keep a fit once, under `name` or a numbered one; a name in use is never overwritten."""
    fits = kept()
    if any(other.fit is entry.fit for other in fits.values()):
        return
    if len(fits) >= MOST_KEPT:
        st.toast(f"Not kept: the list holds {MOST_KEPT} fits. Remove one first.")
        return
    name = " ".join(name.split())
    numbered = (f"{name or 'fit'} {n}" for n in range(1 + bool(name), MOST_KEPT + 3))
    fits[next(n for n in (name, *numbered) if n and n != _CURRENT and n not in fits)] = entry


def panel(current: Kept | None, others: dict[str, Kept]) -> None:
    """The list and its comparison with the `current` fit. `others` can be kept from here too."""
    fits = kept()
    is_new = current is not None and all(current.fit is not entry.fit for entry in fits.values())
    _keepers(current if is_new else None, others)
    entries = fits | ({_CURRENT: current} if current and is_new else {})
    if entries:
        _compared(entries, (current or [*entries.values()][-1]).fit)
    for place, (name, entry) in enumerate(fits.items()):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f"**{plain(name)}** · {plain(entry.about)}", width="stretch")
            if entry.restore and st.button("Restore", f"restore_{place}", type="tertiary"):
                entry.restore()
            st.button("Remove", f"remove_{place}", type="tertiary", on_click=_remove, args=[name])


def _remove(name: str) -> None:
    kept().pop(name, None)


def _keepers(current: Kept | None, others: dict[str, Kept]) -> None:
    draft = state.kept("name to keep", lambda: {"name": ""})

    def keep_as_named(entry: Kept) -> None:
        keep(entry, draft["name"])
        draft["name"] = ""

    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = state.bind("keep_name", draft["name"], lambda name: draft.update(name=name))
        st.text_input(
            "Name", draft["name"], max_chars=40, placeholder="optional", width=220, **binding
        )
        st.button(
            "Keep this fit",
            icon=":material/bookmark_add:",
            on_click=keep_as_named,
            args=[current],
            disabled=current is None,
        )
        for label, entry in others.items():
            if all(entry.fit is not other.fit for other in kept().values()):
                st.button(label, type="tertiary", on_click=keep_as_named, args=[entry])


def _compared(entries: dict[str, Kept], reference: mx.Fit) -> None:
    fits = {name: entry.fit for name, entry in entries.items() if same_rows(reference, entry.fit)}
    if apart := entries.keys() - fits.keys():
        warn(f"Not compared, being of other rows or another response: {listed(sorted(apart))}.")
    run = state.run("comparison")
    if run.settings != fits:
        models = [fit.model for fit in fits.values()]
        run.start(fits, partial(map, mx.compare, [fits]), shared=models).wait(_QUICK_SECONDS)
    if run.active:
        progress.watch(run, None, lambda _: (1.0, "Comparing…"))
    elif run.job and run.job.error:
        fail(run.job.error)
    elif run.result and run.result.settings == fits:
        _results(run.result.value, [n for n, fit in fits.items() if len(mx.solutions(fit)) > 1])
    else:
        st.button("Compare", on_click=partial(setattr, run, "settings", None))


def _results(found: pd.DataFrame, rivalled: list[str]) -> None:
    shown = found[list(_SHOWN)].rename(columns=_SHOWN).reset_index(names="fit")
    tenths = st.column_config.NumberColumn(format="%.1f")
    table.preview(shown, column_config=dict.fromkeys(list(_SHOWN.values())[:-1], tenths))
    if rivalled:
        st.caption(plain(f"Rival solutions make the scores of {listed(rivalled)} rough."))
    if len(found) < 2:
        st.caption("Keep this fit and change the model, and the two are compared here.")
        return
    chart("comparison", partial(mx.plot.compare, found), inputs=state.Same(found))
    st.caption(
        "The best at predicting new rows comes first: lower WAIC and higher elpd are better. Bars "
        "span two standard errors, and one that reaches zero is no clear loss. A flagged row has "
        "too much influence (a high Pareto k) for the scores to be trusted."
    )
    table.download("comparison", found.reset_index)
