# SPDX-License-Identifier: LGPL-2.1-or-later
"""Regions around blocks and functions."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from ._native import Region

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Steps(Generator[Any, Any, Any]):
    """Runs a generator or coroutine, inside a region only while it is not suspended."""

    def __init__(self, around: Region, inner: Generator[Any, Any, Any]) -> None:
        self._around = around
        self._inner = inner

    def send(self, value: Any) -> Any:
        with self._around:
            return self._inner.send(value)

    def throw(self, *exception: Any) -> Any:
        with self._around:
            return self._inner.throw(*exception)

    def close(self) -> None:
        with self._around:
            self._inner.close()

    def __await__(self) -> _Steps:
        return self


class region(Region):
    """region(name, *, domain="default"): a named part of a thread's work.

    It is a context manager and a decorator, and one object may be in use in many
    threads and at many depths. Nothing is recorded unless the program runs under
    "perfctr trace", or with PERFCTR_SUMMARY=1.
    """

    __slots__ = ()

    def __call__(self, function: _Function) -> _Function:
        if isinstance(function, (staticmethod, classmethod)):
            return cast(_Function, type(function)(self(function.__func__)))
        if isinstance(function, type) or not callable(function):
            raise TypeError(f"a region decorates a function, not {function!r}")
        if inspect.isasyncgenfunction(function):
            raise TypeError("a region cannot decorate an async generator; use 'with' between its awaits")

        def call(*args: Any, **named: Any) -> Any:
            return self._call(function, args, named)

        def generate(*args: Any, **named: Any) -> Any:
            return (yield from _Steps(self, function(*args, **named)))

        async def wait(*args: Any, **named: Any) -> Any:
            return await _Steps(self, function(*args, **named))

        wrapper: Callable[..., Any] = call
        if inspect.isgeneratorfunction(function):
            wrapper = generate
        elif inspect.iscoroutinefunction(function):
            wrapper = wait
        return cast(_Function, functools.wraps(function)(wrapper))
