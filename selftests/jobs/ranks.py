#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The traces of a job, under Open MPI's mpirun, and many ranks merged."""

import json
import shutil
import struct
from pathlib import Path

from common import PACED, capped, counts, report, run, run_tests

MPIRUN = "mpirun.openmpi", "--oversubscribe", "-n", "4"
TRACE = "perfctr", "trace", "-e", "none"
# In the file of a process; see docs/trace-format.md.
NAME, BOOT_ID, RANK, CHECKSUM = 48, 472, 496, 1384


def patched(data, offset, layout, *values):
    struct.pack_into(layout, data, offset, *values)
    total = 0
    for (word,) in struct.iter_unpack("<Q", data[NAME : NAME + 128] + data[BOOT_ID:CHECKSUM]):
        total = ((total << 29 | total >> 35) + word + 1) * 0x9E3779B97F4A7C15 % 2**64
    struct.pack_into("<Q", data, CHECKSUM, total)
    return data


def timeline(*inputs):
    run("perfctr", "export", *inputs, "-o", "t.json")
    return json.loads(Path("t.json").read_text())["traceEvents"]


def slow_on(rank):
    return "sh", "-c", f"exec {PACED} +solve sleep $([ $OMPI_COMM_WORLD_RANK != {rank} ] || yes sleep | head -n 19) -"


def test_mpirun_gives_one_directory_and_the_slowest_rank():
    run(*MPIRUN, *TRACE, *slow_on(2))
    (job,) = Path().glob("perfctr-trace.*")
    assert sorted(part.name for part in job.iterdir()) == [f"rank-{rank}.trace" for rank in range(4)]
    merged = report(job)
    (solve,) = merged["regions"]
    assert (merged["slowest_rank"], merged["nr_ranks"], solve["calls"], solve["max_rank"]) == (2, 4, 4, 2)
    assert solve["rank_max"] >= 1e9 > solve["rank_min"] >= 5e7
    names = [event["args"]["name"] for event in timeline(job) if event["name"] == "process_name"]
    assert [name.split()[:2] for name in names] == [["rank", str(rank)] for rank in range(4)]
    shutil.rmtree(job / "rank-1.trace")
    assert report(job, status=1)["missing_ranks"] == "1"


def test_ranks_are_told_apart_around_mpirun_too():
    run(*TRACE, *MPIRUN, *slow_on(1))
    assert report()["slowest_rank"] == 1


def test_equal_pids_on_two_hosts_share_a_wall_clock():
    run(*TRACE, "-o", "a", PACED, "+solve", "-")
    shutil.copytree("a", "b")
    (process,) = Path("b").glob("*/process")
    data = bytearray(process.read_bytes())
    boot, offset = struct.unpack_from("<Qq", data, BOOT_ID)
    process.write_bytes(patched(data, BOOT_ID, "<Qq", boot ^ 1, offset + 3_000_000_000))
    first, second = (event for event in timeline("a", "b") if event["name"] == "solve")
    assert first["pid"] != second["pid"] and round(second["ts"] - first["ts"]) == 3_000_000


def test_another_nodes_clock_is_not_used():
    run(PACED, "+nap", "sleep", "-", PERFCTR_TRACE="t", PERFCTR_EVENTS="none", PERFCTR_CLOCK="1000,0,0,1")
    assert 5e7 <= report("t")["regions"][0]["ns"] < 6e10


def test_a_smaller_launch_leaves_no_stale_rank():
    for size in 3, 2:
        for rank in range(size):
            run(*TRACE, "-o", "job/", PACED, "+a", "-", PMI_RANK=str(rank), PMI_SIZE=str(size))
    assert len(report("job")["ranks"]) == 2
    assert "NOPE, which is not set" in run(*TRACE, "-o", "%q{NOPE}", PACED, status=2).stderr


def test_4096_ranks_merge_in_bounded_memory():
    Path("counts").mkdir()
    run(*TRACE, "-o", "one", PACED, *(step for i in range(50) for step in (f"+region{i}", "-")))
    data = bytearray(next(Path("one").glob("*/process")).read_bytes())
    for rank in range(4096):
        counts(f"counts/rank-{rank}.json", 1000 + (rank == 77), rank=rank, nr_ranks=4096)
        Path(f"job/rank-{rank}.trace/1.0").mkdir(parents=True)
        Path(f"job/rank-{rank}.trace/1.0/process").write_bytes(patched(data, RANK, "<ii", rank, 4096))
    (event,) = report("counts")["events"]
    assert (event["value"], event["max_rank"]) == (4096001, 77)
    merged = json.loads(run(*capped(50), "perfctr", "report", "-j", "job").stdout)
    assert {region["calls"] for region in merged["regions"]} == {4096} and merged["missing_ranks"] == ""


run_tests(globals())
