// SPDX-License-Identifier: LGPL-2.1-or-later
/* A line for each stack, "thread;caller;callee weight", as flame graphers take. */
#include <inttypes.h>
#include <string.h>

#include "hotspots.h"
#include "lib/util/quote.h"

/* The format has no way to quote its separator. */
static char *without_separators(char *name, char instead)
{
	for (char *c = name; (c = strchr(c, ';'));)
		*c = instead;
	return name;
}

static const char *name_of(void *label)
{
	return without_separators(label_frame_name(label), ':');
}

void print_folded(const struct view *view, FILE *out)
{
	struct coverage coverage =
		hotspots_coverage(view->hotspots, *view->first);
	struct coverage_text words = coverage_describe(&coverage);
	struct call_node *root = (*view->first)->root;

	hotspots_sort(root);
	call_node_for_each_below(node, root) {
		if (!node->amounts[SAMPLES].self)
			continue;
		call_node_write_path(out, node, ';', name_of);
		fprintf(out, " %" PRIu64 "\n", node->amounts[EVENTS].self);
	}
	if (!coverage.cpu_ns)
		return;
	/* Nor has it comments, but a stack of no weight disturbs no reader. */
	fputc('[', out);
	quote_terminal(out, without_separators(words.text, ','));
	fputs("] 0\n", out);
}
