// SPDX-License-Identifier: LGPL-2.1-or-later
/* A user takes all that the default limits allow, in capped memory and time. */
#include <sys/resource.h>

#include "capped.h"
#include "kselftest_harness.h"

static void cap(long long bytes, rlim_t seconds, rlim_t files)
{
	cap_memory(bytes);
	MUST(!setrlimit(RLIMIT_CPU, &(struct rlimit){ seconds, seconds }));
	MUST(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files, files }));
}

TEST(every_allowance_at_once)
{
	int sets = file_number(PARAMETER("max_sets"));
	int events = file_number(PARAMETER("max_user_events")) / sets;
	int per_thread = file_number(PARAMETER("max_thread_events")) / events;
	struct perfctr_set_config config = config_of(TICKS, events);
	struct perfctr_set_config ring =
		config_of(SOFTWARE(PAGE_FAULTS), events);
	struct worker *workers = calloc(sets / per_thread, sizeof(*workers));
	int i, fd = -1;

	ring.ring_kb = file_number(PARAMETER("max_ring_kb"));
	ring.events[0].period = 1000;
	cap(256 * MEGABYTE, 10, 2 * sets);
	become_user(USER_ID);
	set_start(&ring);
	/* Older kernels cannot charge a page that user space maps. */
	if (!guest_kernel_is_before(5, 11))
		EXPECT_LT(ring.ring_kb * 1024, charged_memory());
	for (i = 0; i < sets - 1; i++) {
		if (i % per_thread == 0)
			worker_create_thread(&workers[i / per_thread]);
		config.pid = workers[i / per_thread].tid;
		fd = set_start(&config);
	}
	EXPECT_REFUSED(EDQUOT, MAX_SETS, &config);
	worker_run(&workers[i / per_thread], 1);
	EXPECT_LT(0, set_value(fd));

	close(fd);
	EXPECT_ALLOWED(&config);
	EXPECT_REFUSED(EDQUOT, MAX_RING_KB, &ring);
	config.nr_events++;
	EXPECT_REFUSED(EDQUOT, MAX_USER_EVENTS, &config);
	TH_LOG("%lld MiB", charged_memory() / MEGABYTE);
}

TEST_HARNESS_MAIN
