// SPDX-License-Identifier: LGPL-2.1-or-later
#include "origin.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "result_tree.h"
#include "text.h"

#define copy(to, text) \
	snprintf(to, sizeof(to), "%.*s", (int)sizeof(to) - 1, text)
#define terminate(text) (text[sizeof(text) - 1] = '\0')

#ifdef __x86_64__
void origin_find_cpuid(char *text, size_t size)
{
	unsigned int vendor[4] = {}, id, unused, family, model;

	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, id, unused, unused, unused);
	family = id >> 8 & 0xf;
	model = (id >> 4 & 0xf) | (family >= 6 ? id >> 12 & 0xf0 : 0);
	if (family == 0xf)
		family += id >> 20 & 0xff;
	snprintf(text, size, "%.12s-%u-%X-%X", (char *)vendor, family, model,
		 id & 0xf);
}

static void find_cpu_model(struct origin *origin)
{
	unsigned int brand[13] = {}, *word = brand;

	for (unsigned int leaf = 0x80000002; leaf <= 0x80000004;
	     leaf++, word += 4)
		__cpuid(leaf, word[0], word[1], word[2], word[3]);
	copy(origin->cpu_model, text_trim((char *)brand));
}
#else
void origin_find_cpuid(char *text, size_t size)
{
	text_read_line(
		"/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
		text, size);
}

/* An Arm core has no name but its numbers. */
static void find_cpu_model(struct origin *origin)
{
	unsigned long midr = strtoul(origin->cpuid, NULL, 16);

	snprintf(origin->cpu_model, sizeof(origin->cpu_model),
		 "Arm implementer 0x%02lx part 0x%03lx", midr >> 24 & 0xff,
		 midr >> 4 & 0xfff);
}
#endif

static int number_in(const char *variable)
{
	const char *text = getenv(variable) ?: "";
	char *end;
	long number = strtol(text, &end, 10);

	return end == text || *text_skip_spaces(end) || number < 0 ||
			       number > ORIGIN_MAX_RANKS ?
		       -1 :
		       number;
}

/* A batch script, and the shell of salloc, have a SLURM_PROCID too. */
static bool is_slurm_task(void)
{
	if (getenv("SLURM_STEP_ID"))
		return number_in("SLURM_STEP_ID") >= 0;
	return strcmp(getenv("ENVIRONMENT") ?: "", "BATCH");
}

void origin_find_job(struct origin *origin)
{
	/* Slurm is last, since its task may be only mpirun's daemon on this node. */
	static const struct {
		const char *rank, *size, *launch;
	} launchers[] = {
		{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
		  "PMIX_NAMESPACE" },
		{ "PMI_RANK", "PMI_SIZE", "PMI_JOBID" },
		{ "PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE" },
		{ "SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID" },
	};
	const char *batch = getenv("SLURM_JOB_ID")	?:
				    getenv("PBS_JOBID") ?:
							  getenv("LSB_JOBID");
	size_t count =
		sizeof(launchers) / sizeof(*launchers) - !is_slurm_task();
	const char *launch = NULL;

	*origin = ORIGIN_UNKNOWN;
	for (size_t i = 0; i < count && origin->rank < 0; i++) {
		origin->rank = number_in(launchers[i].rank);
		if (origin->rank < 0)
			continue;
		if (number_in(launchers[i].size) > origin->rank)
			origin->nr_ranks = number_in(launchers[i].size);
		launch = getenv(launchers[i].launch);
	}
	copy(origin->job, batch ?: launch ?: "");
	copy(origin->step, batch && launch ? launch : "");
}

void origin_find(struct origin *origin)
{
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	struct utsname system;

	origin_find_job(origin);
	origin->date = time(NULL);
	uname(&system);
	copy(origin->host, system.nodename);
	copy(origin->kernel, system.release);
	origin_find_cpuid(origin->cpuid, sizeof(origin->cpuid));
	find_cpu_model(origin);
	if (read(fd, origin->command, sizeof(origin->command) - 1) < 0)
		origin->command[0] = '\0';
	close(fd);
}

void origin_set_command(struct origin *origin, char *const *words)
{
	size_t used = 0;

	memset(origin->command, 0, sizeof(origin->command));
	for (; words && *words && used < sizeof(origin->command); words++)
		used += 1 + snprintf(origin->command + used,
				     sizeof(origin->command) - used, "%s",
				     *words);
}

void origin_check(struct origin *origin)
{
	terminate(origin->host);
	terminate(origin->kernel);
	terminate(origin->cpu_model);
	terminate(origin->cpuid);
	terminate(origin->job);
	terminate(origin->step);
	terminate(origin->command);
	if (origin->rank < 0 || origin->rank > ORIGIN_MAX_RANKS)
		origin->rank = ORIGIN_NO_RANK;
	if (origin->nr_ranks <= origin->rank || origin->nr_ranks < 0 ||
	    origin->nr_ranks > ORIGIN_MAX_RANKS)
		origin->nr_ranks = 0;
}

static const char *format_date(const struct origin *origin, char text[32])
{
	struct tm parts;

	if (!origin->date || !gmtime_r(&(time_t){ origin->date }, &parts) ||
	    !strftime(text, 32, "%FT%TZ", &parts))
		return "";
	return text;
}

static void add_command(struct result_row *row, const char *name,
			const struct origin *origin)
{
	const char *end = origin->command + sizeof(origin->command);
	char *words[sizeof(origin->command) + 1], **word = words;

	while (end > origin->command && !end[-1])
		end--;
	for (const char *at = origin->command; at < end; at += strlen(at) + 1)
		*word++ = (char *)at;
	*word = NULL;
	result_words(row, name, words);
}

void result_origin(struct result_row *row, const char *prefix,
		   const struct origin *origin)
{
	char date[32];
	const char *const texts[][2] = {
		{ "host", origin->host },
		{ "cpu_model", origin->cpu_model },
		{ "cpuid", origin->cpuid },
		{ "kernel", origin->kernel },
		{ "date", format_date(origin, date) },
		{ "job", origin->job },
		{ "step", origin->step },
	};

	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
		result_string(row, result_prefixed(row, prefix, texts[i][0]),
			      *texts[i][1] ? texts[i][1] : NULL);
	result_number(row, result_prefixed(row, prefix, "rank"),
		      origin->rank < 0 ? (double)NAN : origin->rank);
	result_number(row, result_prefixed(row, prefix, "nr_ranks"),
		      origin->nr_ranks ? origin->nr_ranks : (double)NAN);
	if (!result_find(row, result_prefixed(row, prefix, "command")))
		add_command(row, result_prefixed(row, prefix, "command"),
			    origin);
}

void result_origin_line(struct result_row *row, const char *start,
			const struct origin *origin)
{
	char date[32], rank[24] = "";

	if (!origin->date)
		return;
	if (origin->rank >= 0)
		sprintf(rank, ", rank %d", origin->rank);
	result_line(row, "%s %s (%s, Linux %s) at %s%s%s%s.", start,
		    *origin->host ? origin->host : "several hosts",
		    origin->cpu_model, origin->kernel,
		    format_date(origin, date), *origin->job ? ", job " : "",
		    origin->job, rank);
}
