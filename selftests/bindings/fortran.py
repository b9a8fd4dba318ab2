#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Fortran module, as far as it goes without the kernel's. counts.py has the rest."""
import re
from pathlib import Path

from languages import HEADERS, HERE, HOME, TOP, build
from support import BUILD, calls, chrome, only, run, run_tests, trace


def test_regions_of_an_openmp_team():
    command = build(HERE / "marked.f90")
    assert run(*command).stdout == "F\n" and trace(*command).stdout == "T\n"
    team = {f"thread {n}{below}": count for n in range(4) for below, count in (("", 1), ("/row", 1000))}
    assert calls() == {"padded name": 1, **team}
    events = chrome()
    wanted = {"small": -3, "large": 2**40, "single": 0.5, "double": 0.1, "text": "padded name"}
    assert only(events, name="padded name")["args"]["data"] == wanted
    assert only(events, name="here")["ph"] == "i" and list(only(events, name="level")["args"].values()) == [7]


def test_failure_goes_to_stat_or_stops_the_program():
    command = build(HERE / "marked.f90")
    done = run(*command, "instrutions", status=1)
    assert re.match(r"-2 unknown event 'instrutions'.*\n-9 -1 the set is not open", done.stdout), done.stdout
    assert done.stderr.startswith("perfctr: unknown event 'instrutions'"), done.stderr
    if not Path("/dev/perfctr").exists():
        assert "modprobe perfctr" in run(*command, "instructions", status=1).stderr


def test_installed_source_builds_with_pkg_config():
    prefix = Path("prefix").resolve()
    run("make", "-sC", TOP, f"OUT={BUILD.relative_to(TOP)}", "install", f"PREFIX={prefix}", HOME=HOME)
    run("sh", "-c", 'gfortran -fopenmp "$(pkg-config --variable=includedir libperfctr)/perfctr/perfctr.f90" "$0" '
        "$(pkg-config --libs libperfctr-profile)", HERE / "marked.f90", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
    assert run("./a.out", LD_LIBRARY_PATH=f"{prefix}/lib").stdout == "F\n"


def test_constants_are_those_of_the_headers():
    source = (TOP / "bindings/fortran/perfctr.f90").read_text()
    values = dict(re.findall(r"\b(max_events|target_process|einval|ebadf) = (\d+)", source))
    names = {"max_events": "PERFCTR_SET_MAX_EVENTS",
             "target_process": "PERFCTR_TARGET_PROCESS", "einval": "EINVAL", "ebadf": "EBADF"}
    checks = "".join(f'_Static_assert({names[name]} == {values[name]}, "");' for name in names)
    run("cc", *HEADERS, "-include", "errno.h", "-include", "perfctr/set.h", "-fsyntax-only", "-xc", "-",
        stdin=checks.encode())


run_tests(globals())
