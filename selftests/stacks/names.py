#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The names of code, wherever they are kept."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

from made_up import BASE, BUILD, Program, at, mapping, output, perfctr, rows, run_tests, sample, write

SCENE = Program(BUILD + "/tests/stacks/scene")
NEAREST = SCENE["nearest(long)"]


def shell(command):
    subprocess.run(command, shell=True, check=True)


def names():
    return [row["function"] for row in rows() if row["samples"]]


def bind():
    return ctypes.CDLL(BUILD + "/lib/libperfctr-profile.so.1").perfctr_recording_bind(b"perf.data")


def test_cxx_names_are_short_unless_asked_for():
    full = next(name for name in SCENE.functions if "wordy<" in name)
    at(SCENE, [SCENE[full]])
    assert perfctr("report", "-f", "folded") == "[unknown];wordy<...> 1\n"
    assert len(full) > 500 and full in perfctr("report", "--full-names") and names() == [full]


def test_rust_names_are_demangled_and_split_no_frame():
    symbols = ["_RINvCs1234_5names5churnAhj2_EB2_", "_ZN5names5Wheel4turn17h0123456789abcdefE"]
    Path("a.c").write_text("".join(f"void {name}(void) {{}}" for name in symbols) + "int main() {}")
    shell("cc -fPIE -pie -Wl,--build-id a.c")
    program = Program("a.out")
    at(program, [int(address, 16) for address in re.findall(r"(\w+) T _[RZ]", output("nm", "a.out"))])
    assert sorted(names()) == ["names::Wheel::turn", "names::churn::<[u8; 2]>"]
    assert all(line.count(";") == 1 for line in perfctr("report", "-f", "folded").splitlines())


def test_inlined_functions_agree_with_addr2line():
    offsets = range(SCENE["inlining()"], SCENE["inlining()"] + 32)
    for offset in offsets:
        theirs = output("addr2line", "-ife", SCENE.path, hex(offset)).split("\n")[1::2]
        at(SCENE, [offset])
        ours = re.findall(r"scene.cc:(\d+)", perfctr("report", "-f", "folded", "-s", "line"))
        if "inlining" in perfctr("report"):
            assert ours[::-1] == [re.search(r":(\d+)", place)[1] for place in theirs], offset
    at(SCENE, offsets[:12])
    assert "innermost" in names() and "innermost" not in perfctr("report", "--no-inline")


def test_plt_stubs_agree_with_objdump():
    stubs = re.findall(r"^0*(\w+) <(\w+@plt)>:", output("objdump", "-d", SCENE.path), re.M)
    plain = [(int(address, 16), name) for address, name in stubs if not name.startswith("_Z")]
    at(SCENE, [address for address, _ in plain])
    assert len(plain) > 8 and sorted(names()) == sorted(name for _, name in plain)


def test_unnamed_functions_are_told_apart():
    shell(f"strip -o bare {SCENE.path}")
    at(SCENE, [NEAREST, NEAREST + 4, SCENE["left()"] + 4], "bare")
    assert names() == [f"bare+{NEAREST:#x}", f"bare+{SCENE['left()']:#x}"]
    assert f"bare+{NEAREST:#x}+0x4" in perfctr("report", "-s", "line")
    assert "100% of the samples are in code of bare that has no names; build it" in perfctr("report")
    assert "ret" in perfctr("annotate", f"bare+{NEAREST:#x}")
    path = os.path.realpath(shutil.which("gzip"))
    text = int(re.search(r"\.text +\w+ +\w+ +\w+ +(\w+)", output("objdump", "-h", path))[1], 16)
    at(Program(path), [text + 0x100])
    assert "install gzip-dbgsym" in perfctr("report")


def test_minidebuginfo_gives_names():
    shell(f"objcopy --only-keep-debug {SCENE.path} mini && strip -g mini && xz mini")
    shell(f"strip -o bare {SCENE.path} && objcopy --add-section .gnu_debugdata=mini.xz bare")
    at(SCENE, [NEAREST], "bare")
    assert names() == ["nearest(long)"]


def test_a_separate_debug_file_is_found_and_kept():
    shell(f"objcopy --only-keep-debug {SCENE.path} bare.debug && strip -o bare {SCENE.path}")
    shell("objcopy --add-gnu-debuglink=bare.debug bare")
    at(SCENE, [NEAREST], "bare")
    assert names() == ["nearest(long)"] and bind() == 0
    shell("rm bare bare.debug")
    assert rows("-s", "line")[0]["file"].endswith("scene.cc")


def test_perf_annotates_the_build_that_was_kept():
    shutil.copy(SCENE.path, "program")
    at(SCENE, [NEAREST], "program")
    # Where the first release kept it.
    old = Path(".debug/.build-id", SCENE.build_id[:2], SCENE.build_id[2:])
    old.mkdir(parents=True)
    shutil.copy("program", old / "elf")
    shutil.copy("/bin/true", "program")
    assert names() == ["nearest(long)"]
    assert bind() == 0 and old.is_symlink()
    assert "nearest" in output("perf", "annotate", "--stdio").split("Percent")[1]


def test_javas_names_are_read_and_kept():
    Path("Hot.java").write_text("""class Hot {
        static int step(int n) { return n * 31 + 7; }
        public static void main(String[] words) {
            for (int i = 0, n = 0; i < 1000000; i++) n = step(n);
            System.out.print(ProcessHandle.current().pid());
        }}""")
    pid = int(output("java", "-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "Hot.java"))
    listing = Path(f"/tmp/perf-{pid}.map")
    try:
        address = int(re.search(r"^(\w+) .*Hot.step", listing.read_text(), re.M)[1], 16)
        write("perf.data", [mapping(1, pid, address & -4096, "//anon"), sample(5, pid, pid, [address + 8])])
        assert names() == ["int Hot.step(int)"] and bind() == 0
    finally:
        listing.unlink()
    assert names() == ["int Hot.step(int)"]
    write("perf.data", [mapping(1, pid, BASE, "//anon"), sample(5, pid, pid, [BASE])])
    assert "write /tmp/perf-PID.map" in perfctr("report")


run_tests(globals())
