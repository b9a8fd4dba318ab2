# SPDX-License-Identifier: LGPL-2.1-or-later
"""Recordings of real programs, with made-up samples."""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "sampling")]

from perfdata import Program, comm, mapping, output, sample, write  # noqa: E402
from tap import run_tests  # noqa: E402

__all__ = ["HERE", "Program", "comm", "mapping", "output", "run_tests", "sample", "write"]

BUILD = os.environ["BUILD"]
BASE = 0x5500000000
WORK = Program(BUILD + "/tests/sampling/workload")
HEAVY, LIGHT, SPLIT, MAIN = (BASE + WORK[name] + 8 for name in ("heavy", "light", "split", "main"))


def perfctr(*words, status=0):
    done = subprocess.run(["perfctr", *words], capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done
    return done.stdout if status == 0 else done.stderr


def rows(*options):
    return json.loads(perfctr("report", "-j", *options))["events"][0]["rows"]


def split(path="perf.data", heavy=300, light=100):
    """main calls split, which calls both; a second thread, on CPU 1, calls light by itself."""
    stacks = [[HEAVY, SPLIT, MAIN]] * heavy + [[LIGHT, SPLIT, MAIN]] * light + [[LIGHT, MAIN]] * 100
    start = [comm(1, 10, 10, "work", True), comm(1, 10, 11, "helper"), mapping(2, 10, BASE, WORK.path, WORK.build_id)]
    write(path, start + [
        sample(10**12 + i * 10**6, 10, 10 + (len(stack) == 2), stack, 10**6, cpu=len(stack) == 2)
        for i, stack in enumerate(stacks)
    ])  # fmt: skip


def at(program, offsets, path=None):
    """A sample at each offset."""
    start = [mapping(1, 10, BASE, os.path.abspath(path or program.path), program.build_id, 1 << 28)]
    write("perf.data", start + [sample(5, 10, 10, [BASE + offset]) for offset in offsets])
