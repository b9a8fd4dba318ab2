#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every documented call is a symbol, which works without its header."""
import re
from pathlib import Path

from languages import HEADERS, PYTHON, TOP
from support import BUILD, calls, chrome, only, run, run_tests, trace

THROUGH_CTYPES = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.perfctr_region_begin(b"outer")
library.perfctr_region_arg_int(b"int", ctypes.c_int64(-2 ** 40))
library.perfctr_region_arg_real(b"real", ctypes.c_double(0.25))
library.perfctr_region_arg_text(b"text", b"words")
for _ in range(3):
    library.perfctr_region_begin(b"inner")
    library.perfctr_region_end()
library.perfctr_region_mark(b"here")
library.perfctr_region_counter(b"level", ctypes.c_double(7))
library.perfctr_region_end()
flag = ctypes.POINTER(ctypes.c_uint32).in_dll(library, "perfctr_pause_flags")
library.perfctr_sampling_pause()
print(flag[0], end=" ")
library.perfctr_sampling_resume()
print(flag[0], library.perfctr_regions_enabled())
"""


def documented():
    for manual in TOP.glob("man/*.3"):
        yield from re.findall(r"\w+", re.search(r"(?s)\.SH NAME\n(.*?)\\-", manual.read_text())[1])


def exported(*command):
    return set(re.findall(r"(?m) [TW] (\w+)", run("nm", "--defined-only", *command).stdout))


def test_every_name_in_the_manuals_is_a_symbol_or_a_macro():
    headers = "".join(path.read_text() for path in (TOP / "include").rglob("*.h"))
    macros = set(re.findall(r"(?m)^#\s*define ([A-Z_0-9]+)\b", headers))
    names = set(documented()) - macros
    assert {"perfctr_region_begin", "VTPause", "vperfctr_open"} <= names
    shared = exported("-D", *BUILD.glob("lib/*.so"))
    assert not names - shared, names - shared
    static = exported(*BUILD.glob("lib/*.a"))
    assert not names - static, names - static


def test_ctypes_reaches_each_call():
    command = PYTHON, "-c", THROUGH_CTYPES, BUILD / "lib/libperfctr-profile.so.1"
    assert run(*command).stdout == "1 0 0\n"
    assert trace(*command).stdout == "1 0 1\n"
    assert calls() == {"outer": 1, "outer/inner": 3}
    events = chrome()
    assert only(events, name="outer")["args"]["data"] == {"int": -2**40, "real": 0.25, "text": "words"}
    assert only(events, name="here")["ph"] == "i"
    assert list(only(events, name="level")["args"].values()) == [7]


def test_c_still_inlines_them():
    names = {name for name in documented() if name.startswith("perfctr_")}
    for level in "-O0", "-O2":
        run("cc", level, *HEADERS, "-c", TOP / "selftests/lib/marked.c")
        used = set(run("nm", "-uj", Path("marked.o")).stdout.split())
        assert "perfctr_region_leave" in used and not used & names, used


run_tests(globals())
