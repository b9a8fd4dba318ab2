# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes perf.data from its documentation, apart from the code under test."""
import re
import struct
import subprocess

# IDENTIFIER, IP, TID, TIME, CALLCHAIN, CPU, PERIOD
SAMPLE_TYPE = 1 << 16 | 1 | 2 | 4 | 32 | 128 | 256
EXCLUDE_KERNEL, SAMPLE_ID_ALL = 1 << 5, 1 << 18
CONTEXT_USER = 2**64 - 512
MISC_USER, MISC_EXEC, MISC_BUILD_ID = 2, 1 << 13, 1 << 14
EVENT_DESC = 12
ATTR_SIZE = 112
ROUND = struct.pack("=IHH", 68, 0, 8)


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Program:
    """A position-independent file, as binutils sees it."""

    def __init__(self, path):
        self.path = path
        self.build_id = re.search(r"Build ID: (\w+)", output("readelf", "-n", path))[1]
        self.functions = {
            name: int(address, 16)
            for address, name in re.findall(r"^(\w+) [tTW] (.*)", output("nm", "-C", path), re.M)
        }

    def __getitem__(self, function):
        return self.functions[function]


def padded(text):
    data = text if isinstance(text, bytes) else text.encode()
    return data + bytes(8 - len(data) % 8)


def record(kind, misc, body):
    return struct.pack("=IHH", kind, misc, 8 + len(body)) + body


def sample_id(pid, tid, time, event=1):
    return struct.pack("=IIQQQ", pid, tid, time, 0, event)


def mapping(time, pid, start, path, build_id="", size=1 << 20):
    raw = bytes.fromhex(build_id)
    body = struct.pack("=IIQQQB3x20sII", pid, pid, start, size, 0, len(raw), raw, 5, 2)
    misc = MISC_USER | (MISC_BUILD_ID if raw else 0)
    return record(10, misc, body + padded(path) + sample_id(pid, pid, time))


def comm(time, pid, tid, name, is_exec=False):
    body = struct.pack("=II", pid, tid) + padded(name) + sample_id(pid, tid, time)
    return record(3, MISC_EXEC if is_exec else 0, body)


def fork(time, pid, tid, parent):
    return record(7, 0, struct.pack("=IIIIQ", pid, parent, tid, parent, time) + sample_id(pid, tid, time))


def lost_samples(count):
    return record(13, 0, struct.pack("=Q", count) + sample_id(0, 0, 1))


def throttle():
    return record(5, 0, struct.pack("=QQQ", 1, 1, 1) + sample_id(0, 0, 1))


TIME_WORD = 4  # of a sample


def sample(time, pid, tid, stack, period=1, event=1, cpu=0):
    """The stack starts with the instruction; the rest are return addresses."""
    body = struct.pack("=QQIIQQQ", event, stack[0], pid, tid, time, cpu, period)
    chain = struct.pack(f"={len(stack) + 2}Q", len(stack) + 1, CONTEXT_USER, *stack)
    return record(9, MISC_USER, body + chain)


def attribute(config):
    fields = struct.pack("=IIQQQQQ", 1, ATTR_SIZE, config, 1, SAMPLE_TYPE, 0, EXCLUDE_KERNEL | SAMPLE_ID_ALL)
    return fields.ljust(ATTR_SIZE, b"\0")


def write(path, records, events=("cpu-clock",)):
    count = len(events)
    attrs_at = 104 + 8 * count
    data_at = attrs_at + (ATTR_SIZE + 16) * count
    names = struct.pack("=II", count, ATTR_SIZE)
    with open(path, "wb") as out:
        out.seek(104)
        out.write(struct.pack(f"={count}Q", *range(1, count + 1)))
        for i, name in enumerate(map(padded, events)):
            out.write(attribute(i) + struct.pack("=QQ", 104 + 8 * i, 8))
            names += attribute(i) + struct.pack("=II", 1, len(name)) + name + struct.pack("=Q", i + 1)
        out.writelines(records)
        end = out.tell()
        out.write(struct.pack("=QQ", end + 16, len(names)) + names)
        out.seek(0)
        out.write(b"PERFILE2" + struct.pack(
            "=12Q", 104, ATTR_SIZE + 16, attrs_at, data_at - attrs_at,
            data_at, end - data_at, 0, 0, 1 << EVENT_DESC, 0, 0, 0))
    return data_at, end
