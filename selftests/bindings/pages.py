#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs in the docs. counts.py runs those that need the module."""
import re
from pathlib import Path

from languages import TOP, build, examples
from support import run_tests, trace, tree


def test_guide_shows_the_regions_that_its_programs_have():
    names = examples("docs/guide.md")
    assert {Path(name).suffix for name in names} == {".c", ".cc", ".py", ".f90"}
    guide = (TOP / "docs/guide.md").read_text()
    for name in names:
        trace(*build(name))
        shown = re.search(r"(?s)  region\n(.*?)```", guide.split(f"`{name}`:")[1])[1]
        shown = re.findall(r"(?m)^ +(\d+) .* (\w+)$", shown)
        found = [(row["calls"], path.split("/")[-1]) for path, row in tree().items()]
        assert found and sorted(found) == sorted(shown), (name, found, shown)


run_tests(globals())
