# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library's metrics, as a process that takes itself for another CPU sees them."""

import ctypes
import math
import multiprocessing
import os


class Count(ctypes.Structure):
    _fields_ = [("value", ctypes.c_uint64), ("rest", ctypes.c_uint64 * 5)]


class Library:
    def __init__(self):
        self.c = ctypes.CDLL(os.environ["BUILD"] + "/lib/libperfctr-profile.so.1")
        self.c.perfctr_metric_new.restype = ctypes.c_void_p
        self.c.perfctr_metric_event.restype = ctypes.c_char_p
        self.c.perfctr_error_message.restype = ctypes.c_char_p

    def check(self, succeeded):
        if not succeeded:
            raise ValueError(self.c.perfctr_error_message().decode())

    def load(self, path):
        self.check(self.c.perfctr_definitions_load(str(path).encode()) == 0)

    def names(self, selector=None):
        found = []
        visit = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)(
            lambda name, _: found.append(name.decode()) or 0
        )
        self.check(self.c.perfctr_metric_for_each(selector and selector.encode(), visit, None) == 0)
        return found

    def events(self, metric):
        found = []
        while name := self.c.perfctr_metric_event(metric, len(found), None):
            found.append(name)
        return found

    def evaluate(self, name, count_of, seconds=2.0):
        """Returns the value, or None, and the names of the events."""
        metric = ctypes.c_void_p(self.c.perfctr_metric_new(name.encode()))
        self.check(metric)
        events = self.events(metric)
        names = (ctypes.c_char_p * len(events))(*events)
        self.check(self.c.perfctr_metric_bind_names(metric, names, len(events)) == 0)
        counts = (Count * len(events))(*(Count(count_of(each.decode())) for each in events))
        value = ctypes.c_double()
        self.c.perfctr_metric_evaluate(
            metric, counts, ctypes.c_double(seconds), ctypes.byref(value)
        )
        self.c.perfctr_metric_free(metric)
        return None if math.isnan(value.value) else value.value, [e.decode() for e in events]


def _call(cpu, function, arguments):
    os.environ["PERFCTR_CPUID"] = cpu
    return function(Library(), *arguments)


def on_cpu(cpu, function, *arguments):
    with multiprocessing.Pool(1) as pool:
        return pool.apply(_call, (cpu, function, arguments))
