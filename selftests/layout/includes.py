#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Includes point one way between directories."""
import os
import re
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
sys.path.append(str(TOP / "selftests"))
from tap import run_tests  # noqa: E402

THIN_HEADERS = ["include/uapi/", "include/libperfctr.h", "include/perfctr/set.h",
                "include/perfctr/inline.h", "include/perfctr/perf.h"]
CORE_UAPI = ["include/uapi/linux/perfctr_set.h", "include/uapi/linux/perfctr_ring.h"]

# The first row whose path starts a file's says what else the file may include.
# lib/util, lib/trace and codec are no libraries: each user compiles them in.
MAY_INCLUDE = {
    "include/uapi/": [],
    "include/": [],
    "codec/": ["include/uapi/"],
    "kmod/arch/": ["kmod/compat.h", "codec/", "include/uapi/"],
    "kmod/core/": ["kmod/compat.h", "kmod/arch/arch.h", *CORE_UAPI],
    "kmod/abi/": ["kmod/compat.h", "kmod/core/", "kmod/arch/", "codec/", "include/uapi/"],
    "kmod/": ["include/uapi/"],
    "lib/util/": THIN_HEADERS,
    "lib/perfctr/": [*THIN_HEADERS, "codec/", "lib/util/error.h", "lib/util/text.h"],
    "lib/trace/": ["include/", "lib/util/"],
    "lib/profile/": ["include/", "lib/util/", "lib/trace/", "lib/perfctr/"],
    "lib/adapters/": ["include/", "lib/util/", "lib/profile/regions/emit.h"],
    "tools/perfex/": [*THIN_HEADERS, "include/perfctr_event_codes.h", "lib/util/"],
    "tools/perfctr/": ["include/", "lib/util/", "lib/trace/"],
    "bindings/": ["include/"],
    "examples/": ["include/"],
}
SEARCH_PATH = ["", "include", "include/uapi", "tools/perfctr"]


def includes_of(file):
    """The headers of this project that a file names, as paths from the top."""
    text = (TOP / file).read_text()
    for quote, name in re.findall(r'(?m)^\s*#\s*include\s*([<"])([^>"]+)', text):
        places = [os.path.dirname(file)] if quote == '"' else []
        paths = [os.path.normpath(os.path.join(place, name)) for place in places + SEARCH_PATH]
        found = next((path for path in paths if (TOP / path).is_file()), None)
        if found:
            yield found


def faults_under(*directories):
    files = [str(path.relative_to(TOP)) for directory in directories
             for path in (TOP / directory).rglob("*") if path.suffix in (".c", ".h", ".cc")]
    assert files
    for file in sorted(files):
        home = next((home for home in MAY_INCLUDE if file.startswith(home)), None)
        if not home:
            yield f"{file} is in no directory of the table"
            continue
        for header in includes_of(file):
            if not header.startswith((home, *MAY_INCLUDE[home])):
                yield f"{file} must not include {header}"


def test_user_space_includes_point_one_way():
    faults = list(faults_under("include", "codec", "lib", "tools", "bindings", "examples"))
    assert not faults, "\n".join(faults)


def test_core_of_the_module_knows_no_interface():
    core = list((TOP / "kmod/core").glob("*.[ch]"))
    faults = list(faults_under("kmod"))
    faults += [f"{path} includes netlink" for path in core
               if re.search(r"#\s*include.*netlink", path.read_text())]
    assert core and not faults, "\n".join(faults) or "kmod/core is empty"


run_tests(globals())
