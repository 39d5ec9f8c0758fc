"""Trying a grid of hyperparameters, and scoring each on how well it predicts y given x."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.analysis.compare import pointwise, total
from mixcore.errors import SettingError
from mixcore.lab.folds import folds, held_out_scores
from mixcore.lab.lines import curves
from mixcore.lab.scenarios import Scenario
from mixcore.lab.trials import DRAWS, Effort, last, rounds, spread
from mixcore.lab.truth import require_truth, trend_error
from mixcore.lab.variation import Setting, changes, label, vary
from mixcore.models.smoother.model import Smoother
from mixcore.sampling.convergence import assess
from mixcore.sampling.evaluate import thinned

# Below this gap in total log score, its standard error is itself unreliable.
_SMALL_GAP = 4.0
# A sweep's chains are short, and a score needs less of them than a published curve does.
_ROUGH_RHAT = 1.1
_CURVE_DRAWS = 100


@dataclass(frozen=True, eq=False)
class Trial:
    """One setting's curves, each row's held-out log score, and figures for the table."""

    setting: Setting
    curves: pd.DataFrame
    scores: np.ndarray
    figures: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Sweep:
    """The `trials` made so far of `settings`, in their order."""

    model: Smoother
    truth: Scenario | None
    settings: tuple[Setting, ...]
    trials: tuple[Trial, ...]

    @property
    def done(self) -> float:
        return len(self.trials) / len(self.settings)

    @property
    def best(self) -> int:
        """The position of the highest score."""
        return int(np.argmax([trial.scores.sum() for trial in self.trials]))

    def model_at(self, position: int) -> Smoother:
        return vary(self.model, **self.settings[position])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A line per trial. `difference` is from the best, with an error paired over the rows."""
        best, lines = self.trials[self.best].scores, []
        for trial in self.trials:
            totals = total("score", trial.scores) | total("difference", trial.scores - best)
            tied = -totals["difference"] <= max(2 * totals["difference_se"], _SMALL_GAP)
            lines.append({**trial.setting, **totals, "as_good": tied, **trial.figures})
        return pd.DataFrame(lines)

    @property
    def verdict(self) -> str:
        table, best = self.table, label(self.settings[self.best])
        tied, others = int(table["as_good"].sum()) - 1, len(table) - 1
        if not others:
            verdict = f"Only {best} has been tried."
        elif not tied:
            verdict = f"The best score is for {best}, and every other setting is clearly worse."
        elif tied == others:
            verdict = f"These settings cannot be told apart, though {best} scores highest."
        else:
            verdict = (
                f"The best score is for {best}, but {tied} of the other {others} settings "
                "cannot be told apart from it."
            )
        return " ".join([verdict, *self._caveats()])

    def _caveats(self) -> Iterator[str]:
        gaps = np.ptp([trial.scores for trial in self.trials], axis=0)
        if gaps.max() > max(gaps.sum() / 2, _SMALL_GAP):
            row = self.model.rows.table.index[gaps.argmax()]
            yield f"Row {row} alone makes most of the gaps between scores: check it for an error."
        if rough := int((self.table["rhat"] > _ROUGH_RHAT).sum()):
            yield (
                f"The chains disagree (R-hat above {_ROUGH_RHAT}) for {rough} of the "
                f"{len(self.trials)}, whose figures are therefore rough: try more draws."
            )


def sweep(
    model: Smoother,
    values: Mapping[str, Iterable[float]],
    *,
    truth: Scenario | None = None,
    draws: int = DRAWS,
    seed: int = 1,
) -> Sweep:
    """Fit every combination of `values`, which lists them for one or two `hyperparameters`.

    The score is the sum over rows of log p(y | x, the other rows), by PSIS-LOO, and by refitting
    without them for the rows where that is unreliable. `draws` is for each of two chains.
    """
    return last(run_sweep(model, values, truth=truth, draws=draws, seed=seed))


def run_sweep(
    model: Smoother,
    values: Mapping[str, Iterable[float]],
    *,
    truth: Scenario | None = None,
    draws: int = DRAWS,
    seed: int = 1,
) -> Iterator[Sweep]:
    """`sweep`, a few settings at a time. Stop iterating to stop the work."""
    effort, settings = Effort(draws, seed), _combinations(values)
    for setting in settings:
        changes(model, setting)
    if truth is not None:
        require_truth(model, truth)
    trials: list[Trial] = []
    for batch in rounds(settings):
        tried = spread(_try, [(model, setting, effort, truth) for setting in batch])
        # The folds of a whole round go out together, so that no worker waits on workers.
        refits = [(trial, varied, fold) for trial, varied, own in tried for fold in own]
        scores = spread(held_out_scores, [(varied, fold, effort) for _, varied, fold in refits])
        for (trial, _, fold), held_out in zip(refits, scores, strict=True):
            trial.scores[fold] = held_out
        trials += [trial for trial, _, _ in tried]
        yield Sweep(model, truth, settings, tuple(trials))


def _combinations(values: Mapping[str, Iterable[float]]) -> tuple[Setting, ...]:
    wanted = "Give values for one or two hyperparameters, as in {'smoothness': [-0.5, 0, 0.5]}."
    if not isinstance(values, Mapping) or len(values) not in (1, 2):
        raise SettingError(wanted)
    try:
        axes = [list(dict.fromkeys(axis)) for axis in values.values()]
    except TypeError:
        raise SettingError(wanted) from None
    if not (count := math.prod(map(len, axes))):
        raise SettingError(wanted)
    limits.refuse_past(limits.SWEEP_SETTINGS, count, "settings", "Try fewer values.")
    return tuple(dict(zip(values, one, strict=True)) for one in itertools.product(*axes))


def _try(
    model: Smoother, setting: Setting, effort: Effort, truth: Scenario | None
) -> tuple[Trial, Smoother, list[np.ndarray]]:
    """The trial as PSIS-LOO scores it, its model, and the folds that are still to be scored."""
    varied = vary(model, **setting)
    fit = effort.fit(varied)
    rows, figures = pointwise(fit), {}
    if truth is not None:
        figures["error"], figures["error_se"] = trend_error(fit, truth)
    figures |= {"refitted_rows": rows["flagged"].sum(), "rhat": assess(fit).rhat}
    trial = Trial(
        setting, curves(thinned(fit, draws=_CURVE_DRAWS)), np.array(rows["elpd_loo"]), figures
    )
    return trial, varied, folds(varied, rows["flagged"].to_numpy())
