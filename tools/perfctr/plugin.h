/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tool's code that needs a large library, which no other subcommand should load. */
#ifndef TOOL_PLUGIN_H
#define TOOL_PLUGIN_H

/* Each file in plugins/ defines this, as the table of calls that its header declares. */
#define TOOL_PLUGIN(type) \
	__attribute__((visibility("default"))) const type perfctr_tool_calls

/* Returns the table of NAME.so, or exits. @purpose is like "disassemble". */
const void *plugin_calls(const char *name, const char *purpose);

#endif
