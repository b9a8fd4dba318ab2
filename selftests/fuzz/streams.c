// SPDX-License-Identifier: LGPL-2.1-or-later
/* Marshalled streams. The first word of an input chooses the structure. */
#include <stdlib.h>

#include "codec/marshal.h"
#include "fuzz.h"

static const struct perfctr_layout *const layouts[] = {
	&perfctr_info_layout,
	&perfctr_cpu_control_layout,
	&perfctr_sum_ctrs_layout,
	&vperfctr_control_layout,
	&gperfctr_cpu_control_layout,
	&gperfctr_cpu_state_layout,
	&gperfctr_cpu_state_only_cpu_layout,
	&perfctr_set_config_layout,
	&perfctr_set_reply_layout,
	&perfctr_set_query_layout,
	&perfctr_set_state_layout,
	&perfctr_machine_layout,
};

#define NR_LAYOUTS (sizeof(layouts) / sizeof(*layouts))

static void seed(unsigned int choice, unsigned int spacing)
{
	const struct perfctr_layout *layout = layouts[choice];
	unsigned int room = PERFCTR_MAX_WORDS(layout->size), i;
	__u32 *words = calloc(1 + room, sizeof(*words));
	char *object = calloc(1, layout->size);
	int length;

	for (i = 0; i < layout->size; i += spacing)
		object[i] = i | 1;
	words[0] = choice;
	length = perfctr_encode(layout, object, words + 1, room);
	assert(length > 0);
	fuzz_seed(words, (1 + length) * sizeof(*words));
	free(object);
	free(words);
}

void fuzz_seeds(void)
{
	for (unsigned int choice = 0; choice < NR_LAYOUTS; choice++) {
		seed(choice, 1);
		seed(choice, 101);
	}
}

/* Encoding loses nothing, adds nothing, and needs exactly the room it uses. */
static void check_round_trip(const struct perfctr_layout *layout,
			     const void *object, size_t decoded_length)
{
	unsigned int room = PERFCTR_MAX_WORDS(layout->size);
	__u32 *words = malloc(room * sizeof(*words));
	int length = perfctr_encode(layout, object, words, room);
	void *again = memset(malloc(layout->size), 0xa5, layout->size);

	assert(length >= 0 && (size_t)length <= decoded_length);
	assert(!perfctr_decode(layout, again, words, length));
	assert(!memcmp(object, again, layout->size));
	if (length)
		assert(perfctr_encode(layout, object, words + room - length + 1,
				      length - 1) == -EOVERFLOW);
	free(again);
	free(words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const __u32 *words = (const void *)data;
	size_t length = size / sizeof(*words);
	const struct perfctr_layout *layout;
	void *object;
	int error;

	if (!length--)
		return 0;
	layout = layouts[words[0] % NR_LAYOUTS];
	object = memset(malloc(layout->size), 0x5a, layout->size);
	error = perfctr_decode(layout, object, words + 1, length);
	if (error)
		assert(error == -EPROTO);
	else
		check_round_trip(layout, object, length);
	free(object);
	return 0;
}
