import gc
import weakref

from app import workspaces
from app.runs import Result, Run
from mixcore.jobs import Job, Status


class FakePool:
    def submit(self, call, *, shared):
        return Job()


def test_a_newer_job_replaces_the_older_and_results_keep_their_own_settings(monkeypatch):
    monkeypatch.setattr("app.runs.shared_pool", FakePool)
    run = Run()
    run.start(0, list).update(status=Status.RUNNING, latest="first")
    jobs = [run.start(settings, list) for settings in range(1, 51)]
    assert [job.active for job in jobs] == [False] * 49 + [True]
    jobs[-2].update(status=Status.DONE, latest="too late")
    assert run.result == Result("first", 0)
    jobs[-1].update(status=Status.DONE, latest="last")
    assert run.result == Result("last", 50)


def test_an_abandoned_workspace_loses_its_jobs_and_then_its_data():
    everyone = workspaces.Workspaces()
    jobs = {owner: Job() for owner in ("stays", "leaves", "returns")}
    for owner, job in jobs.items():
        everyone.attach(owner, f"{owner} 1").runs["fit"].job = job
    abandoned = weakref.ref(everyone.find("leaves"))
    connected = {"stays 1", "returns 2"}.__contains__

    everyone.release_abandoned(connected, now=0)
    everyone.attach("returns", "returns 2")
    everyone.release_abandoned(connected, now=workspaces.JOBS_KEPT_SECONDS)
    assert [job.active for job in jobs.values()] == [True, False, True]
    assert abandoned() is not None

    everyone.release_abandoned(connected, now=workspaces.DATA_KEPT_SECONDS)
    gc.collect()
    assert abandoned() is None
    assert everyone.find("stays") and everyone.find("returns")
