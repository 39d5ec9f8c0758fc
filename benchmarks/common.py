"""What every benchmark shares: results, CPU timing and R's bayesm as the yardstick."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import mixcore as mx

# IgG and the peers' scores are not ours to ship; they are looked for beside the checkout.
REFERENCE_FOLDER = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Result:
    work: str
    measured: str
    target: str
    met: bool


def cpu_seconds(work: Callable[[], object], *, repeats: int = 3) -> float:
    """The least CPU time of a few runs, over all threads."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def r_seconds(table: pd.DataFrame, call: str, *, repeats: int = 3) -> float:
    """The least CPU time of an R call, with bayesm loaded and `table` as the matrix `d`."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "d.csv"), index=False)
        script = (
            "library(bayesm); d <- as.matrix(read.csv('d.csv')); "
            f"times <- replicate({repeats}, system.time(capture.output(kept <- {call}))); "
            "cat(min(colSums(times[1:2, , drop = FALSE])))"
        )
        done = subprocess.run(
            ["Rscript", "-e", script], cwd=folder, capture_output=True, text=True, check=True
        )
    return float(done.stdout.split()[-1])


def bayesm_mixture_seconds(table: pd.DataFrame, *, sweeps: int = 6_000, repeats: int = 3) -> float:
    """`rnmixGibbs` with 20 components on the table's columns."""
    call = f"rnmixGibbs(list(y = d), list(ncomp = 20), list(R = {sweeps}, nprint = 0))"
    return r_seconds(table, call, repeats=repeats)


def igg() -> pd.DataFrame:
    """The IgG table or, without it, the GAG example, which is of like size and shape."""
    path = REFERENCE_FOLDER / "data" / "igg.csv"
    if path.exists():
        return mx.read_table(path)[["igg", "age"]]
    print("The IgG table is not at hand, so the GAG example stands in for it.")
    return mx.datasets.load("gagurine").rename(columns={"gag": "igg"})[["igg", "age"]]
