"""How often the default smoother's 90% trend band holds the truth, over fresh simulations."""

import numpy as np
from joblib import Parallel, delayed

import mixcore as mx
from benchmarks.common import Result

_CASES = {"line": "heavy-tailed", "waves": "constant", "growth": "skewed", "step": "fanning"}
_REPEATS = 30


def measure() -> list[Result]:
    shares = {}
    for shape, noise in _CASES.items():
        jobs = (delayed(_share_covered)(shape, noise, seed) for seed in range(_REPEATS))
        shares[f"{shape} with {noise} noise"] = np.mean(Parallel(n_jobs=-1)(jobs))
    measured = ", ".join(f"{case} {share:.0%}" for case, share in shares.items())
    met = all(0.85 <= share <= 0.97 for share in shares.values())
    return [Result("Truth inside the 90% trend band", measured, "85–97%", met)]


def _share_covered(shape: str, noise: str, seed: int) -> float:
    scenario = mx.lab.Scenario(shape=shape, noise=noise, rows=300, seed=seed)
    model = mx.Smoother("y ~ x", scenario.table())
    fit = mx.sample(model, draws=250, thin=4, warmup=500, chains=2, seed=seed, progress=False)
    band = mx.trend(fit, mx.grid(fit, points=50))
    truth = scenario.trend(band["x"].to_numpy())
    return float(((band["lower"] <= truth) & (truth <= band["upper"])).mean())
