# SPDX-License-Identifier: GPL-2.0

obj-m := perfctr.o

perfctr-y := kmod/main.o $(addprefix codec/, cpu_types.o layouts.o marshal.o)
perfctr-y += $(addprefix kmod/core/, counter.o event.o exec.o fit.o fork.o group.o hook.o \
	hotplug.o hybrid.o limits.o overflow.o page.o pause.o pmu.o policy.o \
	registry.o ring.o rows.o sample.o set.o set_open.o sideband.o snapshot.o \
	stack.o stats.o switches.o target.o tsc.o values.o watch.o work.o)
perfctr-y += $(addprefix kmod/abi/, device.o machine.o netlink.o set_file.o \
	signal.o stream.o sysfs.o)
perfctr-y += $(addprefix kmod/abi/classic/, control.o global.o page.o sums.o \
	thread.o)
perfctr-y += $(addprefix kmod/abi/perf/, control.o file.o mapping.o open.o read.o \
	signals.o)
perfctr-$(CONFIG_CGROUPS) += kmod/core/cgroups.o
perfctr-$(CONFIG_X86_64) += kmod/arch/x86.o kmod/arch/x86_classic.o
perfctr-$(CONFIG_ARM64) += kmod/arch/arm64.o kmod/arch/arm64_classic.o

ccflags-y := -I$(src) -I$(src)/include/uapi
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

probes := $(src)/kmod/compat_probes.c
probed := $(perfctr-y)
include $(src)/kmod/compat.mk
