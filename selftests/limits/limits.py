#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Input at each limit, just past it and far past it, under a cap on memory, CPU time and file size."""

import json
import os
import struct
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / area) for area in ("jobs", "sampling", "timeline")]
import perfdata  # noqa: E402
import timelines  # noqa: E402
from common import counts, run, run_tests, support  # noqa: E402

MB = 1 << 20
TRACE = HERE.parent / "regions/data/version-2"


def tool(*arguments, megabytes=100, **rest):
    caps = () if support.SANITIZED else (f"--data={megabytes * MB}", "--cpu=5")
    return run("prlimit", *caps, f"--fsize={70 * MB}", "perfctr", *arguments, **rest)


def refused(words, *arguments, status=2, **rest):
    said = tool(*arguments, status=status, **rest).stderr
    assert words in said and said.count("\n") == 1, (words, said[:300], said[-300:])


def sparse(path, start, size):
    Path(path).write_text(start)
    os.truncate(path, size)


def numbered(pattern, count):
    return ",".join(pattern.format(number) for number in range(1, count + 1))


def test_numbers_of_options():
    for option, most, past, words in (
        ("stat -r", "1000000", "1000001", "to 1000000"),
        ("compare -w", "1M", "1000001", "to 1000000"),
        ("stat -I", "24h", "86400001", "to 86400000"),
        ("stat -D", "24h", "86400001", "to 86400000"),
        ("stat --timeout", "24h", "86400001", "to 86400000"),
        ("stat --td-level", "6", "7", "to 6"),
        ("top -d", "1h", "3601", "to 3600"),
        ("trace --ring", "24h", "86401", "to 86400"),
        ("record --ring-kb", "4G", "4194305", "to 4194304"),
        ("record --call-graph", "dwarf,60k", "dwarf,65k", "up to 60k"),
    ):
        tool(*option.split(), most, "--help")
        for value in past, past.rstrip("k") + "9" * 100000, past.rstrip("k") + "e9999":
            refused(words, *option.split(), value, "true")


def test_lists_of_ids_and_cpus():
    tool("stat", "-p", numbered("{}", 256), "--help")
    for count in 257, 20000:
        refused("256 ids at most", "stat", "-p", numbered("{}", count))
    perfdata.write("perf.data", [])
    tool("report", "-C", "0-8191")
    for cpus in "8192", "0-" + "9" * 100000:
        refused("819", "report", "-C", cpus)


def test_events_and_metrics():
    for count in 257, 6000:
        refused("256", "stat", "-e", numbered("r{}", count), "true")
        refused("256", "stat", "-M", numbered("m{}=cs", count), "true")
    for count, words in (33, "32"), (6000, "256"):
        refused(words, "stat", "-e", "{" + numbered("r{}", count) + "}", "true")
    for length in 508, 100000:
        refused("507", "stat", "-e", "a" * length, "true")


def test_expressions():
    tool("report", TRACE, "-M", "m=" + "(" * 32 + "1" + ")" * 32)
    for depth in 33, 50000:
        refused("32", "report", TRACE, "-M", "m=" + "(" * depth + "1" + ")" * depth, status=1)
    tool("report", TRACE, "-M", "m=1" + "+1" * 2047)
    for terms in 2048, 60000:
        refused("4096", "report", TRACE, "-M", "m=1" + "+1" * terms, status=1)
    chain = [{"MetricName": f"m{number}", "MetricExpr": f"m{number + 1}"} for number in range(20000)]
    Path("my.json").write_text(json.dumps(chain))
    refused("name each other more than", "report", TRACE, "--definitions", "my.json", "-M", "m0", status=1)


def test_files_of_definitions():
    report = "report", TRACE, "--definitions", "my.json"
    for size in 64 * MB + 1, 1 << 40:
        sparse("my.json", "[", size)
        refused("64 MiB", *report)
    refused("64 MiB", *report[:-1], "/dev/zero")
    entry = '{"MetricName": "m", "MetricExpr": "1", "x": [%s{}]}'
    Path("my.json").write_text(f"[{entry % ('{},' * 43000)}]")
    tool(*report)
    for count in 44000, 5000000:
        Path("my.json").write_text(f"[{entry % ('{},' * count)}]")
        refused("my.json:1: the entry is longer than 128 KiB", *report)


def test_maps_of_cpus():
    report = "report", TRACE, "--definitions", "."
    Path("model.json").write_text('[{"MetricName": "m", "MetricExpr": "1"}]')
    for pattern in "A|" + "b" * 253, "(" * 8 + "A" + ")+" * 8:
        Path("mapfile.csv").write_text(f"{pattern},v1,model.json,core\n")
        tool(*report, PERFCTR_CPUID="A")
    for pattern in "A|" + "b" * 254, "(" * 9 + "A" + ")+" * 9, "A" + "+" * 40, "(A{9999}){9999}", "(|)(\\2\\2)*", "A(":
        Path("mapfile.csv").write_text(f"{pattern},v1,model.json,core\n")
        refused("mapfile.csv:1: bad pattern", *report)
    for length in 4097, 20 * MB:
        Path("mapfile.csv").write_text("A" * (length - 5) + ",v1,a\n")
        refused("up to 4096 bytes", *report)


def test_files_of_counts():
    for size in 64 * MB + 1, 1 << 40:
        sparse("a.json", "{", size)
        refused("more than 64 MB", "report", "a.json", status=1)
    for item, count in ("{},", 400000), ("{},", 10000000), ("1,", 4000001):
        Path("a.json").write_text('{"x": [' + item * count + "1]}")
        refused("400000 objects or 4000000 values", "compare", "a.json", "a.json")


def test_endless_input():
    for command, words in (
        ("yes { | perfctr report -", "more than 64 MB"),
        ("perfctr report - </dev/zero", "not a perf.data file"),
        ("perfctr export -o out.json --import /dev/zero", "neither ftrace's text"),
    ):
        assert words in run("prlimit", f"--fsize={70 * MB}", "--cpu=5", "sh", "-c", command, status=1).stderr


def test_thousands_of_failures_are_all_told():
    for name, value in ("a.json", 100), ("b.json", 200):
        counts(name, value)
        events = json.loads(Path(name).read_text())["events"]
        Path(name).write_text(json.dumps({"version": 1, "cpuid": "A", "benchmarks": [{"name": "x", "events": events}] * 4000}))
    assert tool("compare", "--fail-above", "1", "a.json", "b.json", status=1).stderr.count("grew by more") == 4000


def stream(path, records):
    attribute = perfdata.record(64, 0, perfdata.attribute(0) + struct.pack("=Q", 1))
    Path(path).write_bytes(b"PERFILE2" + struct.pack("=Q", 16) + attribute + b"".join(records))


def test_events_of_a_recording():
    perfdata.write("perf.data", [], events=[f"e{number}" for number in range(4097)])
    refused("more than 4096 events", "report", status=1)
    stream("perf.data", [perfdata.record(64, 0, perfdata.attribute(0))] * 4096)
    refused("more than 4096 events", "report", status=1)


def test_expansion_of_a_compressed_recording():
    # Each block of zstd stands for 128 KiB of one byte, which make well-formed records of an unknown type.
    frame, block = b"\x28\xb5\x2f\xfd\x00\x58", ((128 << 10) << 3 | 2).to_bytes(3, "little") + b"\x08"
    stream("perf.data", [perfdata.record(81, 0, frame)] + [perfdata.record(81, 0, block * 16000)] * 50)
    refused("expands more than 10000 times", "report", status=1)


def test_names_of_a_jit_compiler():
    pid = 2**30 + os.getpid()
    path = Path(f"/tmp/perf-{pid}.map")
    perfdata.write("perf.data", [perfdata.mapping(1, pid, 0x1000, "//anon"), perfdata.sample(2, pid, pid, [0x1008])])
    try:
        sparse(path, f"1000 10 {'long' * 5 * MB}\n", 1 << 40)
        assert "longlong" in tool("report", "--symbols", "long*").stdout
        path.write_text("".join(f"{0x1000 + line % 8:x} {0x100000 - line:x} f{line}\n" for line in range(100000)))
        assert " f99999\n" in tool("report").stdout
    finally:
        path.unlink()


def test_names_and_open_slices_of_an_import():
    export, task = ("export", "--import", "ftrace.txt", "-f", "csv", "-o", "/dev/null"), ("a", 5)
    for text, most in ("C|5|c{}|1", 100000), ("S|5|s|{}", 65536):
        timelines.write(*(timelines.mark(1000, task, text.format(number)) for number in range(most + 1)))
        assert tool(*export).stderr.endswith("too many open or too many names: 1\n")
    timelines.write(timelines.mark(1, task, "x" * 20 * MB), timelines.mark(2, task, "y"))
    assert "made no sense: 1, from line 1" in tool(*export, megabytes=20).stderr


run_tests(globals())
