#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Debian's Prometheus and MPICH, in a guest that has counters."""

import os
import platform
import subprocess

from common import HERE, run_tests

# A test has another HOME, and the guests are in the cache of the real one.
ENVIRONMENT = dict(os.environ)


def in_guest(package, programs, test):
    subprocess.run([HERE / "../../scripts/deps", package], check=True, env=ENVIRONMENT)
    machine = ["--pmu", "skylake"] if platform.machine() == "x86_64" else []
    added = [word for name in programs for word in ("--add", f"/usr/bin/{name}")]
    script = f"export PATH=$PATH:$PWD; cd /opt/perfctr/tests/jobs; ./peers.sh {test}"
    command = HERE / "../vm/run", *machine, *added, "--with", "jq", "--", "sh", "-c", script
    subprocess.run(command, check=True, stdout=2, env=ENVIRONMENT)


def test_prometheus_scrapes_it():
    in_guest("prometheus", ("prometheus", "promtool"), "prometheus")


def test_memory_is_flat():
    in_guest("curl", ("curl",), "memory")


def test_mpich_starts_the_ranks():
    in_guest("mpich", ("mpiexec.hydra", "hydra_pmi_proxy"), "mpich")


run_tests(globals())
