// SPDX-License-Identifier: LGPL-2.1-or-later
/* What text adds to the shares of top-down. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define BAR_WIDTH 20
#define SHELL_SAFE \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

struct topdown_bar topdown_draw(const struct stats *stats)
{
	int filled =
		lroundl(fminl(fmaxl(stats->mean, 0), 100) * BAR_WIDTH / 100);
	struct topdown_bar bar;

	memset(bar.text, '.', BAR_WIDTH);
	memset(bar.text, '#', filled);
	strcpy(bar.text + BAR_WIDTH, stats_is_above(stats) ? " high" : "     ");
	return bar;
}

struct tree {
	const struct tree_node *nodes;
	const struct stats *stats;
	unsigned int size;
	const char *core_type;
};

static bool is_in(const struct tree *tree, unsigned int index)
{
	const struct tree_node *node = &tree->nodes[index];

	return node->is_topdown &&
	       !strcmp(perfctr_metric_details(node->metric)->core_type,
		       tree->core_type);
}

/* Retiring is the useful share, so it counts only if nothing else stands out. */
static long double weight_of(const struct tree *tree, unsigned int index)
{
	const char *name = perfctr_metric_info(tree->nodes[index].metric)->name;
	const struct stats *stats = &tree->stats[index];

	if (isnan(stats->mean) || (stats->nr_below && !stats_is_above(stats)))
		return -1;
	return tree->nodes[index].parent < 0 && strstr(name, "retiring") ?
		       0 :
		       stats->mean;
}

/* The largest of the children that pass their thresholds, or have none; or -1. */
static int worst_child(const struct tree *tree, int parent)
{
	int worst = -1;

	for (unsigned int i = 0; i < tree->size; i++)
		if (is_in(tree, i) && tree->nodes[i].parent == parent &&
		    weight_of(tree, i) >= 0 &&
		    (worst < 0 || weight_of(tree, i) > weight_of(tree, worst)))
			worst = i;
	return worst;
}

static void print_word(FILE *out, const char *word)
{
	if (*word && !word[strspn(word, SHELL_SAFE)]) {
		fprintf(out, " %s", word);
		return;
	}
	fputs(" '", out);
	for (; *word; word++)
		fprintf(out, *word == '\'' ? "'\\''" : "%c", *word);
	fputc('\'', out);
}

static void print_target(FILE *out, const struct target *target)
{
	if (target->kind == TARGET_CPUS)
		fprintf(out, target->cpus ? " -C %s" : " -a", target->cpus);
	for (unsigned int i = 0; i < target->nr_ids; i++)
		fprintf(out, i ? ",%d" : " -p %d", target->ids[i]);
	if (target->command)
		fputs(" --", out);
	for (char **word = target->command; word && *word; word++)
		print_word(out, *word);
}

static void advise(struct result_row *row, const struct stat_request *request,
		   const struct perfctr_metric_details *details)
{
	const char *type = details->core_type;
	struct perfctr_set_event encoding;
	char event[256], *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return;
	snprintf(event, sizeof(event), "%s%s%s%s", type, *type ? "/" : "",
		 details->sample_with, *type ? "/" : "");
	if (!*details->sample_with || perfctr_event_lookup(event, &encoding))
		strcpy(event, "cycles");
	if (request->options->definitions) {
		fputs(" --definitions", out);
		print_word(out, request->options->definitions);
	}
	fputs(" -g -e", out);
	print_word(out, event);
	print_target(out, &request->target);
	if (!fclose(out))
		result_line(row, "To find where: perfctr record%s", text);
	free(text);
}

static void conclude(struct result_row *row, const struct stat_request *request,
		     const struct tree *tree)
{
	const struct perfctr_metric_info *info;
	int node = -1, child, length;
	bool has_value = false;

	for (unsigned int i = 0; i < tree->size; i++)
		has_value |= is_in(tree, i) && !isnan(tree->stats[i].mean);
	while ((child = worst_child(tree, node)) >= 0)
		node = child;
	if (node < 0) {
		if (has_value)
			result_line(
				row,
				"\nNo share%s%s is high, so there is no one bottleneck.",
				*tree->core_type ? " of " : "",
				tree->core_type);
		return;
	}
	info = perfctr_metric_info(tree->nodes[node].metric);
	length = strlen(info->description);
	length -= length && info->description[length - 1] == '.';
	result_line(row, "\nThe bottleneck is %s, at %.1Lf%%. %.*s%s",
		    info->name, tree->stats[node].mean, length,
		    info->description, length ? "." : "");
	advise(row, request, perfctr_metric_details(tree->nodes[node].metric));
}

static void note_unknown_cpu(struct result_row *row)
{
	int is_known;
	const char *cpu = perfctr_definitions_cpu(&is_known);

	result_line(
		row,
		"\nThere is no top-down for this CPU, %s, so these are the generic metrics; give --definitions a kernel's source to get perf's.",
		cpu);
}

void topdown_conclude(struct result_row *row,
		      const struct stat_request *request,
		      const struct stats *items)
{
	const struct selection *selection = &request->selection;
	struct tree tree = { selection->metrics,
			     items + selection_first_metric(selection),
			     selection->nr_metrics, NULL };
	const struct options *options = request->options;

	for (unsigned int i = 0; i < tree.size; i++) {
		unsigned int first = 0;

		if (!tree.nodes[i].is_topdown)
			continue;
		tree.core_type =
			perfctr_metric_details(tree.nodes[i].metric)->core_type;
		while (!is_in(&tree, first))
			first++;
		if (first == i)
			conclude(row, request, &tree);
	}
	if (!tree.core_type &&
	    (options->topdown || options->td_level ||
	     strcasestr(options->metrics ?: "", "TopdownL1")))
		note_unknown_cpu(row);
}
