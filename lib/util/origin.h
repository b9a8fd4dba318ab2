/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a result came from. Traces and recordings store the structure as it is. */
#ifndef UTIL_ORIGIN_H
#define UTIL_ORIGIN_H

#include <stdint.h>

#include "result.h"

#define ORIGIN_NO_RANK (-1)
#define ORIGIN_MAX_RANKS (1 << 24)

/**
 * struct origin - all zero, but for the rank, in a file that has none
 * @date: when it began, in seconds since 1970
 * @rank: in an MPI or Slurm job, or ORIGIN_NO_RANK
 * @nr_ranks: 0 if that is not known
 * @host: as from uname
 * @kernel: its release
 * @cpu_model: the CPU's name
 * @cpuid: the model, as perf's mapfile.csv has it
 * @job: the batch system's name for it, or else the launcher's
 * @step: which of the batch job's launches this is
 * @command: its words, each with a NUL, as far as they fit
 */
struct origin {
	int64_t date;
	int32_t rank, nr_ranks;
	char host[72], kernel[72];
	char cpu_model[56], cpuid[40];
	char job[64], step[64];
	char command[512];
};

#define ORIGIN_UNKNOWN ((struct origin){ .rank = ORIGIN_NO_RANK })

/* Of this process, now. */
void origin_find(struct origin *origin);
/* The same, but only the job and the rank. */
void origin_find_job(struct origin *origin);
void origin_find_cpuid(char *text, size_t size);
/* @words end with NULL. */
void origin_set_command(struct origin *origin, char *const *words);
/* Makes one that was read from a file safe to use. */
void origin_check(struct origin *origin);

/* The fields of result_origin(), for the end of result_csv_columns(). */
#define ORIGIN_COLUMNS(p)                                                    \
	p "host," p "cpu_model," p "cpuid," p "kernel," p "date," p "job," p \
	  "rank," p "command"

/* Each name gets @prefix. A row keeps a command that it has. */
void result_origin(struct result_row *row, const char *prefix,
		   const struct origin *origin);
/* The same as a line of text after @start, unless nothing is known. */
void result_origin_line(struct result_row *row, const char *start,
			const struct origin *origin);

/* libperfctr-profile has it, for the tool alone. */
struct perfctr_recording;
__attribute__((visibility("default"))) const struct origin *
perfctr_recording_origin(const struct perfctr_recording *recording);

#endif
