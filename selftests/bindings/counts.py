#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Takes this machine's Python and Fortran into an exact guest, once, and judges their counts."""
import functools
import os
import platform
import shutil
import subprocess
import sysconfig
from pathlib import Path

from languages import HERE, HOME, PYTHON, TOP, build, examples, package
from support import read_csv, run_tests

GUEST = "--pmu=skylake" if platform.machine() == "x86_64" else "--arch=arm64"
SCRIPT = """
set -e
export PYTHONHOME=$PWD/home PYTHONPATH=$PWD/site PYTHONHASHSEED=0 OMP_WAIT_POLICY=passive
report() { perfctr trace -e instructions "$@" >/dev/null && perfctr report -f csv perfctr.trace; }
./python3 in_guest.py sets; echo ==
report ./python3 in_guest.py regions; echo ==
./sets; echo ==
report ./sets; echo ==
"""


@functools.cache
def outputs():
    library = Path(sysconfig.get_path("stdlib"))
    shutil.copytree(library, f"home/lib/{library.name}",
                    ignore=shutil.ignore_patterns("test", "config-*", "lib-dynload", "sitecustomize*"))
    build(HERE / "sets.f90")
    programs = examples("docs/languages.md")
    commands = [f"./python3 {name}" if name.endswith(".py") else build(name)[0] for name in programs]
    Path("script").write_text(SCRIPT + "; echo ==\n".join(commands))
    files = PYTHON, package(), HERE / "in_guest.py", *Path().iterdir()
    done = subprocess.run([TOP / "selftests/vm/run", GUEST, "--user", *(f"--add={file}" for file in files),
                           "--", "sh", "script"], stdout=subprocess.PIPE, text=True, env=os.environ | {"HOME": HOME})
    print("".join(f"# {line[:120]}\n" for line in done.stdout.splitlines()), end="")
    return done.returncode, done.stdout.split("==\n")


def said(part):
    lines = (line.strip().partition(" ") for line in outputs()[1][part].splitlines())
    return {name: int(value) if value.strip(" -").isdigit() else value for name, _, value in lines}


def each_call(part):
    return {row["path"]: int(row["instructions"]) / int(row["calls"])
            for row in read_csv(outputs()[1][part]) if row["calls"]}


def is_about(count, times, once):
    return abs(count - times * once) < 0.05 * times * once


def test_programs_of_the_docs_run():
    status, parts = outputs()
    assert status == 0 and len(parts) == 6
    assert all("instructions" in part for part in parts[4:]), parts[4:]


def test_python_counts_its_block_alone():
    found = said(0)
    assert 0 < found["empty"] < 500 and found["once"] > 200000 and found["leaked"] == 0
    assert is_about(found["running"], 1, found["once"]) and is_about(found["twice"], 2, found["once"])
    assert found["names"] == "instructions PAPI_TOT_CYC page-faults" and found["statuses"] == "exact exact exact"


def test_python_counts_the_thread_that_enters():
    found = said(0)
    assert found["beside_thread"] < found["once"] and is_about(found["process"], 10, found["once"])
    assert is_about(found["entered_there"], 3, found["once"]) and "in use" in found["nested"]


def test_python_child_never_takes_its_parents_count():
    found = said(0)
    assert "began before a fork" in found["inherited"] and is_about(found["child"], 2, found["once"])
    assert found["once"] < found["parent"] < 2 * found["once"]


def test_python_estimates_only_when_asked():
    found = said(0)
    assert "counters" in found["too_many"] and found["estimate_status"] == "estimated"
    assert 30 * found["once"] < found["estimate"] < 70 * found["once"]
    assert "never had a counter" in found["no_turn"]


def test_empty_python_region_keeps_under_300_instructions():
    found = each_call(1)
    print("# instructions in each call:", found)
    assert 0 < found["empty"] < 300 and 0 < found["kept"] < 300 and found["decorated"] < 350, found
    assert is_about(found["spin"], 1, said(0)["once"])


def test_fortran_sets():
    found = said(2)
    assert 0 < found["empty"] < 200 and found["size"] == 2 and found["too_small"] == -22
    assert found["once"] > 300000 and is_about(found["twice"], 2, found["once"])
    assert is_about(found["first"], 1, found["once"]) and is_about(found["second"], 3, found["once"])
    assert found["process"] > found["first"] + found["second"]


def test_empty_fortran_region_keeps_under_50_instructions():
    assert each_call(3)["empty"] < 50


run_tests(globals())
