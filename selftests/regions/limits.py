#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each limit of docs/regions.md, and large traces, under a cap on memory and time."""
from support import *


def test_regions_nest_1024_deep():
    assert "deep" not in trace(*capped(8), NATIVE, "deep", 1024).stderr
    assert trace(*capped(8), NATIVE, "deep", 1000000).stderr.count("1024 deep") == 1
    found = read_csv(run(*capped(32), "perfctr", "report", "-f", "csv", status=1).stdout)
    assert len(found) == 1025 and only(found, name="leaf")["path"] == "leaf"


def test_texts_are_cut_at_4095_bytes():
    assert "cutting" not in trace(NATIVE, "names", stdin=b"x" * 4095).stderr
    assert trace(*capped(32), NATIVE, "names", stdin=b"x" * 5000000).stderr.count("4095 bytes") == 1
    assert only(chrome(lacks="4095 bytes"), ph="X", name="x" * 4095)["args"]["data"] == {"x" * 4095: "x" * 4095}


def test_stacks_keep_100_callers():
    trace(*capped(8), NATIVE, "stack", 5000, options=["--stacks"])
    assert len(only(chrome(), ph="X")["args"]["stack"]) == 100


def test_task_keeps_256_arguments():
    trace(*capped(16), NATIVE, "arguments", 1256)
    assert len(only(chrome(lacks="too many: 1000"), ph="X")["args"]["data"]) == 256


def test_loose_ends_take_bounded_memory():
    trace(*capped(8), ITT, "loose_ends", 600000)
    warnings = run(*capped(200), "perfctr", "export", "-o", "graph.dot", status=1).stderr
    assert f"too many were open: {600000 - 65536}" in warnings and "their id: 1200000" in warnings, warnings


def test_many_names_are_reported():
    trace(*capped(32), NATIVE, "distinct_names", 20000)
    assert run(*capped(64), "perfctr", "report").stdout.count(" name ") == 20000
    regions = json.loads(run(*capped(64), "perfctr", "report", "-f", "json").stdout)["regions"]
    assert len({region["name"] for region in regions if region["name"].startswith("name ")}) == 20000


def test_many_sizes_are_reported():
    not_under_asan()
    trace(*capped(16), NATIVE, "sizes", 300000, options=["--memory"])
    assert run(*capped(64), "perfctr", "report", "--sizes").stdout.count(" all\n") == 300000


def test_reading_needs_no_descriptor_for_each_thread():
    trace(NATIVE, "crowd", 300)
    assert " 300 " in run(*capped(32), "--nofile=16", "perfctr", "report").stdout


def test_exports_stream():
    trace(NATIVE, "many", 500000)
    assert trace_size() > 15 << 20
    for format in FORMATS:
        # sort(1) takes what it can get, up to 64 MB.
        run(*capped(80 if format == "btf" else 8), "perfctr", "export", "-f", format, "-o", "/dev/null")
    shown = run("script", "-qec", "perfctr export -o - | (sleep 0.3; cat >/dev/null)", "/dev/null", TERM="vt100")
    assert "Reading [" in shown.stdout and shown.stdout.endswith("\r\033[K")


run_tests(globals())
