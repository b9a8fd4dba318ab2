// SPDX-License-Identifier: LGPL-2.1-or-later
/* One past a limit is refused at once, by name; so is a senseless request. */
#include "kselftest_harness.h"
#include "support.h"

FIXTURE(limit)
{
	const char *path;
	long long usual;
};

FIXTURE_SETUP(limit)
{
	self->path = NULL;
}

FIXTURE_TEARDOWN_PARENT(limit)
{
	if (self->path)
		file_write(self->path, "%lld", self->usual);
}

#define SET_LIMIT(name, value)                                     \
	do {                                                       \
		self->usual = file_number(PARAMETER(name));        \
		self->path = PARAMETER(name);                      \
		ASSERT_EQ(0, file_write(self->path, "%d", value)); \
	} while (0)

#define EXPECT_LIMIT(error, why, value, config)     \
	do {                                        \
		EXPECT_REFUSED(error, why, config); \
		EXPECT_EQ(value, set_reply.detail); \
	} while (0)

static struct perfctr_set_config sampler(struct perfctr_set_event event,
					 uint64_t period)
{
	struct perfctr_set_config config = config_of(event, 1);

	config.events[0].period = period;
	config.ring_kb = 64;
	return config;
}

TEST_F(limit, max_events)
{
	struct perfctr_set_config config =
		config_of(SOFTWARE(PAGE_FAULTS), PERFCTR_SET_MAX_EVENTS);

	EXPECT_ALLOWED(&config);
	config.nr_events++;
	EXPECT_LIMIT(E2BIG, MAX_EVENTS, PERFCTR_SET_MAX_EVENTS, &config);
	SET_LIMIT("max_events", 3);
	config = config_of(SOFTWARE(PAGE_FAULTS), 3);
	EXPECT_ALLOWED(&config);
	config = config_of(SOFTWARE(PAGE_FAULTS), 4);
	EXPECT_LIMIT(E2BIG, MAX_EVENTS, 3, &config);
}

TEST_F(limit, max_sets_is_per_user_and_is_given_back)
{
	struct perfctr_set_config config = config_of(TICKS, 1);
	struct worker sibling;
	int fd;

	SET_LIMIT("max_sets", 3);
	ASSERT_EQ(0, setresuid(USER_ID, 0, 0));
	set_start(&config);
	ASSERT_LE(0, _vperfctr_open(1));
	fd = set_start(&config);
	EXPECT_LIMIT(EDQUOT, MAX_SETS, 3, &config);
	IN_CHILD({
		EXPECT_ERRNO(EDQUOT, _vperfctr_open(1));
		become_user(OTHER_USER_ID);
		EXPECT_ALLOWED(&config);
	});
	IN_CHILD({
		become_user(USER_ID);
		ASSERT_EQ(0, unshare(CLONE_NEWUSER));
		EXPECT_LIMIT(EDQUOT, MAX_SETS, 3, &config);
	});
	close(fd);
	EXPECT_ALLOWED(&config);
	worker_create_thread(&sibling);
	config.target = PERFCTR_TARGET_PROCESS;
	EXPECT_LIMIT(EDQUOT, MAX_SETS, 3, &config);
}

TEST_F(limit, max_user_events_counts_each_thread)
{
	struct perfctr_set_config config = config_of(TICKS, 3);
	struct worker sibling;

	SET_LIMIT("max_user_events", 5);
	become_user(USER_ID);
	config.target = PERFCTR_TARGET_PROCESS;
	EXPECT_ALLOWED(&config);
	worker_create_thread(&sibling);
	EXPECT_LIMIT(EDQUOT, MAX_USER_EVENTS, 5, &config);
}

TEST_F(limit, max_thread_events_includes_inherited_ones)
{
	struct perfctr_set_config config = config_of(TICKS, 3);

	SET_LIMIT("max_thread_events", 5);
	config.flags = PERFCTR_SET_INHERIT;
	set_start(&config);
	EXPECT_ALLOWED(&config);
	become_user(USER_ID);
	EXPECT_LIMIT(EDQUOT, MAX_THREAD_EVENTS, 5, &config);
	IN_CHILD({
		EXPECT_LIMIT(EDQUOT, MAX_THREAD_EVENTS, 5, &config);
		config = config_of(TICKS, 2);
		EXPECT_ALLOWED(&config);
	});
}

TEST_F(limit, timers_of_a_thread_share_max_sample_rate)
{
	struct perfctr_set_config config =
		sampler(SOFTWARE(TASK_CLOCK), 20000000);

	SET_LIMIT("max_sample_rate", 100);
	become_user(USER_ID);
	set_start(&config);
	set_start(&config);
	EXPECT_LIMIT(ERANGE, MAX_SAMPLE_RATE, 100, &config);
}

TEST_F(limit, max_stream_words)
{
	/* An item of two words for each field that is not zero. */
	struct perfctr_set_config config = config_of(TICKS, 2);
	struct vperfctr_control control = control_of(0);
	int fd = _vperfctr_open(1);

	SET_LIMIT("max_stream_words", 6);
	EXPECT_ALLOWED(&config);
	config = config_of(TICKS, 3);
	EXPECT_LIMIT(E2BIG, MAX_STREAM_WORDS, 6, &config);
	control.si_signo = control.flags = 1;
	EXPECT_EQ(0, _vperfctr_control(fd, &control));
	control.preserve = 1;
	EXPECT_ERRNO(E2BIG, _vperfctr_control(fd, &control));
}

TEST_F(limit, max_ring_kb_covers_all_of_a_users_rings)
{
	struct perfctr_set_config config = sampler(SOFTWARE(PAGE_FAULTS), 100);
	int fd;

	SET_LIMIT("max_ring_kb", 128);
	become_user(USER_ID);
	fd = set_start(&config);
	EXPECT_ALLOWED(&config);
	config.ring_kb = 128;
	EXPECT_LIMIT(EDQUOT, MAX_RING_KB, 128, &config);
	close(fd);
	EXPECT_ALLOWED(&config);
}

TEST_F(limit, min_period)
{
	struct perfctr_set_config config = sampler(HARDWARE(CPU_CYCLES), 50000);

	NEED_PMU();
	SET_LIMIT("min_period", 50000);
	EXPECT_ALLOWED(&config);
	config.events[0].period--;
	EXPECT_LIMIT(ERANGE, MIN_PERIOD, 50000, &config);
}

TEST_F(limit, max_sample_rate_bounds_frequencies_and_timer_periods)
{
	struct perfctr_set_config config =
		sampler(SOFTWARE(TASK_CLOCK), 1000000);

	SET_LIMIT("max_sample_rate", 1000);
	EXPECT_ALLOWED(&config);
	config.events[0].period--;
	EXPECT_LIMIT(ERANGE, MIN_PERIOD, 1000000, &config);
	config.events[0].flags = PERFCTR_EVENT_FREQUENCY;
	config.events[0].period = 1000;
	EXPECT_ALLOWED(&config);
	config.events[0].period++;
	EXPECT_LIMIT(ERANGE, MAX_SAMPLE_RATE, 1000, &config);
}

/* Spoils a good request in one way. */
#define EXPECT_BAD_CONFIG(good, ...)                         \
	do {                                                 \
		struct perfctr_set_config config = good;     \
                                                             \
		__VA_ARGS__;                                 \
		EXPECT_REFUSED(EINVAL, BAD_CONFIG, &config); \
	} while (0)

TEST(unknown_or_clashing_settings_are_refused)
{
	struct perfctr_set_config count = config_of(SOFTWARE(PAGE_FAULTS), 1);
	struct perfctr_set_config sample = sampler(SOFTWARE(PAGE_FAULTS), 1000);
	struct perfctr_set_config signal = sample;

	NEED_SIGNALS();
	signal.ring_kb = 0;
	signal.signo = SIGURG;
	EXPECT_ALLOWED(&count);
	EXPECT_ALLOWED(&sample);
	EXPECT_ALLOWED(&signal);
	EXPECT_BAD_CONFIG(count, config.nr_events = 0);
	EXPECT_BAD_CONFIG(count, config.target = 3);
	EXPECT_BAD_CONFIG(count, config.flags = 1U << 31);
	EXPECT_BAD_CONFIG(count, config.events[0].flags = 1U << 31);
	EXPECT_BAD_CONFIG(count, config.max_samples = 1);
	EXPECT_BAD_CONFIG(count, config.ring_kb = 64);
	EXPECT_BAD_CONFIG(count, config.flags = PERFCTR_SET_USER_READ |
						PERFCTR_SET_INHERIT);
	EXPECT_BAD_CONFIG(count, config.flags = PERFCTR_SET_USER_READ,
			  config.pid = getppid());
	EXPECT_BAD_CONFIG(count, config.target = PERFCTR_TARGET_CPUS,
			  config.flags = PERFCTR_SET_INHERIT);
	EXPECT_BAD_CONFIG(sample, config.ring_kb = 32);
	EXPECT_BAD_CONFIG(sample, config.ring_kb = 96);
	EXPECT_BAD_CONFIG(sample, config.sample_flags = 1U << 31);
	EXPECT_BAD_CONFIG(sample,
			  config.sample_flags = PERFCTR_SAMPLE_STACK(17));
	EXPECT_BAD_CONFIG(sample, config.events[0].period = 1ULL << 63);
	EXPECT_BAD_CONFIG(signal, config.signo = 0);
	EXPECT_BAD_CONFIG(signal, config.signo = 65);
	EXPECT_BAD_CONFIG(signal, config.flags = PERFCTR_SET_INHERIT);
	EXPECT_BAD_CONFIG(signal, config.pid = getppid());
}

TEST(events_that_take_no_period_say_so)
{
	struct perfctr_set_config config = sampler(TICKS, 1000000);

	EXPECT_REFUSED(EOPNOTSUPP, NO_OVERFLOW, &config);
	config = sampler(SOFTWARE(CONTEXT_SWITCHES), 1);
	EXPECT_REFUSED(EOPNOTSUPP, NO_OVERFLOW, &config);
}

TEST(malformed_set_requests_open_nothing)
{
	/* One event of type 0x80000000, and then an unknown tag. */
	uint32_t stream[16] = { 6,	  8,	      67 << 16, 1,
				80 << 16, 0x80000000, 79 << 16 };
	uint32_t query[256] = { 2, 254, 100 << 16, 2 };
	int device = device_open(), next = dup(device);

	close(next);
	EXPECT_ERRNO(EPROTO, ioctl(device, PERFCTR_SET_OPEN, stream));
	memcpy(stream, (uint32_t[]){ 4, 1, 67 << 16, 1, 80 << 16, 0x80000000 },
	       24);
	EXPECT_ERRNO(EOVERFLOW, ioctl(device, PERFCTR_SET_OPEN, stream));
	EXPECT_EQ(next, dup(device));
	EXPECT_ERRNO(EINVAL,
		     ioctl(set_start_work(0, 0), PERFCTR_SET_READ, query));
}

TEST_HARNESS_MAIN
