/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_DOCTOR_H
#define TOOL_DOCTOR_H

#include <perfctr/set.h>
#include <stdbool.h>

enum health {
	HEALTH_OK,
	HEALTH_NOTE, /* it works, but could be better */
	HEALTH_PROBLEM,
	HEALTH_SKIPPED,
};

/* What the earlier checks have found, for the later ones. */
struct patient {
	bool has_module;
	bool has_device;
	/* The PMU counted a known loop rightly. */
	bool counts;
	struct perfctr_machine machine;
};

/* Ends a check. Returns @health. */
enum health diagnose(enum health health, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Gives the command that mends what the check is about to diagnose. */
void prescribe(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum health check_module(struct patient *patient);
enum health check_device(struct patient *patient);
enum health check_secure_boot(struct patient *patient);

enum health check_pmu(struct patient *patient);
enum health check_native_names(struct patient *patient);
enum health check_watchdog(struct patient *patient);
enum health explain_slow_reads(void);
void prescribe_virtual_pmu(void);
void prescribe_user_access(bool allowed);

enum health check_counting(struct patient *patient);
enum health check_user_mode(struct patient *patient);
enum health check_interrupts(struct patient *patient);
enum health check_fast_read(struct patient *patient);
enum health check_events(struct patient *patient);

#endif
