#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The reader and our definitions, held against the files in Debian's kernel source."""

import collections
import math
import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, "..")
import vendor  # noqa: E402
from library import on_cpu  # noqa: E402
from tap import run_tests  # noqa: E402

OURS = Path("../../definitions").resolve()
# A CPU for each of perf's models that our map has a row for.
CPUS = {
    f"GenuineIntel-6-{number}": f"x86/{model}"
    for model, number in dict(
        skylake="5E-3", skylakex="55-4", cascadelakex="55-7", icelake="7E-5", icelakex="6A-6",
        tigerlake="8C-1", rocketlake="A7-1", sapphirerapids="8F-8", emeraldrapids="CF-2",
        graniterapids="AD-1", alderlake="97-2", alderlaken="BE-0",
    ).items()
} | {
    "AuthenticAMD-23-31-0": "x86/amdzen2",
    "AuthenticAMD-25-1-1": "x86/amdzen3",
    "AuthenticAMD-25-11-1": "x86/amdzen4",
    "0x00000000413fd0c1": "arm64/arm/neoverse-n1",
    "0x00000000411fd401": "arm64/arm/neoverse-v1",
    "0x00000000410fd490": "arm64/arm/neoverse-n2-v2",
    "0x00000000410fd493": "arm64/arm/neoverse-n2-v2",
    "0x00000000410fd4f1": "arm64/arm/neoverse-n2-v2",
}  # fmt: skip
# Ours, and perf's name for the same where that differs.
SAME_AS = {
    "l1d-mpki": ("tma_info_memory_l1mpki", "l1d_cache_mpki"),
    "l2-mpki": ("tma_info_memory_l2mpki", "l2_cache_mpki"),
    "l3-mpki": ("tma_info_memory_l3mpki", "ll_cache_read_mpki"),
    "itlb-mpki": ("tma_info_memory_tlb_code_stlb_mpki", "itlb_mpki"),
    "dtlb-mpki": ("dtlb_mpki",),
}
GENERIC = {
    "cycles": ("cpu_clk_unhalted.thread", "cpu_clk_unhalted.core", "ls_not_halted_cyc", "cpu_cycles"),
    "instructions": ("inst_retired.any", "inst_retired"),
    "branch-misses": ("br_misp_retired.all_branches", "ex_ret_brn_misp"),
}
# From Intel's description of PERF_METRICS.
SLOTS = {
    "retiring": "uops_retired.slots",
    "fe-bound": "idq_uops_not_delivered.core",
    "be-bound": "topdown.backend_bound_slots",
    "heavy-ops": "uops_retired.heavy",
    "br-mispredict": "topdown.br_mispredict_slots",
    "mem-bound": "topdown.memory_bound_slots",
}


def plain(event):
    """One spelling for an event, with or without its core's PMU."""
    event = re.sub(r"^cpu\w*/(.*)/", r"\1", event.lower()).replace(":", "").replace("0x", "")
    return re.sub(r"^([\w.]+)/(cmask.*)/$", r"\1,\2", event)


def count_of(event):
    event = plain(event)
    event = next((name for name, others in GENERIC.items() if event in others), event)
    if event == "topdown-bad-spec":
        rest = ("retiring", "fe-bound", "be-bound")
        return count_of("topdown.slots") - sum(count_of(SLOTS[name]) for name in rest)
    if event == "topdown-fetch-lat":
        return 6 * count_of("idq_uops_not_delivered.cycles_0_uops_deliv.core")
    event = SLOTS.get(event.removeprefix("topdown-"), event) if "-" in event else event
    return vendor.made_up(event) * (8 if event in ("topdown.slots", "cycles") else 1)


def constants(library, cpu):
    def value_of(word):
        if word == "#slots" and cpu.startswith("0x"):
            return 5 if "d49" in cpu else 8
        if word.startswith("strcmp_cpuid_str"):
            wanted, own = int(word[17:-1], 16), int(cpu, 16)
            return int(wanted >> 4 == own >> 4 and own >= wanted)
        if word[0] == "#" or "(" in word:
            text = re.sub(r"\((.*)\)", r"({\1})", word)
            value = library.evaluate(f"x={text}", count_of)[0]
            return math.nan if value is None else value
        return count_of(word)

    return value_of


def key_of(name):
    found = re.fullmatch(r"(cpu_\w+)/(.*)/", name)
    return (found[1], found[2].lower()) if found else ("", name.lower())


def agree(ours, theirs):
    if theirs is None or math.isnan(theirs):
        return ours is None
    return ours is not None and math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)


def need_of(model, event):
    """What it takes to count an event, the harder the higher."""
    name = re.sub(r"^cpu\w*/", "", event.lower())
    word = re.split("[/:,]", name)[0]
    if re.search(r"[/:]R$", event):
        return 3, "sample Intel's retire latency"
    if re.match("msr$|cstate_", word):
        return 2, "need the msr or cstate PMU"
    if word in model.event_names:
        entry = next(e for (_, known), e in model.events.items() if known == word)
        is_core = vendor.core_type(entry) or entry.get("Unit", "core") == "core"
        return (0, "need core events alone") if is_core else (1, "need uncore events")
    if re.match(r"(cycles|instructions|tsc|slots|topdown-.*|.*-(t|ct|start|abort)|event=.*|armv8.*)$", word):
        return 0, "need core events alone"
    if "/" in name:
        return 1, "need uncore events"
    return 4, "name an event that no file defines"


def survey(library, cpu, directory):
    library.load(directory)
    model, tally, wrong = vendor.Model(directory), collections.Counter(), []
    value_of = constants(library, cpu)
    for (unit, name), entry in model.metrics.items():
        full = f"{unit}/{name}/" if unit else name
        if name in ("ipc", "cpi"):  # built in
            full = "x=" + entry["MetricExpr"]
        value, events = library.evaluate(full, count_of)
        tally[max((need_of(model, e) for e in events), default=(0, "need core events alone"))] += 1
        # This machine's own uncore units would be added up, and it may lack the slots.
        if not any("uncore_" in e for e in events):
            asked = []
            theirs = model.evaluate((unit, name), lambda word, asked=asked: asked.append(word) or value_of(word))
            if "#slots" not in asked and not agree(value, theirs):
                wrong.append((directory.name, full, value, theirs))
    return tally, wrong


def test_every_file_of_the_kernel_loads_and_evaluates_as_python_does():
    directories = {path.parent for path in vendor.ROOT.glob("*/*/**/*.json")}
    directories = {d.parent if d.name == "sys" else d for d in directories}
    cpus = {vendor.ROOT / model: cpu for cpu, model in CPUS.items()}
    total = collections.Counter()
    assert len(directories) > 70
    for directory in sorted(directories):
        cpu = cpus.get(directory, "0x00000000410fd030" if "arm64" in directory.parts else "none")
        tally, wrong = on_cpu(cpu, survey, cpu, directory)
        assert not wrong, wrong[:5]
        total += tally
    for (_, need), count in sorted(total.items()):
        print(f"# {count} metrics {need}")
    assert total[0, "need core events alone"] > 0.8 * total.total() > 3000


def chosen_by_map(library, path, expected):
    library.load(path)
    return expected in library.names()


def test_the_map_chooses_by_model_and_stepping():
    only_newer = "tma_pmm_bound"
    assert not on_cpu("GenuineIntel-6-55-4", chosen_by_map, vendor.ROOT, only_newer)
    assert on_cpu("GenuineIntel-6-55-7", chosen_by_map, vendor.ROOT / "x86", only_newer)
    assert on_cpu("0x00000000413fd0c1", chosen_by_map, vendor.ROOT, "l2_cache_mpki")


def our_entries(cpu):
    for row in (OURS / "mapfile.csv").read_text().splitlines():
        pattern = row.split(",")[0]
        if pattern.startswith("0x") and cpu.startswith("0x"):
            if (int(pattern, 16) ^ int(cpu, 16)) & ~0xF0000F:
                continue
        elif not re.fullmatch(pattern + r"-\w+", cpu):
            continue
        for name in row.split(",")[2].split():
            unit, _, file = name.rpartition(":")
            yield from ((unit, entry) for entry in vendor.entries(OURS / file))
        return


def check_inline_code(model, unit, code, mask):
    """Each bit of its unit mask is in some event of perf's with that code."""
    known = 0
    for (its_unit, _), entry in model.events.items():
        if its_unit == unit and vendor.terms(entry).get("event") == code:
            known |= vendor.terms(entry).get("umask", 0)
    assert mask & known == mask, (hex(code), hex(mask), hex(known))


def test_our_encodings_are_perfs():
    for cpu, directory in CPUS.items():
        model, checked = vendor.Model(vendor.ROOT / directory), 0
        for unit, entry in our_entries(cpu):
            for code, mask in re.findall(r"event=(\w+),umask=(\w+)", entry.get("MetricExpr", "")):
                check_inline_code(model, unit, int(code, 0), int(mask, 0))
            if "EventName" in entry:
                theirs = model.events[unit, entry["EventName"].lower()]
                assert vendor.terms(entry) == vendor.terms(theirs), (cpu, entry, theirs)
                checked += 1
        assert checked >= 10, cpu


def compare_formulas(library, cpu, directory):
    model, compared = vendor.Model(vendor.ROOT / directory), []
    value_of = constants(library, cpu)
    for name in library.names():
        unit, base = key_of(name)
        ours = library.evaluate(name, count_of)[0]
        for other in base, *SAME_AS.get(base, ()):
            if (unit, other) in model.metrics and base not in ("ipc", "cpi"):
                compared.append((name, ours, model.evaluate((unit, other), value_of)))
    return compared


def test_our_formulas_are_perfs():
    with_smt = on_cpu("none", smt_is_on)
    for cpu, directory in CPUS.items():
        # perf then counts the other thread's recoveries too, which takes privilege.
        if with_smt and re.search("skylake|cascadelake", directory):
            continue
        compared = on_cpu(cpu, compare_formulas, cpu, directory)
        assert len(compared) >= 5 or re.search("zen[23]|granite", directory), (cpu, compared)
        wrong = [each for each in compared if not agree(*each[1:])]
        assert not wrong, (cpu, wrong)


def smt_is_on(library):
    return library.evaluate("x=#smt_on", count_of)[0]


def groups_of(library):
    groups = ("TopdownL1", "Flops", "Cache", "TLB", "Branches", "MemoryBandwidth")
    return {
        group: [library.evaluate(name, count_of) for name in library.names(group)]
        for group in groups
    }


def test_every_cpu_has_each_topic():
    for cpu in CPUS:
        for group, members in on_cpu(cpu, groups_of).items():
            # E-cores count no floating-point operations.
            assert members or (group, cpu[-4:]) == ("Flops", "BE-0"), (cpu, group)
            assert all(value is not None for value, _ in members), (cpu, group)


def flops(library):
    instructions = {"128b_packed_double": 1, "256b_packed_single": 10, "512b_packed_double": 100}
    instructions |= {"scalar_double": 1000, "scalar_single": 10000}
    return [
        library.evaluate(name, lambda e: 10**9 * instructions.get(e.split(".")[1].lower(), 0))[0]
        for name in ("gflops", "gflops-dp", "gflops-sp", "gflops-256", "gflops-512")
    ]


def test_flops_are_weighted_by_lanes():
    assert on_cpu("GenuineIntel-6-8F-8", flops) == [5941, 901, 5040, 40, 400]


def refusal(library, text):
    Path("my.json").write_bytes(text.encode())
    try:
        library.load("my.json")
        return library.evaluate("a", count_of)[0]
    except ValueError as error:
        return str(error)


def metric(name, expression):
    return f'{{"MetricName": "{name}", "MetricExpr": "{expression}"}}'


def test_a_bad_file_is_refused_with_its_line():
    for text, words in (
        ("", "my.json:1: '[' expected"),
        (f"[\n{metric('a', 1)}\n{metric('b', 1)}]", "my.json:3: ',' or ']' expected"),
        ('[\n\n{"MetricName":\n "a" "b"}]', "my.json:4: "),
        ('[\n{"MetricName": "a', "my.json:2: "),
        (f"[\n{metric('a', '1 +')}]", "my.json:2: metric a: expected a number"),
        ('[\n{"MetricName": "a"}]', "my.json:2: MetricExpr is missing"),
        ('[{"metricname": "a"}]', "my.json:1: EventName or MetricName is missing"),
        ('[{"EventName": "e", "EventCode": "3c"}]', "my.json:1: EventCode is no number"),
        ('[{"FormatVersion": 2}]', "upgrade perfctr"),
        ('[{"EventName": "e", "EventCode": "0x3c", "Compat": "(a"}]', "my.json:1: Compat is a bad pattern"),
        ("[" + metric("a", r"strcmp_cpuid_str(a\\()") + "]", "is a bad pattern"),
        ("[]", "defines nothing"),
        (f"[{metric('a', 'b')},\n{metric('b', '2 * c')},\n{metric('c', 'a')}]", "a -> b -> c -> a"),
        (f"[{metric('a', 'a + 1')}]", "cycle, a -> a"),
        (f"[{metric('a', '#nonsense')}]", "my.json:1: metric a: unknown constant"),
    ):
        said = on_cpu("none", refusal, text)
        assert words in str(said), (text, said)


def test_a_file_may_be_as_people_type_it():
    text = f"\ufeff[\r\n{metric('A', 'max(B-1, 0) % 4')},\r\n{metric('b', '7')},\r\n]\r\n"
    assert on_cpu("none", refusal, text) == 2


def test_a_map_may_be_as_a_spreadsheet_saves_it():
    Path("model.json").write_text(f"[{metric('a', 1)}]")
    Path("mapfile.csv").write_bytes('\ufeff"genuineintel-6-(4e|5e)", "v1", "model.json"\r\n'.encode())
    trace = OURS.parent / "selftests/regions/data/version-2"
    subprocess.run(["perfctr", "report", trace, "--definitions", ".", "-M", "a"], check=True,
                   stdout=subprocess.DEVNULL, env=os.environ | {"PERFCTR_CPUID": " GenuineIntel-6-5E-3 "})


def test_references_that_double_cost_no_more():
    chain = [metric(f"m{i}", f"m{i + 1} + m{i + 1}") for i in range(30)]
    text = ",".join([metric("a", "m0 / cycles"), *chain, metric("m30", "cycles")])
    assert on_cpu("none", refusal, f"[{text}]") == 2**30


def test_the_config_directory_is_read():
    directory = Path(".config/perfctr/definitions")
    directory.mkdir(parents=True)
    (directory / "mine.json").write_text(f"[{metric('mine', 21)}]")
    assert on_cpu("none", refusal, f"[{metric('a', '2 * mine')}]") == 42


if __name__ == "__main__":
    run_tests(globals())
