// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/* The tag of every field. The uapi headers repeat them for the reader. */
#include "marshal.h"

/* clang-format off */

#define SIZE(name, member) sizeof(((struct name *)0)->member)

#define ARRAY(name, number, first, length, step)	\
	{						\
		.tag = number,				\
		.words = SIZE(name, first) / 4,		\
		.count = length,			\
		.offset = offsetof(struct name, first),	\
		.stride = step,				\
	}

#define SCALAR(name, tag, member) ARRAY(name, tag, member, 1, 0)

#define SLOTS(name, tag, first) \
	ARRAY(name, tag, first, PERFCTR_MAX_SLOTS, SIZE(name, first))

#define PER_EVENT(name, tag, array, member)				\
	ARRAY(name, tag, array[0].member, PERFCTR_SET_MAX_EVENTS,	\
	      SIZE(name, array[0]))

/* @in is empty, or the nested member's name and a dot. */
#define CPU_CONTROL(name, in)				\
	SCALAR(name, 32, in tsc_on),			\
	SCALAR(name, 33, in nractrs),			\
	SCALAR(name, 34, in nrictrs),			\
	SLOTS(name, 35, in pmc_map[0]),			\
	SLOTS(name, 36, in evntsel[0]),			\
	SLOTS(name, 37, in ireset[0]),			\
	SLOTS(name, 38, in evntsel_high[0]),		\
	SCALAR(name, 39, in nhlm.offcore_rsp[0]),	\
	SCALAR(name, 40, in nhlm.offcore_rsp[1]),	\
	SCALAR(name, 41, in _reserved1),		\
	SCALAR(name, 42, in _reserved2),		\
	SCALAR(name, 43, in _reserved3),		\
	SCALAR(name, 44, in _reserved4)

#define SUM_CTRS(name, in) SCALAR(name, 48, in tsc), SLOTS(name, 49, in pmc[0])

#define LAYOUT(name, extensible)					\
	const struct perfctr_layout name##_layout = {			\
		.fields = name##_fields,				\
		.nr_fields = sizeof(name##_fields) /			\
			     sizeof(struct perfctr_field),		\
		.size = sizeof(struct name),				\
		.skip_unknown = extensible,				\
	}

static const struct perfctr_field perfctr_info_fields[] = {
	SCALAR(perfctr_info, 0, abi_version),
	{
		.tag = 1,
		.words = 1,
		.count = SIZE(perfctr_info, driver_version) / 4,
		.offset = offsetof(struct perfctr_info, driver_version),
		.stride = 4,
	},
	SCALAR(perfctr_info, 2, cpu_type),
	SCALAR(perfctr_info, 3, cpu_features),
	SCALAR(perfctr_info, 4, cpu_khz),
	SCALAR(perfctr_info, 5, tsc_to_cpu_mult),
	SCALAR(perfctr_info, 6, _reserved2),
	SCALAR(perfctr_info, 7, _reserved3),
	SCALAR(perfctr_info, 8, _reserved4),
};
LAYOUT(perfctr_info, false);

static const struct perfctr_field perfctr_cpu_control_fields[] = {
	CPU_CONTROL(perfctr_cpu_control, /* top level */),
};
LAYOUT(perfctr_cpu_control, false);

static const struct perfctr_field perfctr_sum_ctrs_fields[] = {
	SUM_CTRS(perfctr_sum_ctrs, /* top level */),
};
LAYOUT(perfctr_sum_ctrs, false);

static const struct perfctr_field vperfctr_control_fields[] = {
	SCALAR(vperfctr_control, 9, si_signo),
	SCALAR(vperfctr_control, 10, preserve),
	SCALAR(vperfctr_control, 11, flags),
	SCALAR(vperfctr_control, 12, _reserved2),
	SCALAR(vperfctr_control, 13, _reserved3),
	SCALAR(vperfctr_control, 14, _reserved4),
	CPU_CONTROL(vperfctr_control, cpu_control.),
};
LAYOUT(vperfctr_control, false);

static const struct perfctr_field gperfctr_cpu_control_fields[] = {
	SCALAR(gperfctr_cpu_control, 15, cpu),
	SCALAR(gperfctr_cpu_control, 16, _reserved1),
	SCALAR(gperfctr_cpu_control, 17, _reserved2),
	SCALAR(gperfctr_cpu_control, 18, _reserved3),
	SCALAR(gperfctr_cpu_control, 19, _reserved4),
	CPU_CONTROL(gperfctr_cpu_control, cpu_control.),
};
LAYOUT(gperfctr_cpu_control, false);

static const struct perfctr_field gperfctr_cpu_state_fields[] = {
	SCALAR(gperfctr_cpu_state, 20, cpu),
	SCALAR(gperfctr_cpu_state, 21, _reserved1),
	SCALAR(gperfctr_cpu_state, 22, _reserved2),
	SCALAR(gperfctr_cpu_state, 23, _reserved3),
	SCALAR(gperfctr_cpu_state, 24, _reserved4),
	CPU_CONTROL(gperfctr_cpu_state, cpu_control.),
	SUM_CTRS(gperfctr_cpu_state, sum.),
};
LAYOUT(gperfctr_cpu_state, false);

/* The request of GPERFCTR_READ: the same, without the nested structures. */
const struct perfctr_layout gperfctr_cpu_state_only_cpu_layout = {
	.fields = gperfctr_cpu_state_fields,
	.nr_fields = 5,
	.size = sizeof(struct gperfctr_cpu_state),
};

static const struct perfctr_field perfctr_set_config_fields[] = {
	SCALAR(perfctr_set_config, 64, target),
	SCALAR(perfctr_set_config, 65, pid),
	SCALAR(perfctr_set_config, 66, flags),
	SCALAR(perfctr_set_config, 67, nr_events),
	SCALAR(perfctr_set_config, 68, signo),
	SCALAR(perfctr_set_config, 69, ring_kb),
	SCALAR(perfctr_set_config, 70, sample_flags),
	SCALAR(perfctr_set_config, 71, max_samples),
	PER_EVENT(perfctr_set_config, 80, events, type),
	PER_EVENT(perfctr_set_config, 81, events, flags),
	PER_EVENT(perfctr_set_config, 82, events, config),
	PER_EVENT(perfctr_set_config, 83, events, config1),
	PER_EVENT(perfctr_set_config, 84, events, config2),
	PER_EVENT(perfctr_set_config, 85, events, period),
	ARRAY(perfctr_set_config, 72, cpus[0], PERFCTR_CPU_WORDS, 4),
};
LAYOUT(perfctr_set_config, false);

static const struct perfctr_field perfctr_set_reply_fields[] = {
	SCALAR(perfctr_set_reply, 96, id),
	SCALAR(perfctr_set_reply, 97, reason),
	SCALAR(perfctr_set_reply, 98, event),
	SCALAR(perfctr_set_reply, 99, detail),
};
LAYOUT(perfctr_set_reply, true);

static const struct perfctr_field perfctr_set_query_fields[] = {
	SCALAR(perfctr_set_query, 100, target),
};
LAYOUT(perfctr_set_query, false);

static const struct perfctr_field perfctr_set_state_fields[] = {
	SCALAR(perfctr_set_state, 104, nr_events),
	SCALAR(perfctr_set_state, 105, nr_targets),
	SCALAR(perfctr_set_state, 106, target_id),
	SCALAR(perfctr_set_state, 107, ended),
	SCALAR(perfctr_set_state, 108, records_lost),
	PER_EVENT(perfctr_set_state, 112, counts, value),
	PER_EVENT(perfctr_set_state, 113, counts, time_enabled),
	PER_EVENT(perfctr_set_state, 114, counts, time_running),
	PER_EVENT(perfctr_set_state, 115, counts, missed),
	PER_EVENT(perfctr_set_state, 116, counts, throttled),
	PER_EVENT(perfctr_set_state, 117, counts, status),
	PER_EVENT(perfctr_set_state, 118, counts, nr_missing_types),
};
LAYOUT(perfctr_set_state, true);

static const struct perfctr_field perfctr_machine_fields[] = {
	SCALAR(perfctr_machine, 128, nr_core_pmus),
	SCALAR(perfctr_machine, 129, nr_counters),
	SCALAR(perfctr_machine, 130, nr_fixed_counters),
	SCALAR(perfctr_machine, 131, counter_width),
	SCALAR(perfctr_machine, 132, fast_read),
};
LAYOUT(perfctr_machine, true);
