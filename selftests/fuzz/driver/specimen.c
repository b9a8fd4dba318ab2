// SPDX-License-Identifier: LGPL-2.1-or-later
/* The seed of elf_files: it has PLT stubs, inlined calls, a mangled name and large frames. */
int imported(char *buffer);
int mangled(int size) __asm__("_ZN5space5thingIiE4workEi");

static inline __attribute__((always_inline)) int inner(char *buffer)
{
	return imported(buffer) + 1;
}

int mangled(int size)
{
	char buffer[size];

	return inner(buffer) * size;
}

int aligned(int count)
{
	_Alignas(64) char buffer[256];

	return count ? inner(buffer) + mangled(count) : 0;
}
