# SPDX-License-Identifier: LGPL-2.1-or-later
"""TAP for Python tests, which end with run_tests(globals())."""
import os
import re
import sys
import tempfile
import traceback


class Skip(Exception):
    pass


def run_tests(names):
    """Runs each test_ function, or those on the command line, in a scratch directory."""
    tests = [(name[5:], test) for name, test in names.items() if name.startswith("test_")]
    tests = [(name, test) for name, test in tests if name in sys.argv[1:] or not sys.argv[1:]]
    failed = False
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            os.environ["HOME"] = directory
            try:
                test()
                print("ok", number, name, flush=True)
            except Skip as why:
                print("ok", number, name, "# SKIP", why)
            except Exception:
                print(re.sub("(?m)^", "# ", traceback.format_exc().rstrip()))
                print("not ok", number, name)
                failed = True
    sys.exit(failed)
