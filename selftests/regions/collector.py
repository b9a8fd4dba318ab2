#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The ITT collector, call by call."""
from support import *


def test_tasks_nest_with_early_and_late_names():
    trace(ITT, "tasks", 3)
    assert [(row["path"], row["domain"], row["calls"]) for row in rows()] == [
        ("early", "app", "3"), ("early/early", "late", "3"), ("early/early/in_threads", "app", "3")]
    function = only(rows(), name="in_threads")
    assert function["file"].endswith("scene.c") and int(function["line"]) == line_of("scene.c", "in_threads") + 1


def test_domains_can_be_left_out():
    trace(ITT, "tasks", 3, options=["--domains", "app"])
    assert calls() == {"early": 3, "early/in_threads": 3}


def test_copies_of_the_static_part_share_names_and_counters():
    trace(ITT, "copies", LD_LIBRARY_PATH=str(ITT.parent))
    assert calls() == {"early": 3}
    assert [item["value"] for item in items() if item["kind"] == "counter"] == ["1", "2", "3", "4"]


def test_spans_overlap_and_cross_threads():
    trace(ITT, "spans")
    assert {row["name"]: (row["kind"], row["calls"]) for row in rows()} == {
        "phase": ("region", "1"), "app": ("frame", "1"), "work": ("task", "1"),
        **dict.fromkeys(["first", "second", "handed over", "old"], ("overlapped", "1"))}
    events = chrome()
    order = [only(events, name=name, ph=phase) for phase in "be" for name in ("first", "second")]
    assert order == sorted(order, key=lambda event: event["ts"])
    assert order[0]["id2"] == order[2]["id2"] != order[1]["id2"]
    assert only(events, name="thread_name", tid=only(events, name="work")["tid"])["args"] == {
        "name": "a worker with a long name"}


def test_given_times_and_clock_domains_are_followed():
    now = int(trace(ITT, "times").stdout)
    found = {item["name"]: (int(item["begin_ns"]) - now, int(item["ns"])) for item in items()}
    assert (found["past"], found["future"], found["app"]) == ((-9000, 7000), (0, 3600 * 10**9), (-500, 400))
    assert found["scaled"][1] == 3000000 and 100e9 <= found["scaled"][0] < 130e9
    assert found["reset"][1] == 4000000 and 0 <= found["reset"][0] < 30e9
    assert only(chrome(), name="live")["ph"] == "X"


def test_metadata_markers_and_counters_are_kept():
    trace(ITT, "values")
    events = chrome()
    assert only(events, name="work")["args"]["data"] == {
        "big": 2**64 - 1, "list": "-1 2 3", "half": 0.5, "cut": "abc", "%d of %s": "2 of three"}
    assert only(events, name="aside", ph="b")["args"]["data"] == {"for": "aside"}
    assert {event["name"]: event["s"] for event in events if event["ph"] == "i"} == {
        "build": "p", "everywhere": "g", "here": "t"}
    assert [(event["name"], event["args"]["app"]) for event in events if event["ph"] == "C"] == [
        ("items", 10), ("items", 11), ("items", 7), ("level", -2.5), ("named", 5), ("named", 10)]


def test_relations_become_flows_forward_in_time():
    trace(ITT, "relations")
    events = chrome()
    begins = {event["ts"]: event["name"] for event in events if event["ph"] in "Xi"}
    assert {(flow["name"], begins[flow["ts"]], begins[only(events, ph="f", id=flow["id"])["ts"]])
            for flow in events if flow["ph"] == "s"} == {
        ("child of", "group", "produce"), ("dependent on", "produce", "consume"), ("continued by", "produce", "finish")}


def test_track_is_a_row_of_its_own():
    trace(ITT, "tracks")
    events = chrome()
    kernel = only(events, name="kernel", ph="X", ts=1, dur=3)
    assert only(events, name="process_name", pid=kernel["pid"])["args"]["name"] == "GPU"
    assert only(events, name="thread_name", tid=kernel["tid"])["args"]["name"] == "queue"
    assert calls() == {"submit": 1, "kernel": 1}


def test_what_has_no_name_goes_by_its_domain():
    trace(ITT, "nameless")
    assert sorted((row["kind"], row["name"]) for row in rows()) == [("region", "app"), ("task", "app")]


def test_pause_ignore_and_detach_leave_tasks_out():
    trace(ITT, "control", 100000)
    assert calls() == {"across": 1, "across/seen": 2, "PAUSE": 2}
    assert trace_size() < 8192


def test_child_inherits_a_pause():
    trace(ITT, "fork_in_pause")
    assert calls() == {"PAUSE": 1, "seen": 2}


def test_heap_calls_are_charged():
    trace(ITT, "heap")
    assert [(row["size"], row["allocations"], row["frees"]) for row in rows("--sizes")] == [
        ("30", "1", "0"), ("100", "1", "1"), ("250", "1", "1")]
    assert tree()["work"]["self_peak_bytes"] == "280"


def test_ignored_and_senseless_calls_are_harmless():
    trace(ITT, "nonsense")
    assert calls() == {"app": 1, "still works": 1}


def test_collector_works_in_summary_mode_and_when_off():
    collector = {"INTEL_LIBITTNOTIFY64": str(BUILD / "lib/libperfctr-itt.so")}
    assert "app: handed over [overlapped]\n" in run(ITT, "spans", PERFCTR_SUMMARY="1", **collector).stderr
    for scene in "tasks", "spans", "times", "values", "tracks", "control", "heap":
        assert not run(ITT, scene, **collector).stderr


run_tests(globals())
