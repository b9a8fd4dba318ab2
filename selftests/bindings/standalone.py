#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""pip where no library is installed, so that the package must build and carry its own."""
import shutil
from pathlib import Path

from languages import HOME, PIP_INSTALL, PYTHON, TOP
from support import calls, run, run_tests, trace

PROGRAM = """
import perfctr
with perfctr.region("carried"):
    try:
        perfctr.count("no_such_event")
    except perfctr.Error as error:
        print(error)
print(open("/proc/self/maps").read())
"""


def check_install(source):
    run(*PIP_INSTALL, "--target", "site", source, PKG_CONFIG_LIBDIR="/nonexistent", PKG_CONFIG_PATH="")
    # It does not depend on where it was built, or installed.
    Path("site").rename("moved")
    said = trace("env", "PYTHONPATH=moved", PYTHON, "-c", PROGRAM).stdout
    assert calls() == {"carried": 1}
    for words in "unknown event", "moved/perfctr/lib/libperfctr.so.6", "/native.so":
        assert words in said, said


def test_git_url():
    run(TOP / "scripts/deps", "git", HOME=HOME)
    shutil.copytree(TOP, "clone", symlinks=True, ignore=shutil.ignore_patterns("build", ".git"))
    for words in "init", "add .", "commit -m all":
        run("git", "-C", "clone", "-c", "user.name=test", "-c", "user.email=test@localhost", *words.split())
    check_install(f"git+{Path('clone').resolve().as_uri()}")


def test_source_archive():
    done = run(PYTHON, "-Bc", "import backend; print(backend.build_sdist('.'))", PYTHONPATH=f"{TOP}/bindings/python")
    check_install(done.stdout.strip())


run_tests(globals())
