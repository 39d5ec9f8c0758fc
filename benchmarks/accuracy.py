"""The default smoother's accuracy, beside recorded scores of gamlss, qgam, quantreg and mgcv."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from scipy import stats

import mixcore as mx
from benchmarks.common import REFERENCE_FOLDER, Result, bayesm_mixture_seconds

_PROBS = np.array([0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97])
_SEEDS = range(1, 11)
_PEERS = REFERENCE_FOLDER / "reference"


def measure() -> list[Result]:
    if not _PEERS.is_dir():
        print("The peers' scores are not at hand, so accuracy is not compared.")
        return []
    return [*_held_out(), *_against_truth(), *_convergence()]


def _fit(table: pd.DataFrame, seed: int = 1) -> mx.Fit:
    with parallel_config(n_jobs=1):
        return mx.sample(mx.Smoother("y ~ x", table), seed=seed, progress=False)


def _quantiles(train: pd.DataFrame, at: pd.Series) -> np.ndarray:
    found = mx.quantiles(_fit(train), at, probs=_PROBS.tolist())
    return found["value"].to_numpy().reshape(-1, len(_PROBS))


def _best_pinball() -> pd.Series:
    return pd.read_csv(_PEERS / "peers_heldout.csv").groupby("dataset")["pinball"].min()


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(REFERENCE_FOLDER / "data" / f"{name}.csv").set_axis(
        ["x", "y", "fold"], axis=1
    )


def _listing(values: dict[str, float], digits: int) -> str:
    return ", ".join(f"{name} {value:.{digits}f}" for name, value in values.items())


def _held_out() -> Iterator[Result]:
    ratios, covered = {}, []
    for name, best in _best_pinball().items():
        table = _table(name)
        folds = [rows for _, rows in table.groupby("fold")]
        jobs = (delayed(_quantiles)(table.drop(fold.index), fold["x"]) for fold in folds)
        misses = pd.concat(folds)[["y"]].to_numpy() - np.vstack(Parallel(n_jobs=-1)(jobs))
        ratios[name] = (misses * (_PROBS - (misses < 0))).mean() / best
        covered.append(((misses[:, 0] >= 0) & (misses[:, -1] <= 0)).mean())
    mean, share = stats.gmean(list(ratios.values())), np.mean(covered)
    yield Result(
        "Held-out pinball loss over the best peer's",
        f"{mean:.3f} ({_listing(ratios, 3)})",
        "1.005; no table above 1.05",
        mean <= 1.005 and max(ratios.values()) <= 1.05,
    )
    met = 0.925 <= share <= 0.955
    yield Result("Held-out rows inside the 3–97% range", f"{share:.1%}", "92.5–95.5%", met)


def _against_truth() -> Iterator[Result]:
    ratios = {}
    for name, best in (
        pd.read_csv(_PEERS / "peers_truth.csv").groupby("scenario")["mae"].min().items()
    ):
        truth = pd.read_csv(_PEERS / "truth" / f"{name}_quantiles.csv")
        jobs = (delayed(_quantiles)(rows, truth["x"]) for rows in _replicates(name))
        errors = np.array(Parallel(n_jobs=-1)(jobs)) - truth.drop(columns="x").to_numpy()
        ratios[name] = np.abs(errors).mean() / best
    mean = stats.gmean(list(ratios.values()))
    measured = f"{mean:.2f} ({_listing(ratios, 2)})"
    yield Result("Error in known quantiles over the best peer's", measured, "1.15", mean <= 1.15)
    distance = np.mean(Parallel(n_jobs=-1)(map(delayed(_dunson_distance), _replicates("dunson"))))
    work = "L1 error in Dunson's conditional density"
    yield Result(work, f"{distance:.3f}", "DPcdensity's 0.172", bool(distance < 0.172))


def _replicates(name: str) -> list[pd.DataFrame]:
    return [rows for _, rows in pd.read_csv(_PEERS / "truth" / f"{name}.csv").groupby("replicate")]


def _dunson_distance(table: pd.DataFrame) -> float:
    at, (grid, step) = [0.1, 0.25, 0.5, 0.75, 0.9], np.linspace(-0.8, 1.6, 49, retstep=True)
    found = mx.density(_fit(table), at, grid=grid)
    x, y, share = found["x"], found["y"], np.exp(-2 * found["x"])
    truth = share * stats.norm.pdf(y, x, 0.1) + (1 - share) * stats.norm.pdf(y, x**4, 0.2)
    return float(np.abs(found["density"] - truth).sum() * step / len(at))


def _convergence() -> Iterator[Result]:
    """Over several seeds, since the time to converge varies severalfold from one to the next."""
    mx.diagnose(_fit(_table("mcycle")))  # so that loading the kernels is not timed
    for name in _best_pinball().index:
        table = _table(name)[["y", "x"]]
        peer = bayesm_mixture_seconds(table, repeats=1)
        ratios = np.array([_seconds_to_converge(table, seed) / peer for seed in _SEEDS])
        median, within = np.median(ratios), (ratios <= 3).sum()
        yield Result(
            f"CPU time to converge on {name}, over bayesm's 6,000 sweeps",
            f"median {median:.1f}; within 3 for {within} of {len(_SEEDS)} seeds",
            "3",
            within == len(_SEEDS),
        )


def _seconds_to_converge(table: pd.DataFrame, seed: int) -> float:
    began = time.process_time()
    fit = _fit(table, seed)
    seconds = time.process_time() - began
    return seconds if mx.diagnose(fit).converged else np.inf
