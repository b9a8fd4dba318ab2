/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctls of <linux/perfctr_set.h>, and a set's descriptor. */
#ifndef PERFCTR_SET_FILE_H
#define PERFCTR_SET_FILE_H

#include <linux/perfctr.h>

long pctr_set_file_open(struct perfctr_struct_buf __user *buf);

#endif
