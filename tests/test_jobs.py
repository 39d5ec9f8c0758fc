import pickle
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

import mixcore as mx
from mixcore.jobs import JobFailed, Pool, Status
from mixcore.jobs.process import Task
from tests import job_calls as calls

PATIENCE = 120


@pytest.fixture(scope="module")
def pool():
    pool = Pool(workers=2, long_places=1, patience=0.05)
    yield pool
    pool.close()


@pytest.fixture
def submit(pool):
    jobs = []

    def submit(function, *args, **options):
        jobs.append(pool.submit(partial(function, *args), **options))
        return jobs[-1]

    yield submit
    for job in jobs:
        job.cancel()


def finished(job):
    assert job.wait(PATIENCE)
    return job


def started(job):
    assert job.wait_for_value(PATIENCE)
    return job


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_job_ends_on_its_last_value(submit):
    job = finished(submit(range, 1, 500))
    assert (job.status, job.latest, job.error) == (Status.DONE, 499, None)


def test_cancelling_keeps_the_latest_value_and_closes_the_iterator(submit, tmp_path):
    job = started(submit(calls.count_until, tmp_path / "never", tmp_path / "closed"))
    job.cancel()
    kept = job.latest
    eventually((tmp_path / "closed").exists)
    assert job.status is Status.CANCELLED
    assert job.latest == kept is not None


def test_a_users_error_is_passed_on_and_any_other_is_logged(submit, caplog):
    refused = finished(submit(calls.fail, mx.DataError("Column 'a' is constant.")))
    assert isinstance(refused.error, mx.DataError)
    assert refused.latest == "before"
    broken = finished(submit(calls.fail, ZeroDivisionError("inner detail")))
    assert isinstance(broken.error, JobFailed)
    assert "inner detail" not in str(broken.error)
    assert "inner detail" in caplog.text


def test_long_jobs_give_way_to_a_new_one_and_still_finish(submit, tmp_path):
    gate = tmp_path / "gate"
    long = [started(submit(calls.count_until, gate)) for _ in range(3)]
    assert finished(submit(range, 1, 4)).latest == 3
    assert all(job.active for job in long)
    assert any(job.status is Status.WAITING for job in long)
    gate.touch()
    assert [finished(job).latest for job in long] == ["done"] * 3


def test_a_killed_worker_fails_only_its_own_job(submit, tmp_path):
    gate = tmp_path / "gate"
    victim, bystander = (submit(calls.count_until, gate) for _ in range(2))
    eventually(lambda: victim.latest and bystander.latest and victim.status is Status.RUNNING)
    psutil.Process(victim.latest[0]).kill()
    assert "stopped unexpectedly" in str(finished(victim).error)
    gate.touch()
    assert finished(bystander).latest == "done"
    assert finished(submit(range, 1, 3)).latest == 2


def test_a_worker_that_died_while_idle_fails_nothing(submit):
    worker = psutil.Process(finished(submit(calls.process_id)).latest)
    worker.kill()
    assert [finished(submit(range, 1, 3)).latest for _ in range(3)] == [2] * 3


def test_a_job_that_takes_much_memory_keeps_its_worker(submit):
    job = finished(submit(calls.grow))
    assert (job.status, job.latest) == (Status.DONE, "done")


def test_shared_objects_are_not_copied_back():
    table = np.arange(100_000)
    here = Task(partial(calls.fail, table), shared=[table])
    there = pickle.loads(pickle.dumps(here))
    packed = there.pack({"rows": there.call.args[0], "step": 3})
    assert len(packed) < 200
    assert here.unpack(packed)["rows"] is table


def test_a_fit_in_a_worker_equals_one_made_here(submit):
    model = mx.Smoother("waiting ~ eruption", mx.datasets.load("faithful"))
    options = {"draws": 40, "warmup": 300, "chains": 2, "seed": 3}
    job = finished(submit(partial(mx.run, model, **options), shared=[model]))
    assert job.latest.fit.model is model
    np.testing.assert_equal(job.latest.fit.draws, mx.sample(model, **options).draws)


def test_workers_do_not_outlive_a_killed_parent():
    script = (
        "from mixcore.jobs import Pool; from tests.job_calls import process_id\n"
        "pool = Pool(workers=1, long_places=1); job = pool.submit(process_id)\n"
        "job.wait(); print(job.latest, flush=True); input()"
    )
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    root = Path(__file__).parents[1]
    with psutil.Popen([sys.executable, "-c", script], cwd=root, **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        family = parent.children()
        assert worker in family
        parent.kill()
        eventually(lambda: not any(map(is_alive, family)))
