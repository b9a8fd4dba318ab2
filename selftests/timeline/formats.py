#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""What can be said of the files for Perfetto without Perfetto; viewer.py has the rest."""
import os
from pathlib import Path

from timelines import ARROWS, NATIVE, chrome, run, run_tests, trace


def test_each_arrow_follows_what_it_binds_to():
    trace(ARROWS, "threads")
    arrows, last = {}, None
    for event in chrome():
        if event["ph"] in "sf":
            assert last["ph"] in "Xi" and (last["tid"], last["ts"]) == (event["tid"], event["ts"])
            arrows.setdefault(event["id"], {})[event["ph"]] = last["name"]
        else:
            last = event
    assert sorted((ends["s"], ends["f"]) for ends in arrows.values()) == [
        ("parent", "child"), ("parent", "mark"), ("parent", "span"), ("span", "other span")]


def test_parents_come_before_children_that_begin_with_them():
    trace(ARROWS, "ties")
    assert [event["name"] for event in chrome() if event["ph"] == "X" and event["ts"] == 1] == ["outer", "middle", "inner"]


def test_perfetto_is_small_private_and_replaces_only_its_own():
    trace(NATIVE, "many", 10000)
    for name in "a.json", "a.pftrace", "a.pftrace":
        run("perfctr", "export", "-o", name)
    assert 10000 < os.path.getsize("a.pftrace") < os.path.getsize("a.json") / 3
    assert os.stat("a.pftrace").st_mode & 0o777 == 0o600
    Path("b.pftrace").write_bytes(b"\n\0another program's")
    run("perfctr", "export", "-o", "b.pftrace", status=1)
    assert "No space" in run("perfctr", "export", "-f", "perfetto", "-o", "/dev/full", status=1).stderr


run_tests(globals())
