#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# guest.sh install|purge: what an administrator does in each of two boots.
exec >/dev/ttyS1 2>&1
cd /opt/test || exit
# shellcheck source=tap.sh
. ./tap.sh
export HOME=/root DEBIAN_FRONTEND=noninteractive INITRD=No
# shellcheck source=compiler.sh
. ./compiler.sh

as()
{
	user=$1
	shift
	setpriv --reuid "$user" --regid "$user" --init-groups "$@"
}

with_build_log()
{
	"$@" || { cat /var/lib/dkms/perfctr/*/build/make.log; return 1; }
}

module_is_loaded()
{
	udevadm settle
	ls -d /sys/module/perfctr &&
		stat -c '%U:%G %a' /dev/perfctr | grep -x 'root:perfctr 660' &&
		dkms status perfctr -k "$(uname -r)" | grep ': installed$'
}

# A string of 40 MiB takes 10,240 pages, and perl a few hundred to start.
member_counts()
{
	usermod -aG perfctr member &&
		[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 3 ] || return
	# shellcheck disable=SC2016
	as member perfctr stat -o - --format csv -e page-faults -- \
		perl -e 'vec($text, (40 << 20) - 1, 8) = 1' | awk -F, '{ print }
		$1 == "page-faults" && $2 > 10240 && $2 < 11240 && $4 == "exact" { met = 1 }
		END { exit !met }'
}

stranger_is_told_of_the_group()
{
	! said=$(as stranger perfctr stat true 2>&1) && echo "$said" | grep group
}

packaged_example_builds_and_counts()
{
	# shellcheck disable=SC2046
	cc -o self /usr/share/doc/libperfctr-dev/examples/self.c \
		$(pkg-config --cflags --libs libperfctr) &&
		as member ./self tsc | grep 'numbers: [1-9]'
}

make_leaves_the_package_alone()
{
	make -sC source uninstall-module && module_is_loaded && ls /usr/src/perfctr-*/Kbuild
}

runs_linux()
{
	uname -r | grep "^$1\."
}

purge()
{
	for package in ./*.deb; do
		set -- "$@" "$(dpkg-deb -f "$package" Package)"
	done
	apt-get -y purge "$@"
}

make_keeps_a_module_in_use()
{
	! make -sC source uninstall-module </dev/perfctr && module_is_loaded
}

# Logs and the backups of the group files are the system's own memory. Linux has a
# perfctr.h of its own, for SPARC.
nothing_is_left()
{
	! {
		find / /dev /sys/module -xdev \( -path /opt -o -path '*/arch/sparc' \) -prune -o \
			\( -iname '*perfctr*' -o -iname '*perfex*' -o -iname '*vtune*' \) -print
		grep -rl perfctr /etc /lib/modules/*/modules.* /var/lib/dkms \
			/var/lib/dpkg/status --exclude=group- --exclude=gshadow-
	} 2>&1 | grep .
}

# RPM has no purge, and its custom is to keep groups.
only_the_group_is_left()
{
	groupdel perfctr && nothing_is_left
}

if [ "$1" = install ]; then
	useradd member
	useradd stranger
	check system_starts_on_6_1 runs_linux 6.1
	check packages_install with_build_log apt-get -y install ./*.deb
	for test in module_is_loaded member_counts stranger_is_told_of_the_group \
		packaged_example_builds_and_counts make_leaves_the_package_alone; do
		check "$test" "$test"
	done
	check next_kernel_installs with_build_log apt-get -y install /opt/kernel/*.deb
else
	check system_has_moved_to_6_12 runs_linux 6.12
	check module_is_loaded_at_boot module_is_loaded
	check member_counts_again member_counts
	check packages_purge purge
	check purge_leaves_nothing nothing_is_left

	# One kernel is enough from here on.
	rm /lib/modules/6.1.*/build
	check rpm_installs rpm --install --nodeps ./*.rpm
	check rpm_loads_the_module module_is_loaded
	check rpm_erases rpm --erase --nodeps perfctr-dkms
	check rpm_leaves_only_the_group only_the_group_is_left

	check make_installs_through_dkms with_build_log make -sC source install-dkms
	modprobe perfctr
	check make_keeps_a_module_in_use make_keeps_a_module_in_use
	check make_uninstalls make -sC source uninstall-module
	check make_leaves_nothing nothing_is_left
fi
ccache --show-stats | sed 's/^/# /'
finish
