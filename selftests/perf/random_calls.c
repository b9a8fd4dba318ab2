// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * usage: random_calls FIRST-SEED LAST-SEED
 *
 * Makes random calls to perf, and prints each with its errno or its result, so
 * that two runs can be compared. Counts are printed in units of work.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "call.h"
#include "selftests/common/loop.h"

#define NR_STEPS 60
#define NR_PLACES 6
/* So that no event has to take turns, even beside the NMI watchdog. */
#define MAX_HARDWARE 3
/* More than all the calls and printing of one seed. */
#define UNIT 1000000

static struct event {
	int fd;
	struct perf_event_attr attr;
	uint64_t id;
	/* NULL for one that leads. */
	struct event *leader;
	/* Its group has only been opened so far. */
	bool is_fresh;
	bool had_child;
	bool lost_leader;
} events[NR_PLACES];

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static long show(const char *call, long result)
{
	if (result < 0)
		printf("%s: %s\n", call, strerrorname_np(errno));
	else
		printf("%s: %ld\n", call, result);
	return result;
}

static bool is_hardware(const struct event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE;
}

static struct event *leader_of(struct event *event)
{
	return event->leader ?: event;
}

/* Each of these is the only fault of its call. */
static void try_bad_call(void)
{
	union {
		struct perf_event_attr attr;
		char bytes[512];
	} given = { .bytes = "" };
	struct perf_event_attr *attr = &given.attr;
	int pid = 0, cpu = -1, group = -1;
	unsigned int fault = below(17);
	unsigned long flags = 0;

	*attr = INSTRUCTIONS();
	/* clang-format off */
	switch (fault) {
	case 0: attr = below(2) ? NULL : (void *)4096; break;
	case 1: attr->size = 8; break;
	case 2: attr->size = sizeof(given); given.bytes[500] = 1; break;
	case 3: attr->read_format = 1 << 20; break;
	case 4: attr->exclude_kernel = 0; break;
	case 5: attr->type = 1000; break;
	case 6: *attr = FAULTS(); attr->config = 1000; break;
	case 7: attr->type = PERF_TYPE_HW_CACHE; attr->config = 200; break;
	case 8: attr->inherit_thread = 1; break;
	case 9: attr->sample_period = 1ULL << 63; break;
	case 10: pid = 1; break;
	case 11: pid = 4000000; break;
	case 12: pid = -1; cpu = -(int)below(2); break;
	case 13: cpu = 9000; break;
	case 14: group = below(2) ? 999 : STDOUT_FILENO; break;
	case 15: flags = 1 << 10; break;
	case 16: attr->config = 1000; break;
	}
	/* clang-format on */
	printf("fault %u, ", fault);
	show("open",
	     syscall(SYS_perf_event_open, attr, pid, cpu, group, flags));
}

static struct perf_event_attr any_attr(struct event *leader)
{
	unsigned int hardware = 0;
	struct perf_event_attr attr;

	for (int i = 0; i < NR_PLACES; i++)
		hardware += events[i].fd && is_hardware(&events[i]);
	/* When it moves a software group, perf forgets what has been enabled. */
	if (hardware < MAX_HARDWARE && below(3) &&
	    (!leader || is_hardware(leader) || leader->is_fresh))
		attr = INSTRUCTIONS();
	else if (below(2))
		attr = ATTR(SOFTWARE, SW_TASK_CLOCK);
	else
		attr = ATTR(SOFTWARE, SW_CONTEXT_SWITCHES);
	attr.size = below(2) ? sizeof(attr) : 0;
	attr.read_format = below(PERF_FORMAT_LOST);
	attr.disabled = !below(leader ? 4 : 2);
	attr.inherit = leader && below(8) ? leader->attr.inherit : !below(3);
	attr.pinned = !below(leader ? 16 : 4);
	attr.exclude_hv = below(2);
	return attr;
}

static void open_event(struct event *event)
{
	struct event *leader = &events[below(NR_PLACES)];
	bool closes = below(2);

	if (!leader->fd || !below(4))
		leader = NULL;
	*event = (struct event){ .attr = any_attr(leader),
				 .leader = leader,
				 .is_fresh = true };
	printf("%u/%llu off %d inherit %d pinned %d in %d, ", event->attr.type,
	       event->attr.config, event->attr.disabled, event->attr.inherit,
	       event->attr.pinned, leader ? leader->fd : -1);
	event->fd = show("open", syscall(SYS_perf_event_open, &event->attr, 0,
					 -1, leader ? leader->fd : -1,
					 closes ? PERF_FLAG_FD_CLOEXEC : 0));
	if (event->fd < 0) {
		*event = (struct event){};
		return;
	}
	show("flags", fcntl(event->fd, F_GETFD));
	show("id", ioctl(event->fd, PERF_EVENT_IOC_ID, &event->id));
}

static void close_event(struct event *event)
{
	show("close", close(event->fd));
	for (int i = 0; i < NR_PLACES; i++) {
		events[i].lost_leader |= events[i].leader == event;
		if (events[i].leader == event)
			events[i].leader = NULL;
		events[i].is_fresh = false;
	}
	*event = (struct event){};
}

/* An id is printed as its descriptor. Clocks differ from run to run. */
static void read_event(struct event *event)
{
	unsigned int format = event->attr.read_format;
	uint64_t words[32], *word = words, count = 1;
	size_t size = below(4) ? sizeof(words) : 8 * below(6);

	if (show("read", read(event->fd, words, size)) <= 0)
		return;
	if (format & PERF_FORMAT_GROUP)
		printf(" %lu members", count = *word++);
	else if (is_hardware(event))
		printf(" %lu units", *word++ / UNIT);
	else
		word++;
	/* perf gives an event that lost its leader the time that the two were off. */
	if ((format & TIMES) == TIMES && !leader_of(event)->lost_leader)
		printf(" %s", word[0] - word[1] < UNIT ? "always" : "in turns");
	word += __builtin_popcount(format & TIMES);
	for (; count--; word += !!(format & PERF_FORMAT_ID)) {
		struct event *member = NULL;

		word += !!(format & PERF_FORMAT_GROUP);
		for (int i = 0; format & PERF_FORMAT_ID && i < NR_PLACES; i++)
			if (events[i].fd && events[i].id == *word)
				member = &events[i];
		if (member)
			printf(" #%d", member->fd);
		if (member && is_hardware(member) && format & PERF_FORMAT_GROUP)
			printf(" %lu units", word[-1] / UNIT);
	}
	putchar('\n');
}

static void control(struct event *event)
{
	static const struct {
		const char *name;
		unsigned long command;
	} commands[] = {
		{ "enable", PERF_EVENT_IOC_ENABLE },
		{ "enable", PERF_EVENT_IOC_ENABLE },
		{ "disable", PERF_EVENT_IOC_DISABLE },
		{ "reset", PERF_EVENT_IOC_RESET },
		{ "refresh", PERF_EVENT_IOC_REFRESH },
		{ "unknown", _IO('$', 99) },
	};
	unsigned int which = below(sizeof(commands) / sizeof(*commands));
	unsigned int flags = below(2) * PERF_IOC_FLAG_GROUP;

	/* Against its manual, perf's reset keeps what past children counted. */
	if (commands[which].command == PERF_EVENT_IOC_RESET &&
	    leader_of(event)->had_child)
		which = 0;
	printf("group %u, ", flags);
	show(commands[which].name,
	     ioctl(event->fd, commands[which].command, flags));
	leader_of(event)->is_fresh = false;
}

static void map(struct event *event)
{
	size_t size = (below(2) ? 1 : 4) * getpagesize();
	struct perf_event_mmap_page *page =
		mmap(NULL, size, PROT_READ, below(8) ? MAP_SHARED : MAP_PRIVATE,
		     event->fd, 0);

	if (show("map", page == MAP_FAILED ? -1 : (long)page->data_offset) >= 0)
		munmap(page, size);
}

static void duplicate(struct event *event)
{
	int copy = show("dup", dup(event->fd));

	close(event->fd);
	event->fd = copy;
}

static void work(bool in_child)
{
	puts(in_child ? "child works" : "works");
	for (int i = 0; in_child && i < NR_PLACES; i++)
		events[i].had_child = events[i].attr.inherit;
	if (in_child && fork()) {
		wait(NULL);
		return;
	}
	loop_nops(UNIT);
	if (in_child)
		_exit(0);
}

static void switch_all(bool enable)
{
	show(enable ? "enable all" : "disable all",
	     prctl(enable ? PR_TASK_PERF_EVENTS_ENABLE :
			    PR_TASK_PERF_EVENTS_DISABLE));
	for (int i = 0; i < NR_PLACES; i++)
		events[i].is_fresh = false;
}

static void step(void)
{
	struct event *event = &events[below(NR_PLACES)];
	unsigned int choice = below(32);

	printf("%d: ", event->fd);
	if (choice < 2)
		try_bad_call();
	else if (choice < 10)
		work(choice < 4);
	else if (choice < 11)
		switch_all(below(2));
	else if (!event->fd)
		open_event(event);
	else if (choice < 19)
		control(event);
	else if (choice < 28)
		read_event(event);
	else if (choice < 29)
		map(event);
	else if (choice < 30)
		duplicate(event);
	else
		close_event(event);
	/* perf leaves some changes until the thread is next switched in. */
	usleep(100);
}

static void play(int seed)
{
	struct perf_event_attr blocker = INSTRUCTIONS(.disabled = 1);

	printf("seed %d\n", seed);
	srandom(seed);
	/* While this is not inherited, no chance swap of contexts can refuse a sibling. */
	show("open", syscall(SYS_perf_event_open, &blocker, 0, -1, -1, 0));
	for (int i = 0; i < NR_STEPS; i++)
		step();
	for (int i = 0; i < NR_PLACES; i++)
		if (events[i].fd)
			read_event(&events[i]);
}

int main(int argc, char **argv)
{
	int status = argc != 3;

	for (int seed = status ? 0 : atoi(argv[1]);
	     !status && seed <= atoi(argv[2]); seed++) {
		if (!fork()) {
			play(seed);
			return 0;
		}
		wait(&status);
	}
	return !!status;
}
