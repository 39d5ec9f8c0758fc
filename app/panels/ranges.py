"""Reference ranges at chosen values of a predictor."""

from functools import partial

import streamlit as st

import mixcore as mx
from app import state
from app.panels import controls, table, view
from app.panels.fitting import Fitted
from app.panels.messages import plain, warn
from app.settings import Setting, one_of, text
from mixcore import limits
from mixcore.analysis.reference import RANGE, typed_values
from mixcore.export import View
from mixcore.export.reporting import readable_ranges

_MOST_PLACES = 200
_KINDS = {"95%": "Central 95%", "90%": "Central 90%", "chart": "The chart's centiles"}
_LIMITS = {"95%": RANGE, "90%": (0.05, 0.5, 0.95)}

AT = Setting("ranges_at", "", text, per_table=True)
KIND = Setting("ranges", "95%", one_of(*_KINDS))


def ranges(fitted: Fitted) -> None:
    fit = fitted.fit
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typing = st.container(width=320)
        controls.choice(KIND, "Limits", _KINDS, width=200)
        view.levels()
    along, held = axis_and_held(fit)
    if along is not None:
        typing.text_input(
            f"At these values of {plain(along)}",
            AT.get(),
            placeholder="round values across the data",
            help="Separate values with commas (0.5, 1, 2) or with semicolons (0,5; 1; 2).",
            **state.bind(AT.name, AT.get(), AT.set),
        )
    chosen = shown(fit, along, held)
    rows = state.remember("ranges", (fit, chosen), partial(chosen.ranges, fit))
    if outside := int(rows["extrapolated"].sum()):
        warn(f"Rows beyond the data, which rest on the model alone: {outside} of {len(rows)}.")
    table.preview(readable_ranges(rows, fit.model, along), height="content")
    table.download("reference-ranges", lambda: rows)
    st.caption(
        f"Centiles of {plain(fit.model.response)}. **The limits say where individuals lie; the "
        f"brackets hold each limit's {100 * chosen.level:g}% credible interval,** which says how "
        "well the data fix it. The CSV has every digit."
    )


def axis_and_held(fit: mx.Fit) -> tuple[str | None, dict[str, object]]:
    """`view.along_and_held`, for a model that may have no predictor."""
    return view.along_and_held(fit.model) if fit.model.predictors else (None, {})


def shown(fit: mx.Fit, along: str | None, held: dict[str, object]) -> View:
    """The choices on screen, as a report or a script takes them."""
    # Those who write 0,5 for a half separate their values with semicolons.
    listing = AT.get().replace(",", ".").replace(";", ",") if ";" in AT.get() else AT.get()
    typed = [part for part in listing.split(",") if part.strip()]
    limits.refuse_past(_MOST_PLACES, len(typed), "values", "Type fewer.")
    try:
        at = typed_values(fit, along, typed) if typed and along is not None else None
    except mx.SettingError as error:
        raise mx.SettingError(f"Correct the values typed under Ranges. {error}") from None
    probs = view.probs()
    chosen = _LIMITS.get(KIND.get()) or probs or RANGE
    return View(probs=probs, level=view.level(), along=along, held=held, at=at, limits=chosen)
