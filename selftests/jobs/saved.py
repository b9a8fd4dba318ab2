#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""perfctr compare on saved results, which needs no counters."""

import json
from pathlib import Path
from xml.etree import ElementTree

from common import HERE, counts, report, run, run_tests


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
        (good.replace("exact", "splendid"), "'splendid' for \"status\""),
        (good.replace('"status"', '"Status"'), 'for "status"'),
        (good.replace("100", '"1,00"', 1), "'1,00' for \"value\""),
        (good.replace("100", "-100", 1), "0 or more"),
        (good.replace('"runs"', '"exit_status": "killed", "runs"'), 'for "exit_status"'),
        (good.replace('"runs"', '"date": "01/02/2030", "runs"'), 'for "date"'),
        ('{"version": 1, "benchmarks": [{"events": []}]}', "benchmark without a name"),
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


def test_a_decimal_comma_is_not_taken_for_two_limits():
    counts("a.json", 100)
    assert "two ways" in compare("--fail-above", "instructions=0,5", "a.json", "a.json", status=2).stderr
    compare("--fail-above", "5,instructions=0", "a.json", "a.json")


def test_a_negative_metric_grows_towards_zero():
    for name, value in ("a.json", -100), ("b.json", -90):
        counts(name, 1, metrics=[{"name": "m", "value": value, "status": "Exact "}])
    compare("--fail-above", "m=5", "a.json", "a.json")
    compare("--fail-above", "m=11", "a.json", "b.json")
    compare("--fail-above", "m=9", "a.json", "b.json", status=1)


def benchmarks(path, *values):
    Path(path).write_text(json.dumps({"version": 1, "cpuid": "A", "benchmarks": [
        {"name": "sort", "events": [{"name": "instructions", "value": value, "status": "exact"}]} for value in values]}))


def test_every_benchmark_is_judged():
    benchmarks("a.json", 10, 20)
    benchmarks("b.json", 10, 30)
    assert "in sort #2 grew" in compare("--fail-above", "1", "a.json", "b.json", status=1).stderr
    command = "cp a.json $PERFCTR_BENCH_OUTPUT"
    compare("--fail-above", "1", "a.json", command)
    assert "several processes" in compare("a.json", f"{command}; {command}.77", status=2).stderr


def test_a_date_may_be_in_any_zone():
    for date in "2030-01-02T03:04:05Z", "2030-01-02 08:34:05+05:30", "2030-01-01T23:04:05.25-0400":
        counts("a.json", 100, date=date)
        assert report("a.json")["date"] == "2030-01-02T03:04:05Z"


def test_units_that_differ_are_not_summed():
    counts("a.json", 100)
    Path("b.json").write_text(Path("a.json").read_text().replace('"unit": ""', '"unit": "ns"'))
    assert "of one kind" in run("perfctr", "report", "a.json", "b.json", status=1).stderr


def test_a_baseline_may_come_from_a_pipe():
    counts("a.json", 100)
    counts("b.json", 103)
    assert "grew" in run("bash", "-c", "perfctr compare --fail-above 1 <(cat a.json) b.json", status=1).stderr


run_tests(globals())
