#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The native calls, summary mode and perfctr trace."""
import re

from support import *

TREE = {"root": 1, "root/branch": 3, "root/branch/leaf": 5, "root/leaf": 1}
OPEN = "regions that never ended"


def test_regions_nest_on_every_thread():
    trace(NATIVE, "tree", 8)
    assert calls() == {path: 8 * count for path, count in TREE.items()}
    assert len({row["tid"] for row in rows("--threads")}) == 8
    assert calls("--threads") == TREE


def test_times_are_inclusive_and_exclusive():
    trace(NATIVE, "sleeping")
    outer, inner = tree()["outer"], tree()["outer/inner"]
    assert 0.099e9 < int(inner["ns"]) == int(inner["self_ns"]) < 30e9
    assert 0.029e9 < int(outer["self_ns"]) == int(outer["ns"]) - int(inner["ns"])


def test_exception_ends_a_scope():
    trace(SCOPE)
    assert calls() == {"main": 1, "main/fail": 1, "main/recover": 1}
    assert tree()["main"]["domain"] == "c++"
    assert int(tree()["main"]["line"]) == line_of("scope.cc", '("main")')


def test_arguments_markers_and_counters_are_kept():
    trace(NATIVE, "values")
    events = chrome()
    assert only(events, ph="X")["args"]["data"] == {"count": -2**63, "share": 0.1, "nothing": "nan", "file": "a.c"}
    assert only(events, ph="i")["name"] == "halfway"
    assert [event["args"]["default"] for event in events if event["ph"] == "C"] == [0, 1.5, 3]
    assert re.search(r"3 +0 +1.5 +3  queue", output("report"))


def test_nothing_happens_when_off():
    assert not run(NATIVE, "unbalanced").stderr
    assert not os.listdir()


def test_lack_of_counters_is_said_once():
    if os.access("/dev/perfctr", os.R_OK):
        raise Skip("this machine has the module")
    assert run(NATIVE, "tree", 4, PERFCTR_SUMMARY="1").stderr.count("recording times alone") == 1
    twice = run("perfctr", "trace", "sh", "-c", f"{NATIVE} tree 4; {NATIVE} tree 4")
    assert twice.stderr.count("recording times alone") == 1
    assert calls()["root"] == 8


def test_summary_prints_the_tree_at_exit():
    table = run(NATIVE, "tree", 4, PERFCTR_SUMMARY="1").stderr
    assert sorted(re.findall(r"(?m)^ +(\d+) .*s +.*s ( +\w+)$", table)) == [
        ("12", "   branch"), ("20", "     leaf"), ("4", "   leaf"), ("4", " root")], table
    assert "already subtracted" in table and not os.listdir()


def test_summary_memory_is_constant():
    assert " 2000000 " in run(*capped(8), NATIVE, "many", 2000000, PERFCTR_SUMMARY="1").stderr
    assert " 15000 " in run(*capped(16), NATIVE, "passing_threads", 3000, PERFCTR_SUMMARY="1").stderr


def test_settings_may_have_spaces_and_capitals():
    assert not run(NATIVE, "tree", PERFCTR_TRACE=str(TRACE), PERFCTR_EVENTS=" None\r", PERFCTR_STACKS="1\r",
                   PERFCTR_RING=" 5 ").stderr
    assert all(event["args"]["stack"] for event in chrome() if event["ph"] == "X")


def test_bad_settings_are_named():
    for name, value in ("EVENTS", "nonsense"), ("RING", "soon"), ("STACKS", "yes"), ("TRACE", "/dev/null/x"):
        settings = {"PERFCTR_TRACE": name, f"PERFCTR_{name}": value}
        message = run(NATIVE, "tree", **settings).stderr
        assert f"PERFCTR_{name}" in message and value in message, message
    assert calls("-i", "EVENTS") == TREE


def test_unbalanced_calls_are_harmless():
    trace(NATIVE, "unbalanced")
    assert {path: row["open_calls"] for path, row in tree(warning=OPEN).items()} == {
        "leaf": "0", "": "0", "abandoned": "1", "forgotten": "1"}
    assert "forgotten [1 open]" in run(NATIVE, "unbalanced", PERFCTR_SUMMARY="1").stderr


def test_fork_and_exec_are_followed():
    assert "traced 3 processes" in trace(NATIVE, "family").stderr
    found = tree("--threads", warning=OPEN)
    assert set(found) == {"parent", "leaf", "before exec", "work"}
    assert found["parent"]["pid"] != found["leaf"]["pid"] == found["work"]["pid"]
    assert [path for path in found if found[path]["open_calls"] == "1"] == ["before exec"]


def test_fork_among_busy_threads_never_hangs():
    not_under_asan()
    trace(NATIVE, "busy_fork", 10, options=["--memory", "--domains", "default"])
    assert tree()["child"]["allocations"] == "10"


def test_exit_among_busy_threads_is_clean():
    trace(NATIVE, "exit_while_busy")
    assert "damaged" not in run("perfctr", "report").stderr
    assert "leaf" in run(NATIVE, "exit_while_busy", PERFCTR_SUMMARY="1").stderr


def test_regions_in_signal_handlers_damage_nothing():
    trace(NATIVE, "interrupted", 200000)
    assert calls(lacks="signal handlers")["all/leaf"] == 200000


def test_program_may_close_descriptors_and_change_directory():
    run(NATIVE, "closes_descriptors", 5000, PERFCTR_TRACE=str(TRACE))
    assert calls()["all/leaf"] == 5000


def test_finished_records_survive_sigkill():
    trace(NATIVE, "killed", 12345, status=137)
    assert calls(warning=OPEN) == {"all": 1, "all/leaf": 12345}
    assert only(chrome(warning=OPEN), name="all")["args"]["open"]


def test_file_size_limit_stops_the_recording_alone():
    assert "recording stops" in trace("prlimit", "--fsize=200000", NATIVE, "many", 100000).stderr
    assert 1000 < calls(lacks="stopped early")["all/leaf"] < 100000


def test_ring_keeps_the_end_and_what_was_open():
    trace(NATIVE, "ticking", 32, options=["--ring", "1"])
    events = chrome()
    turns = sorted(event["args"]["data"]["turn"] for event in events if event["name"] == "tick")
    assert 0 < turns[0] < 31 and turns == list(range(turns[0], 32)), turns
    assert only(events, name="all")["args"]["clipped"]


def test_domains_are_chosen_as_people_type_them():
    trace(NATIVE, "names", stdin=b"io\0gpu\0net\0i\0", options=["--domains", " IO , nothing", "--domains=net"])
    assert calls() == {"io": 1, "net": 1}
    trace(NATIVE, "many", 100000, options=["--domains", "mistyped"])
    assert not calls(warning="check their spelling") and trace_size() < 4096


def test_stacks_have_functions_files_and_lines():
    trace(NATIVE, "stack", 2, options=["--stacks"])
    stack = only(chrome(), ph="X")["args"]["stack"]
    assert [frame["function"] for frame in stack[:4]] == ["callee"] + ["descend"] * 3
    assert stack[1]["file"].endswith("native.c") and stack[1]["line"] == line_of("native.c", "calls callee")


def test_replaced_program_is_not_trusted_for_names():
    run("cp", NATIVE, "copy")
    trace("./copy", "stack", options=["--stacks"], LD_LIBRARY_PATH=str(BUILD / "lib"))
    run("cp", ITT, "copy")
    assert only(chrome(warning="showing offsets"), ph="X")["args"]["stack"][0]["function"].startswith("copy+0x")


def test_allocations_go_to_the_innermost_region():
    not_under_asan()
    trace(NATIVE, "allocations", options=["--memory"])
    assert {(row["path"], int(row["size"])): (int(row["allocations"]), int(row["frees"])) for row in rows("--sizes")} == {
        ("outer", 1000): (1, 0), **{("outer/inner", size): counts for size, counts in {
            7: (0, 1), 96: (1, 1), 100: (3, 3), 256: (1, 1), 640: (1, 1), 1000: (0, 1), 3000: (1, 0)}.items()}}
    outer = tree()["outer"]
    assert (outer["allocated_bytes"], outer["self_allocated_bytes"], outer["freed_bytes"]) == ("5292", "1000", "2299")
    assert only(chrome(), name="inner")["args"]["sizes"]["100"] == {"allocations": 3, "frees": 3}


def test_memory_option_suits_other_programs():
    not_under_asan()
    done = trace("sh", "-c", "seq 3 | sort -r; python3 -c 'import json, ssl; print(0)'", options=["--memory"])
    assert done.stdout.split() == ["3", "2", "1", "0"] and "nothing was recorded" in done.stderr


def test_last_trace_is_kept_and_other_files_are_safe():
    trace(NATIVE, "tree")
    trace(NATIVE, "many")
    assert "no-such" in trace("./no-such", status=127).stderr
    assert calls("-i", "perfctr.trace.old") == TREE and "all" in calls()
    (TRACE / "notes").write_text("mine")
    assert "is not a trace" in trace(NATIVE, "tree", status=1).stderr
    assert (TRACE / "notes").read_text() == "mine"


def test_bad_options_are_refused_before_the_command_runs():
    for options, status, message in [
        (["--ring", "0"], 2, "--ring"), (["--ring", "86401"], 2, "86400"), (["--domains", " "], 2, "empty"),
        (["-e", "instrctions"], 2, "instructions"), (["-e", ",".join(["cs"] * 17)], 2, "16"),
        (["-o", "/dev/null/x"], 1, "another output"),
    ]:
        assert message in run("perfctr", "trace", *options, "touch", "ran", status=status).stderr, options
    assert "no command" in run("perfctr", "trace", status=2).stderr
    assert not os.listdir()


run_tests(globals())
