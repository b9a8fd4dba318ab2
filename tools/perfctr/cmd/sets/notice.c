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
	[PERFCTR_ORIGIN_PERF] = "perf_event_open",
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

static void add_headline(struct result_row *row,
			 const struct set_notice *notice, double seconds)
{
	const struct passwd *user = getpwuid(notice->owner_uid);
	char clock[16], when[32] = "", who[64], where[32];

	if (!isnan(seconds)) {
		strftime(clock, sizeof(clock), "%T",
			 localtime(&(time_t){ seconds }));
		snprintf(when, sizeof(when), "%s %-7s ", clock,
			 NAME_OF(states, notice->command));
	}
	if (user)
		snprintf(who, sizeof(who), "user %s", user->pw_name);
	else
		snprintf(who, sizeof(who), "uid %u", notice->owner_uid);
	if (notice->target != PERFCTR_TARGET_CPUS)
		snprintf(where, sizeof(where), "%s %u",
			 NAME_OF(targets, notice->target), notice->target_id);
	else if (notice->nr_targets > 1)
		snprintf(where, sizeof(where), "%u CPUs", notice->nr_targets);
	else
		snprintf(where, sizeof(where), "CPU %u", notice->target_id);
	result_line(row, "%sset %u of %s (pid %u, %s) on %s%s%s", when,
		    notice->id, notice->owner_comm, notice->owner_pid, who,
		    where, inherits(notice) ? ", inherited" : "",
		    notice->origin == PERFCTR_ORIGIN_SET ?
			    "" :
		    notice->origin == PERFCTR_ORIGIN_PERF ?
			    ", for perf_event_open" :
			    ", classic");
}

static void add_event(struct result_row *row,
		      const struct perfctr_set_event *event,
		      const struct perfctr_count *count)
{
	const char *status = perfctr_status_name(count->status);
	struct event_name name = name_event(event);
	char period[48] = "";

	result_string(row, "name", name.text);
	result_number(row, "value", estimate_of(count));
	result_string(row, "status", status);
	result_number(row, "time_enabled", count->time_enabled);
	result_number(row, "time_running", count->time_running);
	result_number(row, "raw", count->value);
	result_number(row, "period", event->period);
	if (event->period)
		snprintf(period, sizeof(period),
			 event->flags & PERFCTR_EVENT_FREQUENCY ?
				 ", at %llu Hz" :
				 ", period %llu",
			 event->period);
	result_label(row, "event", "%s", name.text);
	result_label(row, "described", "%s%s%s%s", name.text, period,
		     count->status ? "  " : "", count->status ? status : "");
}

struct result *notice_new_result(void)
{
	struct result *result = result_new();

	result_csv_columns(
		result,
		"id,state,origin,uid,pid,command,target,target_id,nr_targets,event,value,status,time_enabled,time_running,raw,time,version");
	return result;
}

void notice_describe(struct result_row *row, const struct set_notice *notice,
		     double time)
{
	static const struct result_column columns[] = {
		{ .name = "value", .style = RESULT_GROUPED, .width = 22 },
		{ .name = "described" },
		{}
	};
	struct result_table *events;

	result_number(row, "id", notice->id);
	if (!isnan(time))
		result_number(row, "time", time);
	result_string(row, "state", NAME_OF(states, notice->command));
	result_string(row, "origin", NAME_OF(origins, notice->origin));
	result_number(row, "uid", notice->owner_uid);
	result_number(row, "pid", notice->owner_pid);
	result_string(row, "command", notice->owner_comm);
	result_string(row, "target", NAME_OF(targets, notice->target));
	result_number(row, "target_id", notice->target_id);
	result_number(row, "nr_targets", notice->nr_targets);
	result_flag(row, "inherited", inherits(notice));
	add_headline(row, notice, time);
	events = result_table(row, "events");
	result_text_columns(events, columns);
	for (unsigned int i = 0; i < notice->nr_events; i++)
		add_event(result_row(events), &notice->events[i],
			  &notice->counts[i]);
}
