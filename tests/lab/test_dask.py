import joblib
import numpy as np
import pandas as pd
import pytest

import mixcore as mx

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def here_and_there(client, work):
    """The result on this machine and on the cluster, and the functions that the cluster ran."""
    here = work()
    with distributed.get_task_stream(client) as stream, joblib.parallel_config(backend="dask"):
        there = work()
    return here, there, " ".join(str(task["key"]) for task in stream.data)


@pytest.fixture(scope="module")
def model():
    table = mx.lab.Scenario(rows=60).table()
    return mx.Smoother("y ~ x", table)


def test_chains_are_the_same_on_a_cluster(client, model):
    here, there, ran = here_and_there(client, lambda: mx.sample(model, draws=30, warmup=30, seed=2))
    assert "_advance_chain" in ran
    for name, values in here.draws.items():
        np.testing.assert_array_equal(there.draws[name], values)


def test_sweeps_and_folds_are_the_same_on_a_cluster(client, model):
    values = {"smoothness": [-1, 0, 1]}
    here, there, ran = here_and_there(client, lambda: mx.lab.sweep(model, values, draws=50))
    assert "_try" in ran and "held_out_scores" in ran
    assert "_advance_chain" not in ran
    pd.testing.assert_frame_equal(there.table, here.table)
