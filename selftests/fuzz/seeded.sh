#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Every target, on a fixed sequence of inputs.
. "${0%/*}/../tap.sh"

for source in *.c; do
	check "${source%.c}" "$BUILD/fuzz/${source%.c}"
done
finish
