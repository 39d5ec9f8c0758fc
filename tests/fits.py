"""Small fits of awkward tables, for the tests of saving and exporting."""

import numpy as np
import pandas as pd

import mixcore as mx

ODD_NAMES = ["=1+1", "<b>x</b>", "![](a.png)", "%{y}", 'a"b', "'); raise SystemExit #\n</script>"]


def clinic(rows=80):
    rng = np.random.default_rng(0)
    age = rng.uniform(1, 9, rows)
    table = pd.DataFrame(
        {
            "name": [f"Secret {i}" for i in range(rows)],
            "age": age,
            "seen": pd.date_range("2021-01-01", periods=rows, freq="9D", tz="Europe/Paris"),
            "sex": np.resize(["f/1", "m"], rows),
            "dose": pd.Categorical(np.resize([5, 1, 20], rows), [20, 5, 1, 7], ordered=True),
            "ward": pd.Series(np.resize([3, 1, 2, 2, 1], rows), dtype=object),
            "level": np.exp(age / 5 + rng.normal(0, 0.2, rows)),
        }
    )
    table.loc[3, "level"], table.loc[7, "ward"], table.loc[9, "dose"] = np.nan, None, np.nan
    return table.set_axis(pd.Index([f"p{i // 2}" for i in range(rows)], name="patient"))


def quick(model, **options):
    options = {"draws": 12, "warmup": 20, "chains": 2, "seed": 5} | options
    return mx.sample(model, progress=False, **options)


def assert_same_draws(first, second):
    assert list(first.draws) == list(second.draws)
    for name, values in first.draws.items():
        np.testing.assert_array_equal(values, second.draws[name], strict=True)
