// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which CPU this is, in the terms of perf's mapfile.csv. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "lib/util/origin.h"
#include "lib/util/pattern.h"
#include "lib/util/text.h"

#define MIDR_VERSION 0x00f0000fULL

static char identifier[64];

static void identify(void)
{
	const char *given = secure_getenv("PERFCTR_CPUID");

	snprintf(identifier, sizeof(identifier), "%s",
		 text_skip_spaces(given ?: ""));
	if (!*text_trim(identifier))
		origin_find_cpuid(identifier, sizeof(identifier));
}

const char *cpu_identifier(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, identify);
	return identifier;
}

/* An Arm core matches from the pattern's variant and revision on. */
static bool midr_matches(const char *pattern)
{
	uint64_t wanted = strtoull(pattern, NULL, 16);
	uint64_t midr = strtoull(cpu_identifier(), NULL, 16);

	return !((wanted ^ midr) & ~MIDR_VERSION) &&
	       (midr & MIDR_VERSION) >= (wanted & MIDR_VERSION);
}

int cpu_matches(const char *pattern)
{
	if (!strncasecmp(pattern, "0x", 2))
		return !strncmp(cpu_identifier(), "0x", 2) &&
		       midr_matches(pattern);
	/* A pattern may leave out the stepping. */
	return pattern_match(pattern, "(-[0-9A-F]+)?", cpu_identifier());
}
