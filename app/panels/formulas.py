"""The sidebar of the regression page: formulas, picked or typed, and the prior."""

from functools import partial

import streamlit as st

from app import regressing, state
from app.panels import controls
from app.regressing import FORMULAS, GATE
from app.settings import Setting, one_of
from app.sources import Source
from mixcore import limits
from mixcore.formulas import quote

ENTRY = Setting("formula_entry", "pick", one_of("pick", "type"))

_SYNTAX = "such as `a:b`, `log(x)`, `I(x^2)`, `poly(x, 3)`, `ns(x, df=4)` or `C(site)`"
_GATE_HELP = "What makes one component likelier than another. With no terms, the odds are fixed. "


def panel(source: Source) -> None:
    controls.slider(
        regressing.COUNT,
        "Components",
        range(1, limits.REGRESSION_COMPONENTS + 1),
        help="How many regressions share the rows. One is a plain regression to compare against.",
    )
    ways = {"pick": "Pick terms", "type": "Type formulas"}
    way = controls.switch(ENTRY, "Formulas", ways, width="stretch", label_visibility="collapsed")
    written = regressing.formulas(source)
    with st.container(gap="xsmall"):
        if way == "pick":
            _response(source, written)
        for block, formula in written.items():
            label = "Gate" if block == GATE else f"Component {block.removeprefix('comp')}"
            (_picked if way == "pick" else _typed)(source, block, label, formula)
    gaps = state.remember(
        "gaps", source, lambda: list(source.table.columns[source.table.isna().any()])
    )
    if gaps:
        controls.several(
            regressing.COMPLETE_IN,
            "Use only rows that have",
            gaps,
            placeholder="the formulas' columns",
            help="Fits compare only on the same rows. List every column that any of them uses.",
        )


def prior() -> None:
    controls.section("Prior", ":material/tune:", _prior_sliders)


def _prior_sliders() -> None:
    kind = controls.switch(
        regressing.PRIOR,
        "Prior",
        {"weak": "Weak", "flat": "Flat (bmixlm)"},
        width="stretch",
        help="The weak prior gives the same answer in any units, and copes with an empty "
        "component or a sharp gate. The flat prior is that of the R package bmixlm.",
    )
    if kind == "flat":
        gamma = "Each component's precision, 1 / sigma², has a Gamma prior in the data's units."
        for setting, label in ((regressing.SHAPE, "shape"), (regressing.RATE, "rate")):
            stops = controls.decades(0.01, either_side=3)
            controls.slider(setting, f"Precision {label}", stops, help=gamma)
        return
    scales = {
        regressing.COEFFICIENT_SCALE: (
            "Coefficient scale",
            "The prior SD of an effect, in SDs of the response per SD of the predictor.",
        ),
        regressing.SIGMA_SCALE: (
            "Sigma scale",
            "The typical spread about a component's line, in SDs of the response.",
        ),
        regressing.GATE_SCALE: (
            "Gate scale",
            "The prior SD of a change in the probit per SD. Larger allows a sharper switch.",
        ),
    }
    for setting, (label, help) in scales.items():
        controls.slider(setting, label, controls.decades(1), help=help)


def _response(source: Source, written: dict[str, str]) -> None:
    current = _left_side(source)
    options = {str(name): quote(name) for name in source.table}
    shown = next((name for name, quoted in options.items() if quoted == current), current)
    options.setdefault(shown, current)

    def store(name: str) -> None:
        changed = {}
        for block, formula in written.items():
            left = "" if block == GATE else options[name]
            terms = [term for term in _terms(source, formula) if term != options[name]]
            changed[block] = _joined(left, terms)
        FORMULAS.set(changed)

    names = list(options)
    st.selectbox("Response", names, **state.bind("response", shown, store, options=names))


def _picked(source: Source, block: str, label: str, formula: str) -> None:
    chosen, response = _terms(source, formula), _left_side(source)
    options = [name for name in map(quote, source.table) if name != response]

    def store(terms: list[str]) -> None:
        _store(source, block, _joined("" if block == GATE else response, terms))

    st.multiselect(
        label,
        list(dict.fromkeys([*options, *chosen])),
        accept_new_options=True,
        placeholder="an intercept alone",
        help=f"{_GATE_HELP * (block == GATE)}Pick columns, or type a term {_SYNTAX}.",
        **state.bind(f"terms_{block}", chosen, store),
    )


def _typed(source: Source, block: str, label: str, formula: str) -> None:
    help = f"{_GATE_HELP * (block == GATE)}As in R, with terms {_SYNTAX}. Press Enter to fit."
    binding = state.bind(f"formula_{block}", formula, partial(_store, source, block))
    st.text_input(label, formula, max_chars=limits.FORMULA_LENGTH, help=help, **binding)


def _store(source: Source, block: str, formula: str) -> None:
    # All are written down, or those that started as copies would follow this one.
    FORMULAS.set(FORMULAS.get() | regressing.formulas(source) | {block: formula})


def _left_side(source: Source) -> str:
    formula = regressing.formulas(source)["comp1"]
    found = regressing.read(source, formula)
    return found.response.label if found and found.response else formula.partition("~")[0].strip()


def _terms(source: Source, formula: str) -> list[str]:
    """A formula's terms as chips. One that cannot be read becomes a single chip."""
    found = regressing.read(source, formula)
    if found is None:
        return [formula.partition("~")[2].strip() or formula or "1"]
    return ["0"] * (not found.intercept) + [term.label for term in found.terms]


def _joined(left: str, terms: list[str]) -> str:
    return f"{left} ~ {' + '.join(terms) or '1'}".strip()
