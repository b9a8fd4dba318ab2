// SPDX-License-Identifier: GPL-2.0
/* read(), in each of perf's formats. */
#include "kmod/core/values.h"
#include "descriptor.h"

#define FORMAT_TIMES \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* A count of members, two times, and for each a value, an id and its losses. */
#define MAX_WORDS (3 + 3 * PERFCTR_SET_MAX_EVENTS)
#define SHARE_BITS 20
#define SLACK_BITS 10

struct reading pctr_read_counter(struct descriptor *self, bool with_times)
{
	struct perfctr_count count;

	pctr_values_read_one(self->set, with_times, &count);
	if (unlikely(count.status & PERFCTR_STATUS_LOST) && self->counting)
		self->lost = true;
	return (struct reading){ count.value, count.time_enabled,
				 count.time_running };
}

struct reading pctr_read_descriptor(struct descriptor *self, bool with_times)
{
	struct reading now;

	if (!self->counting)
		return self->frozen;
	now = pctr_read_counter(self, with_times);
	now.value -= self->origin.value;
	now.enabled -= self->origin.enabled;
	now.running = min(now.running - self->origin.running, now.enabled);
	return now;
}

/*
 * A software event counts on while its group is off the counters, but the reader
 * scales it by the group's times. So it is given the share that scales back to
 * its count, step by step, so that it never goes backwards.
 */
static u64 share_of_group(struct descriptor *self, struct reading own,
			  const struct reading *times)
{
	u64 counted = own.running - self->seen.enabled;
	/* The group's time is made of several reads, so it can step back. */
	u64 running = max_t(s64, times->running - self->seen.running, 0);
	u64 step = own.value - self->seen.value;
	unsigned int shift;

	/* Times that are read apart differ a little, even with no gap. */
	if (times->running < times->enabled &&
	    running + (counted >> SLACK_BITS) < counted) {
		shift = max(fls64(counted) + SHARE_BITS - 64, 0);
		step = mul_u64_u32_shr(step,
				       div64_u64(running >> shift << SHARE_BITS,
						 counted >> shift),
				       SHARE_BITS);
	}
	self->seen = (struct reading){ own.value, own.running, times->running };
	self->share += step;
	return self->share;
}

static u64 *put_times(u64 *word, unsigned int format,
		      const struct reading *times)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		*word++ = times->enabled;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		*word++ = times->running;
	return word;
}

static u64 *put_identity(u64 *word, unsigned int format,
			 const struct descriptor *self)
{
	if (format & PERF_FORMAT_ID)
		*word++ = self->set->id;
	if (format & COMPAT_FORMAT_LOST)
		*word++ = READ_ONCE(self->mapping.lost);
	return word;
}

/* These return the end of what they wrote, or NULL if a counter was lost. */
static u64 *put_one(u64 *word, struct descriptor *self)
{
	unsigned int format = self->read_format;
	struct reading reading =
		pctr_read_descriptor(self, format & FORMAT_TIMES);

	*word++ = reading.value;
	word = put_identity(put_times(word, format, &reading), format, self);
	return self->lost ? NULL : word;
}

/* Whether it is on the counters at other times than its leader. */
static bool runs_apart(const struct descriptor *self)
{
	const struct descriptor *leader = self->leader;

	return self != leader && self->counting &&
	       pctr_descriptor_is_hardware(self) &&
	       (self->carrier != leader ||
		self->counter->missing_types != leader->counter->missing_types);
}

/* Those of the leader, less the longest gap that a hardware member has had. */
static struct reading group_times(struct descriptor *leader, struct reading own)
{
	u64 gap = own.enabled - own.running;
	struct descriptor *member;
	struct reading times;

	for_each_descriptor(member, leader) {
		if (!runs_apart(member))
			continue;
		times = pctr_read_descriptor(member, true);
		gap = max(gap, times.enabled - times.running);
	}
	own.running = own.enabled - min(gap, own.enabled);
	return own;
}

static u64 *put_group(u64 *words, struct descriptor *leader,
		      unsigned int format)
{
	struct reading own =
		pctr_read_descriptor(leader, format & FORMAT_TIMES);
	struct reading times = {};
	struct descriptor *member;
	struct reading reading;
	u64 *word;

	if (format & FORMAT_TIMES)
		times = group_times(leader, own);
	words[0] = 0;
	word = put_times(words + 1, format, &times);
	for_each_descriptor(member, leader) {
		bool is_scaled = format & FORMAT_TIMES &&
				 !pctr_descriptor_is_hardware(member);

		reading = member == leader ?
				  own :
				  pctr_read_descriptor(member, is_scaled);
		if (member->lost)
			return NULL;
		*word++ = is_scaled ? share_of_group(member, reading, &times) :
				      reading.value;
		word = put_identity(word, format, member);
		words[0]++;
	}
	return word;
}

ssize_t pctr_read_file(struct file *file, char __user *buffer, size_t size,
		       loff_t *position)
{
	struct descriptor *self = file->private_data;
	u64 words[MAX_WORDS] COMPAT_UNINITIALIZED, *end;
	ssize_t length;

	mutex_lock(&self->group->lock);
	if (self->read_format & PERF_FORMAT_GROUP)
		end = put_group(words, self->leader, self->read_format);
	else
		end = put_one(words, self);
	mutex_unlock(&self->group->lock);
	/* The end of the file is how perf says that a pinned group has failed. */
	if (!end)
		return 0;
	length = (end - words) * sizeof(*words);
	if (length > size)
		return -ENOSPC;
	/* For so few words this is much cheaper than copy_to_user(). */
	while (end-- > words)
		if (put_user(*end, (u64 __user *)buffer + (end - words)))
			return -EFAULT;
	return length;
}
