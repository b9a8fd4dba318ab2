#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Other people's programs: pprof and Chromium read ours, and we read rustc's."""

import re
import subprocess
from pathlib import Path

from made_up import HERE, Program, at, output, perfctr, rows, run_tests, split

# What a visitor would do, and then what they would see.
CLICKS = """<script><![CDATA[
const frame = name => [...document.querySelectorAll('#frames svg')].find(
  node => node.querySelector('text').textContent == name);
const width = name => Math.round(frame(name).getBoundingClientRect().width || 0);
const seen = () => [width('heavy'), width('helper'), document.getElementById('search').textContent,
  document.querySelectorAll('.match').length];
const press = key => dispatchEvent(new KeyboardEvent('keydown', { key }));
const steps = [seen()];
frame('heavy').dispatchEvent(new MouseEvent('click'));
window.prompt = () => 'LIGHT';
press('/');
steps.push(seen());
press('Escape');
document.documentElement.setAttribute('data-seen', [...steps, seen()].join(';'));
]]></script></svg>"""


def install(*packages):
    subprocess.run([HERE / "../../scripts/deps", *packages], check=True)


def test_pprof_reads_functions_lines_and_threads():
    install("golang-go")
    split()
    for _ in range(2):
        perfctr("report", "-o", "a.pprof")
    assert re.search(r"300ms 60.00% .* heavy\n +200ms 40.00% .* light\n", output("go", "tool", "pprof", "-top", "a.pprof"))
    assert re.search(r"heavy \S*spin.c:\d+", output("go", "tool", "pprof", "-top", "-lines", "a.pprof"))
    assert re.search(r"20.00%\): helper", output("go", "tool", "pprof", "-tags", "a.pprof"))


def test_flame_graph_zooms_and_searches_in_chromium():
    install("chromium")
    split()
    Path("a.svg").write_text(perfctr("report", "-f", "svg").removesuffix("</svg>\n") + CLICKS)
    page = output("chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom", "a.svg")
    before, zoomed, reset = (step.split(",") for step in re.search('data-seen="(.*?)"', page)[1].split(";"))
    assert abs(int(before[0]) / int(zoomed[0]) - 0.6) < 0.01
    assert zoomed[1:] == ["0", "LIGHT: 40.00%", "2"] and reset == before


def test_rustc_names_in_both_schemes():
    install("rustc")
    Path("a.rs").write_text("""
        #[inline(never)] fn churn<T: Default>() -> T { println!(); T::default() }
        fn main() { println!("{:?}", churn::<[u8; 2]>()); }""")
    for options, name in ([], "a::churn"), (["-Csymbol-mangling-version=v0"], "a::churn::<[u8; 2]>"):
        output("/usr/bin/rustc", *options, "a.rs")
        at(Program("a"), [int(re.search(r"(\w+) [tT] .*churn", output("nm", "a"))[1], 16)])
        assert rows()[0]["function"] == name


run_tests(globals())
