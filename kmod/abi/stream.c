// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kmod/core/limits.h"
#include "stream.h"

/* Most streams are this short, and need no allocation. */
#define STACK_WORDS 80

static u32 *words_get(u32 *stack, unsigned int count)
{
	if (count <= STACK_WORDS)
		return stack;
	return kmalloc_array(count, sizeof(u32),
			     GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
}

static void words_put(u32 *stack, u32 *words)
{
	if (words != stack)
		kfree(words);
}

int pctr_stream_receive(const struct perfctr_layout *layout, void *object,
			struct perfctr_struct_buf __user *buf)
{
	u32 stack[STACK_WORDS], *words, length;
	int error = -EFAULT;

	if (get_user(length, &buf->rdsize))
		return -EFAULT;
	if (length > READ_ONCE(pctr_limits.max_stream_words))
		return -E2BIG;
	words = words_get(stack, length);
	if (!words)
		return -ENOMEM;
	if (!copy_from_user(words, buf->buffer, length * sizeof(u32)))
		error = perfctr_decode(layout, object, words, length);
	words_put(stack, words);
	return error;
}

int pctr_stream_send(const struct perfctr_layout *layout, const void *object,
		     struct perfctr_struct_buf __user *buf)
{
	u32 stack[STACK_WORDS], *words, room;
	int length, error = 0;

	if (get_user(room, &buf->wrsize))
		return -EFAULT;
	room = min(room, PERFCTR_MAX_WORDS(layout->size));
	words = words_get(stack, room);
	if (!words)
		return -ENOMEM;
	length = perfctr_encode(layout, object, words, room);
	if (length < 0)
		error = length;
	else if (copy_to_user(buf->buffer, words, length * sizeof(u32)) ||
		 put_user(length, &buf->rdsize))
		error = -EFAULT;
	words_put(stack, words);
	return error;
}
