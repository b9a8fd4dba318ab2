/* SPDX-License-Identifier: GPL-2.0 */
/* Marshalled structures to and from user space. */
#ifndef PERFCTR_STREAM_H
#define PERFCTR_STREAM_H

#include "codec/marshal.h"

int pctr_stream_receive(const struct perfctr_layout *layout, void *object,
			struct perfctr_struct_buf __user *buf);
int pctr_stream_send(const struct perfctr_layout *layout, const void *object,
		     struct perfctr_struct_buf __user *buf);

#endif
