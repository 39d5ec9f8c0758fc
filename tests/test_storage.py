import io
import json
import os
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixcore as mx
from mixcore import limits
from mixcore.storage import from_bytes, to_bytes
from tests.fits import ODD_NAMES, assert_same_draws, clinic, quick

FIXTURES = Path(__file__).parent / "fixtures"

MODELS = {
    "default": lambda t: mx.Smoother("level ~ age", t),
    "groups and dates": lambda t: mx.Smoother("log(level) ~ seen + log(age)", t, by="sex"),
    "stiff, by a category": lambda t: mx.Smoother(
        "level ~ age", t, by="dose", prior=mx.AdaptivePrior(0.5), transform=np.float32(0.5)
    ),
    "textbook": lambda t: mx.Smoother(
        "level ~ age",
        t,
        weights=mx.DirichletProcess(),
        prior=mx.NormalWishart([3, 5], [[1, 0.1], [0.1, 1]], np.eye(2), 5),
    ),
    "regression": lambda t: mx.RegressionMixture(["level ~ age"] * 2, t, gate="~ sex"),
    "factors": lambda t: mx.RegressionMixture("level ~ poly(age, 2) + dose + C(ward) + seen", t),
    "dot": lambda t: mx.RegressionMixture(
        "level ~ . - name - seen - ward", t, prior=mx.FlatPrior(rate=0.5)
    ),
}


@pytest.fixture(scope="module")
def fit():
    return quick(MODELS["default"](clinic()))


def rewritten(fit, change):
    """The fit's file, after `change(manifest, members)`."""
    with ZipFile(io.BytesIO(to_bytes(fit))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["fit.json"])
    change(manifest, members)
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in (members | {"fit.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return file.getvalue()


def editing(folder, name, edit):
    def change(manifest, members):
        member = f"{folder}/{manifest['arrays'][folder].index(name)}.npy"
        file = io.BytesIO()
        np.save(file, edit(np.load(io.BytesIO(members[member]))))
        members[member] = file.getvalue()

    return change


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_fit_predicts_and_extends_identically(name, tmp_path):
    fit = quick(MODELS[name](clinic()), thin=2)
    mx.save(fit, tmp_path / "a.mixcore")
    loaded = mx.load(tmp_path / "a.mixcore")
    for table in (mx.score, mx.reference_ranges):
        pd.testing.assert_frame_equal(table(loaded), table(fit), check_exact=True)
    pd.testing.assert_series_equal(loaded.model.rows.left_out, fit.model.rows.left_out)
    assert repr(loaded) == repr(fit)
    assert_same_draws(*(mx.extend(each, draws=5, progress=False) for each in (fit, loaded)))


def test_a_fit_stopped_in_its_warm_up_is_saved_too(fit):
    early = next(mx.run(fit.model, draws=10, warmup=10**6, chains=1, seed=1)).fit
    assert_same_draws(from_bytes(to_bytes(early)), early)


@settings(max_examples=20)
@given(st.lists(st.text(min_size=1) | st.sampled_from(ODD_NAMES), min_size=4, unique=True))
def test_any_names_and_labels_round_trip(texts):
    y, x, by, label = texts[:4]
    table = clinic(30)
    table = pd.DataFrame({y: table["level"], x: table["age"], by: np.resize([label, y], 30)})
    model = mx.Smoother(mx.smoother_formula(y, [x]), table, by=by, components=1)
    fit = quick(model, draws=2, warmup=0, chains=1)
    loaded = from_bytes(to_bytes(fit))
    pd.testing.assert_frame_equal(loaded.model.data, table)
    assert_same_draws(loaded, fit)


def test_the_file_holds_only_the_columns_in_use():
    table = clinic()
    table.attrs["notes"] = ["Column 'name' has cells such as 'Secret 1'."]
    loaded = from_bytes(to_bytes(quick(MODELS["default"](table))))
    pd.testing.assert_frame_equal(loaded.model.data, table[["age", "level"]])
    assert loaded.model.data.attrs == {}


def test_what_was_learned_is_read_back_and_not_learned_again(fit, monkeypatch):
    content = to_bytes(fit)
    monkeypatch.delattr(mx.Smoother, "_learn")
    assert list(from_bytes(content).model.learned) == list(fit.model.learned)


def test_a_table_that_parquet_would_alter_is_refused():
    table = clinic().assign(ward=pd.array([1, "b", "c", "d"] * 20, dtype=object))
    with pytest.raises(mx.DataError, match="mixes kinds of value"):
        to_bytes(quick(mx.RegressionMixture("level ~ ward", table)))


@pytest.mark.parametrize("name", ["smoother", "textbook", "regression"])
def test_fits_saved_in_the_first_format_still_open(name):
    fit, recorded = mx.load(FIXTURES / f"{name}.mixcore"), pd.read_csv(FIXTURES / f"{name}.csv")
    at, probs = recorded.iloc[:, 0].unique(), recorded["prob"].unique()
    pd.testing.assert_frame_equal(mx.quantiles(fit, at, probs=probs), recorded, rtol=1e-4)
    longer = mx.extend(fit, draws=fit.kept, progress=False)
    assert longer.kept == 2 * fit.kept
    medians, before = mx.quantiles(longer, at, probs=[0.5]), recorded[recorded["prob"] == 0.5]
    width = (before["upper"] - before["lower"]).to_numpy()
    assert (abs(medians["value"].to_numpy() - before["value"].to_numpy()) < 2 * width).all()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(fit, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.mixcore"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(mx.DataError, match="No space left"):
        mx.save(fit, path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_bad_paths_are_named(fit, tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "a.mixcore"):
        with pytest.raises(mx.DataError, match="Cannot write"):
            mx.save(fit, path)
        with pytest.raises(mx.DataError, match="Cannot open"):
            mx.load(path)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused(fit, share):
    content = to_bytes(fit)
    with pytest.raises(mx.DataError, match="cut short"):
        from_bytes(content[: int(share * len(content))])


def test_a_changed_byte_is_refused_or_changes_nothing(fit):
    content = to_bytes(fit)
    for position in range(0, len(content), len(content) // 30):
        damaged = bytearray(content)
        damaged[position] ^= 0x55
        with suppress(mx.MixcoreError):
            assert to_bytes(from_bytes(bytes(damaged))) == content


def test_foreign_files_are_refused(fit):
    arrays = io.BytesIO()
    np.savez(arrays, a=[1])
    other = rewritten(fit, lambda manifest, _: manifest.pop("kind"))
    for content in (b"", b"x,y\n1,2\n", arrays.getvalue(), other):
        with pytest.raises(mx.DataError, match="not a saved mixcore fit"):
            from_bytes(content)


def test_a_newer_file_is_refused(fit):
    with pytest.raises(mx.DataError, match=r"newer mixcore.*Upgrade"):
        from_bytes(rewritten(fit, lambda manifest, _: manifest.update(format=99, model=None)))


def test_a_file_that_unpacks_too_large_is_refused(fit, monkeypatch):
    content = rewritten(fit, lambda _, members: members.update(padding=bytes(3_000_000)))
    monkeypatch.setattr(limits, "SAVED_MEGABYTES", 2)
    assert len(content) < 1e6
    with pytest.raises(mx.LimitError, match="unpacked"):
        from_bytes(content)


@pytest.mark.parametrize(
    "change",
    [
        editing("states/1", "labels", lambda labels: labels[:-1]),
        editing("states/1", "labels", lambda labels: labels + 200),
        editing("states/1", "order", lambda order: order + 200),
        editing("states/0", "means", lambda means: means.astype(np.float32)),
        editing("draws", "roots", lambda roots: roots[:, :, :-1]),
        editing("draws", "trend", lambda trend: trend[:, :-1]),
        editing("draws", "means", lambda means: means * np.nan),
        editing("draws", "weights", lambda weights: weights.astype(object)),
        editing("learned", "trend_knots_0", lambda knots: knots[:, :-1]),
        editing("learned", "whitening_0", lambda matrix: np.hstack([matrix] * 3)),
        lambda manifest, _: manifest["model"].update(components=3),
        lambda manifest, _: manifest["model"].update(prior={"class": "Popen"}),
        lambda manifest, _: manifest.update(thin=0),
        lambda manifest, _: manifest.update(sweeps=manifest["sweeps"] + 1),
        lambda manifest, _: manifest["generators"].pop(),
        lambda manifest, _: manifest["generators"][0].clear(),
        lambda _, members: members.pop("data.parquet"),
    ],
)
def test_a_file_whose_parts_disagree_is_refused(fit, change):
    with pytest.raises(mx.DataError, match="is damaged"):
        from_bytes(rewritten(fit, change))


def test_a_regression_may_have_other_modes_than_a_fresh_start_but_they_must_agree():
    def more_modes(*names):
        edits = [editing("states/0", name, lambda a: np.concatenate([a, a])) for name in names]
        return rewritten(fit, lambda *parts: [edit(*parts) for edit in edits])

    fit = mx.load(FIXTURES / "regression.mixcore")
    assert from_bytes(more_modes("centres", "factors", "shares")).kept == fit.kept
    with pytest.raises(mx.DataError, match="states do not suit"):
        from_bytes(more_modes("shares"))
