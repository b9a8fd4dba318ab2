/* SPDX-License-Identifier: GPL-2.0 */
/* The family of <linux/perfctr_netlink.h>. */
#ifndef PERFCTR_NETLINK_H
#define PERFCTR_NETLINK_H

#include "cset.h"

int netlink_start(void);
void netlink_stop(void);

/* With the set's lock held. */
void netlink_announce(struct cset *set, enum perfctr_command command);

#endif
