#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Both of the formats for Perfetto, in its own trace processor."""
from timelines import ARROWS, IDLE, ITT, NATIVE, items, line, mark, run, run_tests, select, switch, trace, wake, write

FILES = "a.json", "a.pftrace"
SLICES = "ts, dur, name FROM slice WHERE category != 'relation'"
ON_THREADS = "ts, dur, slice.name, tid FROM slice JOIN thread_track ON track_id = thread_track.id JOIN thread USING (utid)"
FLOWS = "a.name, b.name FROM flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in"
COUNTERS = "ts, value FROM counter"


def in_each(*queries, options=()):
    for name in FILES:
        run("perfctr", "export", *options, "-o", name)
        yield name, *map(sorted, select(name, *queries))


def place(row):
    return int(row["begin_ns"]), int(row["end_ns"]) - int(row["begin_ns"]), row["name"]


def check_everything(*options):
    rows = items(*options)
    drawn = [row for row in rows if row["kind"] not in ("counter", "relation")]
    for name, slices, on_threads, flows, counters in in_each(SLICES, ON_THREADS, FLOWS, COUNTERS, options=options):
        assert slices == sorted(map(place, drawn)), name
        # JSON has no row of a thread's for what does not nest.
        assert {(*place(row), int(row["tid"])) for row in drawn
                if row["kind"] != "marker" and name != "a.json"} <= set(on_threads), name
        assert len(flows) == sum(row["kind"] == "relation" for row in rows), name
        assert counters == sorted((int(row["begin_ns"]), float(row["value"])) for row in rows if row["kind"] == "counter")


def test_every_item_of_every_scene():
    for scene in ("tasks", 3), ("spans",), ("times",), ("values",), ("relations",), ("tracks",), ("heap",):
        trace(ITT, *scene)
        check_everything()
    trace(NATIVE, "many", 5000)
    check_everything()


def test_arrows_join_threads_spans_and_markers():
    trace(ARROWS, "threads")
    tids = {row["name"]: int(row["tid"]) for row in items() if row["kind"] == "task"}
    for name, flows, slices in in_each(FLOWS, ON_THREADS):
        assert flows == [("parent", "child"), ("parent", "mark"), ("parent", "span"), ("span", "other span")], name
        assert {row[2]: row[3] for row in slices if row[2] in tids} == tids


def test_ties_keep_their_depths_and_arrows():
    trace(ARROWS, "ties")
    for name, slices, flows in in_each("ts, depth, dur, name FROM slice", FLOWS):
        assert slices == [(1000, 0, 3000, "outer"), (1000, 1, 2000, "middle"), (1000, 2, 1000, "inner"),
                          (3000, 1, 1000, "second"), (3500, 2, 0, "empty"), (4000, 0, 1000, "next")], (name, slices)
        assert flows == [("inner", "empty"), ("middle", "second"), ("outer", "middle"), ("outer", "next")], (name, flows)


def test_arguments_are_the_same_in_both():
    for scene in "values", "heap":
        trace(ITT, scene, options=["--stacks"] * (scene == "heap"))
        chrome, perfetto = (
            {(ts, key.split(".", 1)[1], value) for ts, key, value in found if key.startswith(("args.", "debug.")) and "big" not in key}
            for _, found in in_each("ts, key, display_value FROM slice JOIN args USING (arg_set_id)"))
        assert len(chrome) > 5 and chrome == perfetto, chrome ^ perfetto


def test_each_rank_has_a_row():
    for rank in "01":
        trace(ITT, "tasks", 1, options=["-o", f"rank{rank}"], PMI_RANK=rank, PMI_SIZE="2")
    for name, rows in in_each("name FROM process WHERE pid", options=["rank0", "rank1"]):
        assert len(rows) == 2 and "rank 0" in rows[0][0] and "rank 1" in rows[1][0], (name, rows)


def test_imports_become_scheduling_rows():
    a, b = ("a", 100), ("b", 200)
    write(switch(1000, IDLE, "R", a), mark(1500, a, "B|100|outer"), mark(1500, a, "B|100|inner"), mark(1600, a, "E"),
          line(a, 2000, "block_rq_issue: 8,0 R 512 () 1 + 1 [a]"), switch(3000, a, "D", b),
          line(b, 3500, "irq_handler_entry: irq=1 name=disk"), line(b, 3600, "block_rq_complete: 8,0 R () 1 + 1 [0]"),
          wake(4000, b, a), line(b, 4100, "irq_handler_exit: irq=1 ret=handled"), switch(6000, b, "I", a),
          mark(6500, a, "E"), mark(6600, a, "C|100|level|7"), switch(7000, a, "S", IDLE))
    options = "--import", "ftrace.txt"
    (_, chrome, *_), (_, _, slices, sched, states, counters) = in_each(
        SLICES, ON_THREADS, "ts, dur, cpu, name, end_state FROM sched JOIN thread USING (utid) WHERE tid",
        "ts, dur, state FROM thread_state JOIN thread USING (utid) WHERE tid = 100",
        "name, value FROM counter JOIN process_counter_track t ON track_id = t.id", options=options)
    assert chrome == sorted(place(row) for row in items(*options) if row["kind"] != "counter")
    assert [row[:3] for row in slices] == [(1500, 100, "inner"), (1500, 5000, "outer"), (2000, 1600, "read"), (3500, 600, "disk")]
    assert [row[3] for row in slices[:3]] == [100] * 3
    assert sched == [(1000, 2000, 0, "a", "D"), (3000, 3000, 0, "b", "I"), (6000, 1000, 0, "a", "S")], sched
    assert states[:4] == [(1000, 2000, "Running"), (3000, 1000, "D"), (4000, 2000, "R"), (6000, 1000, "Running")], states
    assert counters == [("trace_marker: level", 7)]


def test_lost_switches_leave_a_gap():
    a, b, c = ("a", 100), ("b", 200), ("c", 300)
    write(switch(1000, IDLE, "R", a), switch(2000, a, "S", b), "CPU:0 [LOST 5 EVENTS]", switch(6000, c, "S", a),
          switch(7000, a, "S", b), switch(8000, c, "S", IDLE))
    run("perfctr", "export", "--import", "ftrace.txt", "-o", "a.pftrace")
    assert select("a.pftrace", "ts, dur, tid FROM sched JOIN thread USING (utid) WHERE tid AND dur") == [
        [(1000, 1000, 100), (6000, 1000, 100)]]


run_tests(globals())
