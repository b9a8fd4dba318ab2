// SPDX-License-Identifier: LGPL-2.1-or-later
/* The classic per-thread calls, for the caller and for another thread. */
#include <fcntl.h>
#include <libperfctr.h>
#include <perfctr/inline.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "device.h"
#include "error.h"
#include "stoppable.h"

/* The classic page is never mapped: it would cost a periodic refresh. */
struct vperfctr {
	const struct perfctr_page *page;
	/* The thread that may use the page; 0 for none. */
	uintptr_t thread;
	struct perfctr_guard guard;
	int fd;
};

struct rvperfctr {
	int fd;
	int pid;
};

static const struct vperfctr_control stopped;

static const char *why_no_state(int error)
{
	switch (error) {
	case EEXIST:
		return "it has some already; open those with vperfctr_open_mode(0), or use a counter set";
	case ESRCH:
		return "there is no such thread, or it is not a stopped tracee; attach with ptrace first";
	case EDQUOT:
		return "the user holds too many; close some, or raise the module parameter max_sets";
	}
	return strerror(error);
}

static int open_state(unsigned long command, int thread)
{
	int fd, device = perfctr_device_open_classic();

	if (device < 0)
		return device;
	fd = ioctl(device, command, thread);
	perfctr_device_close(device);
	if (fd < 0)
		return error_explain(errno,
				     "cannot open the thread's counters: %s",
				     why_no_state(errno));
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

int _vperfctr_open(int creat)
{
	return error_to_public(
		open_state(creat ? VPERFCTR_CREAT : VPERFCTR_OPEN, 0));
}

int _vperfctr_control(int fd, const struct vperfctr_control *control)
{
	if (perfctr_device_put(fd, VPERFCTR_CONTROL, &vperfctr_control_layout,
			       control) >= 0)
		return 0;
	return perfctr_error_set(errno, "cannot set the thread's counters: %s",
				 perfctr_why_no_control(errno));
}

int _vperfctr_read_control(int fd, struct vperfctr_control *control)
{
	return perfctr_device_get(fd, VPERFCTR_READ_CONTROL,
				  &vperfctr_control_layout, control);
}

int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum)
{
	return perfctr_device_get(fd, VPERFCTR_READ_SUM,
				  &perfctr_sum_ctrs_layout, sum);
}

int _vperfctr_read_children(int fd, struct perfctr_sum_ctrs *sum)
{
	return perfctr_device_get(fd, VPERFCTR_READ_CHILDREN,
				  &perfctr_sum_ctrs_layout, sum);
}

static int read_state(int fd, struct perfctr_sum_ctrs *sum,
		      struct vperfctr_control *control)
{
	if (_vperfctr_read_sum(fd, sum) < 0)
		return -1;
	return control ? _vperfctr_read_control(fd, control) : 0;
}

struct vperfctr *vperfctr_open_mode(unsigned int mode)
{
	struct vperfctr *self;

	if (mode && mode != VPERFCTR_OPEN_CREAT_EXCL) {
		perfctr_error_set(
			EINVAL,
			"cannot open the thread's counters: mode %u is unknown; use 0 or VPERFCTR_OPEN_CREAT_EXCL",
			mode);
		return NULL;
	}
	self = malloc(sizeof(*self));
	if (!self)
		return NULL;
	self->thread =
		perfctr_guard_init(&self->guard) ? perfctr_this_thread() : 0;
	self->fd = _vperfctr_open(mode);
	if (self->fd < 0)
		goto free;
	if (!perfctr_page_map(self->fd, &self->page))
		return self;
	if (mode)
		vperfctr_unlink(self);
	perfctr_device_close(self->fd);
free:
	free(self);
	return NULL;
}

struct vperfctr *vperfctr_open(void)
{
	return vperfctr_open_mode(VPERFCTR_OPEN_CREAT_EXCL);
}

void vperfctr_close(struct vperfctr *self)
{
	if (!self)
		return;
	perfctr_page_unmap(self->page);
	perfctr_device_close(self->fd);
	free(self);
}

int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info)
{
	return perfctr_info(self->fd, info);
}

struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self)
{
	return perfctr_cpus_info(self->fd);
}

int vperfctr_control(const struct vperfctr *self,
		     struct vperfctr_control *control)
{
	return _vperfctr_control(self->fd, control);
}

int vperfctr_stop(const struct vperfctr *self)
{
	return _vperfctr_control(self->fd, &stopped);
}

static inline uint32_t cstatus_of(const struct perfctr_page *page)
{
	return *(const volatile uint32_t *)&page->cstatus;
}

int vperfctr_is_running(const struct vperfctr *self)
{
	return cstatus_of(self->page) != 0;
}

int vperfctr_iresume(const struct vperfctr *self)
{
	return ioctl(self->fd, VPERFCTR_IRESUME, 0);
}

int vperfctr_unlink(const struct vperfctr *self)
{
	return ioctl(self->fd, VPERFCTR_UNLINK, 0);
}

/* In place of a slot's number. */
#define TSC PERFCTR_MAX_SLOTS

static __attribute__((noinline)) unsigned long long
read_one_slowly(const struct vperfctr *self, unsigned int slot)
{
	struct perfctr_sum_ctrs sum;

	if (_vperfctr_read_sum(self->fd, &sum) < 0)
		return PERFCTR_NO_VALUE;
	return slot == TSC ? sum.tsc : sum.pmc[slot];
}

PERFCTR_INLINE unsigned long long read_one(const struct vperfctr *self,
					   unsigned int slot)
{
	const struct perfctr_page *page = self->page;
	unsigned long long value;
	uint64_t sequence;
	unsigned int nrctrs;

	while (self->thread == perfctr_this_thread()) {
		sequence = perfctr_read_begin(page);
		nrctrs = perfctr_cstatus_nrctrs(cstatus_of(page));
		if (slot != TSC && slot >= nrctrs)
			break;
		value = perfctr_read_guarded(&self->guard, page,
					     slot == TSC ? nrctrs : slot,
					     &sequence);
		if (!perfctr_read_failed(page, sequence))
			return value;
		if (sequence == PERFCTR_ASK_KERNEL)
			break;
	}
	return read_one_slowly(self, slot);
}

unsigned long long vperfctr_read_tsc(const struct vperfctr *self)
{
	return read_one(self, TSC);
}

unsigned long long vperfctr_read_pmc(const struct vperfctr *self,
				     unsigned int slot)
{
	if (slot < PERFCTR_MAX_SLOTS)
		return read_one(self, slot);
	errno = EINVAL;
	return PERFCTR_NO_VALUE;
}

/* For a read that was interrupted, and for counters that have no shortcut. */
static bool read_slot_by_slot(const struct vperfctr *self,
			      struct perfctr_sum_ctrs *sum)
{
	const struct perfctr_page *page = self->page;
	uint64_t sequence = 0;
	unsigned int i, nrctrs;

	while (self->thread == perfctr_this_thread() &&
	       sequence != PERFCTR_ASK_KERNEL) {
		sequence = perfctr_read_begin(page);
		nrctrs = perfctr_cstatus_nrctrs(cstatus_of(page));
		for (i = 0; i <= nrctrs; i++)
			*(i < nrctrs ? &sum->pmc[i] : &sum->tsc) =
				perfctr_read_guarded(&self->guard, page, i,
						     &sequence);
		if (!perfctr_read_failed(page, sequence))
			return true;
	}
	return false;
}

static __attribute__((noinline)) int
read_all_slowly(const struct vperfctr *self, struct perfctr_sum_ctrs *sum)
{
	if (read_slot_by_slot(self, sum) ||
	    _vperfctr_read_sum(self->fd, sum) >= 0)
		return 0;
	/* Not every caller looks at the result. */
	memset(sum, 0xff, sizeof(*sum));
	return -1;
}

int vperfctr_read_ctrs(const struct vperfctr *self,
		       struct perfctr_sum_ctrs *sum)
{
	if (__builtin_expect(self->thread == perfctr_this_thread(), 1) &&
	    perfctr_read_all_guarded(&self->guard, self->page, sum))
		return 0;
	return read_all_slowly(self, sum);
}

int vperfctr_read_state(const struct vperfctr *self,
			struct perfctr_sum_ctrs *sum,
			struct vperfctr_control *control)
{
	return read_state(self->fd, sum, control);
}

struct rvperfctr *rvperfctr_open(int pid)
{
	struct rvperfctr *remote = malloc(sizeof(*remote));

	if (!remote)
		return NULL;
	remote->pid = pid;
	remote->fd = open_state(VPERFCTR_CREAT, pid);
	if (remote->fd >= 0)
		return remote;
	free(remote);
	return NULL;
}

void rvperfctr_close(struct rvperfctr *remote)
{
	if (remote)
		perfctr_device_close(remote->fd);
	free(remote);
}

int rvperfctr_pid(const struct rvperfctr *remote)
{
	return remote->pid;
}

int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info)
{
	return perfctr_info(remote->fd, info);
}

int rvperfctr_control(const struct rvperfctr *remote,
		      struct vperfctr_control *control)
{
	return _vperfctr_control(remote->fd, control);
}

int rvperfctr_stop(const struct rvperfctr *remote)
{
	return _vperfctr_control(remote->fd, &stopped);
}

int rvperfctr_iresume(const struct rvperfctr *remote)
{
	return ioctl(remote->fd, VPERFCTR_IRESUME, 0);
}

int rvperfctr_unlink(const struct rvperfctr *remote)
{
	return ioctl(remote->fd, VPERFCTR_UNLINK, 0);
}

int rvperfctr_read_ctrs(const struct rvperfctr *remote,
			struct perfctr_sum_ctrs *sum)
{
	return _vperfctr_read_sum(remote->fd, sum);
}

int rvperfctr_read_state(const struct rvperfctr *remote,
			 struct perfctr_sum_ctrs *sum,
			 struct vperfctr_control *control)
{
	return read_state(remote->fd, sum, control);
}
