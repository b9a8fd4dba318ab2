# SPDX-License-Identifier: LGPL-2.1-or-later
"""Builds programs in each language, as the docs tell a user to."""
import functools
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
sys.path += [str(HERE.parent), str(HERE.parent / "regions")]
from support import BUILD, run

# Each test gets another, which has no cache.
HOME = str(Path.home())
PYTHON = "/usr/bin/python3"
PIP_INSTALL = PYTHON, "-m", "pip", "install", "-q", "--no-index", "--no-cache-dir"
LIBRARIES = f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lperfctr-profile", "-lperfctr"
HEADERS = f"-I{TOP}/include", f"-I{TOP}/include/uapi"
scratch = tempfile.TemporaryDirectory()
SHARED = Path(scratch.name)


@functools.cache
def package():
    """A directory that has the package, on the libraries of this build."""
    (SHARED / "libperfctr-profile.pc").write_text(f"libdir={BUILD}/lib\nName: n\nDescription: d\nVersion: 999\n")
    run(*PIP_INSTALL, "--target", SHARED / "site", TOP, PKG_CONFIG_PATH=str(SHARED), CFLAGS="-Werror")
    return SHARED / "site"


@functools.cache
def fortran_module():
    run("gfortran", "-std=f2008", "-O2", "-Wall", "-Wextra", "-Werror", f"-J{SHARED}", "-c",
        TOP / "bindings/fortran/perfctr.f90", "-o", SHARED / "perfctr.o")
    return SHARED / "perfctr.o"


def build(source):
    """Returns the command that runs it."""
    source = Path(source)
    if source.suffix == ".py":
        return "env", f"PYTHONPATH={package()}", PYTHON, "-B", source
    if source.suffix == ".f90":
        compiler = "gfortran", "-fopenmp", f"-I{SHARED}", fortran_module()
    else:
        compiler = {".c": "cc", ".cc": "c++"}[source.suffix], *HEADERS
    run(*compiler, "-O2", "-Wall", "-Wextra", "-Werror", source, *LIBRARIES, "-o", source.stem)
    return (f"./{source.stem}",)


def examples(page):
    """Writes the page's programs, each of which follows its name, and returns the names."""
    text = (TOP / page).read_text()
    found = re.findall(r"(?ms)`(\w+\.\w+)`:\n\n```\w+\n(.*?)^```$", text)
    assert len(found) == len(re.findall(r"(?m)^```(c|cpp|python|fortran)$", text)), f"{page}: a program has no name"
    for name, code in found:
        Path(name).write_text(code)
    return [name for name, _ in found]
