// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <libperfctr.h>
#include <perfctr/set.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

#define DEVICE "/dev/perfctr"
#define DEVICE_IN_SYSFS "/sys/class/misc/perfctr"

static const char *why_not_open(int error)
{
	switch (error) {
	case ENOENT:
		if (!access(DEVICE_IN_SYSFS, F_OK))
			return "the module is loaded but the device is missing here; start the container with '--device " DEVICE
			       "'";
		/* fallthrough */
	case ENODEV:
	case ENXIO:
		return "the module is not loaded; run 'sudo modprobe perfctr'";
	case EACCES:
		return "permission denied; join its group with 'sudo usermod -aG perfctr $USER', then log in again";
	case EPERM:
		return "this control group may not use it; start the container with '--device " DEVICE
		       "', or give the service 'DeviceAllow=" DEVICE "'";
	case EMFILE:
		return "too many open files; close some, or raise 'ulimit -n'";
	}
	return strerror(error);
}

int perfctr_device_open(void)
{
	int fd = open(DEVICE, O_RDONLY | O_CLOEXEC), error;

	if (fd >= 0)
		return fd;
	error = errno;
	return error_explain(error, "cannot open " DEVICE ": %s",
			     why_not_open(error));
}

int perfctr_device_open_classic(void)
{
	int fd = perfctr_device_open();

	if (fd < 0 || !perfctr_abi_check_fd(fd))
		return fd;
	perfctr_device_close(fd);
	return -errno;
}

void perfctr_device_close(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
}

static unsigned int room_for(const struct perfctr_layout *layout)
{
	return layout ? PERFCTR_MAX_WORDS(layout->size) : 0;
}

int perfctr_device_call(int fd, unsigned long command,
			const struct perfctr_layout *request_layout,
			const void *request,
			const struct perfctr_layout *reply_layout, void *reply)
{
	enum {
		RDSIZE,
		WRSIZE,
		STREAM
	};
	unsigned int request_room = room_for(request_layout);
	unsigned int reply_room = room_for(reply_layout);
	unsigned int room = request_room > reply_room ? request_room :
							reply_room;
	__u32 buf[STREAM + room];
	int result;

	buf[RDSIZE] = 0;
	buf[WRSIZE] = reply_room;
	if (request_layout)
		buf[RDSIZE] = perfctr_encode(request_layout, request,
					     buf + STREAM, room);
	result = ioctl(fd, command, buf);
	if (result < 0)
		result = -errno;
	if (!reply_layout || (result < 0 && command != PERFCTR_SET_OPEN))
		return result;
	if (perfctr_decode(reply_layout, reply, buf + STREAM, buf[RDSIZE]) &&
	    result >= 0)
		return -EPROTO;
	return result;
}

int perfctr_page_map(int fd, const struct perfctr_page **result)
{
	size_t size = getpagesize();
	const struct perfctr_page *page = mmap(NULL, size, PROT_READ,
					       MAP_SHARED, fd,
					       PERFCTR_PGOFF_PAGE * size);

	if (page == MAP_FAILED)
		return error_explain(errno,
				     "cannot map the counters' page: %m");
	/* Take the page fault now, not in the middle of a measurement. */
	(void)*(const volatile __u32 *)&page->sequence;
	*result = page;
	return 0;
}

void perfctr_page_unmap(const struct perfctr_page *page)
{
	munmap((void *)page, getpagesize());
}
