#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""perfctr report, on files whose every sample is known."""
import csv
import json
import os
import random
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from perfdata import Program, comm, fork, lost_samples, mapping, output, record, sample, throttle, write

sys.path.append(os.path.dirname(sys.path[0]))
from tap import Skip, run_tests

TESTS = os.environ["BUILD"] + "/tests/sampling/"
WORK, PLUGIN = Program(TESTS + "workload"), Program(TESTS + "plugin.so")
BASE = 0x5500000000
HEAVY, LIGHT, SPLIT, MAIN = (BASE + WORK[name] + 8 for name in ("heavy", "light", "split", "main"))
CHURN = "plugin::box<long>::churn(long)"
START = [comm(1, 10, 10, "work", True), mapping(2, 10, BASE, WORK.path, WORK.build_id)]
SPLIT_RECORDS = START + [
    sample(10 + i, 10, 10, [HEAVY if i % 4 else LIGHT, SPLIT, MAIN], 1000) for i in range(40)
]
SVG = "{http://www.w3.org/2000/svg}"


def report(*options, status=0):
    done = subprocess.run(["perfctr", "report", *options], capture_output=True, text=True, timeout=60)
    assert status is None or done.returncode == status, done
    return done


def rows(*options):
    return json.loads(report("-f", "json", *options).stdout)["events"][0]["rows"]


def samples_by(key, *options):
    return {row[key]: row["samples"] for row in rows(*options) if row["samples"]}


def test_shares_agree_with_perf():
    write("perf.data", SPLIT_RECORDS)
    theirs = output("perf", "report", "--stdio", "--no-children", "-g", "none", "-s", "sym")
    ours = report().stdout
    for share, name in ("75.00", "heavy"), ("25.00", "light"):
        assert re.search(rf"{share}% .* {name}\b", theirs), theirs
        assert re.search(rf"^ {share}% .* {name}$", ours, re.M), ours


def test_shares_go_by_period_and_not_by_samples():
    write("perf.data", START + [sample(5, 10, 10, [HEAVY], 9), sample(6, 10, 10, [LIGHT], 1)])
    assert [(row["function"], row["self_percent"]) for row in rows()] == [("heavy", 90), ("light", 10)]


def test_recursion_counts_once_in_the_total():
    write("perf.data", START + [sample(5, 10, 10, [HEAVY, SPLIT, SPLIT, SPLIT]), sample(6, 10, 10, [LIGHT])])
    assert {row["function"]: row["total_percent"] for row in rows()} == {"heavy": 50, "light": 50, "split": 50}


def test_return_address_belongs_to_the_call_before_it():
    write("perf.data", START + [sample(5, 10, 10, [MAIN, BASE + WORK["light"]])])
    assert report("-f", "folded").stdout == "work;heavy;main 1\n"


def test_lines_agree_with_addr2line():
    offsets = range(WORK["heavy"], WORK["split"] + 64, 4)
    write("perf.data", START + [sample(5, 10, 10, [BASE + offset]) for offset in offsets])
    expected = re.findall(r"spin\.c:(\d+)", output("addr2line", "-e", WORK.path, *map(hex, offsets)))
    assert samples_by("line", "-s", "line") == {int(line): expected.count(line) for line in expected}


def test_cxx_names_are_demangled():
    write("perf.data", [mapping(1, 10, BASE, PLUGIN.path), sample(5, 10, 10, [BASE + PLUGIN[CHURN]])])
    assert samples_by("function") == {CHURN: 1}


def test_shortest_alias_names_a_function():
    write("perf.data", [mapping(1, 10, BASE, PLUGIN.path), sample(5, 10, 10, [BASE + PLUGIN["old_run_plugin"]])])
    assert samples_by("function") == {"run_plugin": 1}


def test_every_option_in_the_help_is_in_the_manual():
    for name in "record", "report":
        manual = Path(sys.path[0], f"../../man/perfctr-{name}.1").read_text().replace("\\-", "-")
        options = set(re.findall(r" (--[a-z-]+)", output("perfctr", name, "--help")))
        assert {option for option in options if option not in manual} == {"--help"}


def test_sample_sees_the_mappings_of_its_own_time_in_any_order():
    records = START + [
        sample(5, 10, 10, [HEAVY]),
        fork(6, 11, 11, 10),
        mapping(7, 10, BASE, PLUGIN.path),
        sample(8, 10, 10, [HEAVY]),
        sample(9, 11, 11, [HEAVY]),
        comm(10, 11, 11, "other", True),
        sample(11, 11, 11, [HEAVY]),
    ]
    for order in records, records[::-1]:
        write("perf.data", order)
        assert samples_by("module", "-s", "module") == {WORK.path: 2, PLUGIN.path: 1, "[unknown]": 1}


def test_thread_inherits_its_name_until_it_takes_one():
    write("perf.data", START + [
        fork(3, 10, 11, 10), fork(3, 10, 12, 10), sample(4, 10, 11, [HEAVY]), sample(4, 10, 12, [HEAVY]),
        comm(5, 10, 12, "named"), sample(6, 10, 12, [HEAVY])])
    assert [(row["tid"], row["thread"], row["samples"]) for row in rows("-s", "thread")] == [
        (12, "named", 2), (11, "work", 1)]


def test_events_are_reported_apart():
    write("perf.data", START + [sample(5, 10, 10, [HEAVY]), sample(6, 10, 10, [LIGHT], event=2)], ("one", "two"))
    table = csv.DictReader(report("-f", "csv").stdout.splitlines())
    assert [(row["event"], row["function"], row["self_percent"], row["version"]) for row in table] == [
        ("one", "heavy", "100.00", "1"), ("two", "light", "100.00", "1")]
    assert report("-f", "folded", "-e", "TWO").stdout == "work;light 1\n"
    assert "choose from one, two" in report("-e", "three", status=1).stderr


def test_folded_stacks_carry_their_weight():
    write("perf.data", SPLIT_RECORDS)
    assert report("-f", "folded").stdout == "work;main;split;heavy 30000\nwork;main;split;light 10000\n"


def test_flame_graph_stacks_frames_by_their_share():
    write("perf.data", SPLIT_RECORDS)
    graph = report("-f", "svg").stdout
    frames = {frame.find(SVG + "text").text: frame.attrib for frame in ElementTree.fromstring(graph).find(SVG + "svg")}
    assert [frames[name][key] for name in ("heavy", "light") for key in ("x", "width")] == [
        "0.0000%", "75.0000%", "75.0000%", "25.0000%"]
    assert int(frames["heavy"]["y"]) < int(frames["split"]["y"]) < int(frames["all"]["y"])
    assert "href" not in graph and graph.count("http") == 1


def test_names_stay_text_in_every_format():
    name = '<b>&"a,b;\n]]>'
    write("perf.data", START + [comm(3, 10, 10, name.encode() + b"\xff"), sample(5, 10, 10, [HEAVY])])
    name += "\ufffd"
    assert rows("-s", "thread")[0]["thread"] == name
    assert next(csv.DictReader(report("-f", "csv", "-s", "thread").stdout.splitlines(True)))["thread"] == name
    assert name in [text.text for text in ElementTree.fromstring(report("-f", "svg").stdout).iter(SVG + "text")]
    assert report("-f", "folded").stdout == '<b>&"a,b:?]]>\ufffd;heavy 1\n'


def test_recording_without_samples_is_valid_in_every_format():
    write("perf.data", START)
    assert rows() == [] and report("-f", "folded").stdout == ""
    assert "0 samples" in report().stdout
    ElementTree.fromstring(report("-f", "svg").stdout)


def test_full_disk_fails_every_format():
    write("perf.data", SPLIT_RECORDS)
    for format in "text", "csv", "json", "folded", "svg":
        done = subprocess.run(f"perfctr report -f {format} >/dev/full", shell=True, capture_output=True, text=True)
        assert done.returncode == 1 and "No space" in done.stderr, done


def test_top_limits_the_rows():
    write("perf.data", SPLIT_RECORDS)
    assert [row["function"] for row in rows("-n", "1")] == ["heavy"]
    assert "(3 more)" in report("-n", "1").stdout


def test_losses_are_reported():
    write("perf.data", SPLIT_RECORDS + [lost_samples(7), lost_samples(4), throttle(), throttle()])
    warnings = report().stderr
    assert "11 samples of cpu-clock were lost" in warnings and "throttled cpu-clock 2 times" in warnings


def test_another_build_gives_no_names():
    write("perf.data", [mapping(1, 10, BASE, WORK.path, PLUGIN.build_id), sample(5, 10, 10, [HEAVY])])
    assert samples_by("function") == {"[unknown]": 1}
    assert "has been rebuilt" in report().stderr


def test_newer_file_without_a_build_id_gives_no_names():
    shutil.copy(WORK.path, "program")
    write("perf.data", [mapping(1, 10, BASE, os.path.abspath("program")), sample(5, 10, 10, [HEAVY])])
    assert samples_by("function") == {"heavy": 1}
    os.utime("perf.data", (1, 1))
    assert samples_by("function") == {"[unknown]": 1}
    assert "has changed since" in report().stderr


def test_truncated_file_says_so_and_gives_what_is_left():
    _, end = write("perf.data", SPLIT_RECORDS)
    whole = Path("perf.data").read_bytes()
    for size in range(1, len(whole), 37):
        Path("cut").write_bytes(whole[:size])
        assert "cut is truncated" in report("-i", "cut", status=1).stderr, size
    Path("cut").write_bytes(whole[:end - 1])
    assert "39 samples" in report("-i", "cut", status=1).stdout


def test_damaged_record_is_located():
    start, _ = write("perf.data", SPLIT_RECORDS[:5] + [bytes(8)] + SPLIT_RECORDS[5:])
    message = f"damaged at byte {start + len(b''.join(SPLIT_RECORDS[:5]))}; this covers only the 3 samples"
    assert message in report(status=1).stderr


def test_foreign_files_are_refused_with_the_reason():
    for content, reason in [
        (b"", "is empty"),
        (b"hi\n", "is not a perf.data file"),
        (Path(WORK.path).read_bytes(), "is not a perf.data file"),
        (b"2ELIFREP" + bytes(200), "other byte order"),
        (b"PERFILE2" + (16).to_bytes(8, sys.byteorder) + bytes(200), "makes no sense"),
        (b"PERFILE2" + bytes(200), "header makes no sense"),
    ]:
        Path("perf.data").write_bytes(content)
        done = report(status=1)
        assert reason in done.stderr and not done.stdout, done
    write("perf.data", [record(71, 0, bytes(8))])
    assert "hardware trace" in report(status=1).stderr
    assert "cannot read absent: No such file" in report("-i", "absent", status=1).stderr
    os.mkfifo("fifo")
    assert "not a regular file" in report("-i", "fifo", status=1).stderr


def test_corruption_never_crashes():
    write("perf.data", [fork(3, 10, 10, 11), fork(3, 11, 11, 10), lost_samples(1)] + SPLIT_RECORDS[:5], ("a", "b"))
    whole, chance = Path("perf.data").read_bytes(), random.Random(1)
    for _ in range(100):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(8, len(data))] = chance.choice((0, 1, 0x80, 0xFF, chance.randrange(256)))
        Path("perf.data").write_bytes(data)
        done = subprocess.run(["perfctr", "report", "-f", chance.choice(("text", "svg"))], capture_output=True, timeout=60)
        assert done.returncode in (0, 1) and b"Sanitizer" not in done.stderr, done


def test_headers_cannot_ask_for_more_than_the_file_holds():
    def refusal(*changes):
        write("perf.data", SPLIT_RECORDS * 100, ("a", "b"))
        with open("perf.data", "r+b") as file:
            for offset, *words in changes:
                file.seek(offset)
                file.write(struct.pack(f"={len(words)}Q", *words))
        return report(status=1).stderr

    attrs_size, features, second_id = 32, 72, 112
    assert "more than 4096 events" in refusal((attrs_size, 128 * 4097))
    assert "header makes no sense" in refusal((second_id, 1))
    _, end = write("perf.data", SPLIT_RECORDS * 100, ("a", "b"))
    assert "is truncated" in refusal((features, *[2**64 - 1] * 4), (end, *[0, end] * 256))


def test_deepest_stack_is_reported_in_every_format():
    write("perf.data", START + [sample(5, 10, 10, [HEAVY] + [SPLIT, MAIN] * 4090)])
    assert report("-f", "folded").stdout.count(";") == 8181
    assert report("-f", "svg").stdout.count("<title>") == 8183
    assert samples_by("function") == {"heavy": 1}


def test_memory_does_not_grow_with_the_samples():
    if os.environ.get("SANITIZE"):
        raise Skip("ASan reserves more than the limit")
    # The samples alone take 176 MB.
    write("perf.data", START + [b"".join(SPLIT_RECORDS[2:]) * 500] * 100)
    assert "2000000 samples" in output("prlimit", f"--data={16 << 20}", "perfctr", "report")


run_tests(globals())
