// SPDX-License-Identifier: LGPL-2.1-or-later
/* Files of definitions. They stay out of the catalog, which never forgets. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/profile/definitions/catalog.h"

void fuzz_seeds(void)
{
	fuzz_seed_text(
		"[{\"FormatVersion\": \"1\"},\r\n{\"EventName\": \"A.B\", \"EventCode\": \"0xB7, 0xBB\", \"UMask\": 1,"
		"\"MSRIndex\": \"0x1a6\", \"MSRValue\": \"0x10\", \"Unit\": \"iMC\", \"Filter\": \"a=1\", \"ExtSel\": \"1\"}]");
	fuzz_seed_text(
		"[{\"MetricName\": \"m\", \"MetricExpr\": \"max(a, 1) if #smt_on else cpu@a\\\\,b\\\\=1@\",\n"
		"\"MetricThreshold\": \"m > 1\", \"PublicDescription\": \"Sample with: X_PS.\"}, {\"ArchStdEvent\": \"x\"}]");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct definition_list list = {};
	int fd = memfd_create("definitions", 0);
	char path[32];

	assert(write(fd, data, size) == (ssize_t)size);
	sprintf(path, "/dev/fd/%d", fd);
	if (definitions_read_file(path,
				  &(struct definition_source){ .into = &list }))
		assert(!strncmp(perfctr_error_message(), path, strlen(path)));
	for (struct definition *each = list.first; each; each = each->next)
		assert(*each->texts[TEXT_NAME] &&
		       *each->texts[each->kind == DEFINES_EVENT ?
					    TEXT_TERMS :
					    TEXT_EXPRESSION]);
	definitions_free(&list);
	close(fd);
	return 0;
}
