#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""A release's recordings and traces open whole: today's tool finds in them every
row that the release's own found, with the same values."""
import csv
import io
import re

from releases import releases, run
from tap import run_tests


def value(row, column):
    """Trace format 1 cannot tell no allocations from none seen, so those may be empty."""
    return row[column] or "0" if re.search("alloc|free|peak", column) else row[column]


def assert_same(stored, text, keep=lambda row: True):
    old = list(filter(keep, csv.DictReader(stored.open(newline=""))))
    new = list(filter(keep, csv.DictReader(io.StringIO(text, newline=""))))
    assert old
    columns = [column for column in old[0] if column != "version"]
    old, new = (sorted([value(row, column) for column in columns] for row in rows) for rows in (old, new))
    assert old == new, "\n".join(map(str, [columns, *old, "is now", *new]))


def samples(files, *options, **variables):
    """This machine may lack that build of libc, which is worth a warning. Damage is a failure."""
    return run("perfctr", "report", "-i", files / "perf.data", "--format", "csv", *options, may_warn=True, **variables)


def test_recording_has_every_sample():
    for files, _ in releases():
        assert_same(files / "samples-threads.csv", samples(files, "--sort", "thread"))


def test_recording_finds_its_functions_in_the_bound_copy():
    for files, unpacked in releases():
        assert_same(files / "samples.csv", samples(files, HOME=str(unpacked)), lambda row: row["module"].endswith("/scene"))


def test_trace_has_every_region():
    for files, _ in releases():
        assert_same(files / "regions.csv", run("perfctr", "report", "-i", files / "trace", "--format", "csv"))


def test_trace_has_every_task_marker_and_counter():
    for files, _ in releases():
        assert_same(files / "tasks.csv", run("perfctr", "export", "-i", files / "trace", "--format", "csv", "-o", "-"))


run_tests(globals())
