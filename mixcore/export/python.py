"""A script that makes a fit again. Users' text enters it only as literals."""

import dataclasses
import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from mixcore.analysis.places import axis
from mixcore.analysis.solutions import solutions
from mixcore.errors import SettingError
from mixcore.export.view import View
from mixcore.models.base import Model
from mixcore.sampling.fit import Fit
from mixcore.storage import SUFFIX
from mixcore.storage.specification import settings_of

_WIDTH = 88


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a script finds the table.

    That is an `example`; a `file`, with its options for `read_table`; or else a `saved` fit.
    """

    example: str | None = None
    file: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    saved: str = f"fit{SUFFIX}"


def script(fit: Fit, *, origin: Origin | None = None, view: View | None = None) -> str:
    """Python that fits the model again, draw for draw, and prints the tables of `view`.

    A fit that began from another's chains, by `start=`, is reproduced only within Monte Carlo
    error.
    """
    run = {"draws": fit.kept, "warmup": fit.warmup, "thin": fit.thin, "chains": fit.chains}
    body = [
        *_data(origin or Origin()),
        model_code(fit.model),
        _call("fit = mx.sample", "model", **run, seed=fit.seed),
        "print(mx.diagnose(fit))",
        "",
        *_results(fit, view or View()),
    ]
    imports = ["import pandas as pd"] * any("pd." in line for line in body)
    heading = f"# The same numbers need the same release: mixcore {version('mixcore')}."
    return "\n".join([heading, *imports, "import mixcore as mx", "", *body, ""])


def model_code(model: Model) -> str:
    """The statement that builds the model from a table called `data`."""
    (_, formula), *options = _changed_settings(model).items()
    return _call(f"model = mx.{type(model).__name__}", _literal(formula), "data", **dict(options))


def _data(origin: Origin) -> list[str]:
    if origin.example is not None:
        return [f"data = mx.datasets.load({_literal(origin.example)})"]
    if origin.file is not None:
        return [_call("data = mx.read_table", _literal(origin.file), **origin.reading)]
    return [
        "# The table is in the saved fit: keep that file beside this script.",
        f"data = mx.load({_literal(origin.saved)}).model.data",
    ]


def _results(fit: Fit, view: View) -> list[str]:
    along = view.along or axis(fit.model)
    where: dict[str, Any] = {"along": along} | ({"held": view.held} if view.held else {})
    chosen = [] if view.at is None else [_literal(view.at)]
    curves = {"probs": view.probs, "level": view.level}
    lines = [
        _call("grid = mx.grid", "fit", **where),
        _call("trend = mx.trend", "fit", "grid", level=view.level),
        *[_call("centiles = mx.quantiles", "fit", "grid", **curves)] * bool(len(view.probs)),
        _call("at = mx.places", "fit", *chosen, **where),
        _call("ranges = mx.reference_ranges", "fit", "at", probs=view.limits, level=view.level),
        *_summary(fit),
        'print(summary.to_string(), ranges.to_string(), sep="\\n\\n")',
    ]
    if along is not None:
        figure = _call("figure = mx.plot.curves", "fit", **curves, **where)
        lines += ["", figure, "# figure.show()"]
    return lines


def _summary(fit: Fit) -> list[str]:
    if len(solutions(fit)) == 1:
        return ["summary = mx.summary(fit)"]
    return [
        "# Several solutions compete. This is the likeliest; mx.summary(fit) blends them all.",
        "summary = mx.summary(mx.solutions(fit)[0].fit)",
    ]


def _call(start: str, *code: str, **options: Any) -> str:
    if odd := [name for name in options if not name.isidentifier()]:
        raise SettingError(f"{odd[0]!r} is not the name of an option.")
    arguments = [*code, *(f"{name}={_literal(value)}" for name, value in options.items())]
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {argument}," for argument in arguments), ")"])


def _changed_settings(specification: Any) -> dict[str, Any]:
    defaults = {f.name: f.default for f in dataclasses.fields(specification)}
    return {name: v for name, v in settings_of(specification).items() if v != defaults[name]}


def _literal(value: Any) -> str:
    if dataclasses.is_dataclass(value):
        options = (f"{name}={_literal(v)}" for name, v in _changed_settings(value).items())
        return f"mx.{type(value).__name__}({', '.join(options)})"
    if isinstance(value, datetime.date | np.datetime64):
        return f"pd.Timestamp({pd.Timestamp(value).isoformat()!r})"
    if isinstance(value, pd.Interval):
        return f"pd.Interval{_literal((value.left, value.right, value.closed))}"
    if isinstance(value, np.generic | np.ndarray):
        return _literal(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list | range):
        return f"[{', '.join(map(_literal, value))}]"
    if value is None or type(value) in (str, int, float, bool):
        return repr(value)
    raise SettingError(f"A script cannot spell {value!r}. Use numbers, text or dates.")
