import os
import time

from conformance.pool import run_jobs
from conformance.results import Job, Options, Status


def behave(job, session):
    if job.id == "crash":
        os._exit(7)
    if job.id == "hang":
        time.sleep(600)
    if job.id == "raise":
        raise KeyError("lost")
    return [job.result(Status.PASSED)]


def run(names, **options):
    jobs = [Job("suite", name, "area", behave) for name in names]
    return {result.id: result for batch in run_jobs(jobs, Options(**options), 2) for result in batch}


def test_other_jobs_outlive_a_crash_and_an_exception():
    results = run(["a", "crash", "b", "raise", "c"])
    assert [name for name in sorted(results) if results[name].status is Status.PASSED] == ["a", "b", "c"]
    assert results["crash"].message == "the process crashed with status 7"
    assert results["raise"].message.startswith("KeyError: 'lost'")


def test_job_that_hangs_is_stopped():
    assert run(["hang"], timeout=0.1)["hang"].message == "the process ran out of time"
