#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The report's table of teams, from a pool of threads and from LLVM's OpenMP runtime.

Threads sleep and do not compute. A busy machine only lengthens a sleep, so the
bounds from above are wide.
"""
import re

from support import BUILD, CC, HERE, report, rows, run, run_tests, trace

TOOL = str(BUILD / "lib/libperfctr-ompt.so.1")


def openmp(scene):
    """What the scene printed, and its rows. GCC's programs run on libomp too."""
    run(CC, "-g", "-fopenmp", HERE / "constructs.c", "-l:libomp.so.5")
    done = trace("./a.out", scene, OMP_TOOL_LIBRARIES=TOOL, OMP_MAX_ACTIVE_LEVELS="2", KMP_BLOCKTIME="0")
    found = [row for row in rows() if row["domain"] == "openmp"]
    assert all(row["open_calls"] == "0" for row in found), found
    return done.stdout, found


def check_team(row, printed, nr_threads):
    """One thread slept for 300 ms, and each of the others for 20."""
    total, slowest = int(row["team_ns"]), int(row["slowest_ns"])
    assert (int(row["team_threads"]), row["slowest_tid"]) == (nr_threads, printed.split()[0]), row
    assert slowest > 299e6 and 19e6 < (total - slowest) / (nr_threads - 1) < slowest / 2, row
    assert abs(float(row["team_imbalance_percent"]) - 100 * (slowest * nr_threads / total - 1)) < 0.01, row


def test_pool_has_its_total_its_slowest_thread_and_its_imbalance():
    printed = trace(BUILD / "tests/harness/pool").stdout
    found = {row["path"]: row for row in rows()}
    check_team(found["job"], printed, 4)
    assert int(found["job"]["team_ns"]) == int(found["job"]["ns"]) + int(found["main/job"]["ns"])
    assert found["main"]["team_threads"] == ""
    assert re.search(rf"region of a team\n +4 .* {printed.strip()} +[\d.]+%  job\n\n", report())


def test_each_thread_leaves_a_construct_when_it_reaches_the_barrier():
    printed, (row,) = openmp("plain")
    check_team(row, printed, 4)
    assert row["calls"] == "8" and row["name"].startswith("plain") and row["file"].endswith("constructs.c"), row


def test_wait_at_an_inner_barrier_is_a_region_inside():
    _, (construct, wait) = openmp("loops")
    assert (construct["calls"], wait["calls"], wait["path"]) == ("4", "8", construct["path"] + "/barrier wait")
    assert int(construct["self_ns"]) > 359e6 and int(wait["ns"]) > 400e6


def test_waits_at_inner_barriers_hide_no_imbalance():
    for scene, nr_threads in ("loops", 4), ("reduction", 8):
        printed, (construct, *waits) = openmp(scene)
        check_team(construct, printed, nr_threads)
        assert not any(wait["team_threads"] for wait in waits)


def test_tasks_that_run_at_the_closing_barrier_are_work():
    _, (row,) = openmp("tasks")
    assert int(row["ns"]) > 319e6, row


def test_nested_teams_and_a_team_of_one():
    _, found = openmp("nested")
    inner = [row for row in found if row["name"].startswith("inner")]
    assert sorted(("/" in row["path"], row["calls"]) for row in inner) == [(False, "2"), (True, "2")], found
    assert sorted(row["calls"] for row in found if re.fullmatch(r"nested:\d+( #2)?", row["name"])) == ["1", "2"], found


def test_tool_withdraws_when_nothing_is_recorded():
    run(CC, "-fopenmp", HERE / "constructs.c", "-l:libomp.so.5")
    done = run("./a.out", "nested", OMP_TOOL_LIBRARIES=TOOL, OMP_TOOL_VERBOSE_INIT="stdout")
    assert "Found but not using the OMPT interface" in done.stdout and not done.stderr, done


run_tests(globals())
