// SPDX-License-Identifier: LGPL-2.1-or-later
/* break-pmu CONDITION: puts the emulated PMU in that condition. */
#include <err.h>
#include <string.h>

#include "selftests/common/emulator.h"

static const char *const conditions[] = {
	[EMULATED_PMU_SOUND] = "sound",
	[EMULATED_PMU_DEAD] = "dead",
	[EMULATED_PMU_DOUBLED] = "doubled",
	[EMULATED_PMU_BLIND] = "blind",
	[EMULATED_PMU_SILENT] = "silent",
	[EMULATED_PMU_FILTERED] = "filtered",
	[EMULATED_PMU_UNREADABLE] = "unreadable",
	NULL,
};

int main(int argc, char **argv)
{
	int condition = EMULATED_PMU_SOUND;

	while (argc == 2 && conditions[condition] &&
	       strcmp(conditions[condition], argv[1]))
		condition++;
	if (argc != 2 || !conditions[condition])
		errx(2,
		     "give one of sound, dead, doubled, blind, silent, filtered and unreadable");
	if (!emulated_pmu_call(condition))
		errx(1,
		     "this machine has no emulated PMU; boot a guest with --pmu");
	return 0;
}
