// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening and closing a set. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "error.h"
#include "event_syntax.h"
#include "events.h"
#include "set.h"

/* The size of the options in the first release. */
#define FIRST_OPTIONS_SIZE \
	(offsetof(struct perfctr_set_options, max_samples) + sizeof(uint64_t))

/* Every index is 0, which sends a reader to the kernel. */
static const struct perfctr_page no_page;

static int copy_options(struct perfctr_set_options *options,
			const struct perfctr_set_options *given)
{
	static const struct perfctr_set_options defaults;
	bool newer;
	size_t i;

	*options = defaults;
	if (!given)
		return 0;
	if (!given->size && !memcmp(given, &defaults, FIRST_OPTIONS_SIZE))
		return 0;
	if (given->size < FIRST_OPTIONS_SIZE)
		return error_explain(
			EINVAL,
			"bad options: their size is %zu; set it to sizeof(struct perfctr_set_options)",
			given->size);
	newer = given->_reserved;
	for (i = sizeof(*options); i < given->size && !newer; i++)
		newer = ((const char *)given)[i];
	if (newer)
		return error_explain(
			E2BIG,
			"bad options: they use a field that libperfctr " PERFCTR_VERSION
			" lacks; zero the whole structure first, or upgrade the library");
	memcpy(options, given,
	       given->size < sizeof(*options) ? given->size : sizeof(*options));
	return 0;
}

static uint32_t software_events(const struct perfctr_set_config *config)
{
	uint32_t events = 0;
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].type == PERF_TYPE_SOFTWARE)
			events |= 1U << i;
	return events;
}

static bool can_read_fast(const struct perfctr_set_config *config)
{
	return config->target == PERFCTR_TARGET_THREAD && !config->ring_kb &&
	       !(config->flags &
		 (PERFCTR_SET_INHERIT | PERFCTR_SET_INHERIT_THREADS |
		  PERFCTR_SET_MULTIPLEX)) &&
	       software_events(config) !=
		       UINT32_MAX >> (32 - config->nr_events) &&
	       (!config->pid || (pid_t)config->pid == gettid());
}

static bool wants_signals(const struct perfctr_set_config *config)
{
	unsigned int i;

	for (i = 0; !config->ring_kb && i < config->nr_events; i++)
		if (config->events[i].period)
			return true;
	return false;
}

static int configure(struct perfctr_set_config *config,
		     const struct perfctr_set_event *events,
		     unsigned int nr_events,
		     const struct perfctr_set_options *options)
{
	unsigned int i;

	*config = (struct perfctr_set_config){
		.target = options->target,
		.pid = options->pid,
		.flags = options->flags & ~PERFCTR_SET_USER_READ,
		.nr_events = nr_events,
		.ring_kb = options->ring_kb,
		.sample_flags = options->sample_flags,
		.max_samples = options->max_samples,
	};
	if (!nr_events)
		return error_explain(
			EINVAL,
			"cannot count: the list of events is empty; name one, such as instructions");
	if (nr_events > PERFCTR_SET_MAX_EVENTS) {
		const struct perfctr_set_reply too_many = {
			.reason = PERFCTR_REASON_MAX_EVENTS,
			.detail = PERFCTR_SET_MAX_EVENTS,
		};

		return perfctr_error_refused(E2BIG, &too_many, config, NULL);
	}
	for (i = 0; i < nr_events; i++)
		if (events[i]._reserved[0] || events[i]._reserved[1])
			return perfctr_error_set(
				EINVAL,
				"bad event %u: its reserved fields are in use; zero the whole structure first",
				i + 1);
	memcpy(config->events, events, nr_events * sizeof(*events));
	for (i = 0; options->periods && i < nr_events; i++)
		config->events[i].period = options->periods[i];
	if (!options->kernel_reads && can_read_fast(config))
		config->flags |= PERFCTR_SET_USER_READ;
	if (!options->cpus || !*options->cpus)
		return 0;
	if (options->target != PERFCTR_TARGET_CPUS)
		return error_explain(
			EINVAL,
			"bad options: a thread is counted on every CPU; drop the list of CPUs, or set the target to PERFCTR_TARGET_CPUS");
	return perfctr_cpu_list_parse(options->cpus, config->cpus) ? -EINVAL :
								     0;
}

/* Searching the unused events and CPUs would be an eighth of an open's cost. */
static void trim_arrays(struct perfctr_field *fields, unsigned int nr_fields,
			const struct perfctr_set_config *config)
{
	for (; nr_fields--; fields++) {
		if (fields->offset == offsetof(typeof(*config), cpus)) {
			if (config->target != PERFCTR_TARGET_CPUS)
				fields->count = 0;
		} else if (fields->offset >=
			   offsetof(typeof(*config), events)) {
			fields->count = config->nr_events;
		}
	}
}

int perfctr_set_start(struct perfctr_set *set,
		      const struct perfctr_set_config *config,
		      const char *const *names)
{
	struct perfctr_layout layout = perfctr_set_config_layout;
	struct perfctr_field fields[layout.nr_fields];
	struct perfctr_set_reply reply;
	int device = perfctr_device_open();

	if (device < 0)
		return device;
	layout.fields = memcpy(fields, layout.fields, sizeof(fields));
	trim_arrays(fields, layout.nr_fields, config);
	set->fd = perfctr_device_call(device, PERFCTR_SET_OPEN, &layout, config,
				      &perfctr_set_reply_layout, &reply);
	perfctr_device_close(device);
	if (set->fd < 0)
		return perfctr_error_refused(-set->fd, &reply, config, names);
	return reply.id;
}

static int use_page(struct perfctr_set *set)
{
	int error = perfctr_page_map(set->fd, &set->reader.page);

	if (error)
		return error;
	perfctr_set_choose_calls(set);
	/* An overflow's callback may read the set at any point of this. */
	PERFCTR_BARRIER();
	set->owner = perfctr_this_thread();
	set_enter(set, set->owner);
	return 0;
}

struct perfctr_set *
perfctr_set_open_events(const struct perfctr_set_event *events,
			const char *const *names, unsigned int nr_events,
			const struct perfctr_set_options *given)
{
	struct perfctr_set_options options;
	struct perfctr_set_config config;
	struct perfctr_set *set;
	int result;

	if (copy_options(&options, given) ||
	    configure(&config, events, nr_events, &options))
		return NULL;
	set = calloc(1, sizeof(*set));
	if (!set) {
		perfctr_error_set(ENOMEM, "cannot open a set: out of memory");
		return NULL;
	}
	set->reader.page = &no_page;
	set->owner = NO_OWNER;
	set->reader.thread = NO_OWNER;
	set->nr_events = nr_events;
	perfctr_set_choose_calls(set);
	set->read.function = perfctr_set_read_by_kernel;
	set->software = software_events(&config);
	set->fd = -1;
	set->multiplexed = config.flags & PERFCTR_SET_MULTIPLEX;
	set->has_rows = config.target != PERFCTR_TARGET_THREAD;

	if (wants_signals(&config))
		result = perfctr_overflow_start(set, &config, names, &options);
	else
		result = perfctr_set_start(set, &config, names);
	if (result >= 0 && config.flags & PERFCTR_SET_USER_READ)
		result = use_page(set);
	if (result < 0) {
		perfctr_set_close(set);
		errno = -result;
		return NULL;
	}
	return set;
}

struct perfctr_set *perfctr_set_open(const char *list,
				     const struct perfctr_set_options *options)
{
	/* One more than fits, so that a list that is too long is refused. */
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS + 1];
	const char *names[ARRAY_SIZE(events)];
	char *copy = strdup(list ? list : "");
	struct event_cursor cursor = { .rest = copy };
	struct parsed_event parsed;
	struct perfctr_set *set = NULL;
	unsigned int count = 0;

	if (!copy) {
		perfctr_error_set(ENOMEM, "cannot open a set: out of memory");
		return NULL;
	}
	while (count < ARRAY_SIZE(events) &&
	       (names[count] = event_next_name(&cursor))) {
		if (event_parse_member(&cursor, names[count], &parsed) ||
		    perfctr_event_resolve_generic(&parsed, &events[count]))
			goto out;
		event_drop_unused_period(&events[count++], options);
	}
	set = perfctr_set_open_events(events, names, count, options);
out:
	free(copy);
	return set;
}

void perfctr_set_close(struct perfctr_set *set)
{
	int saved = errno;

	if (!set)
		return;
	/* A child may share the descriptor. In that child, this is refused. */
	if (set->fd >= 0)
		ioctl(set->fd, PERFCTR_SET_END, 0);
	if (set->listener)
		perfctr_overflow_stop(set);
	if (set->reader.page != &no_page)
		perfctr_page_unmap(set->reader.page);
	if (set->fd >= 0)
		perfctr_device_close(set->fd);
	perfctr_rows_free(set);
	free(set);
	errno = saved;
}

unsigned int perfctr_set_size(const struct perfctr_set *set)
{
	return set->nr_events;
}

int perfctr_set_fd(const struct perfctr_set *set)
{
	return set->fd;
}
