"""One page that says what was fitted, to what, with what result, and how far to trust it."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

import mixcore as mx
from mixcore.analysis.places import axis
from mixcore.export.page import bullets, chart, page, readable, table, text
from mixcore.export.python import Origin, script
from mixcore.export.view import View
from mixcore.models.base import Model
from mixcore.plot.theme import percent
from mixcore.rows import is_continuous, listed
from mixcore.sampling.fit import Fit
from mixcore.tables.ambiguity import quoted

_CHECKED_ROWS = 5_000
_LIBRARIES = ("mixcore", "numpy", "scipy", "pandas", "numba", "plotly")


def report(fit: Fit, *, origin: Origin | None = None, view: View | None = None) -> str:
    """A self-contained HTML page. Its figures hold the fitted rows' values, so share it as such."""
    origin, view, model = origin or Origin(), view or View(), fit.model
    title = f"{model.response} by {', '.join(model.predictors)}".removesuffix(" by ")
    diagnosis = mx.diagnose(fit)
    verdict, *remarks = diagnosis.messages
    described = model.describe()
    sections = {
        "Curves": _curves(fit, view),
        "Reference ranges": _ranges(fit, view),
        "Data": _data(model, origin),
        "Model and priors": [bullets(line for line in described if line not in remarks)],
        "Parameters": _parameters(fit, view),
        "Does the model suit the data?": _checks(fit, view),
        "Convergence": _convergence(fit, verdict),
        "Reproducing this report": _reproduction(fit, origin, view),
    }
    parts = [
        text("h1", title),
        text("p", described[0]),
        text("p", verdict, style="verdict" if diagnosis.converged else "verdict doubtful"),
        bullets(remarks),
    ]
    for heading, section in sections.items():
        if content := list(section):
            parts += [text("h2", heading), *content]
    return page(title, parts)


def readable_ranges(ranges: pd.DataFrame, model: Model, along: str | None) -> pd.DataFrame:
    """A table of `reference_ranges` as text, with each limit's interval beside it in brackets.

    Predictors that are held at one value are left out.
    """
    shown = {
        name: readable(ranges[name], figures=8)
        for predictor, name in zip(model.predictors, ranges, strict=False)
        if predictor == (along or axis(model)) or ranges[name].nunique() > 1
    }
    for first in range(len(model.predictors), ranges.shape[1] - 1, 3):
        limit = [readable(ranges.iloc[:, first + offset]) for offset in range(3)]
        shown[ranges.columns[first]] = list(map("{} ({} to {})".format, *limit))
    if ranges["extrapolated"].any():
        shown["extrapolated"] = readable(ranges["extrapolated"])
    return pd.DataFrame(shown)


def _curves(fit: Fit, view: View) -> Iterator[str]:
    model = fit.model
    if (along := view.along or axis(model)) is None:
        return
    caption = (
        "Centile curves show the spread of individuals. The shaded band shows how uncertain the "
        "trend is, and is not a range for individuals."
    )
    figure = mx.plot.curves(fit, probs=view.probs, level=view.level, along=along, held=view.held)
    yield chart("curves", figure, caption + _held(fit, view))


def _held(fit: Fit, view: View) -> str:
    along = view.along or axis(fit.model)
    grid = mx.grid(fit, along=along, held=view.held, points=1)
    values = [
        f"{name} = {' or '.join(dict.fromkeys(readable(grid[name])))}"
        for name in grid
        if name not in (along, fit.model.by)
    ]
    return f" Other predictors are held at {', '.join(values)}." if values else ""


def _parameters(fit: Fit, view: View) -> Iterator[str]:
    """Rival solutions are given one by one, since their average describes none of them."""
    found = mx.solutions(fit)
    for number, solution in enumerate(found, 1):
        if len(found) > 1:
            yield text("h3", f"Solution {number}, with {solution.share:.0%} of the draws")
        yield table("summary", mx.summary(solution.fit))
        if isinstance(fit.model, mx.RegressionMixture) and fit.model.predictors:
            figure = mx.plot.components(
                solution.fit, level=view.level, along=view.along, held=view.held
            )
            caption = "Each component's mean; a row has the colour of its likeliest component."
            yield chart("components", figure, caption + _held(fit, view))


def _ranges(fit: Fit, view: View) -> Iterator[str]:
    ranges = view.ranges(fit)
    words = (
        f"Centiles of '{fit.model.response}', each with its {percent(view.level)} credible "
        "interval."
    )
    if ranges["extrapolated"].any():
        words += " An extrapolated row lies beyond the data, and rests on the model alone."
    yield text("p", words + _held(fit, view))
    shown = readable_ranges(ranges, fit.model, view.along)
    yield table("reference-ranges", ranges, shown=shown)


def _data(model: Model, origin: Origin) -> Iterator[str]:
    rows, left_out = model.rows.table, model.rows.left_out
    notes = [f"{len(rows):,} of {len(model.data):,} rows were fitted."]
    if origin.example is not None:
        example = mx.datasets.catalogue()[origin.example]
        notes += [example.about, f"Source: {example.credit}"]
    elif origin.file is not None:
        notes.append(f"The table was read from '{origin.file}'.")
    # A note about another column may quote its cells, which are none of a reader's business.
    notes += [
        note
        for note in model.data.attrs.get("notes", [])
        if "olumn '" not in note or any(quoted(name) in note for name in rows)
    ]
    yield bullets(notes)
    yield table("data-summary", pd.DataFrame([_column_summary(rows[name]) for name in rows]))
    if len(left_out):
        yield text("p", f"Rows left out: {len(left_out):,}, numbered from 0 or by their labels.")
        listing = pd.DataFrame({"row": left_out.index.to_flat_index(), "reason": left_out.array})
        yield table("rows-left-out", listing)


def _column_summary(column: pd.Series) -> dict[str, object]:
    summary = {"column": column.name, "distinct values": f"{column.nunique():,}"}
    if not is_continuous(column):
        return summary | {"levels": listed(sorted(column.unique(), key=str), most=6)}
    figures = {"least": column.min(), "median": column.median(), "greatest": column.max()}
    if column.dtype.kind != "M":
        figures |= {"mean": column.mean(), "SD": column.std()}
    return summary | dict(zip(figures, readable(pd.Series(figures)), strict=True))


def _checks(fit: Fit, view: View) -> Iterator[str]:
    rows = fit.model.rows.table
    if len(rows) > _CHECKED_ROWS:
        yield text("p", f"These use a random {_CHECKED_ROWS:,} of the {len(rows):,} fitted rows.")
        rows = rows.sample(_CHECKED_ROWS, random_state=0)
    probs = view.probs if len(view.probs) else view.limits
    yield chart(
        "coverage",
        mx.plot.coverage(fit, rows, probs=probs, along=view.along),
        "Rows below each centile, overall and by band of the predictor. A dot outside its bar is "
        "more than chance explains.",
    )
    yield chart(
        "worm",
        mx.plot.worm(fit, rows),
        "A worm plot. A slope means that the spread is wrong; a U or an S, the skew or the tails.",
    )


def _convergence(fit: Fit, verdict: str) -> Iterator[str]:
    yield text("p", verdict)
    caption = "Chains that agree overlap like one thick ribbon."
    yield chart("traces", mx.plot.traces(fit), caption)


def _reproduction(fit: Fit, origin: Origin, view: View) -> Iterator[str]:
    versions = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield bullets(
        [
            f"Seed {fit.seed}. Chains: {fit.chains}. Warm-up sweeps: {fit.warmup:,}. "
            f"Draws per chain: {fit.kept:,}. Sweeps per draw: {fit.thin:,}.",
            f"Made with {versions} and Python {platform.python_version()}.",
        ]
    )
    yield text("pre", script(fit, origin=origin, view=view))
