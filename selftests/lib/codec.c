// SPDX-License-Identifier: LGPL-2.1-or-later
/* The codec, against the streams recorded from the 2.6 library. */
#include "codec/marshal.h"
#include "kselftest_harness.h"

#define MAX_WORDS 256
#define NR_VECTORS 36

struct field {
	const char *name;
	unsigned int offset;
	unsigned int size;
	const struct field *nested;
};

/* These offsets are the 2.6 interface's, not taken from the headers. */
static const struct field info[] = {
	{ "abi_version", 0, 4, NULL }, { "driver_version", 4, 4, NULL },
	{ "cpu_type", 36, 4, NULL },   { "cpu_features", 40, 4, NULL },
	{ "cpu_khz", 44, 4, NULL },    { "tsc_to_cpu_mult", 48, 4, NULL },
	{ "_reserved2", 52, 4, NULL }, { "_reserved3", 56, 4, NULL },
	{ "_reserved4", 60, 4, NULL }, { 0 }
};

static const struct field cpu_control[] = { { "tsc_on", 0, 4, NULL },
					    { "nractrs", 4, 4, NULL },
					    { "nrictrs", 8, 4, NULL },
					    { "pmc_map", 12, 4, NULL },
					    { "evntsel", 84, 4, NULL },
					    { "evntsel_high", 156, 4, NULL },
					    { "nhlm.offcore_rsp", 228, 4,
					      NULL },
					    { "ireset", 236, 4, NULL },
					    { "_reserved1", 308, 4, NULL },
					    { "_reserved2", 312, 4, NULL },
					    { "_reserved3", 316, 4, NULL },
					    { "_reserved4", 320, 4, NULL },
					    { 0 } };

static const struct field sums[] = { { "tsc", 0, 8, NULL },
				     { "pmc", 8, 8, NULL },
				     { 0 } };

static const struct field thread_control[] = {
	{ "si_signo", 0, 4, NULL },	{ "cpu_control", 4, 0, cpu_control },
	{ "preserve", 328, 4, NULL },	{ "flags", 332, 4, NULL },
	{ "_reserved2", 336, 4, NULL }, { "_reserved3", 340, 4, NULL },
	{ "_reserved4", 344, 4, NULL }, { 0 }
};

static const struct field global_control[] = { { "cpu", 0, 4, NULL },
					       { "cpu_control", 4, 0,
						 cpu_control },
					       { "_reserved1", 328, 4, NULL },
					       { "_reserved2", 332, 4, NULL },
					       { "_reserved3", 336, 4, NULL },
					       { "_reserved4", 340, 4, NULL },
					       { 0 } };

static const struct field global_state[] = {
	{ "cpu", 0, 4, NULL },		{ "cpu_control", 4, 0, cpu_control },
	{ "sum", 328, 0, sums },	{ "_reserved1", 480, 4, NULL },
	{ "_reserved2", 484, 4, NULL }, { "_reserved3", 488, 4, NULL },
	{ "_reserved4", 492, 4, NULL }, { 0 }
};

#define STRUCTURE(name, fields, size)               \
	{                                           \
#name, &name##_layout, fields, size \
	}

static const struct structure {
	const char *name;
	const struct perfctr_layout *layout;
	const struct field *fields;
	unsigned int size;
} structures[] = {
	STRUCTURE(perfctr_info, info, 64),
	STRUCTURE(perfctr_cpu_control, cpu_control, 324),
	STRUCTURE(perfctr_sum_ctrs, sums, 152),
	STRUCTURE(vperfctr_control, thread_control, 348),
	STRUCTURE(gperfctr_cpu_control, global_control, 344),
	STRUCTURE(gperfctr_cpu_state, global_state, 496),
	STRUCTURE(gperfctr_cpu_state_only_cpu, global_state, 496),
};

struct vector {
	const char *id, *kind;
	const struct structure *structure;
	_Alignas(8) char object[512];
	__u32 words[MAX_WORDS];
	int length;
	int error;
};

/* Carries out "name[index]=value". */
static bool assign(char *object, const struct field *field, const char *text)
{
	for (; field->name; field++) {
		const char *rest = text + strlen(field->name);
		unsigned long long value;
		unsigned int index = 0;

		if (strncmp(text, field->name, strlen(field->name)))
			continue;
		if (*rest == '.' && field->nested)
			return assign(object + field->offset, field->nested,
				      rest + 1);
		if (sscanf(rest, "[%u]=%llx", &index, &value) == 2 ||
		    sscanf(rest, "=%llx", &value) == 1) {
			memcpy(object + field->offset + index * field->size,
			       &value, field->size);
			return true;
		}
	}
	return false;
}

static bool parse_vector(char *line, struct vector *vector)
{
	char *columns[6], *word;

	*vector = (struct vector){ 0 };
	for (int i = 0; i < 6; i++)
		if (!(columns[i] = strsep(&line, "|")))
			return false;
	vector->id = strtok(columns[0], " ");
	vector->kind = strtok(columns[1], " ");
	word = strtok(columns[2], " ");
	for (size_t i = 0; i < ARRAY_SIZE(structures); i++)
		if (!strcmp(word, structures[i].name))
			vector->structure = &structures[i];
	if (!vector->structure)
		return false;
	for (word = strtok(columns[3], " -"); word; word = strtok(NULL, " "))
		if (!assign(vector->object, vector->structure->fields, word))
			return false;
	for (word = strtok(columns[4], " -"); word; word = strtok(NULL, " "))
		vector->words[vector->length++] = strtoul(word, NULL, 16);
	word = strtok(columns[5], " \n");
	vector->error = !strcmp(word, "EPROTO")	   ? -EPROTO :
			!strcmp(word, "EOVERFLOW") ? -EOVERFLOW :
						     0;
	return vector->error || !strcmp(word, "ok");
}

static bool encodes(const struct vector *vector, unsigned int room)
{
	__u32 words[MAX_WORDS];
	int length = perfctr_encode(vector->structure->layout, vector->object,
				    words, room);

	if (vector->error)
		return length == vector->error;
	return length == vector->length &&
	       !memcmp(words, vector->words, length * sizeof(*words));
}

static bool decodes(const struct vector *vector)
{
	_Alignas(8) char object[sizeof(vector->object)];

	memset(object, 0xa5, sizeof(object));
	if (perfctr_decode(vector->structure->layout, object, vector->words,
			   vector->length) != vector->error)
		return false;
	return vector->error ||
	       !memcmp(object, vector->object, vector->structure->size);
}

TEST(every_recorded_vector_passes)
{
	FILE *file = fopen("wire-vectors.txt", "r");
	struct vector vector;
	unsigned int count = 0;
	char line[1024];

	ASSERT_NE(NULL, file);
	while (fgets(line, sizeof(line), file)) {
		unsigned int room = MAX_WORDS;

		if (line[0] == '#' || line[0] == '\n')
			continue;
		ASSERT_TRUE(parse_vector(line, &vector));
		EXPECT_EQ(vector.structure->size,
			  vector.structure->layout->size);
		if (sscanf(vector.kind, "enc:%u", &room) != 1 &&
		    !decodes(&vector))
			EXPECT_STREQ("decoded", vector.id);
		if (strcmp(vector.kind, "dec") && !encodes(&vector, room))
			EXPECT_STREQ("encoded", vector.id);
		count++;
	}
	fclose(file);
	EXPECT_EQ(NR_VECTORS, count);
}

TEST(full_structures_fit_the_room_that_the_old_library_offers)
{
	_Alignas(8) char full[512];
	__u32 words[MAX_WORDS];

	memset(full, 0xff, sizeof(full));
	EXPECT_EQ(32, perfctr_encode(&perfctr_info_layout, full, words, 32));
	EXPECT_EQ(57,
		  perfctr_encode(&perfctr_sum_ctrs_layout, full, words, 57));
	EXPECT_EQ(174,
		  perfctr_encode(&vperfctr_control_layout, full, words, 174));
	EXPECT_EQ(229,
		  perfctr_encode(&gperfctr_cpu_state_layout, full, words, 229));
}

TEST(unknown_tag_is_skipped_in_a_new_reply_but_not_in_a_request)
{
	const __u32 words[] = { 999 << 16 | 1, 1, 2, 96 << 16, 7 };
	struct perfctr_set_config config;
	struct perfctr_set_reply reply;

	ASSERT_EQ(0,
		  perfctr_decode(&perfctr_set_reply_layout, &reply, words, 5));
	EXPECT_EQ(7, reply.id);
	EXPECT_EQ(-EPROTO, perfctr_decode(&perfctr_set_config_layout, &config,
					  words, 3));
}

TEST_HARNESS_MAIN
