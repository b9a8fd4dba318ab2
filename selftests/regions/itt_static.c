// SPDX-License-Identifier: LGPL-2.1-or-later
/* A stand-in for ITT's static part. clients.py has real ones. */
#include "itt_static.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "lib/adapters/itt/abi.h"

#define DEFINE_SLOT(result, name, ...) result (*SLOT(name))(__VA_ARGS__);
ITT_CALLS(DEFINE_SLOT)

#define LIST_SLOT(result, call, ...) \
	{ .name = "__itt_" #call, .pointer = (void **)&SLOT(call) },
static struct itt_slot slots[] = { ITT_CALLS(LIST_SLOT){ 0 } };

static struct itt_global global = {
	.magic = { 0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30 },
	.version_major = 3,
	.slots = slots,
};

#define ADD_TO(list, ...)                                               \
	({                                                              \
		static typeof(*list) pool[8], *unused = pool;           \
		*unused = (typeof(*list)){ .next = list, __VA_ARGS__ }; \
		list = unused++;                                        \
	})

static void *early_domain(const char *name)
{
	return ADD_TO(global.domains, .flags = 1, .name = name);
}

static void *early_string(const char *text)
{
	return ADD_TO(global.strings, .text = text);
}

/* Intel's leaves the collector's member as malloc() gave it. */
static void *early_counter(const char *name, const char *domain, int type)
{
	return ADD_TO(global.counters, .name = name, .domain = domain,
		      .type = type, .collector = (void *)1);
}

__attribute__((constructor)) static void start(void)
{
	SLOT(domain_create) = early_domain;
	SLOT(string_handle_create) = early_string;
	SLOT(counter_create_typed) = early_counter;
}

int __itt_init_ittlib(const char *library, int groups)
{
	void (*init)(struct itt_global *, int);

	global.library =
		dlopen(library ?: getenv("INTEL_LIBITTNOTIFY64"), RTLD_LAZY);
	init = global.library ? dlsym(global.library, "__itt_api_init") : NULL;
	if (init)
		init(&global, groups);
	return !!init;
}
