#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Debian's Prometheus and MPICH, in a guest that has counters."""

import platform
import subprocess

from common import HERE, run_tests


def in_guest(package, programs, test):
    subprocess.run([HERE / "../../scripts/deps", package], check=True)
    machine = ["--pmu", "skylake"] if platform.machine() == "x86_64" else []
    added = [word for name in programs for word in ("--add", f"/usr/bin/{name}")]
    script = f"export PATH=$PATH:$PWD; cd /opt/perfctr/tests/jobs; ./peers.sh {test}"
    subprocess.run([HERE / "../vm/run", *machine, *added, "--with", "jq", "--", "sh", "-c", script], check=True, stdout=2)


def test_prometheus_scrapes_it():
    in_guest("prometheus", ("prometheus", "promtool"), "prometheus")


def test_memory_is_flat():
    in_guest("curl", ("curl",), "memory")


def test_mpich_starts_the_ranks():
    in_guest("mpich", ("mpiexec.hydra", "hydra_pmi_proxy"), "mpich")


run_tests(globals())
