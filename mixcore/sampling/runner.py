"""Fitting a model: for a set number of draws, or until its curves converge."""

import secrets
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tqdm.auto import tqdm

from mixcore import limits
from mixcore.errors import ConvergenceWarning, SettingError
from mixcore.models.base import Model
from mixcore.sampling import chains as chain_runs
from mixcore.sampling.convergence import ESS_BAR, RHAT_BAR, Convergence, assess
from mixcore.sampling.fit import Fit, require_fit
from mixcore.settings import whole_number

_FIXED_WARMUP = 1_000
# An open-ended run checks itself at these numbers of draws. It then gives its oldest draws to
# the warm-up, halves the rest and goes round again, so memory stays flat.
_CHECKPOINTS = (500, 700, 1_000)
_WARMUP_DRAWS = 250
_BUDGET_WORK = 500_000_000
_BUDGET_SWEEPS = (1_250, 80_000)


@dataclass(frozen=True)
class Progress:
    """The run so far, the sweeps planned up to its end or next check, and any check just made."""

    fit: Fit
    planned: int
    convergence: Convergence | None = None


def sweep_budget(model: Model) -> int:
    """The sweeps per chain after which an open-ended run stops at its next check."""
    fewest, most = _BUDGET_SWEEPS
    return min(max(_BUDGET_WORK // len(model.rows), fewest), most)


def sample(
    model: Model,
    *,
    draws: int | None = None,
    warmup: int | None = None,
    thin: int = 1,
    chains: int = 4,
    seed: int | None = None,
    start: Fit | None = None,
    progress: bool = True,
) -> Fit:
    """Draw from the posterior.

    `draws` counts kept draws per chain. Left out, the run goes on until the curves have
    R-hat <= 1.01 and ESS >= 400, lengthening `warmup` and `thin` as it goes, and warns if
    `sweep_budget(model)` is spent first. `start` is a fit of a similar model to carry on from.
    """
    steps = run(model, draws=draws, warmup=warmup, thin=thin, chains=chains, seed=seed, start=start)
    last = _finish(steps, progress)
    if last.convergence and not last.convergence.converged:
        warnings.warn(
            f"The curves have not converged after {last.fit.sweeps:,} sweeps per chain: R-hat is "
            f"{last.convergence.rhat:.3f} (at most {RHAT_BAR} wanted) and ESS "
            f"{last.convergence.ess:.0f} (at least {ESS_BAR} wanted). Run mixcore.extend for "
            "more draws, and see mixcore.diagnose.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return last.fit


def extend(fit: Fit, *, draws: int, progress: bool = True) -> Fit:
    """A new fit with `draws` more draws per chain, as if they had been asked for at first."""
    return _finish(run_on(fit, draws=draws), progress).fit


def run(
    model: Model,
    *,
    draws: int | None = None,
    warmup: int | None = None,
    thin: int = 1,
    chains: int = 4,
    seed: int | None = None,
    start: Fit | None = None,
    threads: int | None = None,
) -> Iterator[Progress]:
    """`sample`, a fraction of a second at a time. Stop iterating to stop the run."""
    if isinstance(model, Fit):
        raise SettingError(
            "This is a fit already. Use mixcore.extend, or sample its .model afresh."
        )
    thin, chains = whole_number("thin", thin), whole_number("chains", chains)
    limits.refuse_past(limits.CHAINS, chains, "chains", "Run fewer, longer chains.")
    if draws is not None:
        draws = whole_number("draws", draws)
    if warmup is None:
        warmup = _FIXED_WARMUP if draws else _WARMUP_DRAWS * thin
    warmup = whole_number("warmup", warmup, least=0)
    seed = secrets.randbits(31) if seed is None else whole_number("seed", seed, least=0)
    fit = chain_runs.begin(model, chains=chains, seed=seed, warmup=warmup, thin=thin, start=start)
    return run_on(fit, draws=draws, threads=threads) if draws else _converge(fit, threads)


def run_on(fit: Fit, *, draws: int, threads: int | None = None) -> Iterator[Progress]:
    """`extend`, a fraction of a second at a time."""
    if not require_fit(fit).states[0].arrays:
        raise SettingError("These are draws from the prior, with no chain to carry on. Use sample.")
    total = fit.kept + whole_number("draws", draws)
    planned = fit.warmup + total * fit.thin
    return (Progress(step, planned) for step in chain_runs.advance(fit, total, threads=threads))


def _converge(fit: Fit, threads: int | None) -> Iterator[Progress]:
    while True:
        for checkpoint in _CHECKPOINTS:
            for step in run_on(fit, draws=checkpoint - fit.kept, threads=threads):
                yield step
            fit, spent = step.fit, step.fit.sweeps >= sweep_budget(fit.model)
            verdict = assess(fit, first_failure=not spent)
            yield replace(step, convergence=verdict)
            if verdict.converged or spent:
                return
        fit = replace(
            fit,
            draws={name: values[:, _WARMUP_DRAWS + 1 :: 2] for name, values in fit.draws.items()},
            warmup=fit.warmup + _WARMUP_DRAWS * fit.thin,
            thin=2 * fit.thin,
        )


def _finish(steps: Iterator[Progress], progress: bool) -> Progress:
    with tqdm(desc="Sampling", unit=" sweeps", delay=2, leave=False, disable=not progress) as bar:
        for step in steps:
            bar.total = step.planned
            bar.update(step.fit.sweeps - bar.n)
    return step
