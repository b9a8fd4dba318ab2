// SPDX-License-Identifier: LGPL-2.1-or-later
/* From a file's accounts to the CPU time that each event's samples leave out. */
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

void reader_load_accounts(struct perfctr_recording *recording)
{
	struct cursor all = cursor_on(&recording->features[FEATURE_ACCOUNTS]);
	struct cursor start = all;
	struct accounts_header header =
		cursor_get(&start, struct accounts_header);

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
