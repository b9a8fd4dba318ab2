// SPDX-License-Identifier: GPL-2.0
/* A tree, because an xarray would allocate and free nodes for a lone set. */
#include <linux/rbtree.h>

#include "registry.h"

static struct rb_root sets = RB_ROOT;
static DEFINE_SPINLOCK(registry_lock);

static int compare(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct counter_set, registry)->id -
	       rb_entry(b, struct counter_set, registry)->id;
}

void pctr_registry_add(struct counter_set *set)
{
	static unsigned int last_id;

	spin_lock(&registry_lock);
	/* Ids travel in si_errno, and are not soon reused. */
	do {
		last_id = last_id % INT_MAX + 1;
		set->id = last_id;
	} while (rb_find_add(&set->registry, &sets, compare));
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
