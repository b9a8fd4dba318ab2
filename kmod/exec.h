/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when any thread exits or calls exec. */
#ifndef PERFCTR_EXEC_H
#define PERFCTR_EXEC_H

int exec_start(void);
void exec_stop(void);

#endif
