/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The classic perfctr library. New programs are better served by
 * <perfctr/set.h>.
 *
 * Unless noted, an int result is that of the ioctl of the same name in
 * <linux/perfctr.h>: -1 with errno on failure. A pointer result is NULL then.
 * Closing a handle neither stops nor unlinks its state, and accepts NULL.
 */
#ifndef LIBPERFCTR_H
#define LIBPERFCTR_H

#ifndef CONFIG_KPERFCTR
#define CONFIG_KPERFCTR
#endif
#include <linux/perfctr.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The machine. */

/* One allocation, for free(). */
struct perfctr_cpus_info {
	struct perfctr_cpu_mask *cpus;
	struct perfctr_cpu_mask *cpus_forbidden;
};

/* Fails with EPROTO, and says so on stderr, if the major versions differ. */
int _perfctr_abi_check_fd(int fd, unsigned int version);

static __inline__ int perfctr_abi_check_fd(int fd)
{
	return _perfctr_abi_check_fd(fd, PERFCTR_ABI_VERSION);
}

int perfctr_info(int fd, struct perfctr_info *info);
int perfctr_get_info(struct perfctr_info *info);
struct perfctr_cpus_info *perfctr_cpus_info(int fd);
unsigned int perfctr_info_nrctrs(const struct perfctr_info *info);
const char *perfctr_info_cpu_name(const struct perfctr_info *info);

/* These print to stdout. */
void perfctr_info_print(const struct perfctr_info *info);
void perfctr_cpus_info_print(const struct perfctr_cpus_info *info);
void perfctr_cpu_control_print(const struct perfctr_cpu_control *control);

/* The calling thread, by descriptor. */

int _vperfctr_open(int creat);
int _vperfctr_control(int fd, const struct vperfctr_control *control);
int _vperfctr_read_control(int fd, struct vperfctr_control *control);
int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum);
int _vperfctr_read_children(int fd, struct perfctr_sum_ctrs *sum);

/* The calling thread, by handle. */

struct vperfctr;

/* The mode that creates the state; 0 opens the existing one. */
#define VPERFCTR_OPEN_CREAT_EXCL 3

struct vperfctr *vperfctr_open_mode(unsigned int mode);
struct vperfctr *vperfctr_open(void);
void vperfctr_close(struct vperfctr *self);
int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info);
struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self);
int vperfctr_control(const struct vperfctr *self,
		     struct vperfctr_control *control);
int vperfctr_stop(const struct vperfctr *self);
int vperfctr_is_running(const struct vperfctr *self);
int vperfctr_iresume(const struct vperfctr *self);
int vperfctr_unlink(const struct vperfctr *self);

/*
 * Reads are async-signal-safe, and touch errno only when they fail: EBUSY
 * after a counter was lost, ESRCH in another thread. Their counts are then
 * all ones. vperfctr_read_ctrs() may leave the slots not in use unwritten.
 */
unsigned long long vperfctr_read_tsc(const struct vperfctr *self);
unsigned long long vperfctr_read_pmc(const struct vperfctr *self,
				     unsigned int slot);
int vperfctr_read_ctrs(const struct vperfctr *self,
		       struct perfctr_sum_ctrs *sum);
/* Always asks the kernel; @control may be NULL. */
int vperfctr_read_state(const struct vperfctr *self,
			struct perfctr_sum_ctrs *sum,
			struct vperfctr_control *control);

/* Another thread: a stopped tracee, or any with CAP_PERFMON. */

struct rvperfctr;

struct rvperfctr *rvperfctr_open(int pid);
void rvperfctr_close(struct rvperfctr *remote);
int rvperfctr_pid(const struct rvperfctr *remote);
int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info);
int rvperfctr_control(const struct rvperfctr *remote,
		      struct vperfctr_control *control);
int rvperfctr_stop(const struct rvperfctr *remote);
int rvperfctr_iresume(const struct rvperfctr *remote);
int rvperfctr_unlink(const struct rvperfctr *remote);
int rvperfctr_read_ctrs(const struct rvperfctr *remote,
			struct perfctr_sum_ctrs *sum);
int rvperfctr_read_state(const struct rvperfctr *remote,
			 struct perfctr_sum_ctrs *sum,
			 struct vperfctr_control *control);

/* Whole CPUs. Closing this handle, in its own process, does stop the counting. */

struct gperfctr;

struct gperfctr *gperfctr_open(void);
void gperfctr_close(struct gperfctr *global);
int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info);
struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global);
int gperfctr_control(const struct gperfctr *global,
		     struct gperfctr_cpu_control *control);
/*
 * The caller sets state->cpu first. Returns 0 if the sums are exact, or else
 * PERFCTR_STATUS_PARTIAL. ENODATA if this handle counts nothing on that CPU.
 */
int gperfctr_read(const struct gperfctr *global,
		  struct gperfctr_cpu_state *state);
int gperfctr_start(const struct gperfctr *global, unsigned int microseconds);
int gperfctr_stop(const struct gperfctr *global);

/* Event lists. */

enum perfctr_unit_mask_type {
	perfctr_um_type_fixed,
	perfctr_um_type_exclusive,
	perfctr_um_type_bitmask
};

struct perfctr_unit_mask_value {
	unsigned int value;
	const char *description;
};

struct perfctr_unit_mask {
	unsigned short default_value;
	__extension__ enum perfctr_unit_mask_type type : 8;
	unsigned char nvalues;
	struct perfctr_unit_mask_value values[1];
};

struct perfctr_event {
	unsigned short evntsel;
	unsigned short counters_set;
	const struct perfctr_unit_mask *unit_mask;
	const char *name;
	const char *description;
};

struct perfctr_event_set {
	unsigned int cpu_type;
	const char *event_prefix;
	const struct perfctr_event_set *include;
	unsigned int nevents;
	const struct perfctr_event *events;
};

/* An empty list for PERFCTR_X86_GENERIC, and NULL for every other type. */
const struct perfctr_event_set *perfctr_cpu_event_set(unsigned int cpu_type);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
