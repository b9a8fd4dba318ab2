// SPDX-License-Identifier: LGPL-2.1-or-later
/* The mapfile.csv of a tree of definitions. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "lib/profile/definitions/catalog.h"

void fuzz_seeds(void)
{
	static const char model[] =
		"[{\"EventName\": \"e\", \"EventCode\": \"1\"}]";

	assert(!setenv("PERFCTR_CPUID", "GenuineIntel-6-97-2", 1));
	fuzz_named_file("model.json", model, strlen(model));
	fuzz_seed_text(
		"Family-model,Version,Filename,EventType\r\n# a\n0x00000000410fd490,v1,a,core\n"
		"AuthenticAMD-25-([245][[:xdigit:]]|[0-9A-F])+,v1,b,core\n"
		"GenuineIntel-6-(97|9A),v1,cpu_core:model.json cpu_atom:model.json,core\n");
	fuzz_seed_text(
		"\xef\xbb\xbf\"genuineintel-.*\", \"v1\", \"model.json\"");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct definition_list list = {};

	/* It would name directories outside of its own. */
	if (memmem(data, size, "..", 2))
		return 0;
	fuzz_named_file("mapfile.csv", data, size);
	if (definitions_read(fuzz_directory(), &list))
		assert(strstr(perfctr_error_message(), fuzz_directory()));
	for (struct definition *each = list.first; each; each = each->next)
		assert(!strcmp(each->texts[TEXT_NAME], "e"));
	definitions_free(&list);
	return 0;
}
