#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""perfctr compare on saved results, which needs no counters."""

from pathlib import Path
from xml.etree import ElementTree

from common import HERE, counts, run, run_tests


def compare(*arguments, **rest):
    return run("perfctr", "compare", *arguments, **rest)


def test_names_stay_text_in_junit_and_markdown():
    name = 'a|<b>&"*c*'
    counts("a.json", 100, name)
    counts("b.json", 103, name)
    compare("--fail-above", "2", "-o", "gate.xml", "a.json", "b.json", status=1)
    suite = ElementTree.parse("gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.find("testcase").get("name")) == ("1", "1", name)
    text = compare("--fail-above", "3", "-f", "markdown", "a.json", "b.json").stdout
    assert '| a\\|\\<b\\>\\&"\\*c\\* | 100 | 103 |  | +3.00% |  | pass |' in text


def test_another_cpu_model_is_warned_of():
    counts("a.json", 100)
    counts("b.json", 100, cpuid="B-2")
    assert "another CPU model" in compare("a.json", "b.json").stderr
    assert not compare("a.json", "a.json").stderr


def test_a_release_s_counts_are_a_baseline():
    for path in (HERE / "../released").glob("**/stat*.json"):
        if path.read_text().count('"version"') == 1:
            assert "does not say which CPU" in compare("--fail-above", "0", path, path).stderr
            return
    raise AssertionError("no stored counts")


def test_a_bad_baseline_does_not_pass():
    counts("b.json", 100)
    good = Path("b.json").read_text()
    for text, words in (
        (good[:-9], "cut short"),
        (good + "\n" + good, "more than one result"),
        ("{}", "holds no counts"),
        (good.replace('"version": 1', '"version": 2'), "upgrade"),
        (good.replace("exact", "lost"), "incomplete"),
        (good.replace("instructions", "cycles"), "no event in common"),
        (good.replace('"runs"', '"exit_status": 3, "runs"'), "exited with 3"),
    ):
        Path("a.json").write_text(text)
        assert words in compare("--fail-above", "1", "a.json", "b.json", status=2).stderr
    Path("a.json").write_text("\ufeff\r\n" + good + "\r\n")
    compare("--fail-above", " 1 %,", "a.json", "b.json")
    assert "cannot read absent.json" in compare("absent.json", "b.json", status=2).stderr
    assert "with a point" in compare("--fail-above", "0,5", "a.json", "b.json", status=2).stderr
    assert "an input" in compare("-o", "a.json", "a.json", "b.json", status=2).stderr


run_tests(globals())
