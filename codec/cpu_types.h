/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/* What each value of perfctr_info.cpu_type stands for. */
#ifndef PERFCTR_CPU_TYPES_H
#define PERFCTR_CPU_TYPES_H

/* Whose rules a classic control follows. */
enum perfctr_dialect {
	PERFCTR_DIALECT_NONE, /* known by name only */
	PERFCTR_DIALECT_INTEL,
	PERFCTR_DIALECT_AMD,
	PERFCTR_DIALECT_ARM,
};

/* In place of a number of counters: as many as the machine has. */
#define PERFCTR_COUNTERS_VARY 0xff

struct perfctr_cpu_type {
	const char *name;
	unsigned short value;
	unsigned char dialect;
	unsigned char nr_counters;
	unsigned char nr_fixed;
	unsigned char nr_offcore;
};

/* Returns NULL for an unknown value. */
const struct perfctr_cpu_type *perfctr_cpu_type_find(unsigned int value);

#endif
