/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_LIB_FAULTS_H
#define SELFTESTS_LIB_FAULTS_H

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Inlined, so that the faults happen at the caller's addresses. */
static inline __attribute__((always_inline)) void fault_pages(uint64_t count)
{
	size_t page = getpagesize();
	volatile char *memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, count * page, MADV_NOHUGEPAGE);
	for (uint64_t i = 0; i < count; i++)
		memory[i * page] = 1;
	munmap((void *)memory, count * page);
}

#endif
