// SPDX-License-Identifier: LGPL-2.1-or-later
/* The classic printed forms, which scripts parse. */
#include <libperfctr.h>
#include <stdarg.h>
#include <stdio.h>

#include "device.h"

#define TAB_WIDTH 8
#define VALUE_COLUMN 24

static void __attribute__((format(printf, 1, 2))) label(const char *format, ...)
{
	va_list arguments;
	int column;

	va_start(arguments, format);
	column = vprintf(format, arguments);
	va_end(arguments);
	for (column -= column % TAB_WIDTH; column < VALUE_COLUMN;
	     column += TAB_WIDTH)
		putchar('\t');
}

static void print_features(unsigned int features)
{
	static const char *const names[] = { "rdpmc", "rdtsc", "pcint" };
	const char *separator = "";
	unsigned int bit;

	printf("0x%x (", features);
	for (bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (features >> bit & 1) {
			printf("%s%s", separator, names[bit]);
			separator = ",";
		}
	}
	puts(")");
}

void perfctr_info_print(const struct perfctr_info *info)
{
	label("abi_version");
	printf("0x%08X\n", info->abi_version);
	label("driver_version");
	printf("%.*s\n", (int)sizeof(info->driver_version),
	       info->driver_version);
	label("cpu_type");
	printf("%u (%s)\n", info->cpu_type, perfctr_info_cpu_name(info));
	label("cpu_features");
	print_features(info->cpu_features);
	label("cpu_khz");
	printf("%u\n", info->cpu_khz);
	label("tsc_to_cpu_mult");
	printf("%u%s\n", info->tsc_to_cpu_mult,
	       info->tsc_to_cpu_mult ? "" : " (not given; read it as 1)");
	label("cpu_nrctrs");
	printf("%u\n", perfctr_info_nrctrs(info));
}

static void print_cpus(const struct perfctr_cpu_mask *cpus)
{
	const unsigned int *words = cpus->mask;
	unsigned int cpu, total = 0;

	putchar('[');
	for (cpu = 0; cpu < cpus->nrwords * 32; cpu++)
		if (words[cpu / 32] >> cpu % 32 & 1)
			printf(total++ ? ",%u" : "%u", cpu);
	printf("], total: %u\n", total);
}

void perfctr_cpus_info_print(const struct perfctr_cpus_info *info)
{
	label("cpus");
	print_cpus(info->cpus);
	label("cpus_forbidden");
	print_cpus(info->cpus_forbidden);
}

static void print_slot(const struct perfctr_cpu_control *control,
		       unsigned int slot)
{
	label("pmc_map[%u]", slot);
	printf(control->pmc_map[slot] < PERFCTR_MAX_SLOTS ? "%u\n" : "0x%08X\n",
	       control->pmc_map[slot]);
	label("evntsel[%u]", slot);
	printf("0x%08X\n", control->evntsel[slot]);
	if (control->p4.escr[slot]) {
		label("escr[%u]", slot);
		printf("0x%08X\n", control->p4.escr[slot]);
	}
	if (slot >= control->nractrs) {
		label("ireset[%u]", slot);
		printf("%d\n", control->ireset[slot]);
	}
}

void perfctr_cpu_control_print(const struct perfctr_cpu_control *control)
{
	unsigned int slot, nrctrs = control->nractrs + control->nrictrs;

	label("tsc_on");
	printf("%u\n", control->tsc_on);
	label("nractrs");
	printf("%u\n", control->nractrs);
	if (control->nrictrs) {
		label("nrictrs");
		printf("%u\n", control->nrictrs);
	}
	for (slot = 0; slot < nrctrs && slot < PERFCTR_MAX_SLOTS; slot++)
		print_slot(control, slot);
	if (control->p4.pebs_enable) {
		label("pebs_enable");
		printf("0x%08X\n", control->p4.pebs_enable);
	}
	if (control->p4.pebs_matrix_vert) {
		label("pebs_matrix_vert");
		printf("0x%08X\n", control->p4.pebs_matrix_vert);
	}
}
