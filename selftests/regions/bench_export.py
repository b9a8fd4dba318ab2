#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""CPU time and peak memory of perfctr report and export, for 1 and 10 million tasks.

    BUILD=$PWD/build/x86_64 selftests/regions/bench_export.py [PEER]

PEER is the build directory of another version, such as the last release. Each
version reads a million tasks that it has traced itself, and they take turns.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

from support import BUILD, FORMATS, run

ROUNDS = 5


def record(build, tasks, name):
    run(build / "bin/perfctr", "trace", "-e", "none", "-o", name, "--", build / "tests/regions/native", "many", tasks)
    return build / "bin/perfctr", name


def measure(command, tool, trace):
    done = subprocess.run(["time", "-f", "%U %S %M", tool, *command, "-i", trace], check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    user, system, kilobytes = map(float, done.stderr.split())
    return user + system, kilobytes / 1024


with tempfile.TemporaryDirectory() as directory:
    small = [record(build, 10**6, f"{directory}/{i}") for i, build in enumerate([BUILD, *map(Path, sys.argv[1:2])])]
    large = record(BUILD, 10**7, f"{directory}/large")
    print(f"{'':8}{'1M, s':>8}{'10M, s':>8}{'1M, MB':>8}{'10M, MB':>8}" + f"{'peer, s':>9}{'ratio':>7}" * (len(small) > 1))
    for name in "report", *FORMATS:
        command = ["report"] if name == "report" else ["export", "-f", name, "-o", "-"]
        rounds = [[measure(command, *each) for each in small] for _ in range(ROUNDS)]
        (seconds, memory), *peers = map(min, zip(*rounds, strict=True))
        large_seconds, large_memory = measure(command, *large)
        print(f"{name:8}{seconds:8.2f}{large_seconds:8.2f}{memory:8.0f}{large_memory:8.0f}"
              + "".join(f"{theirs:9.2f}{seconds / theirs:7.2f}" for theirs, _ in peers), flush=True)
