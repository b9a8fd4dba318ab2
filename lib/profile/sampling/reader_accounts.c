// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a file says of its run: its origin, and the CPU time that the samples leave out. */
#include <sys/param.h>

#include "accounts.h"
#include "reader.h"

static void take_padded(struct cursor *cursor, void *out, size_t size,
			size_t stored)
{
	struct cursor slice = cursor_slice(cursor, stored);

	cursor_take(&slice, out, MIN(size, stored));
}

/* Each gap is its share of what the gaps before it have left. */
static void share_out_time(struct perfctr_recording_event *event,
			   const struct accounts_header *header,
			   const struct accounts_event *account)
{
	double both = (double)header->user_ns + header->kernel_ns;
	double lost = account->samples ?
			      (double)account->lost * account->sampled /
				      account->samples :
			      account->lost;
	double all = lost + account->sampled + account->paused;
	uint64_t left = MIN(account->enabled_ns, INT64_MAX), uncounted;

	event->status = account->status;
	if (!both && !(event->user_mode && event->kernel_mode))
		return;
	event->cpu_ns = left + header->unfollowed_ns;
	event->children_ns = header->unfollowed_ns;
	if (!left)
		return;
	if (!event->kernel_mode)
		event->kernel_ns = left * (header->kernel_ns / both);
	if (!event->user_mode)
		event->user_ns = left * (header->user_ns / both);
	left -= MIN(left, event->kernel_ns + event->user_ns);
	uncounted = account->enabled_ns -
		    MIN(account->running_ns, account->enabled_ns);
	event->lost_ns = left * ((double)uncounted / account->enabled_ns);
	left -= MIN(left, event->lost_ns);
	if (!all)
		return;
	event->paused_ns = left * (account->paused / all);
	event->lost_ns += left * (lost / all);
}

static void take_feature_text(struct perfctr_recording *recording,
			      enum perf_feature_id id, char *text, size_t size)
{
	struct cursor feature = cursor_on(&recording->features[id]);

	cursor_skip(&feature, sizeof(uint32_t));
	snprintf(text, size, "%s", cursor_string(&feature));
}

/* perf's files, and those of earlier releases, have a part of it. */
static void load_origin(struct perfctr_recording *recording)
{
	struct cursor own = cursor_on(&recording->features[FEATURE_ORIGIN]);
	struct origin *origin = &recording->origin;

	if (cursor_get(&own, uint32_t) >= ORIGIN_VERSION) {
		*origin = cursor_get(&own, struct origin);
		origin_check(origin);
		return;
	}
	*origin = ORIGIN_UNKNOWN;
	take_feature_text(recording, FEATURE_HOSTNAME, origin->host,
			  sizeof(origin->host));
	take_feature_text(recording, FEATURE_OSRELEASE, origin->kernel,
			  sizeof(origin->kernel));
	take_feature_text(recording, FEATURE_CPUDESC, origin->cpu_model,
			  sizeof(origin->cpu_model));
}

const struct origin *
perfctr_recording_origin(const struct perfctr_recording *recording)
{
	return &recording->origin;
}

void reader_load_accounts(struct perfctr_recording *recording)
{
	struct cursor all = cursor_on(&recording->features[FEATURE_ACCOUNTS]);
	struct cursor start = all;
	struct accounts_header header =
		cursor_get(&start, struct accounts_header);

	load_origin(recording);
	recording->info.left_out = "";
	if (header.version < ACCOUNTS_VERSION ||
	    header.nr_events != recording->info.nr_events)
		return;
	cursor_skip(&all, header.header_size);
	for (unsigned int i = 0; i < header.nr_events; i++) {
		struct accounts_event account = {};

		take_padded(&all, &account, sizeof(account), header.event_size);
		share_out_time(&recording->events[i].public, &header, &account);
	}
	recording->info.left_out = cursor_string(&all);
}
