#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""export --import, on text that is made up here."""
import json
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

from timelines import IDLE, PHASES, chrome, clock, items, line, mark, run, run_tests, switch, trace, wake, write

IMPORT = "--import", "ftrace.txt"
A, B = ("my app-1 [2]", 100), ("a pid=7 ==> b", 200)
SCHEDULE = (switch(1000, IDLE, "R", A), switch(3000, A, "D", B), wake(4000, B, A), wake(4500, B, A, "sched_wakeup"),
            switch(6000, B, "R+", A), switch(7000, A, "X", B), switch(9000, B, "S", IDLE))


def spans(domain, **rest):
    return sorted((int(row["begin_ns"]), int(row["end_ns"]), row["name"], row["thread"])
                  for row in items(*IMPORT, **rest) if row["domain"] == domain)


def refusal(*options):
    done = run("perfctr", "export", *(options or IMPORT), "-o", "out.json", status=1)
    assert not Path("out.json").exists()
    return done.stderr


def test_switches_and_wake_ups_alone():
    write(*SCHEDULE)
    assert spans("cpu") == [(1000, 3000, A[0], "CPU 0"), (3000, 6000, B[0], "CPU 0"),
                            (6000, 7000, A[0], "CPU 0"), (7000, 9000, B[0], "CPU 0")]
    assert spans("sched") == [(3000, 4000, "sleeping", A[0]), (4000, 4000, "wake-up", A[0]),
                              (4000, 6000, "waiting for a CPU", A[0]), (6000, 7000, "waiting for a CPU", B[0])]


def test_optional_columns_and_crlf():
    write(*SCHEDULE)
    expected = items(*IMPORT)
    for old, new in ((" d..2. ", " "), (" d..2. ", " dNh3 "), (r" \[000\]", " (-------) [000]"),
                     (r" \[000\] d..2.", " (-----) [000]"), (r"sched_\w+:", r"\g<0>      "),
                     ("state=D ==>", "state=2"), ("state=R. ==>", "state=256")):
        write("# tracer: nop", "#", "", "cpus=2", *(re.sub(old, new, each) for each in SCHEDULE), end="\r\n")
        assert items(*IMPORT) == expected, new


def test_trace_cmd_abridges():
    a, b = ("a:b [1]", 100), ("kworker/0:1", 200)
    write(line(a, 1000, "sched_switch:    a:b [1]:100 [120] S ==> kworker/0:1:200 [-1]"),
          line(b, 2000, "sched_wakeup:    a:b [1]:100 [120] CPU:000"),
          line(b, 2500, "print:           tracing_mark_write: hello: there"),
          line(b, 3000, "sched_switch:    kworker/0:1:200 [120] W ==> a:b [1]:100 [120]"))
    assert [span[2:] for span in spans("sched")] == [(name, a[0]) for name in ("sleeping", "wake-up", "waiting for a CPU")]
    assert spans("trace_marker") == [(2500, 2500, "hello: there", b[0])]


def test_pid_column_groups_threads():
    write(*(each.replace("[000]", "(    100) [000]") for each in SCHEDULE))
    assert {(row["pid"], row["tid"]) for row in items(*IMPORT) if row["domain"] == "sched"} == {("100", "100"), ("100", "200")}


def test_interrupts_nest_on_their_cpu():
    write(line(A, 500, "irq_handler_exit: irq=3 ret=handled", 1), line(A, 1000, "softirq_entry: vec=3 [action=NET_RX]", 1),
          line(A, 2000, "irq_handler_entry: irq=24 name=eth0 rx", 1), line(B, 2100, "local_timer_entry: vector=236"),
          line(B, 2200, "local_timer_exit: vector=236"), line(A, 3000, "irq_handler_exit: irq=24 ret=handled", 1),
          line(A, 5000, "softirq_exit: vec=3 [action=NET_RX]", 1))
    assert [(row["thread"], row["name"], row["parent"], row["self_ns"], json.loads(row["value"])) for row in items(*IMPORT)] == [
        ("CPU 0 interrupts", "timer", "", "100", {"number": 236, "tid": 200}),
        ("CPU 1 interrupts", "eth0 rx", "NET_RX", "1000", {"number": 24, "tid": 100}),
        ("CPU 1 interrupts", "NET_RX", "", "3000", {"number": 3, "tid": 100})]


def test_block_requests_belong_to_who_asked():
    write(line(A, 1000, "block_bio_queue: 8,16 WS 2048 + 8 [my app]"),
          line(B, 2000, "block_rq_issue: 8,16 WS 4096 () 2048 + 8 be,0,4 [kworker]"),
          line(B, 2500, "block_rq_issue: 259,0 RA 512 () 2048 + 1 [x]"),
          line(IDLE, 3000, "block_rq_complete: 8,16 WS () 2048 + 8 be,0,4 [0]"),
          line(IDLE, 4000, "block_rq_complete: 259,0 RA () 2048 + 1 [-5]"),
          line(B, 5000, "block_rq_issue: 8,16 FF 0 () 0 + 0 [x]"),
          line(IDLE, 6000, "block_rq_complete: 8,16 FF () 18446744073709551615 + 0 [0]"))
    assert spans("block") == [(2000, 3000, "write", A[0]), (2500, 4000, "read", B[0]), (5000, 6000, "flush", B[0])]
    assert json.loads(items(*IMPORT)[1]["value"]) == {"device": "259:0", "sector": 2048, "bytes": 512, "flags": "RA", "error": -5}


def test_systrace_markers():
    write(mark(500, A, "E"), mark(1000, A, "B|100|outer \"|\""), mark(1000, A, "B|100|inner"), mark(1500, B, "B|100|never ends"),
          mark(2000, A, "E|100"), mark(2500, A, "S|100|load|7"), mark(2600, A, "C|100|a|b|-2.5"), mark(3000, A, "E"),
          mark(3500, B, "F|100|load|7"), mark(4000, A, "Eat this"))
    assert spans("trace_marker") == [
        (1000, 2000, "inner", A[0]), (1000, 3000, 'outer "|"', A[0]), (1500, 4000, "never ends", B[0]),
        (2500, 3500, "load", A[0]), (2600, 2600, "a|b", A[0]), (4000, 4000, "Eat this", A[0])]
    rows = {row["name"]: row for row in items(*IMPORT)}
    assert (rows["a|b"]["value"], rows["never ends"]["open"], rows["never ends"]["pid"]) == ("-2.5", "1", "100")
    assert [event["name"] for event in chrome(*IMPORT) if event["ph"] == "X"][:2] == ['outer "|"', "inner"]


def test_nothing_is_drawn_across_lost_events():
    for loss in "CPU:0 [LOST 12 EVENTS]", "CPU:0 [12 EVENTS DROPPED]", "CPU:0 [LOST EVENTS]", "##### CPU 0 buffer started ####":
        write(*SCHEDULE[:2], loss, *SCHEDULE[4:])
        assert [span[:2] for span in spans("cpu", warning="buffer_size_kb")] == [(1000, 3000), (6000, 7000), (7000, 9000)]
        assert [span[:2] for span in spans("sched", warning="lost or overwrote")] == [(6000, 7000)]


def test_every_format_takes_an_import():
    write(*SCHEDULE, mark(9500, A, "C|100|level|3"), mark(9600, A, "<&>"))
    for name in "btf", "dot", "dgml", "qt":
        text = run("perfctr", "export", *IMPORT, "-f", name, "-o", "-").stdout
        assert "waiting for a CPU" in text
        if name in ("dgml", "qt"):
            ElementTree.fromstring(text)


def test_bad_input_is_explained():
    assert "No such file" in refusal()
    assert "Is a directory" in refusal("--import", ".")
    write("not a trace")
    assert "neither ftrace's text nor a trace.dat" in refusal()
    write("# tracer: nop")
    assert "no event" in refusal()
    write(mark(1, A, "x").replace("0.000000001", "12345"))
    assert "ticks of unknown length" in refusal()
    Path("ftrace.txt").write_bytes(b"\x17\x08\x44tracing6\0")
    assert "damaged" in refusal()
    write(*SCHEDULE[:3], "x" * 200000, line(A, 4100, "sched_switch: what"), *SCHEDULE[3:])
    assert len(spans("cpu", warning="made no sense: 2, from line 4 on")) == 4
    run("perfctr", "export", *IMPORT, "-o", "ftrace.txt", status=1)
    assert "prev_comm" in Path("ftrace.txt").read_text()


def test_standard_input():
    write(*SCHEDULE)
    piped = run("perfctr", "export", "--import", "-", "-f", "csv", "-o", "-", stdin=Path("ftrace.txt").read_bytes())
    assert piped.stdout == run("perfctr", "export", *IMPORT, "-f", "csv", "-o", "-").stdout


def naps():
    trace(PHASES)
    return [(("pool", int(row["tid"])), int(row["begin_ns"]), int(row["end_ns"])) for row in items() if row["name"] == "nap"]


def asleep(found, shift=0):
    return [each for task, begin, end in found
            for each in (switch(begin + 2000 + shift, task, "S", IDLE), switch(end - 2000 + shift, IDLE, "R", task))]


def test_events_land_on_the_traces_threads():
    found = naps()
    task, begin, end = found[0]
    write(clock("mono"), mark(begin + 100, task, "B|1|inside"), mark(begin + 200, task, "E"),
          mark(begin + 300, task, "B|1|across"), *asleep(found[:1]), mark(end + 1, task, "E"))
    events = {event["name"]: event for event in reversed(chrome(*IMPORT))}
    assert [events[name]["ph"] for name in ("inside", "across", "sleeping")] == ["X", "b", "b"]
    assert len({(events[name]["pid"], events[name]["tid"]) for name in ("nap", "inside", "across", "sleeping")}) == 1
    assert round(events["sleeping"]["ts"] * 1000) == begin + 2000
    assert not any(row["name"] == "nap" for row in items("-i", "none", *IMPORT))


def test_a_clock_without_a_name_is_put_to_the_test():
    found = naps()
    write(*asleep(found))
    assert len(spans("sched", warning="taken for mono, which the program's switches confirm to within 10")) == 5
    for shift in 300000, -300000, 10**10:
        write(*asleep(found, shift))
        assert "-C mono" in refusal(), shift
    write(mark(found[0][1], found[0][0], "hello"))
    assert spans("trace_marker", warning="no switch of the program's threads confirms")
    write(clock("mono"), mark(found[0][1], ("stranger", 1), "hello"))
    assert spans("trace_marker", warning="none of the program's threads")


def test_other_clocks_need_a_sync_marker():
    found = naps()
    task, begin, _ = found[0]
    for name in "local", "mono_raw", "tai", "counter":
        write(clock(name), *asleep(found))
        assert re.search(f"'{name}'.* -C mono", refusal())
    sync = f"trace_event_clock_sync: parent_ts={begin // 10**9}.{begin % 10**9:09}"
    write(clock("local"), mark(begin + 7 * 10**9, task, sync), *asleep(found, 7 * 10**9))
    assert spans("sched", warning="sync marker")[0][0] == begin + 2000


def test_an_import_follows_the_drift_of_a_long_run():
    trace("sh", "-c", f"sleep 1.1; exec {PHASES}")
    path = Path("perfctr.trace/drift")
    data = path.read_bytes()
    words = list(struct.unpack_from(f"={len(data) // 8 - 3}Q", data, 24))
    start, points = words[2], list(zip(words[5::2], words[6::2]))
    assert len(points) >= 2 and all(abs(mono - own) < (mono - start) / 1000 for mono, own in points)
    nap = next(row for row in items() if row["name"] == "nap")
    # As if NTP had made the clock run 1% slow from the start.
    words[5::2], checksum = [start + (own - start) * 99 // 100 for _, own in points], 0
    for word in words:
        checksum = ((checksum << 29 | checksum >> 35) + word + 1) * 0x9e3779b97f4a7c15 % 2**64
    path.write_bytes(data[:16] + struct.pack(f"={len(words) + 1}Q", checksum, *words))
    begin = int(nap["begin_ns"])
    write(clock("mono"), mark(start + (begin - start) * 99 // 100, ("pool", int(nap["tid"])), "now"))
    assert abs(spans("trace_marker")[0][0] - begin) < 5
    path.write_bytes(data[:-1])
    assert spans("trace_marker", warning="drift is damaged")
    trace(PHASES)


run_tests(globals())
