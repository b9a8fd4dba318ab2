/* SPDX-License-Identifier: GPL-2.0 */
/* The family of <linux/perfctr_netlink.h>. */
#ifndef PERFCTR_NETLINK_H
#define PERFCTR_NETLINK_H

int pctr_netlink_start(void);
void pctr_netlink_stop(void);

#endif
