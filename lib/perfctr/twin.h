/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIBPERFCTR_TWIN_H
#define LIBPERFCTR_TWIN_H

/*
 * Starts the definition of a symbol with the name and type of one of the headers'
 * inline functions, for callers that cannot include a header. The file may call
 * the inline one only if that is always_inline, or a copy of it could take the name.
 */
#define EXPORTED_TWIN(type, name, ...)                                    \
	__attribute__((visibility(                                        \
		"default"))) __typeof__(name) name##_twin __asm__(#name); \
	type name##_twin(__VA_ARGS__)

#endif
