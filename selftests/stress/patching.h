/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The first and the last user of a static key make the kernel patch itself. That is
 * slow, and QEMU gets it wrong when its CPUs run in parallel. These stay users.
 */
#ifndef SELFTESTS_STRESS_PATCHING_H
#define SELFTESTS_STRESS_PATCHING_H

/* Until the process ends. */
void hold_software_events(void);
/* The probes of switches and of cgroups, and so the module, until @fds are closed. */
void hold_probes(int fds[2]);

#endif
