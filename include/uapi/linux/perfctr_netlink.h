/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family that tells who holds counters.
 *
 * Without CAP_PERFMON a user learns only of sets that the same user opened
 * without privilege, from a process visible in the asker's pid namespace.
 * Notifications are unicast, since anyone can join a multicast group; a
 * subscriber that reads too slowly gets ENOBUFS. Skip unknown attributes.
 */
#ifndef _UAPI_LINUX_PERFCTR_NETLINK_H
#define _UAPI_LINUX_PERFCTR_NETLINK_H

#define PERFCTR_GENL_NAME "perfctr"
#define PERFCTR_GENL_VERSION 1

/* Replies and notifications each describe one set. */
enum perfctr_command {
	PERFCTR_CMD_UNSPEC,
	PERFCTR_CMD_LIST, /* a dump of the sets that have not ended */
	PERFCTR_CMD_SUBSCRIBE, /* until the socket closes; see max_subscriptions */
	PERFCTR_CMD_CREATED,
	PERFCTR_CMD_LOST, /* within a second of a set's first loss */
	PERFCTR_CMD_ENDED /* with the final totals */
};

/* The interface that opened a set. Each classic control makes a new set. */
enum perfctr_origin {
	PERFCTR_ORIGIN_SET,
	PERFCTR_ORIGIN_VPERFCTR,
	PERFCTR_ORIGIN_GPERFCTR,
	PERFCTR_ORIGIN_PERF
};

enum perfctr_set_attribute {
	PERFCTR_ATTR_UNSPEC,
	PERFCTR_ATTR_ID, /* u32 */
	PERFCTR_ATTR_ORIGIN, /* u32 */
	PERFCTR_ATTR_OWNER_UID, /* u32 */
	PERFCTR_ATTR_OWNER_PID, /* u32 */
	PERFCTR_ATTR_OWNER_COMM, /* string, of any bytes */
	PERFCTR_ATTR_TARGET, /* u32: PERFCTR_TARGET_* */
	PERFCTR_ATTR_TARGET_ID, /* u32: the thread, process or first CPU */
	PERFCTR_ATTR_NR_TARGETS, /* u32 */
	PERFCTR_ATTR_FLAGS, /* u32: PERFCTR_SET_* */
	PERFCTR_ATTR_EVENT, /* nested, once for each event, in order */
	__PERFCTR_ATTR_COUNT
};

enum perfctr_event_attribute {
	PERFCTR_EVENT_ATTR_UNSPEC,
	PERFCTR_EVENT_ATTR_PAD,
	PERFCTR_EVENT_ATTR_TYPE, /* u32 */
	PERFCTR_EVENT_ATTR_FLAGS, /* u32 */
	PERFCTR_EVENT_ATTR_CONFIG, /* u64 */
	PERFCTR_EVENT_ATTR_PERIOD, /* u64 */
	PERFCTR_EVENT_ATTR_VALUE, /* u64 */
	PERFCTR_EVENT_ATTR_TIME_ENABLED, /* u64 */
	PERFCTR_EVENT_ATTR_TIME_RUNNING, /* u64 */
	PERFCTR_EVENT_ATTR_STATUS, /* u32 */
	__PERFCTR_EVENT_ATTR_COUNT
};

#endif
