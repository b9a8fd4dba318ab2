# SPDX-License-Identifier: LGPL-2.1-or-later
"""Performance counters and named regions, through /dev/perfctr.

    with perfctr.count("instructions") as counts:
        work()
    print(counts["instructions"])

    with perfctr.region("solve"):  # recorded under "perfctr trace"
        work()
"""

from ._count import InexactError, Reading, count
from ._native import Error, argument, counter, enabled, mark, pause, resume
from ._region import region

__all__ = [
    "Error",
    "InexactError",
    "Reading",
    "argument",
    "count",
    "counter",
    "enabled",
    "mark",
    "pause",
    "region",
    "resume",
]
