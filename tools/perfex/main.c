// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfex: counts one command, with the classic options and output. */
#include <err.h>
#include <errno.h>
#include <perfctr/set.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "child.h"
#include "lib/util/output.h"
#include "lib/util/quote.h"

static void show_info(int fd, const struct perfctr_info *info)
{
	struct perfctr_cpus_info *cpus = perfctr_cpus_info(fd);

	if (!cpus)
		err(1, "cannot ask the driver for the CPUs");
	puts("PerfCtr Info:");
	perfctr_info_print(info);
	perfctr_cpus_info_print(cpus);
	free(cpus);
}

static void list_events(const struct perfctr_info *info)
{
	printf("CPU type %s\n", perfctr_info_cpu_name(info));
	printf("%s time-stamp counter available\n",
	       info->cpu_features & PERFCTR_FEATURE_RDTSC ? "One" : "No");
	printf("%u performance counters available\n",
	       perfctr_info_nrctrs(info));
	printf("Overflow interrupts%s available\n",
	       info->cpu_features & PERFCTR_FEATURE_PCINT ? "" : " not");
	puts("\nperfex has no event list for this CPU; see 'perfctr list'");
}

static void print_counts(FILE *file, const struct perfctr_cpu_control *control,
			 const struct perfctr_sum_ctrs *sum)
{
	unsigned int i;

	fprintf(file, "tsc\t\t\t\t%19llu\n", sum->tsc);
	for (i = 0; i < control->nractrs; i++) {
		fprintf(file, "event 0x%08X", control->evntsel[i]);
		if (control->evntsel_high[i])
			fprintf(file, "/0x%08X", control->evntsel_high[i]);
		fprintf(file,
			control->pmc_map[i] < PERFCTR_MAX_SLOTS ? "@%u\t\t" :
								  "@0x%08x\t",
			control->pmc_map[i]);
		fprintf(file, "%19llu\n", sum->pmc[i]);
	}
	for (i = 0; i < 2; i++)
		if (control->nhlm.offcore_rsp[i])
			fprintf(file, "NHLM_OFFCORE_RSP_%u 0x%08X\n", i,
				control->nhlm.offcore_rsp[i]);
}

static int read_counts(int fd, struct perfctr_sum_ctrs *sum)
{
	struct perfctr_sum_ctrs children;
	unsigned int i;

	if (_vperfctr_read_sum(fd, sum) < 0 ||
	    _vperfctr_read_children(fd, &children) < 0)
		return -1;
	sum->tsc += children.tsc;
	for (i = 0; i < PERFCTR_MAX_SLOTS; i++)
		sum->pmc[i] += children.pmc[i];
	return 0;
}

static void report(int fd, FILE *file)
{
	int status = ioctl(fd, VPERFCTR_READ_STATUS, 0);
	struct vperfctr_control control;
	struct perfctr_sum_ctrs sum;

	if (status < 0 || read_counts(fd, &sum) < 0 ||
	    _vperfctr_read_control(fd, &control) < 0)
		errx(1, "cannot read the counters: %s",
		     errno == EBUSY ?
			     "one was lost to another user of the PMU, or a core type lacks its event; count fewer events, stop that user, or use taskset" :
			     strerror(errno));
	print_counts(file, &control.cpu_control, &sum);
	if (status & PERFCTR_STATUS_CUT)
		warnx("warning: counting ended when a privileged or unreadable program started; run perfex as its owner");
	else if (status & PERFCTR_STATUS_PARTIAL)
		warnx("warning: children of the command are still running, and are counted only so far; make it wait for them");
	else if (status)
		warnx("warning: the counts are not exact but %s; see perfctr(4)",
		      perfctr_status_name(status));
}

static struct output output;

static void discard_output(void)
{
	output_discard(&output);
}

/* A shell ends its loop only if the interrupt has killed its child. */
static void die_of(int signo)
{
	discard_output();
	signal(signo, SIG_DFL);
	raise(signo);
}

static int count(const struct options *options, const struct perfctr_info *info,
		 FILE *errors)
{
	struct outcome outcome;

	if (options->output && output_open(&output, options->output,
					   &output_text, options->command))
		errx(1, "%s", output.message);
	atexit(discard_output);
	outcome = run_counted(options, info);
	if (WIFSIGNALED(outcome.status)) {
		warnx("no counts: %s died of signal %d (%s)",
		      options->command[0], WTERMSIG(outcome.status),
		      strsignal(WTERMSIG(outcome.status)));
		if (outcome.interrupt)
			die_of(outcome.interrupt);
		return 1;
	}
	if (options->output && outcome.ran) {
		report(outcome.fd, output.stream);
		if (output_close(&output))
			errx(1, "%s", output.message);
		if (output.diverted)
			warnx("%s", output.message);
	} else {
		report(outcome.fd, errors);
		if (ferror(errors))
			return 1;
	}
	return WEXITSTATUS(outcome.status);
}

static ssize_t write_printable(void *real, const char *bytes, size_t size)
{
	char *text = strndup(bytes, size), *rest = text;

	while (rest) {
		const char *line = strsep(&rest, "\n");

		quote_terminal(real, line);
		if (rest)
			fputc('\n', real);
	}
	if (!text || ferror(real))
		size = 0;
	free(text);
	return size;
}

/* The messages of err.h and getopt quote names, which may hold anything. */
static void filter_messages(void)
{
	FILE *filter = fopencookie(
		stderr, "w",
		(cookie_io_functions_t){ .write = write_printable });

	if (!filter)
		err(1, "cannot start");
	setlinebuf(filter);
	stderr = filter;
}

int main(int argc, char **argv)
{
	struct perfctr_info info;
	struct options options;
	FILE *errors = stderr;
	int fd;

	filter_messages();
	parse_options(argc, argv, &options);
	fd = _vperfctr_open(0);
	if (fd < 0)
		errx(1, "%s", perfctr_error_message());
	if (perfctr_info(fd, &info) < 0)
		err(1, "cannot ask the driver about the CPU");
	if (options.action == COUNT)
		return count(&options, &info, errors);
	if (options.action == SHOW_INFO)
		show_info(fd, &info);
	else
		list_events(&info);
	if (fflush(stdout))
		err(1, "cannot write the output");
	return 0;
}
