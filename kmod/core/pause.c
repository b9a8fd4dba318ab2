// SPDX-License-Identifier: GPL-2.0
/*
 * A fork does not copy the page tables of a shared mapping, so each process
 * faults in a page of its own, and only if it ever pauses or resumes.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "kmod/compat.h"
#include "pause.h"

/* Bounds the time that a sample spends here. */
#define MAX_ANCESTORS 64

struct pause {
	const struct mm_struct *mm; /* only ever compared */
	u32 *flag;
	struct hlist_node node;
	struct list_head link;
	struct rcu_head rcu;
};

void pctr_pauses_init(struct pauses *pauses)
{
	INIT_LIST_HEAD(&pauses->newest_first);
	mutex_init(&pauses->lock);
	hash_init(pauses->by_mm);
}

static struct pause *find(struct pauses *pauses, const struct mm_struct *mm)
{
	struct pause *pause;

	hash_for_each_possible_rcu(pauses->by_mm, pause, node, (uintptr_t)mm,
				   lockdep_is_held(&pauses->lock))
		if (pause->mm == mm)
			return pause;
	return NULL;
}

static struct pause *add(struct pauses *pauses, const struct mm_struct *mm)
{
	struct pause *pause = kzalloc(sizeof(*pause), GFP_KERNEL_ACCOUNT);

	if (!pause)
		return NULL;
	pause->flag = (u32 *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!pause->flag) {
		kfree(pause);
		return NULL;
	}
	*pause->flag = PERFCTR_PAUSE_UNSET;
	pause->mm = mm;
	hash_add_rcu(pauses->by_mm, &pause->node, (uintptr_t)mm);
	list_add_rcu(&pause->link, &pauses->newest_first);
	return pause;
}

static vm_fault_t pctr_pause_vm_fault(struct vm_fault *vmf)
{
	struct pauses *pauses = vmf->vma->vm_private_data;
	struct mm_struct *mm = vmf->vma->vm_mm;
	struct pause *pause;

	mutex_lock(&pauses->lock);
	pause = find(pauses, mm) ?: add(pauses, mm);
	if (pause) {
		vmf->page = virt_to_page(pause->flag);
		get_page(vmf->page);
	}
	mutex_unlock(&pauses->lock);
	return pause ? 0 : VM_FAULT_OOM;
}

static void pctr_pause_free(struct rcu_head *rcu)
{
	struct pause *pause = container_of(rcu, struct pause, rcu);

	put_page(virt_to_page(pause->flag));
	kfree(pause);
}

static void pctr_pause_vm_close(struct vm_area_struct *vma)
{
	struct pauses *pauses = vma->vm_private_data;
	struct pause *pause;

	mutex_lock(&pauses->lock);
	pause = find(pauses, vma->vm_mm);
	if (pause) {
		hash_del_rcu(&pause->node);
		list_del_rcu(&pause->link);
		call_rcu(&pause->rcu, pctr_pause_free);
	}
	mutex_unlock(&pauses->lock);
}

static const struct vm_operations_struct mapping_operations = {
	.fault = pctr_pause_vm_fault,
	.close = pctr_pause_vm_close,
};

int pctr_pauses_mmap(struct pauses *pauses, struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_SHARED) || vma_pages(vma) != 1)
		return -EPERM;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, 0);
	vma->vm_private_data = pauses;
	vma->vm_ops = &mapping_operations;
	return 0;
}

static u32 flag_of(const struct pause *pause)
{
	return pause ? READ_ONCE(*pause->flag) : PERFCTR_PAUSE_UNSET;
}

static u32 flag_of_family(struct pauses *pauses)
{
	struct task_struct *task = current;
	u32 flag = PERFCTR_PAUSE_UNSET;
	unsigned int i;

	for (i = 0; i < MAX_ANCESTORS && task->pid; i++) {
		flag = flag_of(find(pauses, READ_ONCE(task->mm)));
		if (flag != PERFCTR_PAUSE_UNSET)
			break;
		task = rcu_dereference(task->real_parent);
	}
	return flag;
}

u32 pctr_pauses_flag(struct pauses *pauses, const struct perfctr_ring *control)
{
	u32 flag;

	rcu_read_lock();
	flag = flag_of_family(pauses);
	if (flag == PERFCTR_PAUSE_UNSET && READ_ONCE(control->steered))
		flag = flag_of(list_first_or_null_rcu(&pauses->newest_first,
						      struct pause, link));
	rcu_read_unlock();
	return flag == PERFCTR_PAUSE_UNSET ? READ_ONCE(control->paused) : flag;
}
