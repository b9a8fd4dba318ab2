// SPDX-License-Identifier: LGPL-2.1-or-later
/* A CPU's interrupts. A hard one may come within a soft one, and not the other way. */
#include "state.h"

static void end_interrupt(struct import *import, unsigned int number,
			  struct interrupt *interrupt)
{
	struct cpu *cpu = import_cpu(import, number);
	struct slice *around = interrupt == &cpu->hard ? &cpu->soft.slice :
							 NULL;
	struct trace_argument arguments[] = {
		NUMBER_ARGUMENT("number", interrupt->number),
		NUMBER_ARGUMENT("tid", interrupt->tid),
	};
	struct trace_item item = import_item(
		import, TRACE_ITEM_TASK, import_cpu_row(import, number, true),
		&interrupt->slice);

	item.arguments = arguments;
	item.nr_arguments = 2;
	if (around && around->name) {
		item.parent = around->name;
		around->inner_ns += item.total[0];
	}
	import_deliver(import, &item, item.parent && around->ns == item.at.ns);
}

void import_interrupt(struct import *import, const struct ftrace_event *event)
{
	bool is_soft = event->kind >= FTRACE_SOFTIRQ_ENTRY;
	struct cpu *cpu = import_cpu(import, event->cpu);
	struct interrupt *interrupt = is_soft ? &cpu->soft : &cpu->hard;

	if (event->kind == FTRACE_IRQ_ENTRY ||
	    event->kind == FTRACE_SOFTIRQ_ENTRY) {
		*interrupt = (struct interrupt){
			import_slice(import, is_soft ? "softirq" : "irq",
				     event->name),
			event->number, event->task.tid
		};
		/* Its number tells it from the others. */
		free(interrupt->slice.text);
	} else {
		if (interrupt->slice.name && interrupt->number == event->number)
			end_interrupt(import, event->cpu, interrupt);
		interrupt->slice.name = NULL;
	}
	if (is_soft)
		cpu->hard.slice.name = NULL;
}
