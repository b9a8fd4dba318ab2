#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""perfctr report and export: each format, an old trace, and damaged ones."""
import re
import shutil
import struct
from xml.etree import ElementTree

from support import *

# From the exact guest: "native nested 2", then "itt values" and "itt relations".
VERSION_1 = HERE / "data/version-1"
# Likewise: "native works_outside 10000000".
VERSION_2 = HERE / "data/version-2"
# Likewise, with --switches and -e none: "phases naps".
SWITCHES = HERE / "data/switches"
NAMES = ['say "hi"', "a,b", "<T> & </name>", "{x|y}", "back\\slash\\", "naïve 日本語 😀", "%s%n", "it's", "&amp;"]
AWKWARD = b"two\nlines\0bell\a\0bad \xff\xc3\0=1+1\0"
THREAD_HEADER = 152
CHUNK_HEADER = 296


def trace_names():
    trace(NATIVE, "names", stdin="\0".join(NAMES).encode() + b"\0" + AWKWARD)


def xml(format, *options):
    text = export(format, *options)
    run("xmllint", "--noout", "-", stdin=text.encode())
    return ElementTree.fromstring(text)


def drawn(*options):
    svg = ElementTree.fromstring(run("dot", "-Tsvg", stdin=export("dot", *options).encode()).stdout)
    return [text.text for text in svg.findall(".//{*}text")]


def test_version_1_is_reported_with_counts_and_metrics():
    found = [row for row in rows("-i", VERSION_1, "-m", "ipc", "-m", "twice=2*instructions") if row["domain"] == "default"]
    assert len(found) == 4
    for row in found:
        total, own = map(int, row["name"].split())
        assert abs(int(row["instructions"]) - 2 * total) <= 100 and abs(int(row["self_instructions"]) - 2 * own) <= 100
        assert abs(float(row["twice"]) / total - 4) < 0.1 and float(row["ipc"]) == 1 and row["status"] == "exact"
    assert re.search(r"each region: .*, \d+ instructions, \d+ cycles", output("report", "-i", VERSION_1))


def test_json_has_the_rows_of_csv_as_a_tree():
    for options in [], ["--threads"]:
        options += "-i", VERSION_1, "-m", "twice=2*instructions"
        regions = json.loads(output("report", "-f", "json", *options))["regions"]
        assert any("parent" in region for region in regions)
        for region, row in zip(regions, rows(*options), strict=True):
            assert all(str(region.get(field, "")) == row[field] for field in ("path", "tid", "calls", "ns", "self_ns"))
            above = regions[region["parent"]]["path"] + "/" if "parent" in region else ""
            assert region["path"] == above + region["name"]
            instructions = only(region["events"], name="instructions")
            assert [instructions["value"], instructions["self"]] == [
                int(row[field]) if row[field] else None for field in ("instructions", "self_instructions")]
            assert only(region["metrics"], name="twice")["value"] == (float(row["twice"]) if row["twice"] else None)


def test_json_has_what_text_has_below_the_tree():
    trace(NATIVE, "values")
    report = json.loads(output("report", "-f", "json"))
    assert (report["version"], report["complete"], report["modes"]) == (1, True, "user+kernel")
    assert [only(report["counters"], name="queue")[field] for field in ("times", "min", "mean", "max")] == [3, 0, 1.5, 3]
    assert only(report["measuring_cost"], name="ns")["per_region"] > 0


def test_nan_is_left_out_of_a_counters_least_mean_and_most():
    trace(NATIVE, "no_numbers")
    counters = json.loads(output("report", "-f", "json"))["counters"]
    assert [[counter[field] for field in ("name", "times", "min", "mean", "max")] for counter in counters] == [
        ["some", 4, 1, 2, 3], ["none", 1, None, None, None]]


def test_counts_are_arguments_of_slices():
    slices = [event["args"] for event in chrome("-i", VERSION_1) if event["name"] == "1100000 99000"]
    assert [(round(args["instructions"], -2), round(args["self"]["cycles"], -2)) for args in slices] == [(1100000, 99000)] * 2
    assert round(int(next(i for i in items("-i", VERSION_1) if i["name"] == "1000 1000")["instructions"]), -2) == 1000


def test_names_survive_in_json():
    trace_names()
    slices = [event for event in chrome() if event["ph"] == "X"]
    assert [event["name"] for event in slices] == NAMES + ["two\nlines", "bell\a", "bad \ufffd\ufffd", "=1+1"]
    assert all(event["args"]["data"] == {event["cat"]: event["name"]} for event in slices)


def test_names_survive_in_csv_and_are_no_formulas():
    trace_names()
    for found in items(), rows():
        assert {row["name"] for row in found} == {*NAMES, "two\nlines", "bell\a", "bad \ufffd\ufffd", "'=1+1"}
        assert all(row["version"] == "1" and None not in row for row in found)


def test_names_survive_in_xml():
    trace_names()
    expected = {*NAMES, "two\nlines", "bell\ufffd"}
    assert expected < {node.get("Label") for node in xml("dgml").findall(".//{*}Node")}
    assert expected < {name.text for name in xml("qt").iter("displayname")}


def test_names_survive_in_dot():
    trace_names()
    assert {*NAMES, "two?lines"} < set(drawn())


def test_names_are_replaced_in_btf_and_on_a_terminal():
    trace_names()
    targets = {line.split(",")[4] for line in export("btf").split("\n")[4:-1]}
    assert {"a;b.a;b", "two?lines.two?lines", 'say "hi".say "hi"'} < targets
    assert "  bell?\n" in output("report")


def test_btf_is_in_order_and_paired():
    trace(ITT, "times")
    for source in TRACE, VERSION_1:
        text = export("btf", "-i", source).splitlines()
        lines = [line.split(",") for line in text if line[0] != "#"]
        assert text[0] == "#version 2.1.3" and "#timeScale ns" in text and all(len(line) in (7, 8) for line in lines)
        assert lines == sorted(lines, key=lambda line: int(line[0]))
        started = {}
        for time, *key, event in (line[:7] for line in lines if line[3] == "R"):
            started[tuple(key)] = int(time) - (started[tuple(key)] if event == "terminate" else 0)
        assert sorted(started.values()) == sorted(
            int(item["end_ns"]) - int(item["begin_ns"]) for item in items("-i", source) if item["ns"] != "0" or item["kind"] in ("task", "overlapped"))


def test_graphs_have_each_edge_once():
    graph = xml("dgml", "-i", VERSION_1)
    label = {node.get("Id"): node.get("Label") for node in graph.findall(".//{*}Node")}
    links = [(label[link.get("Source")], link.get("Label", link.get("Category")), label[link.get("Target")])
             for link in graph.findall(".//{*}Link")]
    for link in ("1100000 99000", "calls", "1000 1000"), ("consume", "dependent on", "produce"), ("app", "Contains", "work"):
        assert links.count(link) == 1, link
    texts = drawn("-i", VERSION_1)
    assert texts.count("calls") == sum(link[1] == "calls" for link in links) and texts.count("dependent on") == 1


def test_qt_has_a_range_for_each_item_in_nanoseconds():
    root = xml("qt", "-i", VERSION_1)
    assert root.get("version") == "1.02" and [part.tag for part in root] == ["eventData", "profilerDataModel", "noteData"]
    name = {event.get("index"): event.findtext("displayname") for event in root[0]}
    assert [(name[r.get("eventIndex")], r.get("startTime"), int(r.get("duration"))) for r in root[1]] == [
        (i["name"], i["begin_ns"], int(i["end_ns"]) - int(i["begin_ns"]))
        for i in items("-i", VERSION_1) if i["kind"] != "relation"]
    assert any("cut = abc" in note.text for note in root[2])


def test_format_follows_the_name_of_the_file():
    for name, start in ("a.GV", "digraph"), ("a.csv", "kind,"), ("a.qtd", "<?xml"), ("a.json", "{"), ("a", "{"):
        output("export", "-i", VERSION_1, "-o", name)
        assert Path(name).read_text().startswith(start), name


def test_mistakes_are_explained_and_lose_nothing():
    Path("kept").write_text("mine")
    for arguments, status, message in [
        (["export", "-o", "kept"], 1, "perfctr.trace"), (["export", "-i", ".", "-o", "kept"], 1, "no readable trace"),
        (["export", "-i", VERSION_1], 2, "-o"), (["export", "-f", "svg", "-o", "kept"], 2, "chrome"),
        *((["export", "-i", VERSION_1, "-f", format, "-o", "/dev/full"], 1, "No space") for format in FORMATS),
        (["report", "-i", VERSION_1, "--sizes"], 1, "--memory"),
        (["report", "-i", VERSION_1, "-m", "x=branches"], 1, "branches"),
    ]:
        said = run("perfctr", *arguments, status=status).stderr
        assert message in said, (arguments, said)
    assert Path("kept").read_text() == "mine"


def chunks(data):
    """The offset, kind and used size of each, by the documented layout."""
    magic, version, place, end = struct.unpack_from("<8sIIQ", data)
    assert (magic, version) == (b"PCTRPROC", 2)
    while place < end:
        magic, kind, size, used = struct.unpack_from("<8sIIQ", data, place)
        assert magic == b"PCTRCHNK"
        yield place, kind, used
        place += size


def unsealed(data):
    """As a kill leaves it. A checksum would have the whole of a changed chunk left out."""
    data = bytearray(data)
    for place, _, _ in chunks(data):
        data[place + 24:place + 40] = bytes(16)
    return bytes(data)


def after_each_flip(file):
    """Flips a bit in each word. Gives the word's place, and whether the report fails for it."""
    command = "perfctr", "report", "-f", "json", "--threads"
    whole, sound = file.read_bytes(), run(*command).stdout
    for place in range(0, len(whole), 8):
        changed = bytearray(whole)
        changed[place + place // 8 % 8] ^= 1 << place // 8 % 7
        file.write_bytes(changed)
        done = subprocess.run(command, capture_output=True, timeout=120)
        if done.returncode:
            assert done.returncode == 1 and done.stderr, (place, done)
        else:
            assert done.stdout.decode() == sound, place
        yield place, b"damaged" in done.stderr
    file.write_bytes(whole)


def test_flipped_bit_is_damage_or_changes_nothing():
    for record in (lambda: trace(NATIVE, "values"),
                   lambda: run(NATIVE, "values", PERFCTR_TRACE=str(TRACE), PERFCTR_EVENTS="none")):
        record()
        (file,) = TRACE.glob("*/process")
        records = {place for start, _, used in chunks(file.read_bytes())
                   for place in range(start + CHUNK_HEADER, start + used, 8)}
        assert len(records) > 50
        assert records <= {place for place, is_damage in after_each_flip(file) if is_damage}
        shutil.rmtree(TRACE)


def test_flipped_bit_in_the_run_is_damage():
    trace(NATIVE, "values")
    # The word at 8 is the version, and another version is left out as such.
    assert [place for place, is_damage in after_each_flip(TRACE / "run") if not is_damage] == [8]


def test_damaged_thread_gives_what_came_before():
    trace(NATIVE, "many", 800)
    (file,) = TRACE.glob("*/process")
    whole = unsealed(file.read_bytes())
    start, _, used = [chunk for chunk in chunks(whole) if chunk[1] == 2][-1]
    # Times alone: a begin and an end are 16 bytes each, and the exit is last.
    place = start + used - 16 - 16 - 20 * 32
    for rest in b"", whole[place:place + 5], b"\xff" * 8 + whole[place + 8:], bytes(8) + whole[place + 8:]:
        file.write_bytes(whole[:place] + rest)
        assert calls(lacks=f"damaged at byte {place}") == {"all": 1, "all/leaf": 780}
        assert sum(event["name"] == "leaf" for event in chrome(lacks="damaged")) == 780


def test_damaged_chunk_spares_the_other_threads():
    trace(NATIVE, "passing_threads", 3)
    (file,) = TRACE.glob("*/process")
    whole = file.read_bytes()
    start = [chunk for chunk in chunks(whole) if chunk[1] == 2][0][0]
    file.write_bytes(whole[:start] + bytes(8) + whole[start + 8:])
    assert calls(lacks=f"damaged at byte {start}")["root"] == 2
    file.write_bytes(whole.replace(b"leaf\0", b"leaf" * 20, 1)[:len(whole)])
    assert "damaged" in run("perfctr", "report", status=1).stderr


def test_damage_to_version_1_is_noticed():
    shutil.copytree(VERSION_1, TRACE)
    thread, process = TRACE / "439.0/thread-0.0", TRACE / "439.0/process"
    thread.write_bytes(thread.read_bytes()[:-32])
    assert calls(lacks="damaged at byte")["1120000 20000"] == 2
    thread.unlink()
    assert calls(lacks="thread 0 is missing")["1120000 20000"] == 1
    process.write_bytes(process.read_bytes()[:-8])
    assert calls(lacks="shown as ?")["1120000 20000/1100000 99000/?"] == 1


def test_version_2_is_reported():
    row = tree("-i", VERSION_2)["solve"]
    assert (row["calls"], row["modes"], row["outside_status"]) == ("1", "user", "exact")
    assert abs(int(row["instructions"]) - 10e6) < 1e5 and 40e6 < int(row["outside_instructions"]) < 50e6


def test_switches_split_the_time_and_are_no_rows():
    (row,) = rows("-i", SWITCHES)
    running, waiting, sleeping = (int(row[state + "_ns"]) for state in ("running", "waiting", "sleeping"))
    assert running + waiting + sleeping == int(row["ns"]) and abs(sleeping - 100e6) < 1e6 and waiting > 0
    region = only(items("-i", SWITCHES), name="sleeps")
    sleep = only(items("-i", SWITCHES), domain="sched", name="sleeping", tid=region["tid"], ns=str(sleeping))
    assert int(region["begin_ns"]) < int(sleep["begin_ns"]) < int(sleep["end_ns"]) < int(region["end_ns"])
    assert rows("-i", VERSION_2)[0]["running_ns"] == ""
    assert int(rows("-i", SWITCHES, "-i", SWITCHES)[0]["sleeping_ns"]) == 2 * sleeping


def test_flipped_bit_in_the_switches_is_damage():
    shutil.copytree(SWITCHES, TRACE)
    assert [place for place, is_damage in after_each_flip(TRACE / "switches") if not is_damage] == [8]


def test_metrics_bind_to_events_that_this_machine_lacks():
    shutil.copytree(VERSION_1, TRACE)
    for file in TRACE.glob("*/process"):
        file.write_bytes(file.read_bytes().replace(b"cycles", b"ALIENS"))
    row = only(rows("-m", "x=aliens/2", "-m", "y=instructions:u"), name="1000 1000")
    assert (float(row["x"]), float(row["y"])) == (int(row["ALIENS"]) / 2, int(row["instructions"]))
    assert "ALIENS" in run("perfctr", "report", "-m", "x=r0", status=1).stderr


def test_later_version_is_left_out_by_name():
    shutil.copytree(VERSION_1, TRACE)
    file = min(TRACE.glob("*/thread-1.0")).parent / "process"
    file.write_bytes(file.read_bytes()[:8] + struct.pack("<I", 3) + file.read_bytes()[12:])
    assert {row["domain"] for row in rows(lacks="it has format 3")} == {"app"}


def test_documented_layout_reads_version_1():
    data = min(VERSION_1.glob("*/thread-1.0")).read_bytes()
    assert struct.unpack_from("<8sII4xI", data) == (b"PCTRTHRD", 1, THREAD_HEADER, 2)
    types, place = [], THREAD_HEADER
    while place < len(data):
        type, _, words = struct.unpack_from("<BBH", data, place)
        types.append(type)
        place += 16 if type in (6, 7) else 8 * words
    assert (sum(map(types.count, (1, 6, 16))), types.count(2) + types.count(7), types[-1]) == (4, 4, 5)


run_tests(globals())
