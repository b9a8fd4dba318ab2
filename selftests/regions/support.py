# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the scenes and the tool as a user would. Traces go to perfctr.trace."""
import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from tap import Skip, run_tests

BUILD = Path(os.environ["BUILD"])
NATIVE, ITT, SCOPE = (BUILD / "tests/regions" / name for name in ("native", "itt", "scope"))
TRACE = Path("perfctr.trace")
FORMATS = "chrome", "btf", "dgml", "dot", "qt", "csv"
SANITIZED = bool(os.environ.get("SANITIZE"))
# GCC 12's leak checker misjudges the TLS of a library that came from dlopen(), and crashes.
os.environ.setdefault("ASAN_OPTIONS", "intercept_tls_get_addr=0")


def run(*command, status=0, stdin=b"", **variables):
    done = subprocess.run([str(word) for word in command], capture_output=True, input=stdin,
                          env=os.environ | variables, timeout=120)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
    assert done.returncode == status, (command, done.returncode, done.stderr[-3000:])
    return done


def trace(*command, options=(), **rest):
    """Times alone, so that it is the same on a machine that has the module."""
    return run("perfctr", "trace", "-e", "none", *options, "--", *command, **rest)


def not_under_asan():
    if SANITIZED:
        raise Skip("ASan has an allocator of its own, and must be loaded first")


def capped(megabytes):
    """Goes in front of a command."""
    return ("prlimit",) if SANITIZED else ("prlimit", f"--data={megabytes << 20}", "--cpu=20")


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def output(*arguments, warning=None, lacks=None):
    """What perfctr prints, with no warning but the one expected. What a trace lacks is a failure too."""
    done = run("perfctr", *arguments, status=int(bool(lacks)))
    warning = warning or lacks
    assert warning in done.stderr if warning else not done.stderr, done.stderr
    return done.stdout


def rows(*options, **rest):
    return read_csv(output("report", "-f", "csv", *options, **rest))


def tree(*options, **rest):
    return {row["path"]: row for row in rows(*options, **rest)}


def calls(*options, **rest):
    return {path: int(row["calls"]) for path, row in tree(*options, **rest).items()}


def export(format, *options, **rest):
    return output("export", "-f", format, "-o", "-", *options, **rest)


def items(*options, **rest):
    return read_csv(export("csv", *options, **rest))


def chrome(*options, **rest):
    """The events, after a check that each thread's slices nest."""
    events = json.loads(export("chrome", *options, **rest), parse_constant=None.__class__)["traceEvents"]
    ends = {}
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        begin = round(event["ts"] * 1000)
        end, around = begin + round(event["dur"] * 1000), ends.setdefault((event["pid"], event["tid"]), [])
        while around and around[-1] <= begin:
            around.pop()
        assert not around or end <= around[-1], event
        around.append(end)
    return events


def only(events, **members):
    (found,) = [event for event in events if members.items() <= event.items()]
    return found


def line_of(file, text):
    return next(n for n, line in enumerate((HERE / file).read_text().split("\n"), 1) if text in line)


def trace_size():
    return sum(file.stat().st_size for file in TRACE.glob("*/*"))
