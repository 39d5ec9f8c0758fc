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
        "Parameters": [table("summary", mx.summary(fit))],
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


def _curves(fit: Fit, view: View) -> Iterator[str]:
    model = fit.model
    if (along := view.along or axis(model)) is None:
        return
    caption = (
        "Centile curves show the spread of individuals. The shaded band shows how uncertain the "
        "trend is, and is not a range for individuals."
    )
    grid = mx.grid(fit, along=along, held=view.held, points=1)
    if others := [name for name in grid if name not in (along, model.by)]:
        values = (f"{name} = {' or '.join(dict.fromkeys(readable(grid[name])))}" for name in others)
        caption += f" The curves hold {', '.join(values)}; the points are all the rows."
    figure = mx.plot.curves(fit, probs=view.probs, level=view.level, along=along, held=view.held)
    yield chart("curves", figure, caption)


def _ranges(fit: Fit, view: View) -> Iterator[str]:
    ranges, count = view.ranges(fit), len(fit.model.predictors)
    shown = ranges.iloc[:, :count].copy()
    for first in range(count, ranges.shape[1] - 1, 3):
        limit = [readable(ranges.iloc[:, first + offset]) for offset in range(3)]
        shown[ranges.columns[first]] = list(map("{} ({} to {})".format, *limit))
    words = (
        f"Centiles of '{fit.model.response}', each with its {percent(view.level)} credible "
        "interval."
    )
    if ranges["extrapolated"].any():
        shown["extrapolated"] = ranges["extrapolated"]
        words += " An extrapolated row lies beyond the data, and rests on the model alone."
    yield text("p", words)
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
    summary = {"column": column.name, "distinct values": column.nunique()}
    if not is_continuous(column):
        return summary | {"levels": listed(column.value_counts().index, most=6)}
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
            f"Seed {fit.seed}. Chains: {fit.chains}, each of {fit.kept:,} draws after "
            f"{fit.warmup:,} warm-up sweeps, keeping one sweep in {fit.thin:,}.",
            f"Made with {versions} and Python {platform.python_version()}.",
        ]
    )
    yield text("pre", script(fit, origin=origin, view=view))
