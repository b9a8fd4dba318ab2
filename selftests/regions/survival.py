#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whatever the program does, its regions keep their names and none is lost in silence."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import (FORMATS, HERE, NATIVE, SCOPE, TRACE, calls, chrome, export, items, line_of, not_under_asan, only,
                     output, read_csv, rows, run, run_tests, trace, trace_size, tree)

OPEN = "regions that never ended"
SUMMARY = {"PERFCTR_SUMMARY": "1", "PERFCTR_EVENTS": "none"}


def calls_of(name, *options, **rest):
    return sum(int(row["calls"]) for row in rows(*options, **rest) if row["name"] == name)


def summed(name, text):
    return sum(map(int, re.findall(rf"(?m)^ +(\d+) .*s +{name}\b", text)))


def build_plugins(*flags):
    for name in "alpha", "beta":
        run("cc", "-O1", "-shared", "-fPIC", f"-DNAME={name}", *flags, "-I", HERE / "../../include", HERE / "plugin.c",
            "-o", f"{name}.so")


def callers(**rest):
    return {(event["name"], event["args"]["stack"][0]["function"]) for event in chrome(**rest) if event["ph"] == "X"}


def test_macros_take_names_that_change():
    trace(NATIVE, "changing_names", 3)
    assert calls() == {"name 0": 1, "name 1": 1, "name 2": 1}
    assert int(tree()["name 2"]["line"]) == line_of("jumps.c", "PERFCTR_REGION(name)")
    trace(SCOPE, "a", "b", "a")
    assert (calls()["main/a!"], calls()["main/b!"]) == (2, 1)


def test_library_is_not_taken_for_the_last_at_its_address():
    build_plugins()
    trace(NATIVE, "plugins", 300, options=["--stacks"])
    assert callers() == {("alpha", "alpha"), ("beta", "beta")}
    assert next(TRACE.glob("*/process")).read_bytes().count(b"/beta.so") == 2


def test_library_is_not_taken_for_the_file_that_replaced_it():
    for flags in (), ("-Wl,--build-id=none",):
        build_plugins(*flags)
        trace(NATIVE, "replaced_plugin", options=["--stacks"])
        assert callers(warning="alpha.so") == {("alpha", "alpha")}


def test_library_without_a_build_id_has_names():
    build_plugins("-Wl,--build-id=none", "-g")
    trace(NATIVE, "plugins", options=["--stacks"])
    assert only(chrome(), ph="X", name="beta")["args"]["stack"][0]["file"].endswith("plugin.c")


def test_coroutines_end_their_own_regions():
    for way in range(4):
        trace(NATIVE, "interleaved", way)
        found = {item["name"]: int(item["end_ns"]) for item in items()}
        assert found["first"] <= found["between"] <= found["second"] and found["first"] < found["second"], (way, found)
        assert "first [1 overlapped]" in output("report") and chrome()


def test_coroutines_that_take_turns_do_not_deepen_the_tree():
    trace(NATIVE, "ping_pong", 500)
    assert calls() == {"all": 1, "all/ping": 500, "all/pong": 500}


def test_function_may_end_what_its_callee_began():
    trace(NATIVE, "ends_for_callees")
    assert [item["name"] for item in items()] == ["inner", "between", "outer"] * 2


def test_recording_survives_jumps_out_of_a_handler():
    trace(NATIVE, "time_outs", 300)
    found = tree(warning=OPEN)
    assert set(found) == {"all", "all/attempt", "all/attempt/step", "all/after"}
    assert [(found[path]["calls"], found[path]["open_calls"]) for path in ("all", "all/attempt", "all/after")] == [
        ("1", "0"), ("300", "0"), ("1000", "0")]
    assert summed("after", run(NATIVE, "time_outs", 300, **SUMMARY).stderr) == 1000


def test_scopes_that_longjmp_leaves_do_not_use_up_the_depth():
    trace(NATIVE, "failed_requests", 3000)
    assert calls_of("request", warning=OPEN) == 3000


def test_exit_from_a_handler_leaves_a_whole_trace():
    for _ in range(5):
        trace(NATIVE, "exit_in_handler")
        assert "started" in run("perfctr", "report").stdout


def test_regions_of_handlers_are_kept_or_counted_as_lost():
    handled = int(trace(NATIVE, "handlers", 300).stdout)
    done = run("perfctr", "report", "-f", "csv", status=1)
    (lost,) = re.findall(r"signal handlers.*: (\d+)", done.stderr)
    assert int(lost) + sum(int(row["calls"]) for row in read_csv(done.stdout) if row["name"] == "handler") == handled


def test_recording_needs_no_descriptor():
    run(NATIVE, "has_no_descriptors", 700000, PERFCTR_TRACE=str(TRACE), PERFCTR_EVENTS="none", ASAN_OPTIONS="detect_leaks=0")
    assert calls() == {"request": 1400001}
    assert trace_size() < 1400001 * 32 + (4 << 20)


def test_program_that_cannot_reach_the_trace_gets_a_file_from_the_tool():
    trace("env", "PERFCTR_TRACE=/dev/null/unreachable", NATIVE, "many", 1000)
    assert calls() == {"all": 1, "all/leaf": 1000} and trace_size() < 1 << 20


def test_only_the_command_gets_a_file_from_the_tool():
    command = "perfctr", "trace", "-e", "none", "sh", "-c", "echo $PERFCTR_TRACE_SOCKET; cat"
    tool = subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, text=True)
    socket = tool.stdout.readline().strip()
    assert "cannot record" in run(NATIVE, "tree", PERFCTR_TRACE="/dev/null/x", PERFCTR_TRACE_SOCKET=socket).stderr
    assert socket and "nothing was recorded" in tool.communicate()[1]


def test_process_that_could_not_record_is_in_the_exit_status():
    trace("sh", "-c", f"{NATIVE} tree; prlimit --fsize=0 {NATIVE} many")
    assert calls(lacks="could not record")["root"] == 1


def test_trace_stays_while_a_program_still_records_in_it():
    daemon = subprocess.Popen([NATIVE, "waits", "1"], stdin=-1, stdout=-1,
                              env=os.environ | {"PERFCTR_TRACE": str(TRACE), "PERFCTR_EVENTS": "none"})
    daemon.stdout.readline()
    for number in 1, 2:
        assert f"report -i perfctr.trace.{number}" in trace(NATIVE, "tree").stderr
    daemon.communicate()
    assert calls() == {"request": 1}


def test_old_trace_that_the_command_reads_stays():
    trace(NATIVE, "tree")
    trace(NATIVE, "many")
    assert "is an input" in trace("perfctr", "report", "-i", "perfctr.trace.old", status=1).stderr
    assert "root" in calls("-i", "perfctr.trace.old")


def test_no_control_character_reaches_a_terminal():
    trace(NATIVE, "names", stdin="a\033]0;b\u009bc\0".encode())
    for command in "report", "report -f csv", *(f"export -o - -f {format}" for format in FORMATS):
        shown = run("script", "-qec", f"perfctr {command} 2>/dev/null", "/dev/null").stdout
        assert "]0;b" in shown and "\033" not in shown and "\u009b" not in shown, command


def test_nothing_is_written_in_the_programs_files():
    assert "4095 bytes" in trace(NATIVE, "data_on_descriptor_2").stderr
    assert "4095 bytes" in run("perfctr", "report", status=1).stderr
    assert "4095 bytes" in run(NATIVE, "data_on_descriptor_2", **SUMMARY).stderr
    run(NATIVE, "data_on_descriptor_2", PERFCTR_TRACE="other", PERFCTR_RING="soon")
    trace("sh", "-c", f"{NATIVE} deep 2000 2>log")
    assert Path("data").read_text() == Path("log").read_text() == ""


def test_summary_comes_however_the_process_ends():
    assert summed("request", run(NATIVE, "terminated", 100000, status=-15, **SUMMARY).stderr) == 100000
    assert summed("leaf", run(NATIVE, "killed", 12345, status=-9, **SUMMARY).stderr) == 12345
    said = run(NATIVE, "children_leave_quickly", 3, **SUMMARY).stderr
    assert (summed("request", said), summed("parent", said), said.count("Regions of")) == (3, 1, 4), said
    assert summed("before exec", run(NATIVE, "family", **SUMMARY).stderr) == 1


def test_summary_is_out_before_exit_returns():
    assert summed("request", run("sh", "-c", f"{NATIVE} children_leave_quickly 3 2>log; cat log", **SUMMARY).stdout) == 3


def test_process_may_lose_its_main_thread():
    trace(NATIVE, "main_thread_leaves", 5, options=["--stacks"])
    assert calls() == {"request": 6} and {function for _, function in callers()} == {"serve"}
    assert summed("request", run(NATIVE, "main_thread_leaves", 5, **SUMMARY).stderr) == 6


def test_children_do_not_repeat_their_parents_names():
    sizes = []
    for count in 30, 300:
        trace(NATIVE, "names_then_children", count)
        assert calls()["request"] == count
        sizes.append(trace_size())
    assert sizes[1] < 15 * sizes[0], sizes


def test_ring_lets_go_of_threads_and_programs_that_have_ended():
    trace("sh", "-c", f"{NATIVE} tree; {NATIVE} bursts 1000; {NATIVE} bursts 1", options=["--ring", "1"])
    assert set(calls()) == {"request"} and calls()["request"] < 1000
    trace(NATIVE, "bursts", 2000, options=["--ring", "1"])
    assert calls()["request"] < 2004 and trace_size() < 2100 * 1024


def test_runs_that_share_a_name_keep_their_traces():
    command = "perfctr", "trace", "-e", "none", NATIVE, "waits"
    runs = []
    for count in 1, 2, 3, 4:
        runs.append(subprocess.Popen([*command, str(count)], stdin=-1, stdout=-1, stderr=-1, text=True))
        runs[-1].stdout.readline()
    assert calls() == {"request": 1}
    for count, started in enumerate(runs, 1):
        (name,) = re.findall(r"report -i (\S+)", started.communicate()[1])
        assert calls("-i", name) == {"request": count} and not started.returncode


def test_traces_and_exports_are_private():
    os.umask(0o022)
    trace(NATIVE, "values")
    run(NATIVE, "values", PERFCTR_TRACE="own")
    output("export", "-o", "a.json")
    assert len(list(Path().rglob("*"))) == 8 and not any(path.stat().st_mode & 0o077 for path in Path().rglob("*"))


def test_export_replaces_only_an_export_and_only_when_it_is_whole():
    trace(NATIVE, "many", 5000)
    (records,) = TRACE.glob("*/process")
    shutil.copy(records, "recording")
    Path("kept.json").write_text("mine")
    for path, limit in (records, ()), (Path("recording"), ()), (Path("kept.json"), ("prlimit", "--fsize=4096")):
        before = path.read_bytes()
        run("sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", *limit, "perfctr", "export", "-o", path, status=1)
        assert path.read_bytes() == before
    assert sorted(os.listdir()) == ["kept.json", "perfctr.trace", "recording"]


def test_report_merges_its_inputs_or_says_which_it_chose():
    trace(NATIVE, "tree")
    assert calls("-i", TRACE, "-i", TRACE) == {path: 2 * count for path, count in calls().items()}
    Path("perf.data").write_text("no recording")
    os.utime("perf.data", (0, 0))
    assert "root" in output("report", warning="reading perfctr.trace, which is newer")
    os.utime(TRACE, (0, 0))
    os.utime("perf.data", (1, 1))
    assert "reading perf.data, which is newer" in run("perfctr", "report", status=1).stderr
    assert "root" in output("report", "--threads", warning="perf.data is newer")


def test_allocations_that_nobody_watched_are_empty():
    trace(NATIVE, "allocations")
    assert {row["allocations"] for row in rows() + items()} == {""}
    not_under_asan()
    trace(NATIVE, "tree", options=["--memory"])
    assert {row["allocations"] for row in rows() + items()} == {"0"}


def test_every_format_says_what_it_covers():
    trace(NATIVE, "works_outside", 20000000)
    row = rows()[0]
    assert row["modes"] == "user+kernel" and float(row["cpu_seconds"]) > 0 and float(row["missed_outside_percent"]) > 0
    assert abs(float(row["covered_percent"]) + float(row["missed_outside_percent"]) - 100) < 0.02
    assert json.loads(export("chrome"))["otherData"]["covered_percent"] == float(row["covered_percent"])
    for field in "covered_percent", "missed_kernel_percent", "missed_outside_percent", "missed_lost_percent":
        assert items()[0][field] == row[field]
    for text in output("report"), *map(export, ("btf", "dot", "dgml", "qt")), run(NATIVE, "works_outside", 20000000, **SUMMARY).stderr:
        assert re.search(r"Counted in user and kernel mode: .*% of .* of CPU time; .*% was outside any region", text), text


run_tests(globals())
