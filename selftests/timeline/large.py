#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Ten million lines in 200 MB, though names never repeat and requests never complete."""
import os

from timelines import SANITIZED, Skip, line, mark, run, run_tests, switch, wake


def test_ten_million_lines():
    if SANITIZED:
        raise Skip("ASan needs memory of its own")
    with open("ftrace.txt", "w") as file:
        for turn in range(2 * 10**6):
            ns, a, b = turn * 5000, ("a", 1 + turn % 20000), ("b", 1 + (turn + 1) % 20000)
            print(mark(ns, a, f"B|1|frame {turn}"), line(a, ns + 1000, f"block_rq_issue: 8,0 R 512 () {turn} + 1 [a]"),
                  wake(ns + 2000, a, b), mark(ns + 3000, a, "E"), switch(ns + 4000, a, "S", b), sep="\n", file=file)
    for name in "chrome", "perfetto":
        done = run("time", "-f", "%U %S %M", "perfctr", "export", "--import", "ftrace.txt", "-f", name, "-o", os.devnull)
        user, system, kilobytes = map(float, done.stderr.split()[-3:])
        print(f"# {name}: {user + system:.1f} s, {kilobytes / 1024:.0f} MB")
        assert kilobytes < 200000 and "too many open" in done.stderr


run_tests(globals())
