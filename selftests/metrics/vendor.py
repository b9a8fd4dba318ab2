# SPDX-License-Identifier: LGPL-2.1-or-later
"""perf's pmu-events from the kernel's source, read and evaluated without perfctr."""

import functools
import json
import os
import re
import zlib
from pathlib import Path

ROOT = Path(os.environ["BUILD"]) / "pmu-events"
FIELDS = {"UMask": "umask", "CounterMask": "cmask", "EdgeDetect": "edge", "Invert": "inv"}
FIELDS |= {"AnyThread": "any", "RdWrMask": "rdwrmask"}
SYMBOL = re.compile(r"(?<![\w.])[#A-Za-z_](?:[\w.:@]|\\.)*")


def made_up(key):
    return 10**6 + zlib.crc32(key.encode()) % 10**6


@functools.cache
def entries(*paths):
    files = [f for p in paths for f in (sorted(p.rglob("*.json")) if p.is_dir() else [p])]
    found = [e for f in files if f.name != "metricgroups.json" for e in json.loads(f.read_text())]
    if not any("ArchStdEvent" in each for each in found):
        return found
    standard = {
        (each.get("EventName") or each["MetricName"]).lower(): each
        for each in entries(*sorted((ROOT / "arm64").glob("*.json")))
    }
    return [standard[e["ArchStdEvent"].lower()] | e if "ArchStdEvent" in e else e for e in found]


def core_type(entry):
    unit = entry.get("Unit", "")
    return unit if unit.startswith("cpu_") else ""


def terms(entry):
    fields = {"EventCode": "event"} | FIELDS
    found = {term: int(entry.get(key, "0").split(",")[0], 0) for key, term in fields.items()}
    return {term: value for term, value in found.items() if value}


def spelled(symbol):
    return symbol.replace("\\", "").replace("@", "/").lower()


class Model:
    def __init__(self, directory):
        every = entries(directory)
        self.metrics = {(core_type(e), e["MetricName"].lower()): e for e in every if "MetricExpr" in e}
        self.events = {(core_type(e), e["EventName"].lower()): e for e in every if "EventName" in e}
        self.event_names = {name for _, name in self.events}

    def evaluate(self, key, value_of):
        """@value_of gives a constant, a question's answer or an event's count."""

        @functools.cache
        def symbol(word):
            name = spelled(word)
            if name == "duration_time":
                return 2.0
            for found in (key[0], name), ("", name):
                if found in self.metrics and name not in self.event_names:
                    return formula(self.metrics[found]["MetricExpr"])
            return value_of(name)

        def translate(match):
            word = match[0]
            return word if word in ("if", "else", *scope) else f"symbol({word!r})"

        def formula(text):
            text = re.sub(
                r"(has_event|source_count|strcmp_cpuid_str)\(([^()]*)\)",
                lambda match: str(value_of(f"{match[1]}({spelled(match[2])})")),
                text,
            )
            # Python's ^ binds more tightly than its |, as perf's does.
            return eval(SYMBOL.sub(translate, text), {"symbol": symbol} | scope)

        scope = {"min": min, "max": max, "d_ratio": lambda a, b: a / b if b else 0}
        entry = self.metrics[key]
        scale = float(re.match(r"[\d.]+([eE][-+]?\d+)?", entry.get("ScaleUnit", "1"))[0])
        try:
            return scale * formula(entry["MetricExpr"])
        except ZeroDivisionError:
            return None
