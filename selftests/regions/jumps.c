// SPDX-License-Identifier: LGPL-2.1-or-later
/* Scenes that do not return the way they came, and names that do not stay put. */
#include <dlfcn.h>
#include <perfctr/regions.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <ucontext.h>

#include "scene.h"

#define STACK_SIZE 65536

static sigjmp_buf back;

static void time_out(int signal)
{
	(void)signal;
	siglongjmp(back, 1);
}

/* Nearly all of the loop is the tracer, so most jumps leave from inside it. */
static void spin_until_time_out(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 200 },
		  NULL);
	for (;;) {
		PERFCTR_REGION("step");

		perfctr_region_arg_text("key", "some text");
	}
}

static void try_once(void)
{
	PERFCTR_REGION("attempt");

	if (!sigsetjmp(back, 1))
		spin_until_time_out();
}

SCENE(time_outs)
{
	PERFCTR_REGION("all");

	signal(SIGALRM, time_out);
	REPEAT(number)
		try_once();
	REPEAT(1000) {
		PERFCTR_REGION("after");
	}
}

static __attribute__((noinline)) void fail_request(void)
{
	PERFCTR_REGION("request");

	siglongjmp(back, 1);
}

SCENE(failed_requests)
{
	for (volatile long left = number; left; left--)
		if (!sigsetjmp(back, 0))
			fail_request();
	perfctr_region_mark("done");
}

static volatile long handled;

static void count_signal(int signal)
{
	(void)signal;
	PERFCTR_REGION("handler");

	handled++;
}

SCENE(handlers)
{
	const struct itimerval often = { { 0, 200 }, { 0, 200 } };

	count_signal(0);
	signal(SIGALRM, count_signal);
	setitimer(ITIMER_REAL, &often, NULL);
	while (handled < number) {
		PERFCTR_REGION("loop");
	}
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", handled);
}

static void exit_now(int signal)
{
	exit(signal != SIGALRM);
}

SCENE(exit_in_handler)
{
	signal(SIGALRM, exit_now);
	perfctr_region_mark("started");
	spin_until_time_out();
}

static ucontext_t scheduler, coroutines[2];

static void first_coroutine(void)
{
	PERFCTR_REGION_BEGIN("first");
	swapcontext(&coroutines[0], &scheduler);
	perfctr_region_end();
}

static void second_coroutine(void)
{
	PERFCTR_REGION_BEGIN("second");
	swapcontext(&coroutines[1], &scheduler);
	perfctr_region_end();
}

static void take_turns(int which)
{
	REPEAT(number) {
		PERFCTR_REGION(which ? "pong" : "ping");

		swapcontext(&coroutines[which], &coroutines[!which]);
	}
	swapcontext(&coroutines[which], which ? &scheduler : &coroutines[1]);
}

SCENE(ping_pong)
{
	static char stacks[2][STACK_SIZE];
	PERFCTR_REGION("all");

	for (int i = 0; i < 2; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack =
			(stack_t){ .ss_sp = stacks[i], .ss_size = STACK_SIZE };
		makecontext(&coroutines[i], (void (*)(void))take_turns, 1, i);
	}
	swapcontext(&scheduler, &coroutines[0]);
}

static void first_scope(void)
{
	PERFCTR_REGION("first");

	swapcontext(&coroutines[0], &scheduler);
}

static void second_scope(void)
{
	PERFCTR_REGION("second");

	swapcontext(&coroutines[1], &scheduler);
}

/* Bit 0 of the number is for scopes, and bit 1 for stacks within our own. */
SCENE(interleaved)
{
	void (*const bodies[2][2])(
		void) = { { first_coroutine, second_coroutine },
			  { first_scope, second_scope } };
	static char apart[2][STACK_SIZE];
	char within[2][STACK_SIZE];

	for (volatile int i = 0; i < 2; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack.ss_sp = number & 2 ? within[!i] :
							    apart[i];
		coroutines[i].uc_stack.ss_size = STACK_SIZE;
		coroutines[i].uc_link = &scheduler;
		makecontext(&coroutines[i], bodies[number & 1][i], 0);
		swapcontext(&scheduler, &coroutines[i]);
	}
	swapcontext(&scheduler, &coroutines[0]);
	perfctr_region_mark("between");
	swapcontext(&scheduler, &coroutines[1]);
}

static __attribute__((noinline)) void begin_from_afar(void)
{
	volatile char buffer[STACK_SIZE];

	buffer[0] = 0;
	PERFCTR_REGION_BEGIN("inner");
	buffer[1] = buffer[0];
}

static void *end_for_a_callee(void *unused)
{
	PERFCTR_REGION_BEGIN("outer");
	begin_from_afar();
	perfctr_region_end();
	perfctr_region_mark("between");
	perfctr_region_end();
	return unused;
}

SCENE(ends_for_callees)
{
	end_for_a_callee(NULL);
	in_threads(1, end_for_a_callee);
}

SCENE(changing_names)
{
	static char name[32];

	REPEAT(number) {
		snprintf(name, sizeof(name), "name %ld", turn);
		PERFCTR_REGION(name);
	}
}

static void run_plugin(const char *path, const char *replacement)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*run)(void);

	MUST(plugin && (run = dlsym(plugin, "run")));
	MUST(!replacement || !rename(replacement, path));
	run();
	MUST(!dlclose(plugin));
}

SCENE(plugins)
{
	REPEAT(number) {
		run_plugin("./alpha.so", NULL);
		run_plugin("./beta.so", NULL);
	}
}

SCENE(replaced_plugin)
{
	run_plugin("./alpha.so", "beta.so");
}
