#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""usage: bench_report.py BUILD-DIRECTORY [SAMPLES]

Times perfctr report beside perf report, on this machine and the same files:
without call chains, and with 4096 distinct ones of 8 frames.
"""
import os
import random
import subprocess
import sys
import tempfile
from array import array

from perfdata import ROUND, TIME_WORD, Program, comm, mapping, sample, write

BASE = 0x5500000000
THREADS, STACKS = 4, 4096


def records(program, count, depth):
    chance = random.Random(1)
    places = [BASE + address + 4 for address in sorted(program.functions.values())]
    yield mapping(1, 10, BASE, program.path, program.build_id)
    for tid in range(10, 10 + THREADS):
        yield comm(1, 10, tid, f"worker{tid}")
    block = array("Q", b"".join(
        sample(0, 10, 10 + i % THREADS, chance.choices(places, k=depth), 1000) for i in range(STACKS)))
    words = len(block) // STACKS
    for first in range(0, count, STACKS):
        block[TIME_WORD::words] = array("Q", range(first + 2, first + 2 + STACKS))
        yield block[:(count - first) * words].tobytes() + ROUND


def measure(*command):
    """Returns CPU seconds and peak megabytes. GNU time's small parent keeps ours out of the peak."""
    subprocess.run(["time", "-o", "cost", "-f", "%U %S %M", *command], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with open("cost") as cost:
        user, system, kilobytes = map(float, cost.read().split())
    return user + system, kilobytes / 1024


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build = os.path.abspath(sys.argv[1])
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000
    program = Program(build + "/bin/perfctr")
    print(f"{'On this machine':46} {'CPU s':>8} {'MB':>5}  {'perf report':>11} {'MB':>5}  Ratio  Target")
    with tempfile.TemporaryDirectory(dir=build) as directory:
        os.chdir(directory)
        for samples, depth in (count // 10, 8), (count, 8), (count, 1):
            write("perf.data", records(program, samples, depth))
            ours = measure(program.path, "report")
            # perf at its fastest: it would otherwise build and print a graph.
            theirs = measure("perf", "report", "--stdio", "--no-children", "-g", "none")
            ratio = ours[0] / theirs[0]
            print(f"{f'Report {samples} samples, {depth} deep':46} {ours[0]:8.2f} {ours[1]:5.0f}  "
                  f"{theirs[0]:11.2f} {theirs[1]:5.0f}  {ratio:5.2f}  1 {'met' if ratio <= 1 else 'missed'}")


main()
