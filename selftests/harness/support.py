# SPDX-License-Identifier: LGPL-2.1-or-later
"""Builds programs as a user would, and reads the reports of their traces."""
import csv
import io
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from tap import Skip, run_tests  # noqa: E402, F401

TOP = HERE.parent.parent
BUILD = Path(os.environ["BUILD"])
CC, CXX = ("clang", "clang++") if os.environ.get("COMPILER") == "clang" else ("gcc", "g++")
HEADERS = [f"-I{TOP}/include", f"-I{TOP}/include/uapi", "-Wall", "-Wextra", "-Werror"]
LIBRARIES = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib"]
PROFILE = [*LIBRARIES, "-lperfctr-profile", "-lperfctr"]


def run(*command, status=0, **variables):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          env=os.environ | variables, timeout=120)
    assert done.returncode == status, (command, done.returncode, done.stderr[-3000:])
    return done


def trace(*command, **variables):
    """Times alone, so that it is the same on a machine that has the module."""
    return run("perfctr", "trace", "-e", "none", "--", *command, **variables)


def report(*options):
    done = run("perfctr", "report", *options)
    assert not done.stderr, done.stderr
    return done.stdout


def rows(*options):
    return list(csv.DictReader(io.StringIO(report("-f", "csv", *options))))


def calls():
    return {row["path"]: int(row["calls"]) for row in rows() if row["kind"] == "task"}
