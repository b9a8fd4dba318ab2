#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a program took from a release's headers and libraries still means the same."""
import os
import re
from pathlib import Path
from xml.etree import ElementTree

from releases import BUILD, HERE, TOP, releases, run
from tap import Skip, run_tests

COMPILERS = {"x86_64": "x86_64-linux-gnu-gcc", "arm64": "aarch64-linux-gnu-gcc"}
# Each test gets another, which has no cache.
HOME = str(Path.home())
# The release's own number, which is meant to change.
MAY_CHANGE = {"PERFCTR_VERSION"}


def compile_with(compiler, include, headers, *options, text=""):
    source = "".join(f"#include <{header}>\n" for header in headers) + text
    return run(compiler, "-D_GNU_SOURCE", f"-I{include}", f"-I{include}/uapi", *options, "-xc", "-", text=source)


def headers_in(include):
    return sorted(str(path.relative_to(include)).removeprefix("uapi/") for path in include.rglob("*.h"))


def constants(compiler, include):
    """The macros in those headers that stand for numbers."""
    ours = set(re.findall(r"(?m)^#define (\w+) ", "".join(path.read_text() for path in include.rglob("*.h"))))
    asked = "".join(f'"{name}" {name}\n' for name in sorted(ours - MAY_CHANGE))
    expanded = compile_with(compiler, include, headers_in(include), "-E", "-P", text=asked)
    return [name for name, value in re.findall(r'(?m)^"(\w+)" (.*)', expanded) if re.match(r"[-(~ ]*\d", value)]


def is_bit_field(variable):
    line = Path(variable.get("filepath")).read_text().splitlines()[int(variable.get("line")) - 1]
    return re.search(r": *\d+;", line)


def members(compiler, include):
    """Expressions for the enumerators, and the place and size of each member, of the types in those headers."""
    compile_with(compiler, include, headers_in(include), "-g", "-fno-eliminate-unused-debug-types", "-shared",
                 "-o", "types.so", text="int something;")
    types = ElementTree.fromstring(run("abidw", "--load-all-types", "types.so"))
    for kind in "struct", "union", "enum":
        for declared in types.iter(kind.replace("struct", "class") + "-decl"):
            if not declared.get("filepath", "").startswith(str(include)):
                continue
            yield from (enumerator.get("name") for enumerator in declared.iter("enumerator"))
            if declared.get("is-anonymous") and not declared.get("naming-typedef-id"):
                continue
            name = declared.get("name") if declared.get("naming-typedef-id") else f"{kind} {declared.get('name')}"
            for variable in declared.iterfind("data-member/var-decl"):
                member = variable.get("name")
                if member and not member.startswith("_") and not is_bit_field(variable):
                    yield f"__builtin_offsetof({name}, {member})"
                    yield f"sizeof((({name} *)0)->{member})"


def evaluate(compiler, include, headers, expressions):
    """By the compiler, since a program for the other CPU cannot run."""
    table = f"const long long table[] = {{ {', '.join(expressions)} }};"
    compile_with(compiler, include, headers, "-c", "-o", "table.o", text=table)
    run(compiler.replace("gcc", "objcopy"), "-Obinary", "-j.rodata", "table.o", "table")
    data = Path("table").read_bytes()
    assert len(data) == 8 * len(expressions)
    return memoryview(data).cast("q").tolist()


def assert_unchanged(find):
    for _, unpacked in releases():
        include = unpacked / "include"
        for arch, compiler in COMPILERS.items():
            expressions = list(find(compiler, include))
            assert len(expressions) > 100, expressions
            old, new = (evaluate(compiler, where, headers_in(include), expressions)
                        for where in (include, TOP / "include"))
            changes = [f"{name} was {was} and is {now}" for name, was, now in zip(expressions, old, new) if was != now]
            assert not changes, f"on {arch}, since {unpacked.name}:\n" + "\n".join(changes)


def test_constants_keep_their_values():
    assert_unchanged(constants)


def test_members_keep_their_places():
    """Also those that no function mentions, such as the pages that inline code reads."""
    assert_unchanged(members)


def test_libraries_keep_their_functions_and_types():
    if os.environ.get("SANITIZE"):
        raise Skip("the sanitizers add symbols")
    for arch in COMPILERS:
        out = BUILD.parent / arch
        out.mkdir(exist_ok=True)
        run("flock", out / "lock", "make", "-sC", TOP, f"ARCH={arch}", f"OUT={os.path.relpath(out, TOP)}", "user",
            may_warn=True, HOME=HOME)
    for _, unpacked in releases():
        descriptions = sorted(unpacked.glob("abi/*/*/*"))
        assert descriptions
        for description in descriptions:
            library = BUILD.parent / description.relative_to(unpacked / "abi")
            assert ".debug_info" in run("readelf", "-S", library), f"{library} needs -g"
            run("abidiff", "--no-default-suppression", "--no-added-syms", "--suppressions", HERE / "allowed.abignore",
                "--headers-dir2", TOP / "include", "--drop-private-types", description, library)


run_tests(globals())
