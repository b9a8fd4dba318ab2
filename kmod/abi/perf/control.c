// SPDX-License-Identifier: GPL-2.0
/* Enabling, disabling and resetting. */
#include "kmod/core/group.h"
#include "descriptor.h"

struct descriptor *pctr_control_find_carrier(struct descriptor *leader)
{
	struct descriptor *member;

	for_each_descriptor(member, leader)
		if (pctr_descriptor_is_hardware(member))
			return member->carrier ?: member;
	return NULL;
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

void pctr_control_catch_up(struct descriptor_group *group)
{
	struct descriptor *member;

	lockdep_assert_held(&group->lock);
	list_for_each_entry(member, &group->members, node)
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

bool pctr_control_would_start_carrier(const struct descriptor *self)
{
	return self->carrier && self->carrier != self->leader &&
	       waits(self->carrier) && !waits(self->leader);
}

/* An inherited event runs whatever its user says, unless it waits. */
static bool must_run(const struct descriptor *self)
{
	return pctr_descriptor_inherits(self) ? !waits(self) : self->enabled;
}

/* Under a software leader, the first hardware member runs for the others too. */
static bool carries_others(struct descriptor *self)
{
	struct descriptor *member;

	if (waits(self))
		return false;
	list_for_each_entry(member, &self->group->members, node)
		if (member->carrier == self && must_run(member->leader) &&
		    (member->enabled || member->awaits_exec))
			return true;
	return false;
}

static unsigned int roles_to_enable(struct descriptor *self)
{
	bool own = must_run(self);

	return (own ? GROUP_SIBLINGS : 0) |
	       ((own && must_run(self->leader)) || carries_others(self) ?
			GROUP_LEADERS :
			0);
}

static void stop_what_must(struct descriptor *self)
{
	unsigned int roles = self->roles & ~roles_to_enable(self);

	/* What still waits for an exec has no children. */
	if (!roles || (pctr_descriptor_inherits(self) && !waits(self) &&
		       !waits(self->leader)))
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
void pctr_control_apply(struct descriptor_group *group)
{
	struct descriptor *member;

	lockdep_assert_held(&group->lock);
	list_for_each_entry(member, &group->members, node)
		stop_what_must(member);
	list_for_each_entry(member, &group->members, node)
		move_origin(member);
	list_for_each_entry_reverse(member, &group->members, node)
		start_what_may(member);
	list_for_each_entry(member, &group->members, node)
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

/* Children that have yet to exec would be left out, unmarked. */
static bool can_enable(struct descriptor *self)
{
	bool can;

	if (self->enabled || !(self->flags & PERFCTR_PERF_ENABLE_ON_EXEC))
		return true;
	pctr_set_lock(self->set);
	can = waits(self) ? !pctr_counter_has_children(self->counter) :
			    !pctr_counter_has_waiting_child(self->counter);
	pctr_set_unlock(self->set);
	return can;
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

	pctr_control_catch_up(self->group);
	if (enable && !whole_group && pctr_control_would_start_carrier(self))
		return -EOPNOTSUPP;
	for_each_descriptor(member, leader)
		if (enable && (member == self || whole_group) &&
		    !can_enable(member))
			return -EOPNOTSUPP;
	for_each_descriptor(member, leader) {
		if (member != self && !whole_group)
			continue;
		/* Children that have had their exec are counting. */
		if (member->awaits_exec && has_children(member))
			member->awaits_exec = false;
		member->enabled = enable;
	}
	pctr_control_apply(self->group);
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
	struct descriptor *member;

	pctr_control_catch_up(self->group);
	list_del_init(&self->node);
	pctr_set_end(self->set);
	list_for_each_entry(member, &self->group->members, node) {
		/* perf has made leaders of its siblings, on or off as they were. */
		if (member->carrier == self) {
			member->carrier = NULL;
			member->roles = member->roles & GROUP_SIBLINGS ?
						GROUP_SIBLINGS | GROUP_LEADERS :
						0;
		}
		if (member->leader == self)
			member->leader = member;
	}
	pctr_control_apply(self->group);
}
