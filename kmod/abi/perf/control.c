// SPDX-License-Identifier: GPL-2.0
/* Enabling, disabling and resetting. */
#include "kmod/core/group.h"
#include "descriptor.h"

struct descriptor *pctr_control_hardware_leader(struct descriptor *leader)
{
	struct descriptor *member;

	for_each_descriptor(member, leader)
		if (pctr_descriptor_is_hardware(member))
			break;
	return member;
}

static void catch_up(struct descriptor *self)
{
	struct counter *counter = self->counter;
	bool limit_reached = READ_ONCE(self->signals.limit_reached);

	if (!self->awaits_exec && !limit_reached)
		return;
	pctr_set_lock(self->set);
	if (self->awaits_exec && !pctr_counter_awaits_exec(counter)) {
		self->awaits_exec = false;
		self->enabled = true;
		self->roles = GROUP_LEADERS | GROUP_SIBLINGS;
	}
	if (limit_reached) {
		self->enabled = false;
		/* On a hybrid CPU, perf has stopped one core type at most. */
		pctr_counter_disable(counter);
		pctr_counter_set_limit(counter, 0);
		self->roles = 0;
		WRITE_ONCE(self->signals.limit_reached, false);
	}
	pctr_set_unlock(self->set);
}

void pctr_control_catch_up(struct descriptor *leader)
{
	struct descriptor *member;

	lockdep_assert_held(&leader->group->lock);
	for_each_descriptor(member, leader)
		catch_up(member);
}

/* Nothing but an exec will enable it. */
static bool waits(const struct descriptor *self)
{
	return self->awaits_exec && !self->enabled;
}

static bool should_count(const struct descriptor *self)
{
	return (self->enabled || self->awaits_exec) &&
	       (self->leader->enabled || self->leader->awaits_exec);
}

/* Under a software leader, the first hardware member runs for the others too. */
static bool carries_others(struct descriptor *self)
{
	struct descriptor *member;

	if (self != pctr_control_hardware_leader(self->leader))
		return false;
	for_each_descriptor(member, self->leader)
		if (member->enabled && pctr_descriptor_is_hardware(member))
			return true;
	return false;
}

static unsigned int roles_to_enable(struct descriptor *self)
{
	bool own = self->enabled, leader = self->leader->enabled;

	if (pctr_descriptor_inherits(self)) {
		own = !waits(self);
		leader = !waits(self->leader);
	}
	return (own ? GROUP_SIBLINGS : 0) |
	       (leader && (own || carries_others(self)) ? GROUP_LEADERS : 0);
}

static void stop_what_must(struct descriptor *self)
{
	unsigned int roles = self->roles & ~roles_to_enable(self);

	if (!roles || pctr_descriptor_inherits(self))
		return;
	self->roles &= ~roles;
	pctr_set_lock(self->set);
	pctr_group_disable(self->counter, roles);
	pctr_set_unlock(self->set);
}

static void start_what_may(struct descriptor *self)
{
	unsigned int roles = roles_to_enable(self) & ~self->roles;

	if (!roles)
		return;
	self->roles |= roles;
	pctr_set_lock(self->set);
	pctr_group_enable(self->counter, roles);
	pctr_set_unlock(self->set);
}

static void move_origin(struct descriptor *self)
{
	struct reading now;

	if (self->counting == should_count(self))
		return;
	if (self->counting) {
		self->frozen = pctr_read_descriptor(self, true);
	} else {
		now = pctr_read_counter(self, true);
		self->origin.value = now.value - self->frozen.value;
		self->origin.enabled = now.enabled - self->frozen.enabled;
		self->origin.running = now.running - self->frozen.running;
	}
	/* Pairs with pctr_mapping_publish(). */
	smp_store_release(&self->counting, !self->counting);
}

/* A leader stops first and starts last, and takes its siblings along. */
void pctr_control_apply(struct descriptor *leader)
{
	struct descriptor *member;

	lockdep_assert_held(&leader->group->lock);
	for_each_descriptor(member, leader)
		stop_what_must(member);
	for_each_descriptor(member, leader)
		move_origin(member);
	list_for_each_entry_reverse(member, &leader->group->members, node)
		if (member->leader == leader)
			start_what_may(member);
	for_each_descriptor(member, leader)
		pctr_mapping_refresh(member);
}

static bool has_children(struct descriptor *self)
{
	bool found;

	pctr_set_lock(self->set);
	found = pctr_counter_has_children(self->counter);
	pctr_set_unlock(self->set);
	return found;
}

/* As in perf, enabling gives a pinned group that has failed another try. */
static void retry(struct descriptor *self)
{
	/* Children get none, so what they missed stays marked. */
	if (self->lost && has_children(self))
		return;
	pctr_set_lock(self->set);
	if (pctr_counter_retry(self->counter))
		self->lost = false;
	pctr_set_unlock(self->set);
}

int pctr_control_switch(struct descriptor *self, bool enable, bool whole_group)
{
	struct descriptor *leader = self->leader, *member;

	pctr_control_catch_up(leader);
	for_each_descriptor(member, leader) {
		if ((member != self && !whole_group) || !member->awaits_exec ||
		    !has_children(member))
			continue;
		/* Those that have yet to exec would be left out, unmarked. */
		if (enable && waits(member))
			return -EOPNOTSUPP;
		/* Those that have done so are counting. */
		member->awaits_exec = false;
	}
	for_each_descriptor(member, leader)
		if (member == self || whole_group)
			member->enabled = enable;
	pctr_control_apply(leader);
	if (enable && (self == leader || whole_group) &&
	    leader->flags & PERFCTR_PERF_PINNED)
		for_each_descriptor(member, leader)
			retry(member);
	return 0;
}

/* The times run on. */
void pctr_control_reset(struct descriptor *self, bool whole_group)
{
	struct descriptor *member;

	for_each_descriptor(member, self->leader) {
		if (member != self && !whole_group)
			continue;
		member->origin.value = pctr_read_counter(member, false).value;
		member->frozen.value = 0;
		member->seen.value = 0;
		member->share = 0;
		pctr_mapping_refresh(member);
	}
}

void pctr_control_leave_group(struct descriptor *self)
{
	struct descriptor *leader = self->leader, *member;
	bool carried = self == pctr_control_hardware_leader(leader);

	pctr_control_catch_up(leader);
	list_del_init(&self->node);
	pctr_set_end(self->set);
	list_for_each_entry(member, &self->group->members, node) {
		if (member->leader != leader)
			continue;
		/* perf has made leaders of its siblings, on or off as they were. */
		if (carried && pctr_descriptor_is_hardware(member))
			member->roles = member->roles & GROUP_SIBLINGS ?
						GROUP_SIBLINGS | GROUP_LEADERS :
						0;
		if (self == leader) {
			member->leader = member;
			pctr_control_apply(member);
		}
	}
	if (self != leader)
		pctr_control_apply(leader);
}
