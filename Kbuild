# SPDX-License-Identifier: GPL-2.0

obj-m := perfctr.o

perfctr-y := $(addprefix codec/, cpu_types.o layouts.o marshal.o)
perfctr-y += $(addprefix kmod/, classic_control.o classic_global.o \
	classic_page.o classic_sums.o classic_thread.o counter.o cset.o \
	cset_file.o cset_open.o device.o event.o exec.o fit.o hook.o hotplug.o \
	hybrid.o instant.o limits.o machine.o main.o netlink.o overflow.o pages.o \
	pause.o pmu.o policy.o registry.o ring.o rows.o sample.o sideband.o \
	stream.o sysfs.o target.o ticks.o watch.o)
perfctr-$(CONFIG_X86_64) += kmod/arch/x86.o
perfctr-$(CONFIG_ARM64) += kmod/arch/arm64.o

ccflags-y := -I$(src) -I$(src)/include/uapi
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
