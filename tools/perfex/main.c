// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfex: counts one command, with the classic options and output. */
#include <err.h>
#include <errno.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "child.h"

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

static void report(int fd, FILE *file)
{
	int status = ioctl(fd, VPERFCTR_READ_STATUS, 0);
	struct vperfctr_control control;
	struct perfctr_sum_ctrs sum;

	if (status < 0 || _vperfctr_read_sum(fd, &sum) < 0 ||
	    _vperfctr_read_control(fd, &control) < 0)
		errx(1, "cannot read the counters: %s",
		     errno == EBUSY ?
			     "one was lost to another user of the PMU; count fewer events, or stop that user" :
			     strerror(errno));
	print_counts(file, &control.cpu_control, &sum);
	if (status & PERFCTR_STATUS_CUT)
		warnx("warning: counting ended when a privileged or unreadable program started; run perfex as its owner");
	else if (status)
		warnx("warning: the counts are not exact but %s; see perfctr(4)",
		      perfctr_status_name(status));
}

static int count(const struct options *options, const struct perfctr_info *info)
{
	FILE *file = options->output ? fopen(options->output, "we") : stderr;
	int fd, status;

	if (!file)
		err(1, "cannot write %s", options->output);
	fd = run_counted(options, info, &status);
	if (WIFSIGNALED(status))
		errx(1, "no counts: %s died of signal %d (%s)",
		     options->command[0], WTERMSIG(status),
		     strsignal(WTERMSIG(status)));
	report(fd, file);
	if (fflush(file) || ferror(file))
		err(1, "cannot write %s", options->output ?: "the counts");
	return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	struct perfctr_info info;
	struct options options;
	int fd;

	parse_options(argc, argv, &options);
	fd = _vperfctr_open(0);
	if (fd < 0)
		errx(1, "%s", perfctr_error_message());
	if (perfctr_info(fd, &info) < 0)
		err(1, "cannot ask the driver about the CPU");
	if (options.action == COUNT)
		return count(&options, &info);
	if (options.action == SHOW_INFO)
		show_info(fd, &info);
	else
		list_events(&info);
	if (fflush(stdout))
		err(1, "cannot write the output");
	return 0;
}
