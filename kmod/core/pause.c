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

/* Of an address space, in which one mapping of the page may be used. */
struct pause {
	const struct mm_struct *mm; /* only ever compared */
	unsigned long address;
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

static struct pause *add(struct pauses *pauses,
			 const struct vm_area_struct *vma)
{
	struct pause *pause = kzalloc(sizeof(*pause), GFP_KERNEL_ACCOUNT);

	if (!pause)
		return NULL;
	pause->flag = (u32 *)get_zeroed_page(COMPAT_GFP_MAPPED);
	if (!pause->flag) {
		kfree(pause);
		return NULL;
	}
	*pause->flag = PERFCTR_PAUSE_UNSET;
	pause->mm = vma->vm_mm;
	pause->address = vma->vm_start;
	hash_add_rcu(pauses->by_mm, &pause->node, (uintptr_t)pause->mm);
	list_add_rcu(&pause->link, &pauses->newest_first);
	return pause;
}

static vm_fault_t pctr_pause_vm_fault(struct vm_fault *vmf)
{
	struct pauses *pauses = vmf->vma->vm_private_data;
	vm_fault_t result = VM_FAULT_OOM;
	struct pause *pause;

	mutex_lock(&pauses->lock);
	pause = find(pauses, vmf->vma->vm_mm) ?: add(pauses, vmf->vma);
	if (pause && pause->address != vmf->vma->vm_start) {
		result = VM_FAULT_SIGBUS;
	} else if (pause) {
		vmf->page = virt_to_page(pause->flag);
		get_page(vmf->page);
		result = 0;
	}
	mutex_unlock(&pauses->lock);
	return result;
}

/* A mapping is known by its address. */
static int pctr_pause_vm_mremap(COMPAT_MREMAP_PROTO)
{
	return -EINVAL;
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
	if (pause && pause->address == vma->vm_start) {
		hash_del_rcu(&pause->node);
		list_del_rcu(&pause->link);
		call_rcu(&pause->rcu, pctr_pause_free);
	}
	mutex_unlock(&pauses->lock);
}

static const struct vm_operations_struct mapping_operations = {
	.fault = pctr_pause_vm_fault,
	.close = pctr_pause_vm_close,
	.mremap = pctr_pause_vm_mremap,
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

	/* A thread that has reaped itself points at a parent that may be gone. */
	for (i = 0; i < MAX_ANCESTORS && task->pid && pid_alive(task); i++) {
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
	if (flag == PERFCTR_PAUSE_UNSET && READ_ONCE(control->follows_any))
		flag = flag_of(list_first_or_null_rcu(&pauses->newest_first,
						      struct pause, link));
	rcu_read_unlock();
	return flag == PERFCTR_PAUSE_UNSET ? READ_ONCE(control->paused) : flag;
}
