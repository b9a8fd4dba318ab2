// SPDX-License-Identifier: LGPL-2.1-or-later
/* What to record, from the environment. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/trace/settings.h"
#include "lib/util/handover.h"
#include "lib/util/text.h"
#include "tracer.h"

uint64_t perfctr_tracer_now(void)
{
	struct timespec now;

	if (perfctr_tracer_start())
		return trace_clock_ns(&tracer.clock, trace_ticks());
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* A privileged program must not write where its caller says. */
static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static bool is_switched_on(const char *name)
{
	const char *value = setting(name);

	if (value && setting_is(value, "1"))
		return true;
	if (value && !setting_is(value, "0"))
		tracer_warn("ignoring %s=%s: use 1 or 0", name, value);
	return false;
}

/* A launcher may pass the environment on to another node, whose ticks are its own. */
static void read_clock(void)
{
	const char *shared = setting("PERFCTR_CLOCK");
	struct trace_clock *clock = &tracer.clock;
	uint64_t boot_id;

	if (!shared ||
	    sscanf(shared, "%" SCNu64 ",%" SCNu64 ",%" SCNu64 ",%" SCNx64,
		   &clock->hz, &clock->ticks, &clock->ns, &boot_id) != 4 ||
	    !clock->hz || boot_id != store->header.boot_id)
		trace_measure_clock(clock);
}

static void read_ring(void)
{
	const char *text = setting("PERFCTR_RING");
	unsigned long seconds;
	char *end;

	if (!text || !tracer.directory)
		return;
	seconds = strtoul(text, &end, 10);
	if (!setting_is(end, "") || !seconds || seconds > MAX_RING_SECONDS) {
		tracer_warn("ignoring PERFCTR_RING=%s: use 1 to %d seconds",
			    text, MAX_RING_SECONDS);
		return;
	}
	tracer.ring_ticks = seconds * tracer.clock.hz;
	store->header.ring_seconds = seconds;
}

/*
 * A native name loads a plug-in. At the first call that could deadlock with a
 * thread that marks a region in a constructor, under the dynamic loader's lock.
 */
void settings_load_plugins(void)
{
	const char *names = setting("PERFCTR_EVENTS");

	if (names && !setting_is(names, "none"))
		perfctr_event_list_free(perfctr_event_list_parse(names));
}

static void read_events(void)
{
	const char *names = setting("PERFCTR_EVENTS") ?: DEFAULT_EVENTS;
	struct perfctr_event_list *list;

	if (setting_is(names, "none"))
		return;
	list = perfctr_event_list_parse(names);
	if (!list) {
		tracer_warn("recording times alone: PERFCTR_EVENTS: %s",
			    perfctr_error_message());
	} else if (perfctr_event_list_size(list) > TRACE_MAX_EVENTS) {
		tracer_warn(
			"recording times alone: PERFCTR_EVENTS has more than %d events; name fewer",
			TRACE_MAX_EVENTS);
		perfctr_event_list_free(list);
	} else {
		tracer.events = list;
	}
}

static int create_trace(const char *name)
{
	char *directory;
	int error;

	if (mkdir(name, 0700) && errno != EEXIST)
		return -errno;
	directory = realpath(name, NULL);
	if (!directory)
		return -errno;
	error = store_create_in(directory);
	if (error)
		free(directory);
	else
		tracer.directory = directory;
	return error;
}

/* As for a program that was executed after privileges were dropped. */
static bool get_file_from_tool(const char *name)
{
	int fd = handover_ask(HANDOVER_TRACE);

	if (fd < 0)
		return false;
	tracer.directory = strdup(name);
	if (tracer.directory)
		store_create_from(fd);
	close(fd);
	return store;
}

bool settings_ask_for_store(void)
{
	const char *summary = setting("PERFCTR_SUMMARY");

	return setting("PERFCTR_TRACE") ||
	       (summary && setting_is(summary, "1"));
}

bool settings_choose_store(bool is_first_call)
{
	/* PERFCTR_TRACE as it was for the store that there is. */
	static char *chosen;
	const char *name = setting("PERFCTR_TRACE");
	int error;

	if (!name && !is_switched_on("PERFCTR_SUMMARY"))
		return false;
	if (store && !strcmp(chosen ?: "", name ?: ""))
		return true;
	/* The program has changed its mind since it was loaded. */
	if (store)
		store_close(false);
	store_reopen(-1);
	free(tracer.directory);
	tracer.directory = NULL;
	free(chosen);
	chosen = name ? strdup(name) : NULL;
	error = name ? create_trace(name) : summary_start();
	if (!error || !is_first_call)
		return !error;
	if (name && get_file_from_tool(name))
		return true;
	errno = -error;
	if (name)
		tracer_warn(
			"cannot record in %s: %m; set PERFCTR_TRACE to another directory",
			name);
	else
		tracer_warn(
			"cannot make a summary: %m; set PERFCTR_TRACE to a directory instead");
	return false;
}

void settings_read(void)
{
	const char *domains = setting("PERFCTR_DOMAINS");

	tracer.stacks = tracer.directory && is_switched_on("PERFCTR_STACKS");
	tracer.domains = domains ? strdup(domains) : NULL;
	read_clock();
	read_ring();
	read_events();
}

bool settings_want_domain(const char *domain)
{
	const char *start = tracer.domains;

	if (!start)
		return true;
	for (;;) {
		const char *comma = strchrnul(start, ','), *end = comma;

		start = text_skip_spaces(start);
		while (start < end && text_is_space(end[-1]))
			end--;
		if (!strncasecmp(domain, start, end - start) &&
		    !domain[end - start])
			return true;
		if (!*comma)
			return false;
		start = comma + 1;
	}
}
