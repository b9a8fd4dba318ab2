#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""CPU time and peak memory of perfctr report and export, for 1 and 10 million tasks.

    BUILD=$PWD/build/x86_64 selftests/regions/bench_export.py
"""
import tempfile

from support import *

os.environ["PATH"] = f"{BUILD}/bin:{os.environ['PATH']}"


def measure(*arguments):
    done = subprocess.run(["time", "-f", "%U %S %M", "perfctr", *arguments], check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    user, system, kilobytes = map(float, done.stderr.split())
    return user + system, kilobytes / 1024


with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    for name, tasks in ("small", 10**6), ("large", 10**7):
        trace(NATIVE, "many", tasks, options=["-o", name])
    print(f"{'':8}{'1M, s':>8}{'10M, s':>8}{'ratio':>8}{'1M, MB':>8}{'10M, MB':>8}")
    for name in "report", *FORMATS:
        command = ["report"] if name == "report" else ["export", "-f", name, "-o", "-"]
        small, large = (measure(*command, "-i", size) for size in ("small", "large"))
        print(f"{name:8}{small[0]:8.2f}{large[0]:8.2f}{large[0] / small[0]:8.1f}{small[1]:8.0f}{large[1]:8.0f}", flush=True)
