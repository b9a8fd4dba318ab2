#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Trees, keys, filters, annotate and diff, on files whose every sample is known."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

from made_up import (
    BASE, BUILD, HEAVY, HERE, LIGHT, WORK, Program, at, mapping, output, perfctr, rows, run_tests, sample, split, write,
)  # fmt: skip

SCENE = Program(BUILD + "/tests/stacks/scene")


def tree(*options):
    found = rows(*options)
    for row in found:
        row["path"] = (found[row["parent"]]["path"] + "/" if "parent" in row else "") + row["function"]
    return {row["path"]: row["total_percent"] for row in found}


def counts(*options):
    return {row["function"]: row["samples"] for row in rows(*options) if row["samples"]}


def test_callers_and_callees_are_trees():
    split()
    assert tree("--callees") == {
        "main": 100, "main/split": 80, "main/split/heavy": 60, "main/split/light": 20, "main/light": 20,
    }  # fmt: skip
    assert tree("--callees", "split") == {"split": 100, "split/heavy": 75, "split/light": 25}
    assert tree("--callers=light") == {"light": 100, "light/split": 50, "light/split/main": 50, "light/main": 50}
    assert tree("--callers", "perf.data", "-n", "1") == {"heavy": 60, "heavy/split": 60, "heavy/split/main": 60}
    assert re.search(r"60.00% +60.00% +workload {6}heavy$", perfctr("report", "--callees"), re.M)
    assert "light" not in perfctr("report", "--callees", "--percent-limit", "21")


def test_keys_combine():
    split()
    assert [(r["thread"], r["cpu"], r["function"], r["samples"]) for r in rows("-s", "comm,cpu,symbol")[:3]] == [
        ("work", 0, "heavy", 300), ("work", 0, "light", 100), ("helper", 1, "light", 100),
    ]  # fmt: skip
    assert [(row["tid"], row["samples"]) for row in rows("-s", "PID, dso")] == [(10, 400), (11, 100)]


def test_filters_choose_samples():
    split()
    for options, wanted in [
        (["-S", "spl*"], {"heavy": 300, "light": 100}),
        (["--dsos", "workload,other", "--comms", "helper"], {"light": 100}),
        (["--tid", "11"], {"light": 100}),
        (["--cpu", "0", "--pid", "10"], {"heavy": 300, "light": 100}),
        (["--time", "290ms,0.3095"], {"heavy": 10, "light": 10}),
        (["--time", "1000.2895,1000.3095"], {"heavy": 10, "light": 10}),
        (["--time", "0%-10%"], {"heavy": 50}),
        (["--time", "0.4,"], {"light": 100}),
        (["--dsos", "libc.so.6"], {}),
    ]:
        assert counts(*options) == wanted, options
    assert counts("-S", "heavy") == {"heavy": 300}
    assert [row["samples"] for row in rows("-S", "split", "-s", "module")] == [400]
    for time in "2,1", "1", "soon,", "10%,2":
        assert "--time takes" in perfctr("report", "--time", time, status=2)


def test_inputs_are_merged():
    split("a")
    split("b", heavy=900)
    heavy = rows("a", "-i", "b")[0]
    assert (heavy["samples"], heavy["rank_min"], heavy["rank_max"], heavy["max_rank"]) == (1200, 3e8, 9e8, 1)
    assert "of one kind" in perfctr("report", "a", str(HERE.parent / "regions/data/version-1"), status=2)


def test_diff_shows_what_moved():
    split("perf.data.old")
    split(heavy=150, light=105)
    found = json.loads(perfctr("diff", "-j"))["rows"]
    assert [(r["name"], r["change"], r["change_percent"], r["verdict"]) for r in found] == [
        ("heavy", -15e7, -30, "less"), ("light", 5e6, 1, ""),
    ]  # fmt: skip
    frames = ElementTree.fromstring(perfctr("diff", "-f", "svg")).findall("{*}svg/{*}svg")
    red, _, blue = bytes.fromhex(
        next(f for f in frames if f.find("{*}text").text == "heavy").find("{*}rect").get("fill")[1:]
    )
    assert blue > red


def test_diff_takes_traces():
    old, new = (str(HERE.parent / f"regions/data/version-{version}") for version in (1, 2))
    found = json.loads(perfctr("diff", "-j", old, new))
    for side, path in ("a", old), ("b", new):
        regions = json.loads(perfctr("report", "-j", path))["regions"]
        assert sum(row[side] for row in found["rows"]) == sum(region["self_ns"] for region in regions) > 0
    assert "has no event 'x'" in perfctr("diff", "-e", "x", old, new, status=1)


def test_annotate_agrees_with_objdump():
    listing = output("objdump", "-dC", "--no-show-raw-insn", "--disassemble=inlining()", SCENE.path)
    addresses = re.findall(r"^ +([0-9a-f]+):\t(\w+)", listing, re.M)
    hot = next(int(address, 16) for address, name in addresses if name == "nop")
    at(SCENE, [hot] * 3 + [SCENE["inlining()"], SCENE["left()"]])
    found = json.loads(perfctr("annotate", "-j", "inlining"))
    instructions = found["functions"][0]["instructions"]
    assert [row["address"] for row in instructions] == [address for address, _ in addresses]
    assert {row["address"]: row["percent"] for row in instructions}[f"{hot:x}"] == 75
    assert [row["text"].strip() for row in found["lines"] if row["samples"]] == ["in_between();"]
    assert re.search(r"75.00% +scene.cc:\d+ .*// the hot line", perfctr("annotate", "innermost"))
    assert "<nearest>" in perfctr("annotate", "left", "perf.data")
    assert "did you mean 'left'" in perfctr("annotate", "lefft", status=1)


def test_firefox_gets_each_sample_on_its_thread():
    split()
    threads = json.loads(perfctr("report", "-f", "firefox"))["threads"]

    def stack(thread, index):
        prefix, frame = thread["stackTable"]["data"][index]
        name = thread["stringTable"][thread["frameTable"]["data"][frame][0]]
        assert prefix is None or prefix < index
        return ([] if prefix is None else stack(thread, prefix)) + [name]

    assert [(t["name"], t["tid"], len(t["samples"]["data"])) for t in threads] == [("work", 10, 400), ("helper", 11, 100)]
    index, time, _ = threads[0]["samples"]["data"][299]
    assert (stack(threads[0], index), time) == ([f"{n} (in workload)" for n in ("main", "split", "heavy")], 299)


def test_firefox_gets_samples_in_proportion_to_their_periods():
    start = [mapping(1, 10, BASE, WORK.path, WORK.build_id)]
    write("perf.data", start + [sample(5 + i, 10, 10, [(HEAVY, LIGHT)[i // 50]], (3, 1)[i // 50]) for i in range(100)])
    thread = json.loads(perfctr("report", "-f", "firefox"))["threads"][0]
    assert sorted(Counter(stack for stack, _, _ in thread["samples"]["data"]).values()) == [25, 75]


run_tests(globals())
