# SPDX-License-Identifier: LGPL-2.1-or-later
# Private code that is compiled into each of its users, and exported by none.
util_sources := $(wildcard lib/util/*.c)
# For the programs that run a command, and no library.
signal_sources := $(wildcard lib/util/signals/*.c)
