// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "guest.h"
#include "sim.h"

volatile unsigned long sim_nr_rdpmcs;
void (*volatile sim_before_rdpmc)(void);

static int device = -1;

static void __attribute__((constructor)) open_device(void)
{
	device = open(PMUSIM_DEVICE, O_RDONLY | O_CLOEXEC);
}

int sim_fd(void)
{
	return device;
}

bool sim_is_present(void)
{
	return device >= 0;
}

bool sim_is_hybrid(void)
{
	return sim_is_present() && guest_pmu_type("cpu_atom") >= 0;
}

int sim_burst(uint32_t code, uint64_t count, uint32_t flags, int cpu)
{
	struct pmusim_burst burst = {
		.count = count, .code = code, .flags = flags, .cpu = cpu
	};
	int seen = ioctl(device, PMUSIM_COUNT, &burst);

	MUST(seen >= 0);
	return seen;
}

int sim_count(uint32_t code, uint64_t count)
{
	return sim_burst(code, count, 0, PMUSIM_THIS_CPU);
}

void sim_move(void)
{
	MUST(!ioctl(device, PMUSIM_MOVE, (unsigned long)sched_getcpu()));
}

struct pmusim_setting sim_show(uint32_t code)
{
	struct pmusim_setting setting = { .code = code };

	MUST(!ioctl(device, PMUSIM_SHOW, &setting));
	return setting;
}

#ifdef __aarch64__

void sim_emulate_rdpmc(void)
{
}

#else

#ifdef __x86_64__
enum {
	IP = REG_RIP,
	AX = REG_RAX,
	CX = REG_RCX,
	DX = REG_RDX
};
#else
enum {
	IP = REG_EIP,
	AX = REG_EAX,
	CX = REG_ECX,
	DX = REG_EDX
};
#endif

static void emulate(int signo, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const unsigned char *code = (void *)(uintptr_t)registers[IP];
	void (*before)(void) = sim_before_rdpmc;
	uint64_t value = (uint32_t)registers[CX];
	int saved_errno = errno;

	(void)info;
	sim_before_rdpmc = NULL;
	if (before)
		before();
	if (code[0] != 0x0f || code[1] != 0x33 ||
	    ioctl(device, PMUSIM_RDPMC, &value)) {
		signal(signo, SIG_DFL);
		return;
	}
	registers[AX] = (uint32_t)value;
	registers[DX] = value >> 32;
	registers[IP] += 2;
	sim_nr_rdpmcs++;
	errno = saved_errno;
}

void sim_emulate_rdpmc(void)
{
	struct sigaction action = {
		.sa_sigaction = emulate,
		.sa_flags = SA_SIGINFO | SA_NODEFER,
	};

	if (!sim_is_present())
		return;
	MUST(!sigaction(SIGSEGV, &action, NULL));
	MUST(!sigaction(SIGILL, &action, NULL));
}

#endif
