"""Background work in worker processes, which can be watched and cancelled.

A job is a picklable call that returns an iterator, such as `partial(mixcore.run, model)`.
"""

from mixcore.jobs.job import Job, JobFailed, Status
from mixcore.jobs.pool import Pool
from mixcore.jobs.shared import shared_pool

__all__ = ["Job", "JobFailed", "Pool", "Status", "shared_pool"]
