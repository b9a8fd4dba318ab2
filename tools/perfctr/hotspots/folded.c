// SPDX-License-Identifier: LGPL-2.1-or-later
/* A line for each stack, "thread;caller;callee weight", as flame graphers take. */
#include <inttypes.h>
#include <string.h>

#include "hotspots.h"
#include "lib/util/quote.h"

static FILE *out;

struct frame {
	const struct frame *caller;
	char *name;
};

static void print_stack(const struct frame *frame)
{
	if (frame->caller) {
		print_stack(frame->caller);
		fputc(';', out);
	}
	quote_terminal(out, frame->name);
}

/* The format has no way to quote its separator. */
static char *without_separators(char *name, char instead)
{
	for (char *c = name; (c = strchr(c, ';'));)
		*c = instead;
	return name;
}

static void print_children(const struct node *parent,
			   const struct frame *caller)
{
	for (struct node *node = parent->children; node; node = node->sibling) {
		struct frame frame = { caller, label_frame_name(node->label) };

		without_separators(frame.name, ':');
		if (node->samples) {
			print_stack(&frame);
			fprintf(out, " %" PRIu64 "\n", node->self);
		}
		print_children(node, &frame);
		free(frame.name);
	}
}

void print_folded(const struct view *view, FILE *stream)
{
	struct coverage coverage =
		hotspots_coverage(view->hotspots, view->first);
	struct coverage_text words = coverage_describe(&coverage);

	out = stream;
	hotspots_sort(&view->first->root);
	print_children(&view->first->root, NULL);
	if (!coverage.cpu_ns)
		return;
	/* Nor has it comments, but a stack of no weight disturbs no reader. */
	fputc('[', out);
	quote_terminal(out, without_separators(words.text, ','));
	fputs("] 0\n", out);
}
