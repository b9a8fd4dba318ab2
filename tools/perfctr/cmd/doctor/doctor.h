/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_DOCTOR_H
#define TOOL_DOCTOR_H

#include <perfctr/set.h>
#include <stdbool.h>

enum outcome {
	OUTCOME_OK,
	OUTCOME_NOTE, /* it works, but could be better */
	OUTCOME_PROBLEM,
	OUTCOME_SKIPPED,
};

/* What the earlier checks have found, for the later ones. */
struct findings {
	bool has_module;
	bool has_device;
	/* The PMU counted a known loop rightly. */
	bool counts;
	struct perfctr_machine machine;
};

/* Ends a check. Returns @outcome. */
enum outcome conclude(enum outcome outcome, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Gives the command that fixes what the check has found. */
void advise(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum outcome check_module(struct findings *findings);
enum outcome check_device(struct findings *findings);
enum outcome check_secure_boot(struct findings *findings);

/* By its name in the module's file kernel_lacks. */
bool kernel_lacks(const char *feature);
enum outcome check_kernel(struct findings *findings);
enum outcome check_allowance(struct findings *findings);
enum outcome check_yama(struct findings *findings);

enum outcome check_pmu(struct findings *findings);
enum outcome check_native_names(struct findings *findings);
enum outcome check_watchdog(struct findings *findings);
enum outcome explain_slow_reads(void);
void advise_virtual_pmu(void);
void advise_user_access(bool allowed);

enum outcome check_counting(struct findings *findings);
enum outcome check_user_mode(struct findings *findings);
enum outcome check_interrupts(struct findings *findings);
enum outcome check_fast_read(struct findings *findings);
enum outcome check_events(struct findings *findings);

#endif
