#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr doctor, and what each subcommand says without the device.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

doctor="perfctr doctor --format json"

# finds CHECK STATUS WORDS: in the finding or the remedy.
finds()
{
	holds ".checks[] | select(.name == \"$1\") | .status == \"$2\" and
		(.finding + .remedy | contains(\"$3\"))"
}

# Runs a script where it may mount over things.
in_private()
{
	unshare -m sh -ec "$1; exec $doctor" >out || true
	cat out
}

# Takes the module away until the test ends.
unload()
{
	clean_up()
	{
		insmod /opt/perfctr/modules/perfctr.ko
		chgrp perfctr /dev/perfctr
	}
	eventually rmmod perfctr
}

a_live_pmu_is_told_from_none()
{
	if guest_has_pmu; then
		exits 0 $as_user $doctor
		finds counting ok "counted as 10,000,"
		! can_read_fast || finds "fast read" ok ""
		for check in "user mode" events allowance; do
			finds "$check" ok ""
		done
		[ -e /sys/kernel/realtime ] || finds interrupts ok ""
	else
		exits 0 $as_user $doctor
		finds PMU note "pmu=on"
	fi
}

a_cpu_that_libpfm4_lacks_is_named()
{
	LIBPFM_FORCE_PMU=skl exits 0 $doctor
	finds "native names" ok "Skylake"
	LIBPFM_FORCE_PMU=ix86arch exits 0 $doctor
	finds "native names" note "does not know this CPU"
	LIBPFM_FORCE_PMU=ix86arch refused 2 "does not know this CPU" \
		perfctr stat -e ARITH.IDIV_ACTIVE true
}

reason_to_skip()
{
	case $1 in
	*libpfm4*) guest_has_pmu || echo "needs a PMU" ;;
	esac
}

a_user_outside_the_group_is_told_how_to_join()
{
	outsider="/bin/setpriv --reuid user --regid user --clear-groups"
	exits 1 $outsider $doctor
	finds device problem "newgrp perfctr"
	sed s/:user$/:/ /etc/group >group
	doctor="$outsider $doctor" in_private 'mount -o bind group /etc/group'
	finds device problem "usermod -aG perfctr user"
	for command in 'stat true' 'compare true true' list top info; do
		$outsider perfctr $command 2>&1 | grep 'usermod -aG perfctr'
	done
}

a_device_without_its_rule_is_noticed()
{
	clean_up() { chgrp perfctr /dev/perfctr; }
	chgrp root /dev/perfctr
	exits 1 $as_user $doctor
	finds device problem "chgrp perfctr /dev/perfctr"
}

a_missing_module_is_named_by_every_subcommand()
{
	unload
	for command in 'stat true' 'compare true true' list top info sets watch; do
		perfctr $command 2>&1 | grep 'modprobe perfctr'
	done
	exits 1 $doctor
	finds module problem "headers, and build it from perfctr's sourcemake && sudo make install-module"
	mkdir -p "usr/src/perfctr-$(perfctr --version | grep -o '[0-9][0-9.]*')" /usr/src
	in_private 'mount -o bind usr/src /usr/src'
	finds module problem "sudo dkms install perfctr/"
	exits 1 setarch "$(uname -m)" --uname-2.6 $doctor
	finds module problem "needs Linux 5.10 or later"
	mkdir -p "modules/$(uname -r)"
	echo updates/dkms/perfctr.ko.xz: >"modules/$(uname -r)/modules.dep"
	in_private 'mount -o bind modules /lib/modules'
	finds module problem "installed, but not loaded"
}

secure_boot_matters_only_without_the_module()
{
	mkdir -p firmware/efi/efivars
	printf '\6\0\0\0\1' \
		>firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	in_private 'mount -o bind firmware /sys/firmware'
	finds "Secure Boot" ok "on, and"
	unload
	in_private 'mount -o bind firmware /sys/firmware'
	finds "Secure Boot" problem "mokutil --import"
}

the_watchdog_is_noticed()
{
	echo 0 >nmi_watchdog
	in_private 'mount -o bind . /proc/sys/kernel'
	finds "NMI watchdog" ok off
	echo 1 >nmi_watchdog
	in_private 'mount -o bind . /proc/sys/kernel'
	# Debian builds the buddy detector of 6.5 for arm64, and perf's for x86.
	if [ "$(uname -m)" = aarch64 ] && ! on_debug_kernel && ! kernel_is_before 6 5; then
		finds "NMI watchdog" ok "on, but"
	else
		finds "NMI watchdog" note nmi_watchdog=0
	fi
}

what_the_kernel_lacks_is_named()
{
	exits 0 $as_user $doctor
	if ! can_read_fast; then
		finds kernel note "fast_read (reads are system calls)"
	elif [ ! -e /sys/kernel/realtime ]; then
		finds kernel ok ""
	fi
	echo sampling core_types >lacks
	in_private 'mount -o bind lacks /sys/class/misc/perfctr/kernel_lacks'
	finds kernel note "lacks sampling (perfctr record is refused), core_types ("
}

a_used_up_allowance_is_a_problem()
{
	limit=/sys/module/perfctr/parameters/max_ring_kb
	usual=$(cat $limit)
	clean_up() { echo "$usual" >$limit; }
	echo 0 >$limit
	exits 1 $as_user $doctor
	finds allowance problem max_ring_kb
}

yama_is_noticed()
{
	mkdir yama
	echo 1 >yama/ptrace_scope
	doctor="$as_user $doctor" in_private 'mount -o bind yama /proc/sys/kernel/yama'
	finds Yama note ptrace_scope=0
	in_private 'mount -o bind yama /proc/sys/kernel/yama'
	finds Yama ok ""
}

run_tests \
	what_the_kernel_lacks_is_named \
	a_used_up_allowance_is_a_problem \
	yama_is_noticed \
	a_live_pmu_is_told_from_none \
	a_cpu_that_libpfm4_lacks_is_named \
	a_user_outside_the_group_is_told_how_to_join \
	a_device_without_its_rule_is_noticed \
	a_missing_module_is_named_by_every_subcommand \
	secure_boot_matters_only_without_the_module \
	the_watchdog_is_noticed
