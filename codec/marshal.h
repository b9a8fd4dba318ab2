/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/*
 * The marshalled stream of <linux/perfctr.h>. The module and the library are
 * both built from this directory.
 */
#ifndef PERFCTR_MARSHAL_H
#define PERFCTR_MARSHAL_H

#ifdef __KERNEL__
#include <linux/errno.h>
#include <linux/stddef.h>
#include <linux/string.h>
#else
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#endif
#include <linux/perfctr_set.h>

/* A scalar, an array, or one member of each element of an array. */
struct perfctr_field {
	__u16 tag;
	__u16 words; /* in one value: 1 or 2 */
	__u16 count;
	__u16 offset;
	__u16 stride;
};

/* A structure, with its fields in the order that they are sent. */
struct perfctr_layout {
	const struct perfctr_field *fields;
	unsigned int nr_fields;
	unsigned int size;
	/* A reply that later modules may extend. */
	bool skip_unknown;
};

extern const struct perfctr_layout perfctr_info_layout;
extern const struct perfctr_layout perfctr_cpu_control_layout;
extern const struct perfctr_layout perfctr_sum_ctrs_layout;
extern const struct perfctr_layout vperfctr_control_layout;
extern const struct perfctr_layout gperfctr_cpu_control_layout;
extern const struct perfctr_layout gperfctr_cpu_state_layout;
extern const struct perfctr_layout gperfctr_cpu_state_only_cpu_layout;
extern const struct perfctr_layout perfctr_set_config_layout;
extern const struct perfctr_layout perfctr_set_reply_layout;
extern const struct perfctr_layout perfctr_set_query_layout;
extern const struct perfctr_layout perfctr_set_state_layout;
extern const struct perfctr_layout perfctr_machine_layout;

/* No stream for a structure of @size bytes is longer, in words. */
#define PERFCTR_MAX_WORDS(size) ((size) / 2)

/* Returns the number of words written, or -EOVERFLOW. */
int perfctr_encode(const struct perfctr_layout *layout, const void *object,
		   __u32 *words, unsigned int room);

/* Overwrites all of @object. Returns 0 or -EPROTO. */
int perfctr_decode(const struct perfctr_layout *layout, void *object,
		   const __u32 *words, unsigned int length);

#endif
