// SPDX-License-Identifier: LGPL-2.1-or-later
#include "notice.h"

#include <linux/perf_event.h>
#include <math.h>
#include <pwd.h>
#include <stdbool.h>
#include <time.h>

#define NAME_OF(names, index)                                           \
	((index) < sizeof(names) / sizeof(*(names)) && (names)[index] ? \
		 (names)[index] :                                       \
		 "unknown")

static const char *const states[] = {
	[PERFCTR_CMD_LIST] = "live",
	[PERFCTR_CMD_CREATED] = "created",
	[PERFCTR_CMD_LOST] = "lost",
	[PERFCTR_CMD_ENDED] = "ended",
};

static const char *const origins[] = {
	[PERFCTR_ORIGIN_SET] = "set",
	[PERFCTR_ORIGIN_VPERFCTR] = "vperfctr",
	[PERFCTR_ORIGIN_GPERFCTR] = "gperfctr",
};

static const char *const targets[] = {
	[PERFCTR_TARGET_THREAD] = "thread",
	[PERFCTR_TARGET_PROCESS] = "process",
	[PERFCTR_TARGET_CPUS] = "cpus",
};

struct event_name {
	char text[64];
};

static const char *generic_name(const struct perfctr_set_event *event)
{
	struct perfctr_set_event known;
	const char *name;
	unsigned int i;

	for (i = 0; (name = perfctr_event_generic_name(i)); i++)
		if (!perfctr_event_parse(name, &known) &&
		    known.type == event->type && known.config == event->config)
			break;
	return name;
}

static struct event_name name_event(const struct perfctr_set_event *event)
{
	const char *generic = generic_name(event);
	struct event_name name;
	int length;

	if (generic)
		length = sprintf(name.text, "%s", generic);
	else if (event->type == PERF_TYPE_RAW)
		length = sprintf(name.text, "r%llx", event->config);
	else
		length = sprintf(name.text, "%u/config=%#llx/", event->type,
				 event->config);
	if (event->flags & (PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR))
		sprintf(name.text + length, ":%s%s%s",
			event->flags & PERFCTR_EVENT_USER ? "u" : "",
			event->flags & PERFCTR_EVENT_KERNEL ? "k" : "",
			event->flags & PERFCTR_EVENT_HYPERVISOR ? "h" : "");
	return name;
}

static long double estimate_of(const struct perfctr_count *count)
{
	uint64_t estimate = perfctr_count_estimate(count);

	return estimate == PERFCTR_NO_VALUE ? NAN : (long double)estimate;
}

static bool inherits(const struct set_notice *notice)
{
	return notice->flags &
	       (PERFCTR_SET_INHERIT | PERFCTR_SET_INHERIT_THREADS);
}

static void print_headline(const struct set_notice *notice, double seconds)
{
	const struct passwd *user = getpwuid(notice->owner_uid);
	char clock[16];

	if (!isnan(seconds)) {
		strftime(clock, sizeof(clock), "%T",
			 localtime(&(time_t){ seconds }));
		printf("%s %-7s ", clock, NAME_OF(states, notice->command));
	}
	printf("set %u of ", notice->id);
	quote_terminal(stdout, notice->owner_comm);
	printf(" (pid %u, ", notice->owner_pid);
	if (user)
		printf("user %s)", user->pw_name);
	else
		printf("uid %u)", notice->owner_uid);
	if (notice->target != PERFCTR_TARGET_CPUS)
		printf(" on %s %u", NAME_OF(targets, notice->target),
		       notice->target_id);
	else if (notice->nr_targets > 1)
		printf(" on %u CPUs", notice->nr_targets);
	else
		printf(" on CPU %u", notice->target_id);
	printf("%s%s\n", inherits(notice) ? ", inherited" : "",
	       notice->origin == PERFCTR_ORIGIN_SET ? "" : ", classic");
}

static void print_text(const struct set_notice *notice, double seconds)
{
	unsigned int i;

	print_headline(notice, seconds);
	for (i = 0; i < notice->nr_events; i++) {
		const struct perfctr_set_event *event = &notice->events[i];
		const struct perfctr_count *count = &notice->counts[i];
		long double value = estimate_of(count);

		printf("%22s  %s",
		       isnan(value) ? "-" : listing_grouped(value, 0).text,
		       name_event(event).text);
		if (event->period)
			printf(event->flags & PERFCTR_EVENT_FREQUENCY ?
				       ", at %llu Hz" :
				       ", period %llu",
			       event->period);
		if (count->status)
			printf("  %s", perfctr_status_name(count->status));
		putchar('\n');
	}
}

void notice_print_columns(void)
{
	puts("id,state,origin,uid,pid,command,target,target_id,nr_targets,event,value,status,time_enabled,time_running,raw,time,version");
}

static void print_csv(const struct set_notice *notice, double seconds)
{
	unsigned int i;

	for (i = 0; i < notice->nr_events; i++) {
		const struct perfctr_count *count = &notice->counts[i];

		printf("%u,%s,%s,%u,%u", notice->id,
		       NAME_OF(states, notice->command),
		       NAME_OF(origins, notice->origin), notice->owner_uid,
		       notice->owner_pid);
		listing_csv_string(stdout, notice->owner_comm);
		printf(",%s,%u,%u,%s", NAME_OF(targets, notice->target),
		       notice->target_id, notice->nr_targets,
		       name_event(&notice->events[i]).text);
		listing_csv_number(stdout, estimate_of(count));
		printf(",%s,%llu,%llu,%llu", perfctr_status_name(count->status),
		       count->time_enabled, count->time_running, count->value);
		listing_csv_number(stdout, seconds);
		printf(",%d\n", LISTING_VERSION);
	}
}

static void print_json_event(const struct perfctr_set_event *event,
			     const struct perfctr_count *count)
{
	printf("{\"name\": \"%s\"", name_event(event).text);
	listing_json_number(stdout, "value", estimate_of(count));
	listing_json_string(stdout, "status",
			    perfctr_status_name(count->status));
	listing_json_number(stdout, "time_enabled", count->time_enabled);
	listing_json_number(stdout, "time_running", count->time_running);
	listing_json_number(stdout, "raw", count->value);
	listing_json_number(stdout, "period", event->period);
	putchar('}');
}

static void print_json(const struct set_notice *notice, double seconds)
{
	unsigned int i;

	printf("{\"id\": %u", notice->id);
	if (!isnan(seconds)) {
		listing_json_number(stdout, "version", LISTING_VERSION);
		listing_json_number(stdout, "time", seconds);
	}
	listing_json_string(stdout, "state", NAME_OF(states, notice->command));
	listing_json_string(stdout, "origin", NAME_OF(origins, notice->origin));
	listing_json_number(stdout, "uid", notice->owner_uid);
	listing_json_number(stdout, "pid", notice->owner_pid);
	listing_json_string(stdout, "command", notice->owner_comm);
	listing_json_string(stdout, "target", NAME_OF(targets, notice->target));
	listing_json_number(stdout, "target_id", notice->target_id);
	listing_json_number(stdout, "nr_targets", notice->nr_targets);
	printf(", \"inherited\": %s, \"events\": [",
	       inherits(notice) ? "true" : "false");
	for (i = 0; i < notice->nr_events; i++) {
		fputs(i ? ", " : "", stdout);
		print_json_event(&notice->events[i], &notice->counts[i]);
	}
	fputs("]}", stdout);
}

void notice_print(const struct set_notice *notice, enum listing_format format,
		  double time)
{
	if (format == LISTING_JSON)
		print_json(notice, time);
	else if (format == LISTING_CSV)
		print_csv(notice, time);
	else
		print_text(notice, time);
}
