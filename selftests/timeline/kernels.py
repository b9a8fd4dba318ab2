#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""What ftrace and trace-cmd really write, beside a traced program, on the oldest and newest kernel."""
import os
import subprocess
from pathlib import Path

from timelines import HERE, items, run, run_tests, select

ENVIRONMENT = dict(os.environ)
THREAD = "my pool-7 [x]"


def record(kernel):
    subprocess.run([HERE / "../vm/run", "--arch", "x86_64", "--cpus", "2", "--kernel", kernel, "--with", "trace-cmd",
                    "--collect", Path.cwd(), "--", "sh", "/opt/perfctr/tests/timeline/data/record"],
                   env=ENVIRONMENT, check=True, capture_output=True)


def check_import(options, warning):
    rows = items(*options, warning=warning)

    def spans(*names):
        return sorted((int(row["begin_ns"]), int(row["end_ns"])) for row in rows
                      if row["name"].startswith(names) and row["thread"] == THREAD)

    # Each marker was written within a region that does nothing else.
    marks = sorted([ns for step in spans("step") for ns in step] + [ns for ns, _ in spans("level")])
    assert len(marks) == 15
    for ns, (begin, end) in zip(marks, spans("write"), strict=True):
        assert begin - 10000 <= ns <= end + 10000, (options, ns, begin, end)
    assert min(end - begin for begin, end in spans("write")) < 20000
    for begin, end in spans("nap"):
        assert any(begin < low and high < end and high - low > 19.9e6 for low, high in spans("sleeping")), options
    assert len(spans("wake-up")) >= 5 and len(spans("waiting")) >= 5
    assert {("irq", "timer"), ("irq", "ttyS0"), ("softirq", "RCU"), ("cpu", THREAD)} <= {(row["domain"], row["name"]) for row in rows}


def check_recordings():
    check_import(["recorded.trace", "--import", "recorded.dat"], None)
    check_import(["mono.trace", "--import", "version6.dat"], None)
    for name in "mono.dat", "recorded.dat", "version6.dat":
        Path("cut.dat").write_bytes(Path(name).read_bytes()[:-5000])
        assert "damaged" in run("perfctr", "export", "--import", "cut.dat", "-o", "cut.json", status=1).stderr
    for clock in "mono", "x86-tsc":
        for ending in "named", "dat", "txt", "report":
            check_import([f"{clock}.trace", "--import", f"{clock}.{ending}"],
                         f"taken for {clock}, which" if ending in ("txt", "report") else None)
    for ending in "named", "dat", "txt", "report":
        assert "-C mono" in run("perfctr", "export", "local.trace", "--import", f"local.{ending}", "-o", "-", status=1).stderr
        assert sum(row["name"].startswith("step") for row in items("--import", f"local.{ending}")) == 5
    for name in "a.json", "a.pftrace":
        run("perfctr", "export", "mono.trace", "--import", "mono.dat", "-o", name)
        steps, sleeps = select(name, "ts FROM slice WHERE name GLOB 'step *'", f"""
            dur FROM thread_state JOIN thread USING (utid) WHERE name = '{THREAD}' AND state = 'S' AND dur > 19.9e6""")
        assert len(steps) == 5
    assert len(sleeps) == 5


def test_oldest():
    record("5.10")
    check_recordings()


def test_newest():
    record("latest")
    check_recordings()


if __name__ == "__main__":
    run_tests(globals())
