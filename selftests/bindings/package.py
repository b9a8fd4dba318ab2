#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""The Python package, as far as it goes without the module. counts.py has the rest."""
import textwrap
from pathlib import Path

from languages import build, package
from support import Skip, calls, chrome, only, output, rows, run, run_tests, trace


def program(code):
    Path("program.py").write_text("import errno, os, perfctr\n" + textwrap.dedent(code))
    return build("program.py")


def failure(statement):
    return run(*program(statement), status=1).stderr.splitlines()[-1]


def test_it_is_typed_and_uses_the_installed_libraries():
    names = {path.name for path in (package() / "perfctr").iterdir()}
    assert {"py.typed", "_native.pyi"} <= names and "lib" not in names, names


def test_blocks_and_functions_nest_and_end_on_exceptions():
    command = program('''
        @perfctr.region("down")
        def down(depth):
            "Its text."
            return down(depth - 1) + 1 if depth else 0

        class Thing:
            @perfctr.region("method")
            def method(self, *, by):
                return 1 / by

            @perfctr.region("class")
            @classmethod
            def make(cls):
                return cls()

        with perfctr.region("outer"):
            try:
                Thing.make().method(by=0)
            except ZeroDivisionError:
                print(down(2), down.__name__, down.__doc__, perfctr.enabled())
    ''')
    assert run(*command).stdout == "2 down Its text. False\n"
    assert trace(*command).stdout == "2 down Its text. True\n"
    paths = "", "/class", "/method", "/down", "/down/down", "/down/down/down"
    assert calls() == {f"outer{path}": 1 for path in paths}
    assert "method" in run(*command, PERFCTR_SUMMARY="1", PERFCTR_EVENTS="none").stderr


def test_exit_stack_works_and_nothing_leaks():
    trace(*program('''
        import contextlib, sys
        region = perfctr.region("stacked")
        references = sys.getrefcount(region)
        for _ in range(5):
            with contextlib.ExitStack() as stack:
                stack.enter_context(region)
                with region:
                    pass
        assert sys.getrefcount(region) == references
    '''))
    assert calls() == {"stacked": 5, "stacked/stacked": 5}


def test_arguments_marks_counters_and_domains():
    command = program('''
        with perfctr.region("größe", domain="mine"):
            for key, value in dict(int=-5, real=0.5, text="é", huge=2 ** 70, other=[1]).items():
                perfctr.argument(key, value, domain="mine")
            perfctr.mark("here")
            perfctr.counter("level", 3)
        with perfctr.region(os.fsdecode(b"file \\xff")):
            perfctr.pause()
            perfctr.resume()
    ''')
    trace(*command)
    events = chrome()
    wanted = {"int": -5, "real": 0.5, "text": "é", "huge": str(2**70), "other": "[1]"}
    assert only(events, name="größe")["args"]["data"] == wanted
    assert only(events, name="here")["ph"] == "i" and list(only(events, name="level")["args"].values()) == [3]
    trace(*command, options=("--domains", "mine"))
    assert calls() == {"größe": 1}


def test_threads_share_one_region():
    trace(*program('''
        import threading
        shared, together = perfctr.region("shared"), threading.Barrier(4)

        @perfctr.region("worker")
        def worker():
            for _ in range(100):
                with shared:
                    together.wait()

        for _ in range(4):
            threading.Thread(target=worker).start()
    '''))
    assert calls() == {"worker": 4, "worker/shared": 400}
    assert [row["calls"] for row in rows("--threads") if row["path"] == "worker/shared"] == ["100"] * 4


def test_forked_child_ends_only_what_it_began():
    trace(*program('''
        import multiprocessing
        own = perfctr.region("own")
        with perfctr.region("parent"):
            child = os.fork()
            if not child:
                own.__enter__()
        if not child:
            with perfctr.region("inner"):
                pass
            own.__exit__(None, None, None)
            os._exit(0)
        os.wait()

        @perfctr.region("task")
        def task(number):
            return number

        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(task, range(10)) == list(range(10))
    '''))
    assert calls() == {"parent": 1, "own": 1, "own/inner": 1, "task": 10}


def test_decorated_generators_and_coroutines_count_only_while_they_run():
    trace(*program('''
        import asyncio, inspect

        @perfctr.region("generator")
        def generator():
            try:
                yield (yield 1)
            except KeyError:
                yield "caught"
            return "done"

        @perfctr.region("task")
        async def task(number):
            await asyncio.sleep(0)
            with perfctr.region("late"):
                return number

        async def main():
            return await asyncio.gather(task(1), task(2))

        steps = generator()
        assert [next(steps), steps.send(2), steps.throw(KeyError())] == [1, 2, "caught"]
        with perfctr.region("between"):
            try:
                next(steps)
            except StopIteration as stop:
                assert stop.value == "done"
        assert inspect.iscoroutinefunction(task) and asyncio.run(main()) == [1, 2]
    '''))
    assert calls() == {"generator": 3, "between": 1, "between/generator": 1, "task": 4, "task/late": 2}


def test_block_that_is_suspended_is_marked_and_ends_no_other():
    trace(*program('''
        def generator():
            with perfctr.region("suspended"):
                yield

        steps = generator()
        with perfctr.region("first"):
            next(steps)
        with perfctr.region("second"):
            steps.close()
            with perfctr.region("inner"):
                pass
    '''))
    warning = "marked as open: 1"
    assert calls(warning=warning) == {"first": 1, "first/suspended": 1, "second": 1, "second/inner": 1}
    assert "suspended [1 open]" in output("report", warning=warning)


def test_mistakes_are_exceptions_that_explain():
    for statement, words in {
        "perfctr.count('instrutions')": "perfctr.Error: [Errno 2] unknown event 'instrutions'",
        "perfctr.count()": "needs an event",
        "perfctr.count('').__enter__()": "perfctr.Error",
        "perfctr.count('cycles').value": "nothing has been counted",
        "perfctr.count('cycles').pause()": "is not running",
        "perfctr.region(print)": 'TypeError: a name must be a str, like "solve"',
        "perfctr.region('a', domain=3)": "TypeError",
        "perfctr.mark('a', domain=3)": "TypeError",
        "perfctr.region('a\\0b')": "ValueError",
        "perfctr.region.__enter__(3)": "TypeError",
        "perfctr.count.__exit__()": "TypeError",
        "perfctr.region('a')(int)": "decorates a function",
        "@perfctr.region('a')\nasync def f(): yield": "async generator",
    }.items():
        assert words in failure(statement), (statement, failure(statement))


def test_without_the_module_it_says_so():
    if Path("/dev/perfctr").exists():
        raise Skip("this machine has the module")
    said = failure("with perfctr.count('instructions'): pass")
    assert said.startswith("perfctr.Error") and "modprobe perfctr" in said, said


run_tests(globals())
