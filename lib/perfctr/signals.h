/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The real-time signals that the library borrows from the program. */
#ifndef PERFCTR_SIGNALS_H
#define PERFCTR_SIGNALS_H

#include <signal.h>

typedef void perfctr_handler_fn(int signo, siginfo_t *info, void *context);

/*
 * Installs @handler for @signo, or with 0 for a signal that the program does not
 * use. Returns the signal.
 */
int perfctr_signal_borrow(int signo, perfctr_handler_fn *handler);

/* Once nothing sends it any more. The last borrower leaves it as it was. */
void perfctr_signal_return(int signo, perfctr_handler_fn *handler);

/* From the handler: does what the signal would have done without the library. */
void perfctr_signal_pass_on(int signo);

#endif
