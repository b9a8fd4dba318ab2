// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
#include "marshal.h"

#ifdef __KERNEL__
#include <linux/build_bug.h>
#include <linux/nospec.h>
#else
#define array_index_nospec(index, size) (index)
#endif

#define TAG_SHIFT 16
#define INDEX_SHIFT 1
#define INDEX_MASK 0x7fff
#define WIDE 1

/* Values are copied as words, which puts the low half first on these CPUs. */
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the codec is for little-endian machines"
#endif

typedef __u32 __attribute__((may_alias)) word_t;

static int encode_field(const struct perfctr_field *field, const void *object,
			__u32 *words, unsigned int room)
{
	const unsigned int last = field->words - 1, stride = field->stride;
	const char *place = (const char *)object + field->offset;
	unsigned int index, count = field->count, used = 0;

	for (index = 0; index < count; index++, place += stride) {
		const word_t *value = (const word_t *)place;

		if (!(value[0] | value[last]))
			continue;
		if (room - used < last + 2)
			return -EOVERFLOW;
		words[used++] = (__u32)field->tag << TAG_SHIFT |
				index << INDEX_SHIFT | last;
		words[used++] = value[0];
		if (last)
			words[used++] = value[1];
	}
	return used;
}

int perfctr_encode(const struct perfctr_layout *layout, const void *object,
		   __u32 *words, unsigned int room)
{
	unsigned int i, used = 0;

	for (i = 0; i < layout->nr_fields; i++) {
		int length = encode_field(&layout->fields[i], object,
					  words + used, room - used);

		if (length < 0)
			return length;
		used += length;
	}
	return used;
}

static const struct perfctr_field *
find_field(const struct perfctr_layout *layout, unsigned int tag)
{
	unsigned int i;

	for (i = 0; i < layout->nr_fields; i++)
		if (layout->fields[i].tag == tag)
			return &layout->fields[i];
	return NULL;
}

int perfctr_decode(const struct perfctr_layout *layout, void *object,
		   const __u32 *words, unsigned int length)
{
	unsigned int at, width;

	memset(object, 0, layout->size);
	for (at = 0; at < length; at += 1 + width) {
		unsigned int index = words[at] >> INDEX_SHIFT & INDEX_MASK;
		const struct perfctr_field *field;
		word_t *value;

		width = words[at] & WIDE ? 2 : 1;
		if (length - at <= width)
			return -EPROTO;
		field = find_field(layout, words[at] >> TAG_SHIFT);
		if (!field && layout->skip_unknown)
			continue;
		if (!field || field->words != width || index >= field->count)
			return -EPROTO;
		index = array_index_nospec(index, field->count);
		value = (word_t *)((char *)object + field->offset +
				   index * field->stride);
		value[0] = words[at + 1];
		value[width - 1] = words[at + width];
	}
	return 0;
}
