"""Runs a Python package manager in the sandbox, where one command of its own is not enough.

    driver.py lock JOB     brings the lockfile into line, with the targets that JOB names
    driver.py STEP...      `update`, `download` and `build`, for the job in job.json
    driver.py pip ...      pip, for the project's environment

It runs under the project's own Python, which may be as old as 3.7.
"""

import json
import os
import sys

sys.path.insert(0, os.path.dirname(__file__))

import driver_locks  # noqa: E402
import driver_pip  # noqa: E402
import gates  # noqa: E402
from driver_shared import make_environment, make_repository  # noqa: E402

STEPS = {
    "update": driver_pip.prepare_update,
    "shed": driver_pip.shed_folders,
    "download": driver_pip.download,
    "build": driver_pip.build,
    "resync": driver_locks.resync,
}


def main(verb, *rest):
    gates.pass_on()
    if verb == "in-pip":
        driver_pip.be_pip(*rest)
    make_environment(afresh=verb in ("lock", "download"))
    with open(os.path.join(os.path.dirname(__file__), "job.json")) as file:
        job = json.load(file)
    if verb == "pip":
        driver_pip.pip(*rest)
    elif verb == "lock":
        job.update(json.loads(rest[0]))
        make_repository()
        driver_locks.recompile(job)
        (driver_pip.lock if job["manager"] == "pip" else driver_locks.lock)(job)
    else:
        for step in (verb, *rest):
            STEPS[step](job)


main(*sys.argv[1:])
