"""The smoother's controls, for the sidebar. `smoothing.spec` reads what they set."""

from contextlib import suppress
from functools import partial

import numpy as np
import streamlit as st

import mixcore as mx
from app import smoothing
from app.panels import controls
from app.panels.messages import plain
from app.sources import Source

_COMPONENT_STOPS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100)
_DF_ABOVE_LEAST = (1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 9.0, 11.0, 15.0, 19.0, 29.0, 49.0, 99.0, 199.0)


def columns(source: Source) -> None:
    y, x, *_ = smoothing.columns(source)
    left, right = st.columns(2, gap="xsmall")
    with left:
        controls.choice(smoothing.X, "Predictor (x)", source.table.columns, start=x)
    with right:
        controls.choice(smoothing.Y, "Response (y)", source.table.columns, start=y)


def smoothness() -> None:
    if not smoothing.is_textbook():
        controls.slider(
            smoothing.SMOOTHNESS,
            "Smoothness",
            controls.steps(-1, 1, about=20),
            names={-1: "wiggly", 0: "as learned", 1: "stiff"},
            help="The middle is what the data suggest. Go left to let the curves follow finer "
            "detail, and right to hold them straighter.",
        )


def structure(source: Source) -> None:
    """Groups, further predictors and transforms."""
    controls.section("Groups and transforms", ":material/workspaces:", partial(_structure, source))


def prior(source: Source, *, expanded: bool = False) -> None:
    draw = partial(_prior, source)
    controls.section("Prior and components", ":material/tune:", draw, expanded=expanded)


def _structure(source: Source) -> None:
    y, x, *more = smoothing.columns(source)
    others = [name for name in source.table if name not in (x, y)]
    by = controls.choice(
        smoothing.BY,
        "Separate curves by",
        {None: "(no groups)"} | {name: name for name in others if name not in more},
        help="A column such as sex. Each of its values gets curves of its own.",
    )
    controls.several(
        smoothing.MORE_X,
        "More predictors",
        [name for name in others if name != by],
        placeholder="none",
        help="The plot runs along one predictor, and holds the others at values you choose.",
    )
    if smoothing.is_textbook():
        st.caption("The textbook prior takes the data in their own units, with no transform.")
    else:
        _transforms([x, *more])


def _prior(source: Source) -> None:
    controls.switch(
        smoothing.PRIOR,
        "Prior",
        {"adaptive": "Adaptive", "textbook": "Textbook"},
        width="stretch",
        help="The adaptive prior learns its settings from the data, whatever their units. "
        "The textbook normal-Wishart prior is used exactly as you set it.",
    )
    _weights()
    if smoothing.is_textbook():
        # Columns that cannot be used are reported where the model is built.
        with suppress(mx.MixcoreError):
            _normal_wishart(smoothing.columns(source), smoothing.textbook_start(source))


def _transforms(predictors: list[str]) -> None:
    transform = controls.choice(
        smoothing.TRANSFORM,
        "Transform of the response",
        {"auto": "chosen from the data", "none": "none", "log": "log", "power": "Box-Cox power"},
        help="Curves always come back in the data's own units. What was chosen is under the plot.",
    )
    if transform == "power":
        help = "1 leaves the response as it is, 0.5 is a square root and 0 is a log."
        controls.slider(smoothing.POWER, "Power", controls.steps(-2, 2, about=40), help=help)
    controls.several(
        smoothing.LOGGED,
        "Predictors to log",
        predictors,
        placeholder="none",
        help="For a positive predictor that spans several orders of magnitude.",
    )


def _weights() -> None:
    kind = controls.switch(
        smoothing.WEIGHTS,
        "Weights",
        {"finite": "Finite", "process": "Dirichlet process"},
        width="stretch",
        help="A finite mixture has a set number of components. A Dirichlet process has as many "
        "as the data call for.",
    )
    if kind == "finite":
        controls.slider(
            smoothing.COMPONENTS,
            "Components",
            _COMPONENT_STOPS,
            names={None: "automatic"},
            help="How many normal pieces the mixture may use. One gives a straight line; spare "
            "ones stay empty.",
        )
    controls.slider(
        smoothing.CONCENTRATION,
        "Concentration",
        controls.decades(1.0),
        names={None: "automatic" if kind == "finite" else "learned"},
        help="Low values put the weight on a few components. High values spread it over many.",
    )


def _normal_wishart(names: list[str], start: mx.NormalWishart) -> None:
    controls.slider(
        smoothing.DF,
        "Wishart degrees of freedom",
        [len(names) - 1 + above for above in _DF_ABOVE_LEAST],
        start=start.df,
        help="How firmly the components are held to one shape. Higher also makes them smaller.",
    )
    rows = zip(names, start.mean, np.diag(start.mean_precision), np.diag(start.scale), strict=True)
    for name, mean, precision, scale in rows:
        reach = 3 / np.sqrt(precision)
        controls.slider(
            smoothing.SCALE.entry(name, float(scale)),
            f"Wishart scale: {plain(name)}",
            controls.decades(scale),
            help="A component's variance in this column is about this over the degrees of "
            "freedom. Wider components give smoother curves.",
        )
        controls.slider(
            smoothing.MEAN.entry(name, mean),
            f"Centre of the means: {plain(name)}",
            controls.steps(mean - reach, mean + reach),
            help="Where the components are expected to lie, before any data are seen.",
        )
        controls.slider(
            smoothing.MEAN_PRECISION.entry(name, float(precision)),
            f"Precision of the means: {plain(name)}",
            controls.decades(precision),
            help="One over the variance of the centres. Higher pulls the components together.",
        )
