# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests on the host share."""

import json
import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "regions"))
import support  # noqa: E402

run, run_tests, capped = support.run, support.run_tests, support.capped
PACED = support.BUILD / "tests/jobs/paced"
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def report(*arguments, **rest):
    return json.loads(run("perfctr", "report", "-j", *arguments, **rest).stdout)


def counts(path, instructions, name="instructions", **more):
    """Saves what perfctr stat -j would."""
    event = {"name": name, "value": instructions, "unit": "", "status": "exact", "stddev": None, "modes": "user"}
    whole = {"version": 1, "runs": 1, "elapsed": instructions / 1e9, "cpuid": "A-1", "events": [event], "metrics": []}
    Path(path).write_text(json.dumps(whole | more))
