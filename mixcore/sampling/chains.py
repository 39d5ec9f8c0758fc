"""Advancing chains in short chunks, so that a run can be watched and stopped."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from mixcore import limits
from mixcore.models.base import Arrays, Model
from mixcore.sampling.fit import ChainState, Fit

_CHUNK_SECONDS = 0.15
# The first chunk is sized before any timing is known, as rows times sweeps.
_FIRST_CHUNK_WORK = 60_000
# On a million rows, setting up a chunk costs a good part of a sweep.
_FEWEST_SWEEPS = 5
_PREVIEW_DRAWS = 100


def begin(
    model: Model, *, chains: int, seed: int, warmup: int, thin: int, start: Fit | None
) -> Fit:
    """A fit with no sweeps yet, each chain on a stream of its own."""
    states = []
    for chain, stream in enumerate(np.random.SeedSequence(seed).spawn(chains)):
        rng = np.random.default_rng(stream)
        carried = start and model.resume(start.model, start.states[chain % start.chains].arrays)
        states.append(ChainState(carried or model.start(rng), dict(rng.bit_generator.state)))
    _, shapes = _advance_chain(model, states[0], np.zeros(0, dtype=bool))
    draws = {name: np.empty((chains, *none.shape), none.dtype) for name, none in shapes.items()}
    return Fit(model, draws, tuple(states), seed, warmup, thin, sweeps=0)


def advance(fit: Fit, draws: int, *, threads: int | None = None) -> Iterator[Fit]:
    """Run until each chain has `draws` draws, yielding the run so far after every chunk.

    Before the first draw is due, what is yielded is the shorter run that ends on the latest
    sweeps: a fit like any other, though a rough one.
    """
    store = _allocate(fit, draws)
    last, kept = fit.warmup + draws * fit.thin, fit.kept
    limits.refuse_past(limits.SWEEPS, last, "sweeps", "Lower warmup, draws or thin.")
    size = max(2, _FIRST_CHUNK_WORK // len(fit.model.rows))
    with _pool(fit.chains, threads) as parallel:
        while fit.sweeps < last:
            sweeps = np.arange(fit.sweeps, min(fit.sweeps + size, last)) + 1
            keep = (sweeps > fit.warmup) & ((sweeps - fit.warmup) % fit.thin == 0)
            preview = not kept and not keep.any()
            if preview:
                keep[-min(_PREVIEW_DRAWS, (len(keep) + 1) // 2) :] = True
            began = time.perf_counter()
            results = parallel(delayed(_advance_chain)(fit.model, s, keep) for s in fit.states)
            pace = len(keep) * _CHUNK_SECONDS / (time.perf_counter() - began)
            size = max(_FEWEST_SWEEPS, min(int(pace), 20 * size))
            fit = replace(fit, states=tuple(state for state, _ in results), sweeps=int(sweeps[-1]))
            count = int(keep.sum())
            if preview:
                new = {name: np.stack([chunk[name] for _, chunk in results]) for name in store}
                yield replace(fit, draws=new, warmup=fit.sweeps - count, thin=1)
                continue
            for chain, (_, chunk) in enumerate(results):
                for name, values in chunk.items():
                    store[name][chain, kept : kept + count] = values
            kept += count
            yield replace(fit, draws={name: values[:, :kept] for name, values in store.items()})


def _advance_chain(model: Model, state: ChainState, keep: np.ndarray) -> tuple[ChainState, Arrays]:
    rng = np.random.default_rng()
    rng.bit_generator.state = state.generator
    arrays = {name: values.copy() for name, values in state.arrays.items()}
    draws = model.advance(arrays, rng, keep.copy())
    return ChainState(arrays, dict(rng.bit_generator.state)), draws


def _allocate(fit: Fit, draws: int) -> dict[str, np.ndarray]:
    per_draw = sum(a.itemsize * int(np.prod(a.shape[2:])) for a in fit.draws.values())
    remedy = "Keep fewer draws, and raise thin to run as long."
    limits.refuse_past(limits.DRAWS, draws, "draws per chain", remedy)
    megabytes = fit.chains * draws * per_draw / 1e6
    limits.refuse_past(limits.DRAW_MEGABYTES, megabytes, "megabytes of draws", remedy)
    store = {}
    for name, values in fit.draws.items():
        store[name] = np.empty((fit.chains, draws, *values.shape[2:]), values.dtype)
        store[name][:, : fit.kept] = values
    return store


def _pool(chains: int, threads: int | None) -> Parallel:
    """Threads, since the kernels release the interpreter, unless `parallel_config` says other."""
    _, configured = get_active_backend(prefer="threads")
    workers = threads or (effective_n_jobs(configured) if configured else cpu_count())
    return Parallel(n_jobs=min(chains, workers), prefer="threads")
