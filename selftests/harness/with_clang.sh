#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs a test with clang in place of GCC. It is too large for host.packages.
../../scripts/deps clang libomp-dev >&2 || exit
COMPILER=clang exec "$@"
