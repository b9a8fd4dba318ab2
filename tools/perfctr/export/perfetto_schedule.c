// SPDX-License-Identifier: LGPL-2.1-or-later
/* ftrace's own events, from which Perfetto draws the CPUs and each thread's state. */
#include "import/ftrace.h"
#include "perfetto.h"

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,

	EVENT_TIMESTAMP = 1,
	EVENT_TID = 2,
	EVENT_SCHED_SWITCH = 4,
	EVENT_SCHED_WAKING = 20,

	/* A task is a name, a tid and a priority, in fields that follow each other. */
	SWITCH_PREVIOUS = 1,
	SWITCH_STATE = 4,
	SWITCH_NEXT = 5,
	WAKING_TASK = 1
};

/* Without a kernel's version, Perfetto reads the bits as Linux 4.4 had them. */
static unsigned int state_bits(char letter)
{
	switch (letter) {
	case 'R':
		return 0;
	case 'D':
		return 0x2;
	case 'T':
		return 0x4;
	case 't':
		return 0x8;
	case 'X':
		return 0x10;
	case 'Z':
		return 0x20;
	case 'P':
		return 0x200;
	case 'I':
		return 0x402;
	default:
		return 0x1;
	}
}

static void add_task(struct protobuf *out, unsigned int field,
		     const struct ftrace_task *task)
{
	protobuf_string(out, field, task->name);
	protobuf_number(out, field + 1, task->tid);
	protobuf_number(out, field + 2, task->priority);
}

void perfetto_add_schedule(struct protobuf *out,
			   const struct ftrace_event *event)
{
	bool is_switch = event->kind == FTRACE_SWITCH;
	size_t packet = perfetto_open_packet(out);
	size_t bundle = protobuf_open(out, PACKET_FTRACE_EVENTS);
	size_t common, fields;

	protobuf_number(out, BUNDLE_CPU, event->cpu);
	common = protobuf_open(out, BUNDLE_EVENT);
	protobuf_number(out, EVENT_TIMESTAMP, event->time);
	protobuf_number(out, EVENT_TID, event->task.tid);
	fields = protobuf_open(out, is_switch ? EVENT_SCHED_SWITCH :
						EVENT_SCHED_WAKING);
	if (is_switch) {
		add_task(out, SWITCH_PREVIOUS, &event->task);
		protobuf_number(out, SWITCH_STATE, state_bits(event->state));
	}
	add_task(out, is_switch ? SWITCH_NEXT : WAKING_TASK, &event->other);
	protobuf_close(out, fields);
	protobuf_close(out, common);
	protobuf_close(out, bundle);
	protobuf_close(out, packet);
}
