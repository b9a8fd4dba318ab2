#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317
# The module against every kernel's headers, and the rules for its source.
. ../../scripts/common.sh
set +e +o pipefail
# shellcheck source=selftests/tap.sh
. "$TAP_SH"
out=${PERFCTR_OUT:-$top/build}

# builds ARCH KERNEL: with W=1, and no warning.
builds()
{
	mkdir -p "$out/$1" &&
		flock "$out/$1/lock" make -sC "$top" ARCH="$1" OUT="${out#"$top"/}/$1" \
			"${out#"$top"/}/$1/linux-$2/perfctr.ko"
}

needs_no_export_of_debians()
{
	local exports=$cache/debian-exports needed

	# Debian exports this one on every kernel, so the list is a real one.
	"$top/scripts/fetch" exports && grep -qx task_work_add "$exports" &&
		needed=$(nm -uj "$out/$1/linux-$2/perfctr.ko") &&
		! grep -xFf "$exports" <<<"$needed"
}

symbols_have_the_prefix()
{
	local symbols

	symbols=$(nm -gj --defined-only "$out/$host_arch/linux-6.12/perfctr.ko") &&
		grep -q ^pctr_ <<<"$symbols" &&
		! grep -vE '^(__|pctr_|(init|cleanup)_module$|.*_layout$|perfctr_(encode|decode|cpu_type_find)$)' \
			<<<"$symbols"
}

source_lacks()
{
	! grep -rnE "$@" "$top/kmod"
}

# probe_compiles PARAMETERS
probe_compiles()
(
	linux=$cache/kernel/$host_arch-6.12
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	echo "ccflags-y := -I$top -I$out/$host_arch/linux-6.12" >"$work/Kbuild"
	cat >"$work/probe.c" <<-END
		#include "kmod/core/hook.h"
		static void call($1) {}
		int attach(struct probe *probe);
		int attach(struct probe *probe)
		{
			return pctr_probe_attach(probe, sched_process_fork, call);
		}
	END
	PATH=$linux/bin:$PATH make -sC "$linux/build" M="$work" CC=gcc probe.o
)

wrong_probe_does_not_compile()
{
	probe_compiles 'void *data, struct task_struct *parent, struct task_struct *child' &&
		! probe_compiles 'void *data, struct task_struct *parent'
}

for arch in x86_64 arm64; do
	for kernel in "${kernels[@]}"; do
		check "builds_for_$arch-$kernel" builds $arch "$kernel"
		check "needs_no_export_of_debians_on_$arch-$kernel" \
			needs_no_export_of_debians $arch "$kernel"
	done
done
check symbols_have_the_prefix symbols_have_the_prefix
check wrong_probe_does_not_compile wrong_probe_does_not_compile
check nothing_goes_by_the_kernels_version source_lacks 'LINUX_VERSION|KERNEL_VERSION|RHEL_'
check differences_stay_in_compat_h source_lacks --exclude='compat*' '\bHAVE_'
check perfs_private_fields_stay_in_perf_h source_lacks \
	--exclude={compat.h,compat_probes.c,perf.h,tsc.c} \
	'(perf|perf_events\[[^]]*\]|shown|made)->([^a]|a[^t])|PERF_EVENT_STATE_|->hw\.'
finish
