// SPDX-License-Identifier: LGPL-2.1-or-later
/* Blocks of known length. It is built as C and as C++, at -O0 and at -O2. */
#include <err.h>
#include <perfctr/bench.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOPS(count) __asm__ __volatile__(".rept " #count "\nnop\n.endr")

void twenty_and_return(void *data) __asm__("twenty_and_return");
__asm__(".pushsection .text\n"
	".balign 16\n"
	".globl twenty_and_return\n"
	"twenty_and_return:\n"
	".rept 20\nnop\n.endr\n"
	"ret\n"
	".popsection");

static void expect(struct perfctr_bench *bench, const char *name, double count)
{
	struct perfctr_bench_value value;

	if (perfctr_bench_get(bench, name, "instructions", &value))
		errx(1, "%s", perfctr_error_message());
	if (value.status || value.median != count || value.min != count ||
	    value.spread || !(value.overhead > 0))
		errx(1,
		     "%s: median %g, min %g, spread %g, overhead %g, status %u",
		     name, value.median, value.min, value.spread,
		     value.overhead, value.status);
}

static void *measure(void *data)
{
	struct perfctr_bench *bench = (struct perfctr_bench *)data;

	PERFCTR_BENCH(bench, "0", {});
	PERFCTR_BENCH(bench, "1", NOPS(1));
	PERFCTR_BENCH(bench, "20", NOPS(10); NOPS(10));
	PERFCTR_BENCH(bench, "1000", { NOPS(1000); });
	PERFCTR_BENCH_AFTER(bench, "prepared", getppid(), NOPS(20));
	perfctr_bench_function(bench, "function", twenty_and_return, data);
	expect(bench, "0", 0);
	expect(bench, "1", 1);
	expect(bench, "20", 20);
	expect(bench, "1000", 1000);
	expect(bench, "prepared", 20);
	expect(bench, "function", 20);
	if (perfctr_bench_close(bench))
		errx(1, "%s", perfctr_error_message());
	return data;
}

/* Each bench is opened here, and used elsewhere. */
int main(int argc, char **argv)
{
	struct perfctr_bench_options options = { sizeof(options), NULL, 51, 0 };
	const char *events = argc > 1 ? argv[1] : "instructions";
	struct perfctr_bench *bench = perfctr_bench_open(events, &options);
	pthread_t thread;
	int status = 1;

	if (!fork())
		_exit(!measure(bench));
	if (wait(&status) < 0 || status)
		errx(1, "the child failed");
	if (pthread_create(&thread, NULL, measure, bench) ||
	    pthread_join(thread, NULL))
		errx(1, "no thread");
	measure(perfctr_bench_open(events, &options));
	return 0;
}
