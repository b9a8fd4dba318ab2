#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The headers in other people's builds, and programs that were written for LIKWID."""
from pathlib import Path

from support import BUILD, CC, CXX, HEADERS, HERE, LIBRARIES, PROFILE, Skip, calls, rows, run, run_tests, trace

OBJECTS = BUILD / "tests/harness/objects"
STRICT = [*HEADERS, "-pedantic", "-Wzero-as-null-pointer-constant"]


def without_the_module():
    if Path("/dev/perfctr").exists():
        raise Skip("this machine has the module")


def test_benchmark_without_the_module_says_so_and_gives_no_figure():
    without_the_module()
    done = run(BUILD / "examples/benchmark", status=1, PERFCTR_BENCH_OUTPUT="a.json")
    assert "modprobe perfctr" in done.stderr and not done.stdout and not Path("a.json").exists()


def test_set_without_the_module_throws_our_message():
    without_the_module()
    assert run(OBJECTS).stdout.startswith("2 cannot open /dev/perfctr: the module is not loaded")


def test_bench_header_takes_any_value_in_both_languages():
    Path("a.c").write_text("""#include <perfctr/bench.h>
        struct big { long words[9]; };
        int measure(struct perfctr_bench *bench, struct big big, float real, char small) {
            long double wide = 1;
            int known = 5;
            return PERFCTR_BENCH(bench, "all", {
                int a = 1, b = 2;
                PERFCTR_HIDE(big); PERFCTR_HIDE(real); PERFCTR_HIDE(small); PERFCTR_HIDE(wide); PERFCTR_HIDE(known);
                PERFCTR_KEEP(big); PERFCTR_KEEP(real * 2); PERFCTR_KEEP(wide); PERFCTR_KEEP(a + b + known);
            });
        }\n""")
    for compiler in CC, "aarch64-linux-gnu-gcc":
        for level in "-O0", "-O2":
            run(compiler, *HEADERS, "-std=c99", "-pedantic", level, "-c", "a.c")
            run(compiler, *STRICT, "-xc++", "-std=c++11", level, "-c", "a.c")


def test_cxx_regions_end_with_their_objects():
    trace(OBJECTS)
    assert calls() == {"outer": 1, "outer/item 0": 2, "outer/item 1": 1, "outer/throws": 1, "outer/held": 1}
    (row,) = (row for row in rows() if row["name"] == "item 1")
    assert row["domain"] == "items" and row["file"].endswith("objects.cc")
    assert '"item "' in (HERE / "objects.cc").read_text().split("\n")[int(row["line"]) - 1]


def test_cxx_header_is_clean_and_works_without_exceptions():
    Path("a.cc").write_text('#include <perfctr/cxx.h>\nint main() { perfctr::region r("r"); perfctr::set s("nonsense"); }')
    for option in "-std=c++11", "-std=c++20", "-DPERFCTR_DISABLE":
        run(CXX, option, *STRICT, "-fsyntax-only", "a.cc")
    run(CXX, *HEADERS, "-fno-exceptions", "a.cc", *PROFILE)
    assert "unknown event" in run("prlimit", "--core=0", "./a.out", status=-6).stderr


def test_disabled_cxx_needs_no_library():
    run(CXX, *HEADERS, "-DPERFCTR_DISABLE", "-O0", HERE / "objects.cc")
    assert run("./a.out").stdout == "" and "perfctr" not in run("nm", "-u", "a.out").stdout


def test_cxx_example_has_its_regions():
    trace(BUILD / "examples/regions")
    assert calls().items() >= {"sort 1000": 1, "sort 1000/fill": 1}.items()


def build_markers(*libraries):
    run(CC, "-DLIKWID_PERFMON", "-fopenmp", HERE / "markers.c", *libraries or [*LIBRARIES, "-lperfctr-likwid"])


def test_likwid_markers_are_regions():
    build_markers()
    alone = run("./a.out")
    assert (alone.stdout, alone.stderr) == ("0 0 0\n", "")
    assert trace("./a.out").stdout == "0 2 1\n"
    assert calls() == {"solve": 1, "solve/step0": 2, "solve/step1": 2, "team": 3}
    assert {row["domain"] for row in rows() if row["kind"] == "task"} == {"likwid"}


def test_likwid_markers_may_overlap():
    build_markers()
    trace("./a.out", "overlap")
    times = {name: max(int(row["slowest_ns"] or 0) for row in rows() if row["name"] == name) for name in ("first", "second")}
    assert times["second"] - times["first"] > 100e6, times
    assert {row["name"]: row["team_threads"] for row in rows() if row["kind"] == "task"} == {"first": "2", "second": "2"}


def test_likwid_misuse_is_named_and_ends_no_other_region():
    build_markers()
    done = trace("./a.out", "misuse")
    assert done.stdout == "1 1\n"
    for words in "'twice' was started twice", "'never' was stopped", "'twice' was reset":
        assert words in done.stderr
    assert calls() == {"twice": 1} and int(rows()[0]["ns"]) > 19e6


def test_likwid_program_needs_no_relinking():
    build_markers("-llikwid")
    trace("env", f"LD_PRELOAD={BUILD}/lib/libperfctr-likwid.so.1", "./a.out")
    assert calls()["solve/step0"] == 2


run_tests(globals())
