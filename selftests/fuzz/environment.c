// SPDX-License-Identifier: LGPL-2.1-or-later
/* Settings, as words like NAME=VALUE: the tracer's, a launcher's and the bound on kept copies. */
#include <fcntl.h>
#include <perfctr/events.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/profile/regions/tracer.h"
#include "lib/profile/symbols/kept.h"
#include "lib/util/origin.h"

#define MAX_WORDS 16

/* Those that name files or sockets stay out. */
static const char *const names[] = {
	"PERFCTR_CLOCK",
	"PERFCTR_RING",
	"PERFCTR_STACKS",
	"PERFCTR_DOMAINS",
	"PERFCTR_EVENTS",
	"PERFCTR_KEEP_MB",
	"OMPI_COMM_WORLD_RANK",
	"OMPI_COMM_WORLD_SIZE",
	"PMIX_NAMESPACE",
	"PMI_RANK",
	"PMI_SIZE",
	"PMI_JOBID",
	"PMIX_RANK",
	"SLURM_PROCID",
	"SLURM_NTASKS",
	"SLURM_STEP_ID",
	"SLURM_JOB_ID",
	"ENVIRONMENT",
};

void fuzz_seeds(void)
{
	fuzz_seed_words(
		"PERFCTR_CLOCK=1000000000,5,7,0\0PERFCTR_RING= 10\0PERFCTR_STACKS=1\0PERFCTR_DOMAINS=a, Solver ,\0PERFCTR_EVENTS=cs,tsc");
	fuzz_seed_words(
		"PERFCTR_KEEP_MB=1\0PERFCTR_EVENTS=None\0PMI_RANK=3\0PMI_SIZE=4\0PMI_JOBID=x");
	fuzz_seed_words(
		"SLURM_PROCID=16777216\0SLURM_NTASKS=2\0SLURM_STEP_ID=0\0SLURM_JOB_ID=7\0ENVIRONMENT=BATCH");
	fuzz_seed_words(
		"OMPI_COMM_WORLD_RANK=0\0OMPI_COMM_WORLD_SIZE=1\0PMIX_NAMESPACE=a/b\0PMIX_RANK=1");
}

/* Not setenv(), which keeps every value for ever. */
static void set_environment(char **words)
{
	static char *variables[MAX_WORDS + 1];
	int count = 0;

	for (; *words; words++)
		for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
			if (!strncmp(*words, names[i], strlen(names[i])) &&
			    (*words)[strlen(names[i])] == '=')
				variables[count++] = *words;
	/* Measuring one takes 10 ms. */
	variables[count++] = "PERFCTR_CLOCK=1000000000,5,7,0";
	variables[count] = NULL;
	environ = variables;
}

static void check_tracer(void)
{
	static struct store scratch;
	int errors = dup(STDERR_FILENO), null = open("/dev/null", O_WRONLY);

	store = &scratch;
	tracer.directory = "";
	dup2(null, STDERR_FILENO);
	settings_read();
	dup2(errors, STDERR_FILENO);
	close(errors);
	close(null);
	assert(tracer.clock.hz &&
	       (tracer.domains || settings_want_domain("a")));
	assert(settings_want_domain("solver") ==
	       settings_want_domain("SOLVER"));
	assert(!tracer.events ||
	       perfctr_event_list_size(tracer.events) <= TRACE_MAX_EVENTS);
	perfctr_event_list_free(tracer.events);
	free(tracer.domains);
	tracer.events = NULL;
	tracer.directory = tracer.domains = NULL;
	store = NULL;
}

static void check_kept(const uint8_t *data, size_t size)
{
	int fd = open(fuzz_file(data, size), O_RDONLY);
	char name[PATH_MAX];

	snprintf(name, sizeof(name), "%s/.debug/.build-id/ab/cd/elf",
		 fuzz_directory());
	if (perfctr_kept_add(name, fd, "/program"))
		assert(strstr(perfctr_error_message(), "PERFCTR_KEEP_MB"));
	else
		assert(!access(name, R_OK));
	close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *words[MAX_WORDS], **original = environ;
	struct origin found, checked;

	fuzz_words(data, size, words, MAX_WORDS);
	set_environment(words);
	origin_find_job(&found);
	checked = found;
	origin_check(&checked);
	assert(!memcmp(&found, &checked, sizeof(found)));
	check_tracer();
	if (getenv("PERFCTR_KEEP_MB"))
		check_kept(data, size);
	environ = original;
	return 0;
}
