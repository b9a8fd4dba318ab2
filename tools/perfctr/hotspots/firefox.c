// SPDX-License-Identifier: LGPL-2.1-or-later
/* The Gecko format of the Firefox Profiler, in its version 24: tables for each thread. */
#include <inttypes.h>

#include "cli/message.h"
#include "hotspots.h"
#include "lib/util/quote.h"

struct moment {
	uint64_t time, period;
	struct call_node *end;
};

struct moments {
	struct moment *all;
	size_t count;
};

struct timeline {
	struct pair_table threads; /* a struct moments for each thread's node */
	uint64_t first_time;
	double mean_period;
	/* For the thread in hand: the position of a node or a label, plus 1. */
	struct pair_table positions;
};

static void note_sample(const struct perfctr_sample *sample,
			const struct event_tree *tree, struct call_node *end,
			void *data)
{
	struct timeline *timeline = data;
	const struct call_node *thread = end;
	struct moments *moments;

	while (thread->parent != tree->root)
		thread = thread->parent;
	moments = pair_table_get(&timeline->threads, (uintptr_t)thread, 0) ?:
			  allocated(pair_table_add(&timeline->threads,
						   (uintptr_t)thread, 0,
						   sizeof(*moments)));
	if (!(moments->count & (moments->count - 1)))
		moments->all = allocated(reallocarray(moments->all,
						      2 * moments->count + 1,
						      sizeof(struct moment)));
	moments->all[moments->count++] =
		(struct moment){ sample->time, sample->period, end };
	if (sample->time < timeline->first_time)
		timeline->first_time = sample->time;
}

struct timeline *timeline_attach(struct hotspots *hotspots)
{
	struct timeline *timeline = allocated(calloc(1, sizeof(*timeline)));

	timeline->first_time = UINT64_MAX;
	hotspots->keys = BY_THREAD | BY_FUNCTION;
	hotspots->visit = note_sample;
	hotspots->data = timeline;
	return timeline;
}

static void free_moments(void *moments)
{
	free(((struct moments *)moments)->all);
	free(moments);
}

void timeline_free(struct timeline *timeline)
{
	if (timeline)
		pair_table_free(&timeline->threads, free_moments);
	free(timeline);
}

static long position_of(const struct timeline *timeline, const void *thing)
{
	return (long)pair_table_get(&timeline->positions, (uintptr_t)thing, 0) -
	       1;
}

static void set_position(struct timeline *timeline, const void *thing,
			 long position)
{
	allocated(pair_table_put(&timeline->positions, (uintptr_t)thing, 0,
				 (void *)(position + 1)));
}

/* The profiler takes the library out of a name that has this form. */
static void print_location(FILE *out, struct label *label)
{
	char *text;

	if (asprintf(&text, *label->module->path ? "%s (in %s)" : "%s",
		     label_frame_name(label),
		     basename(label->module->path)) < 0)
		allocated(NULL);
	quote_json(out, text);
	free(text);
}

static void print_frames(FILE *out, struct timeline *timeline,
			 const struct call_node *thread)
{
	long count = 0;

	fputs("\"stringTable\":[", out);
	call_node_for_each_below(node, thread) {
		if (position_of(timeline, node->label) >= 0)
			continue;
		fputs(count ? "," : "", out);
		print_location(out, node->label);
		set_position(timeline, node->label, count++);
	}
	fputs("],\n\"frameTable\":{\"schema\":{\"location\":0,\"relevantForJS\":1,"
	      "\"innerWindowID\":2,\"implementation\":3,\"optimizations\":4,\"line\":5,"
	      "\"column\":6,\"category\":7,\"subcategory\":8},\"data\":[",
	      out);
	for (long i = 0; i < count; i++)
		fprintf(out, "%s[%ld,false,0,null,null,null,null,0,0]",
			i ? "," : "", i);
	fputs("]},\n", out);
}

static void print_stacks(FILE *out, struct timeline *timeline,
			 const struct call_node *thread)
{
	long count = 0;

	fputs("\"stackTable\":{\"schema\":{\"prefix\":0,\"frame\":1},\"data\":[",
	      out);
	call_node_for_each_below(node, thread) {
		fputs(count ? "," : "", out);
		fprintf(out, node->parent == thread ? "[null," : "[%ld,",
			position_of(timeline, node->parent));
		fprintf(out, "%ld]", position_of(timeline, node->label));
		set_position(timeline, node, count++);
	}
	fputs("]},\n", out);
}

static int earlier_first(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

/* The format has no weights, so each sample comes as often as its period has the mean. */
static void print_samples(FILE *out, const struct timeline *timeline,
			  const struct moments *moments)
{
	const char *separator = "";
	double owed = 0.5;

	for (const struct moment *moment = moments->all;
	     moment < moments->all + moments->count; moment++) {
		owed += timeline->mean_period ?
				moment->period / timeline->mean_period :
				1;
		for (; owed >= 1; owed--, separator = ",")
			fprintf(out, "%s[%ld,%.6f,0]", separator,
				position_of(timeline, moment->end),
				(moment->time - timeline->first_time) / 1e6);
	}
}

static void print_thread(FILE *out, struct timeline *timeline,
			 const struct call_node *thread)
{
	struct moments *moments =
		pair_table_get(&timeline->threads, (uintptr_t)thread, 0);
	const struct label *label = thread->label;

	fputs("{\"name\":", out);
	quote_json(out, label->name);
	fprintf(out,
		",\"pid\":%d,\"tid\":%d,\"processType\":\"default\",\"registerTime\":0,"
		"\"unregisterTime\":null,\"markers\":{\"schema\":{\"name\":0,\"startTime\":1,"
		"\"endTime\":2,\"phase\":3,\"category\":4,\"data\":5},\"data\":[]},\n",
		label->pid, label->tid);
	print_frames(out, timeline, thread);
	print_stacks(out, timeline, thread);
	fputs("\"samples\":{\"schema\":{\"stack\":0,\"time\":1,\"responsiveness\":2},\"data\":[",
	      out);
	qsort(moments->all, moments->count, sizeof(struct moment),
	      earlier_first);
	print_samples(out, timeline, moments);
	fputs("]}}", out);
	pair_table_free(&timeline->positions, NULL);
	timeline->positions = (struct pair_table){};
}

static double mean_period(const struct timeline *timeline,
			  const struct event_tree *tree)
{
	double sum = 0;

	call_node_for_each_child(thread, tree->root) {
		const struct moments *moments = pair_table_get(
			&timeline->threads, (uintptr_t)thread, 0);

		for (size_t i = 0; i < moments->count; i++)
			sum += moments->all[i].period;
	}
	return sum ? sum / samples_of(tree) : 0;
}

void print_firefox(const struct view *view, struct timeline *timeline,
		   FILE *out)
{
	const struct event_tree *tree = *view->first;
	bool has_interval = counts_time(tree) && samples_of(tree);

	timeline->mean_period = mean_period(timeline, tree);
	hotspots_sort(tree->root);
	fputs("{\"meta\":{\"version\":24,\"product\":", out);
	quote_json(out, tree->event.name);
	fprintf(out,
		",\"interval\":%g,\"startTime\":0,\"shutdownTime\":null,\"processType\":0,"
		"\"stackwalk\":1,\"debug\":0,\"gcpoison\":0,\"asyncstack\":0,\"presymbolicated\":true,"
		"\"categories\":[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]}],"
		"\"markerSchema\":[]},\n\"libs\":[],\"processes\":[],\"pausedRanges\":[],\"threads\":[\n",
		has_interval ? timeline->mean_period / 1e6 : 1);
	call_node_for_each_child(thread, tree->root) {
		print_thread(out, timeline, thread);
		fputs(thread->sibling ? ",\n" : "\n", out);
	}
	fputs("]}\n", out);
}
