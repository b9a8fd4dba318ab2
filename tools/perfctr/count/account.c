// SPDX-License-Identifier: LGPL-2.1-or-later
#include "account.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define ALL_MODES (COVERAGE_USER | COVERAGE_KERNEL)
/* The standard error, as a share, past which a rate is not worth giving. */
#define MAX_RATE_ERROR 0.1
#define FEW_TICKS 10

static const struct perfctr_set_event *
event_of(const struct selection *selection, unsigned int index)
{
	return &perfctr_event_list_events(selection->events)[index];
}

/* Returns what @usage has for a fault event that names no mode, or else -1. */
static long faults_for(const struct selection *selection, unsigned int index,
		       const struct rusage *usage)
{
	const struct perfctr_set_event *event = event_of(selection, index);

	if (event->type != PERF_TYPE_SOFTWARE ||
	    perfctr_event_list_modes(selection->events, index) !=
		    PERFCTR_MODES_IMPLIED)
		return -1;
	switch (event->config) {
	case PERF_COUNT_SW_PAGE_FAULTS:
		return MAX(usage->ru_minflt + usage->ru_majflt, 0);
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
		return MAX(usage->ru_minflt, 0);
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return MAX(usage->ru_majflt, 0);
	}
	return -1;
}

void run_usage_correct(struct run_usage *used,
		       const struct selection *selection,
		       struct perfctr_count *counts)
{
	unsigned int i, nr_events = selection_nr_events(selection);
	long faults;

	for (i = 0; i < selection->info->nr_counts; i++) {
		if (*used->left_out)
			counts[i].status |= PERFCTR_STATUS_PARTIAL;
		if (counts[i].status & PERFCTR_STATUS_CUT &&
		    used->scope == USAGE_SAME)
			used->scope = USAGE_MORE;
	}
	used->has_all_faults = used->scope == USAGE_SAME;
	for (i = 0; used->scope == USAGE_SAME && i < nr_events; i++) {
		faults = faults_for(selection, i, &used->usage);
		if (faults < 0)
			continue;
		/* A child that nobody waited for is in no one's accounts. */
		if ((uint64_t)faults < counts[i].value)
			used->has_all_faults = false;
		else
			counts[i].value = faults;
	}
}

double run_usage_followed_ns(const struct run_usage *used,
			     const struct selection *selection,
			     const struct perfctr_count *counts)
{
	uint64_t followed = 0;

	if (used->scope == USAGE_CPUS)
		return timeval_ns(used->usage.ru_utime) +
		       timeval_ns(used->usage.ru_stime);
	/* An event on a task is enabled just while the task is on a CPU. */
	for (unsigned int i = 0; i < selection->info->nr_counts; i++)
		followed = MAX(followed, counts[i].time_enabled);
	return followed;
}

void account_add(struct account *account, const struct selection *selection,
		 const struct perfctr_count *counts,
		 const struct run_usage *used)
{
	double user = timeval_ns(used->usage.ru_utime);
	double system = timeval_ns(used->usage.ru_stime);
	double followed = run_usage_followed_ns(used, selection, counts);
	double unfollowed = 0;

	if (used->scope == USAGE_MORE)
		unfollowed = MAX(user + system - followed, 0);
	stats_add(&account->followed, followed, 0);
	stats_add(&account->unfollowed, unfollowed, 0);
	stats_add(&account->paused, used->paused_ns, 0);
	stats_add(&account->user, user, 0);
	stats_add(&account->system, system, 0);
	account->lacks_kernel_faults |= !used->has_all_faults;
	if (*used->left_out)
		strcpy(account->left_out, used->left_out);
}

static unsigned int event_modes(const struct account *account,
				const struct selection *selection,
				unsigned int index)
{
	unsigned int flags = event_of(selection, index)->flags;

	if (perfctr_event_list_modes(selection->events, index) ==
		    PERFCTR_MODES_NONE ||
	    (!account->lacks_kernel_faults &&
	     faults_for(selection, index, &(struct rusage){}) >= 0))
		return ALL_MODES;
	return (flags & PERFCTR_EVENT_USER ? COVERAGE_USER : 0) |
	       (flags & PERFCTR_EVENT_KERNEL ? COVERAGE_KERNEL : 0);
}

unsigned int account_modes(const struct account *account,
			   const struct selection *selection)
{
	unsigned int every = ALL_MODES, any = 0;

	for (unsigned int i = 0; i < selection_nr_events(selection); i++) {
		/* One that is not supported has no modes. */
		if (!event_of(selection, i)->flags)
			continue;
		every &= event_modes(account, selection, i);
		any |= event_modes(account, selection, i);
	}
	return every ?: any;
}

static unsigned int metric_modes(const struct account *account,
				 const struct selection *selection,
				 const struct perfctr_metric *metric)
{
	unsigned int i, every = ALL_MODES, any = 0, modes;
	int position;

	for (i = 0; perfctr_metric_event(metric, i, &position); i++) {
		modes = event_modes(account, selection,
				    selection->info->event_of[position]);
		every &= modes;
		any |= modes;
	}
	return i ? every ?: any : account_modes(account, selection);
}

unsigned int account_item_modes(const struct account *account,
				const struct selection *selection,
				unsigned int item)
{
	static const unsigned int modes_of_times[NR_RUN_TIMES] = {
		[TIME_DURATION] = ALL_MODES,
		[TIME_USER] = COVERAGE_USER,
		[TIME_SYSTEM] = COVERAGE_KERNEL,
	};

	if (item < selection_nr_events(selection))
		return event_modes(account, selection, item);
	if (!selection_metric(selection, item))
		return modes_of_times[selection_time(selection, item)];
	return metric_modes(account, selection,
			    selection_metric(selection, item));
}

bool account_is_blind(const struct account *account,
		      const struct selection *selection, unsigned int event)
{
	return event < selection_nr_events(selection) &&
	       !(event_modes(account, selection, event) & COVERAGE_KERNEL) &&
	       perfctr_event_list_modes(selection->events, event) ==
		       PERFCTR_MODES_IMPLIED;
}

/* NaN if the kernel has charged nothing yet. */
static double user_share(const struct account *account)
{
	return account->user.mean / (account->user.mean + account->system.mean);
}

struct coverage account_coverage(const struct account *account,
				 unsigned int modes)
{
	double followed = account->followed.mean;
	struct coverage coverage = {
		.modes = modes,
		.cpu_ns = followed + account->unfollowed.mean +
			  account->paused.mean,
		.missed_ns[GAP_PAUSED] = account->paused.mean,
		.missed_ns[GAP_CHILDREN] = account->unfollowed.mean,
		.left_out = account->left_out,
	};

	if (!(modes & COVERAGE_USER))
		coverage.missed_ns[GAP_USER] = followed * user_share(account);
	if (!(modes & COVERAGE_KERNEL))
		coverage.missed_ns[GAP_KERNEL] =
			followed * (1 - user_share(account));
	return coverage;
}

double account_tick_ns(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}

/* Binomial, with one more tick in the kernel so that none is not certainty. */
static double user_share_error(const struct account *account)
{
	double scale = account->user.runs / account_tick_ns();
	double user = account->user.mean * scale;
	double system = account->system.mean * scale + 1;

	return sqrt(system / (user * (user + system)));
}

struct stats account_rate(const struct account *account,
			  const struct stats *stats)
{
	struct stats rate = *stats;

	if (!(rate.status & PERFCTR_METRIC_ONE_MODE) || isnan(rate.mean))
		return rate;
	rate.status &= ~PERFCTR_METRIC_ONE_MODE;
	if (account && !account->unfollowed.mean &&
	    user_share_error(account) <= MAX_RATE_ERROR) {
		rate.mean /= user_share(account);
		rate.squares /= user_share(account) * user_share(account);
		/* The runs were all scaled alike, so their spread lacks that error. */
		rate.squares += powl(rate.mean * user_share_error(account), 2) *
				rate.runs * (rate.runs - 1);
		rate.status |= PERFCTR_STATUS_MULTIPLEXED;
	} else {
		rate.mean = rate.squares = NAN;
		rate.status |= PERFCTR_METRIC_UNDEFINED;
	}
	return rate;
}

void account_explain_modes(struct result_row *row,
			   const struct account *account,
			   const struct selection *selection)
{
	unsigned int usual = account_modes(account, selection);
	double charged = account->followed.runs * account->followed.mean;
	char *names = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&names, &size);

	if (!out)
		return;
	for (unsigned int i = 0; i < selection_nr_events(selection); i++)
		if (event_modes(account, selection, i) & ~usual)
			fprintf(out, "%s%s", ftell(out) ? ", " : "",
				selection_name(selection, i));
	if (!fclose(out) && size)
		result_line(row, "Counted in both modes: %s.", names);
	free(names);
	if (usual != ALL_MODES && charged < FEW_TICKS * account_tick_ns())
		result_line(
			row,
			"The modes' shares are rough: the kernel looks only every %g ms.",
			account_tick_ns() / 1e6);
}
