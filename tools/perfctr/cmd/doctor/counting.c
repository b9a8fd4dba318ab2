// SPDX-License-Identifier: LGPL-2.1-or-later
/* Does the PMU do what it says? Each check counts work of a known size. */
#include <errno.h>
#include <perfctr/events.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "doctor.h"
#include "lib/util/number.h"

#define LOOP_INSTRUCTIONS 10000000
/* Reading adds a little, and so may interrupts. */
#define LOOP_TOLERANCE (LOOP_INSTRUCTIONS / 100)
#define LOOP_TRIES 3

#define NR_SYSTEM_CALLS 2000
/* More than a call takes in user mode, and less than any takes in the kernel. */
#define MOST_FOR_A_CALL 60

#define PERIOD_CYCLES 500000

static void run_loop(void)
{
	unsigned long turns = LOOP_INSTRUCTIONS / 2;

#ifdef __aarch64__
	asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

static void make_system_calls(void)
{
	for (int i = 0; i < NR_SYSTEM_CALLS; i++)
		syscall(SYS_getppid);
}

/* These two leave their message in perfctr_error_message(). */
static int count_instructions(void (*work)(void), bool fast, uint64_t *count)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.kernel_reads = !fast,
	};
	struct perfctr_set *set = perfctr_set_open("instructions", &options);
	uint64_t before, after;
	int status;

	if (!set)
		return -errno;
	perfctr_set_read(set, &before);
	work();
	status = perfctr_set_read(set, &after);
	perfctr_set_close(set);
	*count = after - before;
	if (!status)
		return 0;
	perfctr_error_set(EBUSY, "the count of a short loop was %s",
			  status < 0 ? "unreadable" :
				       perfctr_status_name(status));
	return -EBUSY;
}

static bool is_right(uint64_t count)
{
	return count >= LOOP_INSTRUCTIONS - LOOP_TOLERANCE &&
	       count <= LOOP_INSTRUCTIONS + LOOP_TOLERANCE;
}

static int count_loop(bool fast, uint64_t *count)
{
	*count = 0;
	for (int tries = 0; tries < LOOP_TRIES && !is_right(*count); tries++)
		if (count_instructions(run_loop, fast, count))
			return -errno;
	return 0;
}

static enum outcome fail_to_count(void)
{
	if (errno == EBUSY)
		advise("sudo perfctr sets; pgrep -a perf");
	return conclude(OUTCOME_PROBLEM, "%s", perfctr_error_message());
}

enum outcome check_counting(struct findings *findings)
{
	uint64_t count;

	if (!findings->machine.nr_core_pmus)
		return conclude(OUTCOME_SKIPPED, "needs a PMU");
	if (count_loop(false, &count))
		return fail_to_count();
	findings->counts = is_right(count);
	if (!findings->counts)
		advise_virtual_pmu();
	return conclude(
		findings->counts ? OUTCOME_OK : OUTCOME_PROBLEM,
		"a loop of %s instructions counted as %s%s",
		number_grouped(LOOP_INSTRUCTIONS, 0).text,
		number_grouped(count, 0).text,
		findings->counts ? "" :
		count ? ": this PMU miscounts, as an emulated one may" :
			": this PMU is dead, as when a hypervisor shows one but does not run it");
}

enum outcome check_user_mode(struct findings *findings)
{
	uint64_t count;

	if (!findings->counts)
		return conclude(OUTCOME_SKIPPED, "needs a PMU that counts");
	if (count_instructions(make_system_calls, false, &count))
		return fail_to_count();
	if (count / NR_SYSTEM_CALLS <= MOST_FOR_A_CALL)
		return conclude(OUTCOME_OK,
				"a user-mode count leaves the kernel out");
	advise_virtual_pmu();
	return conclude(
		OUTCOME_PROBLEM,
		"a system call added %s instructions to a user-mode count: this PMU cannot tell the modes apart",
		number_grouped(count / NR_SYSTEM_CALLS, 0).text);
}

static void note_overflow(struct perfctr_set *set, unsigned int event, void *pc,
			  void *seen)
{
	(void)set, (void)event, (void)pc;
	*(volatile bool *)seen = true;
}

enum outcome check_interrupts(struct findings *findings)
{
	volatile bool seen = false;
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.kernel_reads = 1,
		.periods = &(uint64_t){ PERIOD_CYCLES },
		.overflow = note_overflow,
		.overflow_data = (void *)&seen,
	};
	struct perfctr_set *set;

	if (!findings->counts)
		return conclude(OUTCOME_SKIPPED, "needs a PMU that counts");
	set = perfctr_set_open("cycles", &options);
	if (!set &&
	    perfctr_error_refusal()->reason == PERFCTR_REASON_NO_SIGNALS)
		return conclude(OUTCOME_SKIPPED, "needs overflow signals");
	if (!set)
		return fail_to_count();
	for (int tries = 0; tries < LOOP_TRIES && !seen; tries++)
		run_loop();
	perfctr_set_close(set);
	if (seen)
		return conclude(OUTCOME_OK,
				"a counter that overflows interrupts");
	advise_virtual_pmu();
	return conclude(
		OUTCOME_PROBLEM,
		"none came, so hardware events give no samples and no overflow signals; sample cpu-clock instead");
}

enum outcome check_fast_read(struct findings *findings)
{
	uint64_t count;

	if (!findings->counts)
		return conclude(OUTCOME_SKIPPED, "needs a PMU that counts");
	if (!findings->machine.fast_read)
		return explain_slow_reads();
	if (count_loop(true, &count))
		return fail_to_count();
	if (is_right(count))
		return conclude(OUTCOME_OK, "reads need no system call");
	advise_user_access(false);
	return conclude(
		OUTCOME_PROBLEM,
		"user mode read the same loop as %s instructions; make reads go through the kernel",
		number_grouped(count, 0).text);
}

static int note_if_dead(const char *name, const char *description,
			unsigned int source, void *list)
{
	struct perfctr_set_event event;

	(void)description, (void)source;
	if (!perfctr_event_lookup(name, &event) &&
	    perfctr_event_is_dead(&event))
		fprintf(list, "%s, ", name);
	return 0;
}

enum outcome check_events(struct findings *findings)
{
	char names[512] = "";
	FILE *list;

	if (!findings->counts)
		return conclude(OUTCOME_SKIPPED, "needs a PMU that counts");
	list = fmemopen(names, sizeof(names), "w");
	if (!list)
		return conclude(OUTCOME_SKIPPED, "%m");
	perfctr_event_for_each(PERFCTR_NAMES_GENERIC, note_if_dead, list);
	fclose(list);
	if (!*names)
		return conclude(OUTCOME_OK,
				"the generic events that open, count");
	return conclude(
		OUTCOME_PROBLEM,
		"these open but stay at 0: %sas when a hypervisor filters events; choose a machine type that offers the whole PMU",
		names);
}
