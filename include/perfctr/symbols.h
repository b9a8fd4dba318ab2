/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From a place in a program or library to its function, file and line.
 *
 * A place is an offset in the file, which is the same in every process: the
 * address, minus the start of its mapping, plus that mapping's file offset.
 * Subtract 1 from a return address, to get the call and not what follows it.
 *
 * Failures set errno, and perfctr_error_message() explains. An object is for
 * one thread at a time.
 */
#ifndef PERFCTR_SYMBOLS_H
#define PERFCTR_SYMBOLS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Room for a build id in hex, with its NUL. Longer ids are cut to 20 bytes. */
#define PERFCTR_BUILD_ID_SIZE 41

struct perfctr_symbols;

/**
 * perfctr_symbols_open() - load the symbols of an ELF file
 * @path: the file; or "[vdso]"; or "[kernel.kallsyms]" for the running kernel,
 *	whose places are addresses
 * @build_id: the build that is wanted, in hex; NULL or empty for any
 *
 * A copy that perfctr_symbols_keep() made is preferred. Separate debugging
 * information is found as a debugger would find it.
 *
 * Return: an object for perfctr_symbols_close(), or NULL; ESTALE means that
 * @path is another build by now, and ELIBACC that libdw cannot be loaded.
 */
struct perfctr_symbols *perfctr_symbols_open(const char *path,
					     const char *build_id);

/**
 * perfctr_symbols_close() - free the symbols and every string they gave out
 * @symbols: or NULL
 */
void perfctr_symbols_close(struct perfctr_symbols *symbols);

/**
 * perfctr_symbols_function() - the function at a place
 * @symbols: the file
 * @offset: the place
 *
 * Return: its name, demangled if it is C++ or Rust; or NULL if no symbol covers it.
 */
const char *perfctr_symbols_function(struct perfctr_symbols *symbols,
				     uint64_t offset);

/**
 * perfctr_symbols_line() - the source line at a place
 * @symbols: the file
 * @offset: the place
 * @line: gets the line number, or 0
 *
 * Return: the source file, or NULL if there is no line information.
 */
const char *perfctr_symbols_line(struct perfctr_symbols *symbols,
				 uint64_t offset, unsigned int *line);

/**
 * struct perfctr_frame - a function that an instruction is in. Texts may be NULL.
 * @function: as from perfctr_symbols_function()
 * @brief: the same without parameters, and if it is long without template arguments
 * @file: where in the source; in all but the first frame, the place of the call
 * @directory: what @file is relative to
 * @line: in @file
 * @caller: the function that this one was inlined into, or NULL
 */
struct perfctr_frame {
	const char *function, *brief;
	const char *file, *directory;
	unsigned int line;
	const struct perfctr_frame *caller;
};

#define PERFCTR_FRAMES_INLINED \
	0x1 /* give inlined functions frames of their own */
#define PERFCTR_FRAMES_LINES 0x2 /* fill in the files and lines */

/**
 * perfctr_symbols_frame() - the innermost function at a place
 * @symbols: the file
 * @offset: the place
 * @flags: PERFCTR_FRAMES_* bits
 *
 * Return: a frame that lasts until the next call on @symbols; its texts last longer.
 */
const struct perfctr_frame *
perfctr_symbols_frame(struct perfctr_symbols *symbols, uint64_t offset,
		      unsigned int flags);

/**
 * struct perfctr_code - the instructions of a function, with or without a name
 * @offset: the place of the first
 * @address: its address in the file, as objdump shows it
 * @size: in bytes
 * @bytes: or NULL, for the kernel and for code that was made at run time
 * @machine: EM_X86_64 or the like
 */
struct perfctr_code {
	uint64_t offset, address, size;
	const uint8_t *bytes;
	unsigned int machine;
};

/**
 * perfctr_symbols_code() - the whole function around a place
 * @symbols: the file
 * @offset: the place
 *
 * Return: a structure that lasts until the next such call, or NULL if neither a
 * symbol nor an unwinding table covers the place.
 */
const struct perfctr_code *perfctr_symbols_code(struct perfctr_symbols *symbols,
						uint64_t offset);

/**
 * perfctr_symbols_build_id() - read the build id of a file
 * @path: an ELF file, or "[vdso]"
 * @build_id: gets the id in hex; empty on failure, or if the file has none
 *
 * Return: 0 or -1.
 */
int perfctr_symbols_build_id(const char *path,
			     char build_id[PERFCTR_BUILD_ID_SIZE]);

/**
 * perfctr_symbols_keep() - copy a file, so that its symbols survive a rebuild
 * @path: an ELF file, or "[vdso]"
 * @build_id: the build that it must be
 *
 * The copy goes to $HOME/.debug, where perf looks too, and so does one of a
 * separate debug file. When such copies pass
 * $PERFCTR_KEEP_MB megabytes, 1024 by default, the least recently kept ones go.
 *
 * Return: 0 if a copy is there, or -1; ESTALE means that @path is another build.
 */
int perfctr_symbols_keep(const char *path, const char *build_id);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
