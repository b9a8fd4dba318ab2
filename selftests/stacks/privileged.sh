#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086
# Stacks in the kernel, other namespaces, and the files of perf record.
. ./common.sh

perf_record="perf record -q -e cpu-clock:u -c 200003 --no-bpf-event -N"

kernel_samples_have_their_callers_and_modules()
{
	perfctr record -g -c 50021 sh -c '"$0" 2000000 asking
		for i in 1 2 3; do perfctr stat -r 10 -o /dev/null -e cs true; done' "$scene"
	# The names are in the file.
	unshare -m sh -c 'mount --bind /dev/null /proc/kallsyms; perfctr report -f folded' >stacks
	grep getppid stacks | tail -n 20
	# An exact period can keep to a few places of the loop, so any callee will do.
	grep -E ';main;asking;getppid;(entry_SYSCALL|el0t?_).*;(do_syscall_64|do_el0_svc);[a-z_]' stacks
	perfctr report -d '[perfctr]' -f csv | grep ',pctr_.*,\[perfctr\],'
}

another_mount_namespace_keeps_its_names()
{
	mkdir inside
	perfctr record -g -e cpu-clock:u unshare -m sh -c 'mount -t tmpfs none inside
		cp "$0" inside/hidden; inside/hidden 100000000 right' "$scene"
	[ ! -e inside/hidden ]
	fold
	between 90 "$(part '_start;.*;main;right;nearest ')" 100
}

code_made_in_a_container_keeps_its_names()
{
	for own in -m -pf -mpf; do
		perfctr record -g -e cpu-clock:u unshare $own sh -c 'case $0 in *m*) mount -t tmpfs none /tmp; esac
			exec "$1" 100000000 compiling' $own "$here/framed"
		rm -f /tmp/perf-*.map
		fold
		between 100 "$(part ';main;compiling;JS:.made at run time;nearest ' nearest)" 100
	done
}

a_real_program_has_the_stacks_that_perf_finds()
{
	seq 20000 >numbers
	set -- jq -s 'map(tostring) | sort | length' numbers
	perfctr record -g -e cpu-clock:u -c 200003 -o ours "$@"
	$perf_record --call-graph dwarf -o theirs "$@"
	perf script -i theirs -F ip,sym --no-inline |
		awk '!NF && depth { all++; sum += seen; seen = depth = 0 } NF { depth++ } $2 == "jq_next" { seen = 1 }
			END { print 100 * sum / all }' >by_perf
	for file in theirs ours; do
		fold $file >/dev/null
		between -1 "$(part ';jq_next[; ]') - $(cat by_perf)" 1
	done
	between 0 "$(part incomplete)" 1
	[ $((10 * $(wc -c <ours))) -le "$(wc -c <theirs)" ]
}

every_form_of_perfs_files_is_read()
{
	# With its usual buffer, perf loses some.
	set -- -m 4M --call-graph dwarf "$scene" 2000000 left right
	$perf_record -z -o packed "$@"
	$perf_record --threads -z -o threads "$@"
	$perf_record -o - "$@" >piped
	for file in packed threads piped -; do
		fold $file <piped
		between 72 "$(part '_start;.*;main;left;nearest ' nearest)" 78
	done
	head -c $(($(wc -c <piped) - 100)) piped >short
	refused 1 'is truncated' perfctr report short
}

link_register_gives_the_caller_of_a_leaf()
{
	$perf_record -o perf.data -g "$here/framed" 2000000 left
	fold
	between 100 "$(part ';main;left;nearest ' nearest)" 100
}

reason_to_skip()
{
	[ "$1$(uname -m)" != link_register_gives_the_caller_of_a_leafx86_64 ] || echo "arm64 only"
}

run_tests kernel_samples_have_their_callers_and_modules another_mount_namespace_keeps_its_names \
	code_made_in_a_container_keeps_its_names \
	a_real_program_has_the_stacks_that_perf_finds every_form_of_perfs_files_is_read \
	link_register_gives_the_caller_of_a_leaf
