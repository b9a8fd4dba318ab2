# SPDX-License-Identifier: LGPL-2.1-or-later
"""Counting a block."""

from __future__ import annotations

import errno
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ._native import Error, Set

_FAULTS = {
    "lost": "it lost its counter; see who holds them with 'perfctr sets'",
    "cut": "a thread ran a privileged or unreadable program, and left the count",
    "throttled": "the kernel stopped it for a while",
    "partial": "a thread ran where it could not be counted; pin it to one type of core",
    "not counted": "it never had a counter, or this machine filters it; run 'perfctr doctor'",
}


class InexactError(Error):
    """A count has a part missing. count.readings() has whatever there is."""


class Reading(NamedTuple):
    """A count, or None, with "exact", "estimated" or a word for what it lacks."""

    value: int | None
    status: str


class count(Set, Mapping[str, int]):
    """Counts events in a "with" block, and maps their names to their counts.

    Each argument is an event or a comma-separated list, as for "perfctr stat -e".
    It counts the thread that enters the block; with `process`, every thread, and
    the children that start in the block. With `multiplex`, more events than there
    are counters take turns, and their counts are estimates.
    """

    def __init__(self, *events: str, process: bool = False, multiplex: bool = False) -> None:
        if not events:
            raise TypeError('count() needs an event, like "instructions"')
        super().__init__(",".join(events), process, multiplex)

    def readings(self) -> dict[str, Reading]:
        """Every event at one moment: now, or else at the end of the block."""
        return {name: Reading(*reading) for name, reading in self._readings().items()}

    @property
    def value(self) -> int:
        """The count of the only event."""
        names = list(self)
        if len(names) != 1:
            raise ValueError(f"there are {len(names)} events; choose one, as in counts[{names[0]!r}]")
        return self[names[0]]

    def __getitem__(self, name: str) -> int:
        value, status = self._readings()[name]
        if value is None or status in _FAULTS:
            raise InexactError(errno.ENODATA, f"the count of '{name}' is not whole: {_FAULTS[status]}")
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._readings()

    def __iter__(self) -> Iterator[str]:
        return iter(self._readings())

    def __len__(self) -> int:
        return len(self._readings())

    def __repr__(self) -> str:
        try:
            readings = self._readings()
        except Error:
            return "<perfctr.count, with no counts>"
        parts = (
            f"{name}={value}" + ("" if status == "exact" else f" [{status}]")
            for name, (value, status) in readings.items()
        )
        return f"<perfctr.count {', '.join(parts)}>"
