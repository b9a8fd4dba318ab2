// SPDX-License-Identifier: LGPL-2.1-or-later
/* Overflow signals, of classic states and of sets. */
#include "kselftest_harness.h"
#include "support.h"

#define PERIOD 200000
#define SIGNAL (SIGRTMIN + 1)
/* The tests' own instructions, which an exact guest counts as cycles. */
#define SLACK (sim_is_present() ? 0 : PERIOD / 4)

static volatile int nr_signals, nr_strange_signals;
static volatile unsigned long resume_command;
static siginfo_t last;
static ucontext_t interrupted;
static pid_t last_thread;
static int fd, expected_mask;

static void handle(int signo, siginfo_t *info, void *context)
{
	nr_signals++;
	nr_strange_signals += signo != SIGNAL || info->si_code != SI_PMC_OVF ||
			      info->si_pmc_ovf_mask != expected_mask;
	if (resume_command) {
		MUST(!ioctl(fd, resume_command));
		return;
	}
	last = *info;
	last_thread = gettid();
	interrupted = *(ucontext_t *)context;
}

/* On arm64 QEMU's cycle counter overflows on time; its instruction counter does not. */
static void spend_cycles(unsigned long count)
{
	if (sim_is_present())
		sim_count(PMUSIM_CYCLES, count);
	else
		loop_instructions(count);
}

static void spend_periods(unsigned int count)
{
	while (count--)
		spend_cycles(PERIOD);
}

/* Slot 0 accumulates instructions, and slot 1 interrupts on cycles. */
static struct vperfctr_control interrupting_control(void)
{
	struct vperfctr_control control = control_of(2);

	control.si_signo = SIGNAL;
	control.cpu_control.nractrs = control.cpu_control.nrictrs = 1;
	control.cpu_control.evntsel[1] = EVNTSEL(CYCLES_CODE) |
					 PERFCTR_EVNTSEL_INTERRUPT;
	control.cpu_control.ireset[1] = -PERIOD;
	return control;
}

/* The same, as a set. */
static struct perfctr_set_config interrupting_config(void)
{
	struct perfctr_set_config config = config_of(HARDWARE(INSTRUCTIONS), 2);

	config.signo = SIGNAL;
	config.events[1] = HARDWARE(CPU_CYCLES);
	config.events[1].period = PERIOD;
	return config;
}

static void catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = handle,
				    .sa_flags = SA_SIGINFO };

	MUST(!sigaction(SIGNAL, &action, NULL));
	expected_mask = 1 << 1;
	pin_to_cpu(0);
}

FIXTURE(either){};

FIXTURE_VARIANT(either)
{
	bool classic;
};

FIXTURE_VARIANT_ADD(either, classic){ true };
FIXTURE_VARIANT_ADD(either, set){ false };

FIXTURE_SETUP(either)
{
	NEED_INSTRUCTIONS();
	catch_signals();
}

FIXTURE_TEARDOWN(either)
{
}

static void start(bool classic, bool resume)
{
	struct vperfctr_control control = interrupting_control();
	struct perfctr_set_config config = interrupting_config();

	if (resume)
		resume_command = classic ? VPERFCTR_IRESUME : PERFCTR_SET_REARM;
	fd = classic ? classic_start(&control) : set_start(&config);
}

static uint64_t cycles_counted(bool classic)
{
	return classic ? classic_sum(fd).pmc[1] :
			 set_state(fd, 0).counts[1].value;
}

TEST_F(either, hundred_periods_give_a_hundred_signals)
{
	become_user(USER_ID);
	start(variant->classic, true);
	spend_periods(100);
	spend_cycles(PERIOD / 2);
	EXPECT_EQ(100, nr_signals);
	EXPECT_EQ(0, nr_strange_signals);
	EXPECT_WITHIN(100 * PERIOD + PERIOD / 2, SLACK,
		      cycles_counted(variant->classic));
}

TEST_F(either, signals_keep_their_mask_inside_a_pid_namespace)
{
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	IN_CHILD({
		ASSERT_EQ(1, getpid());
		start(variant->classic, true);
		spend_periods(100);
		spend_cycles(PERIOD / 2);
		EXPECT_EQ(100, nr_signals);
		EXPECT_EQ(0, nr_strange_signals);
	});
}

TEST_F(either, signal_arrives_before_any_further_instruction)
{
	uint64_t turns_left;

	NEED_EXACT();
	start(variant->classic, false);
#ifdef __aarch64__
	asm volatile("mov x20, %0; 1: subs x20, x20, 1; b.ne 1b"
		     :
		     : "r"((long)PERIOD)
		     : "x20", "cc", "memory");
	turns_left = interrupted.uc_mcontext.regs[20];
#else
	asm volatile("mov %0, %%rbx; 1: dec %%rbx; jnz 1b"
		     :
		     : "i"(PERIOD)
		     : "rbx", "cc", "memory");
	turns_left = interrupted.uc_mcontext.gregs[REG_RBX];
#endif
	ASSERT_EQ(1, nr_signals);
	/* The return from the call that started the counter ran before. */
	EXPECT_WITHIN(PERIOD - 2000, 2000, 2 * (PERIOD - turns_left));
}

TEST_F(either, signal_from_an_nmi_arrives_before_the_call_returns)
{
	int i;

	NEED_SIM();
	start(variant->classic, true);
	for (i = 1; i <= 50; i++) {
		sim_burst(PMUSIM_CYCLES, PERIOD, PMUSIM_NMI, PMUSIM_THIS_CPU);
		ASSERT_EQ(i, nr_signals);
	}
	EXPECT_EQ(0, nr_strange_signals);
}

static void *overflow_cpu_0(void *unused)
{
	pin_to_cpu(1);
	while (!sim_burst(PMUSIM_CYCLES, PERIOD, PMUSIM_NMI, 0))
		;
	return unused;
}

TEST_F(either, nmi_in_a_running_thread_signals_that_thread)
{
	pthread_t thread;

	NEED_SIM();
	start(variant->classic, false);
	ASSERT_EQ(0, pthread_create(&thread, NULL, overflow_cpu_0, NULL));
	while (!nr_signals)
		loop_instructions(1000);
	pthread_join(thread, NULL);
	EXPECT_EQ(1, nr_signals);
	EXPECT_EQ(0, nr_strange_signals);
	EXPECT_EQ(gettid(), last_thread);
	EXPECT_EQ(PERIOD, cycles_counted(variant->classic));
}

static void *overflow_once(void *classic)
{
	start(classic, false);
	spend_cycles(PERIOD + PERIOD / 2);
	return (void *)(long)gettid();
}

TEST_F(either, signal_goes_to_the_thread_and_not_to_its_process)
{
	pthread_t thread;
	void *tid;

	ASSERT_EQ(0, pthread_create(&thread, NULL, overflow_once,
				    (void *)variant->classic));
	pthread_join(thread, &tid);
	EXPECT_EQ(1, nr_signals);
	EXPECT_EQ((long)tid, last_thread);
	EXPECT_EQ(variant->classic ? 0 : set_reply.id, last.si_errno);
}

TEST_F(either, signal_armed_before_exec_spares_the_new_program)
{
	struct vperfctr_control control = interrupting_control();
	struct perfctr_set_config config = interrupting_config();
	struct launch child;

	control.cpu_control.evntsel[1] = EVNTSEL(INSTRUCTIONS_CODE) |
					 PERFCTR_EVNTSEL_INTERRUPT;
	control.cpu_control.ireset[1] = -2 * work_unit();
	config.events[1] = work_event();
	config.events[1].period = 2 * work_unit();
	if (variant->classic) {
		child = launch_prepare(WORK_PROGRAM, 9);
		fd = classic_start_on(child.pid, &control);
		EXPECT_EQ(0, launch_run(child));
		EXPECT_WORK(10, classic_sum(fd).pmc[0]);
		return;
	}
	IN_CHILD({
		/* The copy is not closed by the exec. */
		dup(set_start(&config));
		exec_work(WORK_PROGRAM, 9);
	});
}

/* This program, run anew, unblocks every signal and exits. */
static void __attribute__((constructor)) unblock_if_asked(int argc, char **argv)
{
	sigset_t none;

	if (argc != 2 || strcmp(argv[1], "unblock"))
		return;
	sigemptyset(&none);
	_exit(sigprocmask(SIG_SETMASK, &none, NULL));
}

TEST_F(either, signal_still_blocked_at_exec_spares_the_new_program)
{
	sigset_t signals;

	IN_CHILD({
		sigfillset(&signals);
		sigprocmask(SIG_BLOCK, &signals, NULL);
		start(variant->classic, false);
		spend_periods(2);
		sigpending(&signals);
		ASSERT_TRUE(sigismember(&signals, SIGNAL));
		execl("/proc/self/exe", "overflow", "unblock", NULL);
		abort();
	});
}

FIXTURE(classic){};

FIXTURE_SETUP(classic)
{
	NEED_INSTRUCTIONS();
	catch_signals();
}

FIXTURE_TEARDOWN(classic)
{
}

TEST_F(classic, overflow_suspends_every_counter_but_the_tsc_until_iresume)
{
	unsigned int running =
		perfctr_mk_cstatus(guest_can_follow_perf(), 1, 1);
	const volatile struct perfctr_cpu_state *page;
	struct perfctr_sum_ctrs before, after;

	NEED_EXACT();
	start(true, false);
	page = classic_page(fd);
	EXPECT_EQ(running, page->cstatus);
	spend_periods(1);
	EXPECT_EQ(guest_can_follow_perf() ? 0x80000000 : running,
		  page->cstatus);
	before = classic_sum(fd);
	EXPECT_WITHIN(PERIOD, 10, before.pmc[1]);
	work(1);
	spend_periods(3);
	usleep(1000);
	after = classic_sum(fd);
	EXPECT_EQ(1, nr_signals);
	EXPECT_EQ(before.pmc[0], after.pmc[0]);
	EXPECT_EQ(before.pmc[1], after.pmc[1]);
	EXPECT_LT(before.tsc, after.tsc);

	ASSERT_EQ(0, ioctl(fd, VPERFCTR_IRESUME));
	EXPECT_ERRNO(EPERM, ioctl(fd, VPERFCTR_IRESUME));
	EXPECT_EQ(running, page->cstatus);
	spend_cycles(PERIOD / 2);
	EXPECT_EQ(1, nr_signals);
	EXPECT_WITHIN(before.pmc[1] + PERIOD / 2, SLACK,
		      vperfctr_read_pmc(vperfctr_open_mode(0), 1));
	spend_cycles(PERIOD / 2);
	EXPECT_EQ(2, nr_signals);
}

TEST_F(classic, state_that_an_exec_leaves_suspended_is_marked)
{
	struct vperfctr_control control = control_of(1);
	struct launch launch;
	sigset_t signals;
	int fd;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	launch = launch_prepare(WORK_PROGRAM, 1);
	control.si_signo = SIGNAL;
	control.cpu_control.nractrs = 0;
	control.cpu_control.nrictrs = 1;
	control.cpu_control.evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
	control.cpu_control.ireset[0] = -1000;
	fd = classic_start_on(launch.pid, &control);
	ASSERT_EQ(0, launch_run(launch));
	EXPECT_EQ(PERFCTR_STATUS_LOST, ioctl(fd, VPERFCTR_READ_STATUS));
}

TEST_F(classic, control_cancels_the_suspension)
{
	struct vperfctr_control control = interrupting_control();

	control.cpu_control.tsc_on = 0;
	control.si_signo = 0;
	fd = classic_start(&control);
	spend_periods(1);
	EXPECT_EQ(0, nr_signals);
	EXPECT_EQ(0, classic_page(fd)->cstatus);
	control.si_signo = 1000;
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	EXPECT_ERRNO(EPERM, ioctl(fd, VPERFCTR_IRESUME));
	spend_periods(1);
	EXPECT_EQ(0, nr_signals);
	EXPECT_EQ(0, ioctl(fd, VPERFCTR_IRESUME));
}

TEST_F(classic, overshoot_is_summed_and_other_slots_keep_their_progress)
{
	struct vperfctr_control control = interrupting_control();

	NEED_SIM();
	control.cpu_control.nractrs = 0;
	control.cpu_control.nrictrs = 2;
	control.cpu_control.evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
	control.cpu_control.ireset[0] = -1000;
	resume_command = VPERFCTR_IRESUME;
	fd = classic_start(&control);
	sim_count(PMUSIM_INSTRUCTIONS, 600);
	spend_cycles(PERIOD + 500);
	spend_cycles(PERIOD - 1);
	EXPECT_EQ(1, nr_signals);
	spend_cycles(1);
	sim_count(PMUSIM_INSTRUCTIONS, 399);
	EXPECT_EQ(2, nr_signals);
	expected_mask = 1 << 0;
	sim_count(PMUSIM_INSTRUCTIONS, 1);
	EXPECT_EQ(3, nr_signals);
	EXPECT_EQ(0, nr_strange_signals);
	EXPECT_EQ(1000, classic_sum(fd).pmc[0]);
	EXPECT_EQ(2 * PERIOD + 500, classic_sum(fd).pmc[1]);
}

TEST_F(classic, slots_that_overflow_together_share_a_signal)
{
	struct vperfctr_control control = interrupting_control();
	struct perfctr_cpu_control *cpu = &control.cpu_control;

	NEED_SIM();
	cpu->nrictrs = 2;
	cpu->pmc_map[2] = 2;
	cpu->evntsel[2] = cpu->evntsel[1];
	cpu->ireset[2] = cpu->ireset[1];
	fd = classic_start(&control);
	spend_periods(1);
	EXPECT_EQ(1, nr_signals);
	EXPECT_EQ(1 << 1 | 1 << 2, last.si_pmc_ovf_mask);
}

TEST(set_counts_on_until_rearmed_and_reports_missed_signals)
{
	NEED_INSTRUCTIONS();
	catch_signals();
	start(false, false);
	spend_periods(4);
	EXPECT_EQ(1, nr_signals);
	EXPECT_WITHIN(4 * PERIOD, SLACK, cycles_counted(false));
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_REARM));
	/* One overflow was kept for now. */
	EXPECT_EQ(2, nr_signals);
	EXPECT_EQ(2, set_state(fd, 0).counts[1].missed);
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_REARM));
	EXPECT_EQ(2, nr_signals);
	spend_periods(1);
	EXPECT_EQ(3, nr_signals);
}

static void note_callback(struct perfctr_set *set, unsigned int event, void *pc,
			  void *calls)
{
	*(int *)calls += set && event == 1 && pc;
}

TEST(library_callback_resumes_by_itself_on_any_machine)
{
	const uint64_t periods[] = { 0, 10 };
	volatile int calls = 0;
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.periods = periods,
		.overflow = note_callback,
		.overflow_data = (void *)&calls,
	};
	struct perfctr_set *set = perfctr_set_open("tsc,page-faults", &options);
	uint64_t values[2];

	ASSERT_NE(NULL, set);
	work_faults(1000);
	ASSERT_EQ(0, perfctr_set_read(set, values));
	EXPECT_LE(100, calls);
	EXPECT_WITHIN(values[1] / 10, 1, calls);
}

TEST(throttled_counter_says_so)
{
	struct perfctr_set_config config = interrupting_config();
	struct perfctr_count count;

	NEED_SIM();
	catch_signals();
	fd = set_start(&config);
	sim_burst(PMUSIM_CYCLES, PERIOD, PMUSIM_THROTTLE, PMUSIM_THIS_CPU);
	count = set_state(fd, 0).counts[1];
	EXPECT_EQ(PERFCTR_STATUS_THROTTLED, count.status);
	EXPECT_EQ(1, count.throttled);
	EXPECT_EQ(0, set_count(fd).status);
}

TEST_HARNESS_MAIN
