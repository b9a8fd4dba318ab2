// SPDX-License-Identifier: LGPL-2.1-or-later
/* Who holds counters: the list and the notifications. */
#include <linux/capability.h>
#include <linux/perfctr_netlink.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "support.h"

/* One message, with the numbers by attribute. */
struct report {
	unsigned int command;
	uint32_t set[__PERFCTR_ATTR_COUNT];
	char comm[16];
	unsigned int nr_events;
	uint64_t events[PERFCTR_SET_MAX_EVENTS][__PERFCTR_EVENT_ATTR_COUNT];
};

static struct report reports[128];
static unsigned int nr_reports;

static void note_event(struct report *report, struct nlattr *nest)
{
	uint64_t *event = report->events[report->nr_events++];
	struct nlattr *field;
	int left;

	nla_for_each_nested(field, nest, left)
		if (nla_type(field) < __PERFCTR_EVENT_ATTR_COUNT)
			nla_memcpy(&event[nla_type(field)], field,
				   sizeof(*event));
}

static int note(struct nl_msg *message, void *unused)
{
	struct genlmsghdr *header = nlmsg_data(nlmsg_hdr(message));
	struct report *report = &reports[nr_reports++];
	struct nlattr *field;
	int left;

	(void)unused;
	MUST(nr_reports <= ARRAY_SIZE(reports));
	*report = (struct report){ .command = header->cmd };
	nlmsg_for_each_attr(field, nlmsg_hdr(message), GENL_HDRLEN, left) {
		if (nla_type(field) == PERFCTR_ATTR_EVENT)
			note_event(report, field);
		else if (nla_type(field) == PERFCTR_ATTR_OWNER_COMM)
			nla_strlcpy(report->comm, field, sizeof(report->comm));
		else if (nla_type(field) < __PERFCTR_ATTR_COUNT)
			report->set[nla_type(field)] = nla_get_u32(field);
	}
	return NL_OK;
}

static struct nl_sock *connect_socket(void)
{
	struct nl_sock *socket = nl_socket_alloc();

	MUST(socket && !genl_connect(socket));
	nl_socket_disable_seq_check(socket);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, note, NULL);
	return socket;
}

/* Returns the error of the reply, in libnl's numbering. */
static int request(struct nl_sock *socket, int command, int flags)
{
	int family = genl_ctrl_resolve(socket, PERFCTR_GENL_NAME);

	MUST(family > 0);
	nr_reports = 0;
	MUST(genl_send_simple(socket, family, command, PERFCTR_GENL_VERSION,
			      flags) > 0);
	return nl_recvmsgs_default(socket);
}

static unsigned int list(void)
{
	struct nl_sock *socket = connect_socket();

	MUST(!request(socket, PERFCTR_CMD_LIST, NLM_F_DUMP));
	nl_socket_free(socket);
	return nr_reports;
}

static struct nl_sock *subscribe(void)
{
	struct nl_sock *socket = connect_socket();

	MUST(!request(socket, PERFCTR_CMD_SUBSCRIBE, 0));
	return socket;
}

static const struct report *next(struct nl_sock *socket)
{
	struct pollfd wait = { nl_socket_get_fd(socket), POLLIN, 0 };

	nr_reports = 0;
	MUST(poll(&wait, 1, 10000) == 1 && !nl_recvmsgs_default(socket));
	MUST(nr_reports == 1);
	return reports;
}

FIXTURE(netlink){};

/* What an earlier test left is released by a kernel worker. */
FIXTURE_SETUP(netlink)
{
	ASSERT_TRUE(EVENTUALLY(!module_references()));
}

FIXTURE_TEARDOWN(netlink)
{
}

TEST_F(netlink, list_has_owner_target_events_and_totals)
{
	struct perfctr_set_config config = config_of(work_event(), 2);
	const uint64_t *event = reports->events[0];
	struct worker thread;
	int fd;

	become_user(USER_ID);
	prctl(PR_SET_NAME, "an \"owner\"");
	worker_create_thread(&thread);
	config.events[1] = TICKS;
	config.pid = thread.tid;
	config.flags = PERFCTR_SET_INHERIT;
	fd = set_start(&config);
	worker_run(&thread, 3);

	ASSERT_EQ(1, list());
	EXPECT_EQ(set_reply.id, reports->set[PERFCTR_ATTR_ID]);
	EXPECT_EQ(PERFCTR_ORIGIN_SET, reports->set[PERFCTR_ATTR_ORIGIN]);
	EXPECT_EQ(USER_ID, reports->set[PERFCTR_ATTR_OWNER_UID]);
	EXPECT_EQ(getpid(), reports->set[PERFCTR_ATTR_OWNER_PID]);
	EXPECT_STREQ("an \"owner\"", reports->comm);
	EXPECT_EQ(PERFCTR_TARGET_THREAD, reports->set[PERFCTR_ATTR_TARGET]);
	EXPECT_EQ(thread.tid, reports->set[PERFCTR_ATTR_TARGET_ID]);
	EXPECT_EQ(1, reports->set[PERFCTR_ATTR_NR_TARGETS]);
	EXPECT_EQ(PERFCTR_SET_INHERIT, reports->set[PERFCTR_ATTR_FLAGS]);
	ASSERT_EQ(2, reports->nr_events);
	EXPECT_EQ(work_event().type, event[PERFCTR_EVENT_ATTR_TYPE]);
	EXPECT_EQ(work_event().config, event[PERFCTR_EVENT_ATTR_CONFIG]);
	EXPECT_WORK(3, event[PERFCTR_EVENT_ATTR_VALUE]);
	EXPECT_LT(0, event[PERFCTR_EVENT_ATTR_TIME_RUNNING]);
	EXPECT_EQ(PERFCTR_TYPE_TSC,
		  reports->events[1][PERFCTR_EVENT_ATTR_TYPE]);

	worker_finish(&thread);
	ASSERT_TRUE(set_hangs_up(fd));
	EXPECT_EQ(0, list());
}

TEST_F(netlink, list_tells_the_three_interfaces_apart)
{
	struct gperfctr_cpu_control on_cpu = { .cpu_control.tsc_on = 1 };
	struct vperfctr_control control = control_of(0);
	struct gperfctr *global = gperfctr_open();

	classic_start(&control);
	ASSERT_EQ(1, gperfctr_control(global, &on_cpu));
	ASSERT_EQ(1, gperfctr_start(global, 0));
	ASSERT_EQ(2, list());
	EXPECT_EQ(PERFCTR_ORIGIN_VPERFCTR, reports[0].set[PERFCTR_ATTR_ORIGIN]);
	EXPECT_EQ(PERFCTR_ORIGIN_GPERFCTR, reports[1].set[PERFCTR_ATTR_ORIGIN]);
	EXPECT_EQ(PERFCTR_TARGET_CPUS, reports[1].set[PERFCTR_ATTR_TARGET]);
}

TEST_F(netlink, long_list_of_large_sets_has_each_once)
{
	struct perfctr_set_config config =
		config_of(SOFTWARE(DUMMY), PERFCTR_SET_MAX_EVENTS);
	uint32_t ids[30];
	unsigned int i;

	/* A thread could not carry so many. */
	config.target = PERFCTR_TARGET_CPUS;
	config.cpus[0] = 1;
	for (i = 0; i < ARRAY_SIZE(ids); i++) {
		set_start(&config);
		ids[i] = set_reply.id;
	}
	ASSERT_EQ(ARRAY_SIZE(ids), list());
	for (i = 0; i < ARRAY_SIZE(ids); i++) {
		EXPECT_EQ(ids[i], reports[i].set[PERFCTR_ATTR_ID]);
		EXPECT_EQ(PERFCTR_SET_MAX_EVENTS, reports[i].nr_events);
	}
}

TEST_F(netlink, user_sees_only_what_that_user_opened_without_privilege)
{
	struct perfctr_set_config config = config_of(TICKS, 1);

	set_start(&config);
	become_user_with(USER_ID, CAP_PERFMON);
	config.target = PERFCTR_TARGET_CPUS;
	set_start(&config);
	set_start_work(0, 0);
	EXPECT_EQ(3, list());

	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_EQ(1, list());
	EXPECT_EQ(set_reply.id, reports->set[PERFCTR_ATTR_ID]);
	ASSERT_EQ(0, unshare(CLONE_NEWPID | CLONE_NEWNET));
	IN_CHILD({
		EXPECT_EQ(0, list());
		set_start_work(0, 0);
		ASSERT_EQ(1, list());
		EXPECT_EQ(1, reports->set[PERFCTR_ATTR_OWNER_PID]);
	});
}

TEST_F(netlink, subscriber_hears_of_creation_and_of_the_end_with_totals)
{
	struct nl_sock *socket = subscribe();
	struct worker child;
	int fd;

	worker_fork(&child);
	fd = set_start_work(child.tid, 0);
	EXPECT_EQ(PERFCTR_CMD_CREATED, next(socket)->command);
	EXPECT_EQ(set_reply.id, reports->set[PERFCTR_ATTR_ID]);
	worker_run(&child, 2);
	worker_finish(&child);
	EXPECT_EQ(PERFCTR_CMD_ENDED, next(socket)->command);
	EXPECT_EQ(set_reply.id, reports->set[PERFCTR_ATTR_ID]);
	EXPECT_WORK(2, reports->events[0][PERFCTR_EVENT_ATTR_VALUE]);

	/* A set ends once. */
	close(fd);
	close(set_start_work(0, 0));
	EXPECT_EQ(PERFCTR_CMD_CREATED, next(socket)->command);
	EXPECT_EQ(PERFCTR_CMD_ENDED, next(socket)->command);
	nl_socket_free(socket);
	EXPECT_TRUE(EVENTUALLY(!module_references()));
}

TEST_F(netlink, subscriber_hears_of_a_loss_that_nobody_has_read)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 1);
	struct nl_sock *socket;

	NEED_PMU();
	pin_to_cpu(0);
	set_start(&config);
	socket = subscribe();
	rival_take_all(0);
	EXPECT_EQ(PERFCTR_CMD_LOST, next(socket)->command);
	EXPECT_EQ(PERFCTR_STATUS_LOST,
		  reports->events[0][PERFCTR_EVENT_ATTR_STATUS]);
}

TEST_F(netlink, subscriber_hears_nothing_of_other_users)
{
	struct nl_sock *socket;
	int gate[2];
	pid_t other;
	char byte;

	ASSERT_EQ(0, pipe(gate));
	other = fork();
	if (!other) {
		become_user(OTHER_USER_ID);
		close(gate[1]);
		MUST(!read(gate[0], &byte, 1));
		close(set_start_work(0, 0));
		_exit(0);
	}
	become_user(USER_ID);
	socket = subscribe();
	close(gate[1]);
	ASSERT_EQ(0, exit_status(other));
	set_start_work(0, 0);
	EXPECT_EQ(set_reply.id, next(socket)->set[PERFCTR_ATTR_ID]);
}

TEST_F(netlink, socket_opened_by_root_shows_a_user_no_more)
{
	struct nl_sock *socket = connect_socket();

	set_start_work(0, 0);
	become_user(USER_ID);
	ASSERT_EQ(0, request(socket, PERFCTR_CMD_LIST, NLM_F_DUMP));
	EXPECT_EQ(0, nr_reports);
}

/* The kernel makes each further batch of a list in the process that reads it. */
TEST_F(netlink, list_that_root_reads_for_a_user_shows_no_more)
{
	struct perfctr_set_config config =
		config_of(SOFTWARE(DUMMY), PERFCTR_SET_MAX_EVENTS);
	int family, device = device_open();
	struct worker threads[16];
	struct nl_sock *socket;

	ASSERT_EQ(0, setresuid(USER_ID, USER_ID, 0));
	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 1));
	for (unsigned int i = 0; i < ARRAY_SIZE(threads); i++) {
		worker_create_thread(&threads[i]);
		config.pid = threads[i].tid;
		ASSERT_LE(0, set_open_on(device, &config));
	}
	socket = connect_socket();
	family = genl_ctrl_resolve(socket, PERFCTR_GENL_NAME);
	ASSERT_LT(0, genl_send_simple(socket, family, PERFCTR_CMD_LIST,
				      PERFCTR_GENL_VERSION, NLM_F_DUMP));
	ASSERT_EQ(0, setresuid(0, 0, 0));
	set_start_work(0, 0);
	nr_reports = 0;
	ASSERT_EQ(0, nl_recvmsgs_default(socket));
	EXPECT_EQ(ARRAY_SIZE(threads), nr_reports);
}

TEST(subscriptions_are_limited_and_given_back)
{
	int i, most = file_number(PARAMETER("max_subscriptions"));
	struct nl_sock *last = NULL;

	become_user(OTHER_USER_ID);
	for (i = 0; i < most; i++)
		last = subscribe();
	EXPECT_GT(0, request(connect_socket(), PERFCTR_CMD_SUBSCRIBE, 0));
	nl_socket_free(last);
	EXPECT_EQ(0, request(connect_socket(), PERFCTR_CMD_SUBSCRIBE, 0));
}

TEST_HARNESS_MAIN
