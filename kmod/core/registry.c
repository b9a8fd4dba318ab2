// SPDX-License-Identifier: GPL-2.0
/* A tree, because an xarray would allocate and free nodes for a lone set. */
#include <linux/rbtree.h>

#include "registry.h"

static struct rb_root sets = RB_ROOT;
static DEFINE_SPINLOCK(registry_lock);

/* Returns false if its id is taken. */
static bool insert(struct counter_set *set)
{
	struct rb_node **link = &sets.rb_node, *parent = NULL;
	unsigned int id;

	while (*link) {
		parent = *link;
		id = rb_entry(parent, struct counter_set, registry)->id;
		if (id == set->id)
			return false;
		link = set->id < id ? &parent->rb_left : &parent->rb_right;
	}
	rb_link_node(&set->registry, parent, link);
	rb_insert_color(&set->registry, &sets);
	return true;
}

void pctr_registry_add(struct counter_set *set)
{
	static unsigned int last_id;

	spin_lock(&registry_lock);
	/* Ids travel in si_errno, and are not soon reused. */
	do {
		last_id = last_id % INT_MAX + 1;
		set->id = last_id;
	} while (!insert(set));
	spin_unlock(&registry_lock);
}

void pctr_registry_remove(struct counter_set *set)
{
	spin_lock(&registry_lock);
	rb_erase(&set->registry, &sets);
	spin_unlock(&registry_lock);
}

struct counter_set *pctr_registry_next(unsigned long *id)
{
	struct counter_set *set, *next = NULL;
	struct rb_node *node;

	spin_lock(&registry_lock);
	for (node = sets.rb_node; node;) {
		set = rb_entry(node, struct counter_set, registry);
		if (set->id >= *id)
			next = set;
		node = set->id >= *id ? node->rb_left : node->rb_right;
	}
	if (next) {
		kref_get(&next->references);
		*id = next->id;
	}
	spin_unlock(&registry_lock);
	return next;
}
