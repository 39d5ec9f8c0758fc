"""The batch commands."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

import mixcore as mx
from mixcore import formulas, limits
from mixcore.analysis.places import axis
from mixcore.analysis.reference import case_notes, typed_values, unsettled_columns
from mixcore.cli import files
from mixcore.export import Origin, View, report, script
from mixcore.models.base import Model
from mixcore.rows import listed
from mixcore.settings import whole_number


def smooth(options: Namespace) -> None:
    files.check_destinations(options)
    table = files.read(options)
    files.require_settled(table, [options.y, *options.x])
    model = mx.Smoother(
        mx.smoother_formula(options.y, options.x, logged=options.x if options.log_x else ()),
        table,
        components=options.components,
        prior=None if options.smoothness is None else mx.AdaptivePrior(options.smoothness),
        by=options.by,
        transform=options.transform,
    )
    _fit_and_write(model, options)


def regress(options: Namespace) -> None:
    files.check_destinations(options)
    texts = _one_per_component(options.formula, options.components)
    table = files.read(options)
    parsed = [formulas.parse(text, list(table)) for text in (*texts, options.gate)]
    columns = [column for formula in parsed for column in formula.every_column]
    files.require_settled(table, (column.name for column in columns if not column.categorical))
    prior = mx.FlatPrior() if options.flat_prior else None
    _fit_and_write(mx.RegressionMixture(texts, table, gate=options.gate, prior=prior), options)


def score(options: Namespace) -> None:
    files.check_destinations(options)
    fit = mx.load(options.fit)
    cases = files.read(options, used=list(fit.model.rows.table))
    files.require_settled(cases, unsettled_columns(fit, cases))
    scores = mx.score_cases(fit, cases)
    if not (diagnosis := mx.diagnose(fit)).converged:
        files.note(diagnosis.messages[0])
    files.note(*case_notes(scores))
    files.deliver(scores, options.output)


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "smooth": smooth,
    "regress": regress,
    "score": score,
}


def _one_per_component(texts: list[str], components: int | None) -> list[str]:
    if components is None or components == len(texts):
        return texts
    if len(texts) > 1:
        raise mx.SettingError(
            f"There are {len(texts)} formulas for {components} components. Give one --formula "
            "for all of them, or leave out --components."
        )
    limits.refuse_past(limits.REGRESSION_COMPONENTS, components, "components", "Use fewer.")
    return texts * whole_number("--components", components)


def _fit_and_write(model: Model, options: Namespace) -> None:
    view = _view(model, options)
    caveats = model.caveats()  # These come again with the diagnosis.
    files.note(*(line for line in model.describe() if line not in caveats), "Sampling...")
    with warnings.catch_warnings(action="ignore", category=mx.ConvergenceWarning):
        sampler = {name: getattr(options, name) for name in ("draws", "warmup", "thin", "chains")}
        fit = mx.sample(model, seed=options.seed, progress=sys.stderr.isatty(), **sampler)
    _tell_of(fit)
    # The files come first, so that a reader who closes the pipe early does not cost them.
    if options.save:
        mx.save(fit, options.save)
        files.note(f"Wrote '{options.save}'. It holds the data: share it as you would them.")
    origin = Origin(file=options.file, reading=files.reading(options))
    if options.script:
        files.write(options.script, script(fit, origin=origin, view=view))
    if options.report:  # It is made to be sent on, so it names no folder of this machine.
        origin = replace(origin, file=Path(options.file).name)
        files.write(options.report, report(fit, origin=origin, view=view))
    files.deliver(_table(fit, options.table, view), options.output)


def _view(model: Model, options: Namespace) -> View:
    """What to show, tried on a single draw so that a mistake does not waste a whole fit."""
    view = View(level=options.level)
    if options.probs:
        view = replace(view, probs=options.probs, limits=options.probs)
    trial = mx.sample(model, draws=1, warmup=0, chains=1, seed=0, progress=False)
    if options.at:
        if (along := axis(model)) is None:
            raise mx.SettingError("The model has no predictor, so leave out --at.")
        view = replace(view, at=typed_values(trial, along, options.at))
    view.ranges(trial)
    return view


def _tell_of(fit: mx.Fit) -> None:
    model = fit.model
    run = f"--seed {fit.seed} --chains {fit.chains} --warmup {fit.warmup} --draws {fit.kept}"
    files.note(*mx.diagnose(fit).messages)
    if len(left_out := model.rows.left_out):
        files.note(f"Rows left out, counting from 0: {listed(left_out.index, most=20)}.")
    files.note(f"To repeat this run: {run} --thin {fit.thin}")


def _table(fit: mx.Fit, name: str, view: View) -> pd.DataFrame:
    if name == "summary":
        return mx.summary(fit)
    if name == "draws":
        return mx.draws_table(fit)
    if name == "membership":
        return mx.membership(fit).reset_index(names="row", allow_duplicates=True)
    if name == "ranges":
        return view.ranges(fit)
    at = mx.grid(fit) if view.at is None else view.places(fit)
    if outside := int(mx.extrapolated(fit, at).sum()):
        files.note(f"Places beyond the data, whose values are extrapolated: {outside:,}.")
    if name == "trend":
        return mx.trend(fit, at, level=view.level)
    return mx.quantiles(fit, at, probs=view.probs, level=view.level)
