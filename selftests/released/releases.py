# SPDX-License-Identifier: LGPL-2.1-or-later
"""What freeze has stored of each release."""
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
BUILD = Path(os.environ["BUILD"])
sys.path.append(str(HERE.parent))


def run(*command, text=None, may_warn=False, **variables):
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=os.environ | variables)
    said = f"{command}: {done.returncode}\n{done.stderr}{done.stdout}"
    assert done.returncode == 0 and (may_warn or not done.stderr), said
    return done.stdout


def releases():
    """(its files, its interface unpacked in the working directory)"""
    found = sorted(HERE.glob("data/*"))
    assert found
    for release in found:
        unpacked = Path(release.name).resolve()
        unpacked.mkdir()
        run("tar", "-xf", release / "interface.tar.xz", "-C", unpacked)
        yield release / "files", unpacked
