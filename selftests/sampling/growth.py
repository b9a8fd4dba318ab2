#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""What grows with the work: the history of mappings, and the copies in ~/.debug."""
import ctypes
import json
import os
import random
import sys
from collections import Counter
from pathlib import Path

from perfdata import Program, comm, fork, mapping, output, sample, write

sys.path.append(os.path.dirname(sys.path[0]))
from tap import Skip, run_tests

WORK = Program(os.environ["BUILD"] + "/tests/sampling/workload")
BASE, MEGABYTE = 0x5500000000, 1 << 20
START = [comm(1, 10, 10, "work", True), mapping(2, 10, BASE, WORK.path, WORK.build_id)]
HEAVY = BASE + WORK["heavy"] + 8


def samples_by(key):
    """A linear report needs a hundredth of this CPU time, and a quadratic one ten times as much."""
    report = output("prlimit", "--cpu=20", "perfctr", "report", "-f", "json", "-s", key)
    counts = Counter()
    for row in json.loads(report)["events"][0]["rows"]:
        counts[row[key]] += row["samples"]
    return counts


def test_overlapping_mappings_resolve_as_a_plain_search_does():
    chance, spaces, records, expected = random.Random(1), {10: []}, [], Counter()
    for time in range(1, 6000):
        pid, address, action = chance.choice(list(spaces)), BASE + 4096 * chance.randrange(2000), chance.random()
        if action < 0.01:
            spaces[time + 10] = list(spaces[pid])
            records.append(fork(time, time + 10, time + 10, pid))
        elif action < 0.015:
            spaces[pid] = []
            records.append(comm(time, pid, pid, "other", True))
        elif action < 0.3:
            spaces[pid].append((address, f"[{time}]"))
            records.append(mapping(time, pid, *spaces[pid][-1]))
        else:
            address -= chance.randrange(2)
            names = [name for start, name in spaces[pid] if 0 <= address - start < MEGABYTE]
            expected[names[-1] if names else "[unknown]"] += 1
            records.append(sample(time, pid, pid, [address]))
    chance.shuffle(records)
    write("perf.data", records)
    assert samples_by("module") == expected


def test_report_keeps_up_with_many_mappings():
    write("perf.data", START + [
        mapping(10 + 2 * i, 10, 2 * BASE + 4096 * i, "//anon") + sample(11 + 2 * i, 10, 10, [HEAVY])
        for i in range(200_000)])
    assert samples_by("function") == {"heavy": 200_000}


def test_report_keeps_up_with_a_long_line_of_forks():
    write("perf.data", START + [fork(i, i + 1, i + 1, i) + sample(i, i + 1, i + 1, [HEAVY]) for i in range(10, 50_010)])
    assert samples_by("function") == {"heavy": 50_000}
    assert samples_by("thread") == {"work": 50_000}


def kept_name(build_id):
    return Path(".debug/.build-id", build_id[:2], build_id[2:], "elf")


def keep(number, megabytes):
    """Keeps another build of the workload, of that size, from a process of its own."""
    build_id = f"{number:040x}"
    image = Path(WORK.path).read_bytes().replace(bytes.fromhex(WORK.build_id), bytes.fromhex(build_id))
    Path("program").write_bytes(image.ljust(megabytes * MEGABYTE, b"\0"))
    if not os.fork():
        library = ctypes.CDLL(os.environ["BUILD"] + "/lib/libperfctr-profile.so.1")
        os._exit(-library.perfctr_symbols_keep(b"program", build_id.encode()))
    return os.wait()[1] == 0


def test_copies_are_bounded_and_only_ours_go():
    if os.environ.get("SANITIZE"):
        raise Skip("Python cannot load a library that needs ASan")
    os.environ["PERFCTR_KEEP_MB"] = "4"
    foreign = kept_name("ab" * 20)
    foreign.parent.mkdir(parents=True)
    foreign.write_bytes(bytes(5 * MEGABYTE))
    os.utime(foreign, (1, 1))
    for number in range(1, 5):
        assert keep(number, 1)
        os.utime(f"{kept_name(f'{number:040x}')}.perfctr", (number, number))
    neighbour = kept_name(f"{2:040x}").with_name("debug")
    neighbour.touch()
    assert keep(1, 1) and keep(5, 2) and not keep(6, 5)
    assert [number for number in range(1, 7) if kept_name(f"{number:040x}").exists()] == [1, 4, 5]
    assert foreign.exists() and neighbour.exists() and not kept_name(f"{3:040x}").parent.exists()


run_tests(globals())
