// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads what perfctr stat -j and <perfctr/bench.h> have saved. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/util/text.h"
#include "measures.h"
#include "plugin.h"
#include "plugins/documents.h"

/* json-c takes about 900 bytes for an object, and 100 for any other value. */
#define MAX_OBJECTS 400000
#define MAX_VALUES 4000000
/* Far above any count, and low enough to square and sum. */
#define LARGEST_NUMBER 1e150L
#define take_text(to, object, key) \
	snprintf(to, sizeof(to), "%s", text_in(object, key))

static const struct documents_calls *json;

/* One file, as it is added. */
struct part {
	struct measures *measures;
	const char *path;
	int rank;
	unsigned int runs;
	int error; /* of a field that makes no sense */
};

static const char *text_in(struct json_object *object, const char *key)
{
	return json->text(json->member(object, key)) ?: "";
}

static void refuse_field(struct part *part, struct json_object *object,
			 const char *key, const char *wanted)
{
	if (!part->error)
		part->error = fail(
			"%s has '%.40s' for \"%s\", which takes %s; correct it, or save it again",
			part->path, text_in(object, key), key, wanted);
}

/* NaN if it is missing or null. */
static long double number_in(struct part *part, struct json_object *object,
			     const char *key)
{
	const char *text = text_in(object, key);
	char *end;
	long double number = strtold(text, &end);

	if (end > text && !*text_skip_spaces(end) &&
	    fabsl(number) < LARGEST_NUMBER)
		return number;
	if (json->member(object, key))
		refuse_field(part, object, key, "a number like 1234.5");
	return NAN;
}

static int whole_number_in(struct part *part, struct json_object *object,
			   const char *key, int if_missing)
{
	long double number = number_in(part, object, key);

	if (number >= 0 && number <= INT32_MAX && number == (int)number)
		return number;
	if (!isnan(number))
		refuse_field(part, object, key, "a whole number");
	return if_missing;
}

static unsigned int modes_in(struct json_object *object)
{
	const char *modes = text_in(object, "modes");

	return (strcasestr(modes, "user") ? COVERAGE_USER : 0) |
	       (strcasestr(modes, "kernel") ? COVERAGE_KERNEL : 0);
}

static unsigned int status_in(struct part *part, struct json_object *object)
{
	char typed[32];
	const char *name;

	take_text(typed, object, "status");
	name = text_trim(typed);
	if (text_equal(name, perfctr_metric_status_name(0)))
		return 0;
	for (unsigned int bit = 1; bit; bit <<= 1)
		if (text_equal(perfctr_metric_status_name(bit), name))
			return bit;
	refuse_field(part, object, "status",
		     "a status that this perfctr knows, like exact");
	return PERFCTR_STATUS_PARTIAL;
}

/* Another program may have written it again, in its own zone. */
static time_t date_in(struct part *part, struct json_object *top)
{
	const char *text = text_in(top, "date"), *rest;
	struct tm date = {};
	long offset;

	rest = strptime(text, "%F", &date);
	rest = rest && *rest ? strptime(rest + 1, "%T", &date) : NULL;
	rest = rest ? strptime(rest + strspn(rest, ".0123456789"), "%z",
			       &date) :
		      NULL;
	offset = date.tm_gmtoff;
	if (rest && !*text_skip_spaces(rest))
		return timegm(&date) - offset;
	if (*text)
		refuse_field(part, top, "date",
			     "a time like 2030-01-31T12:00:00Z");
	return 0;
}

static struct origin origin_in(struct part *part, struct json_object *top)
{
	struct origin origin = {
		.rank = whole_number_in(part, top, "rank", ORIGIN_NO_RANK),
		.nr_ranks = whole_number_in(part, top, "nr_ranks", 0)
	};
	char *words[64] = {};

	take_text(origin.host, top, "host");
	take_text(origin.kernel, top, "kernel");
	take_text(origin.cpu_model, top, "cpu_model");
	take_text(origin.cpuid, top, "cpuid");
	take_text(origin.job, top, "job");
	take_text(origin.step, top, "step");
	origin.date = date_in(part, top);
	for (size_t i = 0; i + 1 < sizeof(words) / sizeof(*words); i++)
		words[i] = (char *)json->text(
			json->element(json->member(top, "command"), i));
	origin_set_command(&origin, words);
	origin_check(&origin);
	return origin;
}

static void add_coverage(struct part *part, struct json_object *top)
{
	struct measures *measures = part->measures;
	double ns = fmax(number_in(part, top, "cpu_seconds") * 1e9, 0);
	struct coverage *coverage = &measures->coverage;

	coverage->modes = modes_in(top) ?: COVERAGE_USER;
	coverage->cpu_ns += ns;
	for (enum coverage_gap gap = 0; gap < NR_GAPS; gap++)
		coverage->missed_ns[gap] +=
			ns *
			fmax(number_in(part, top, coverage_gap_field(gap)), 0) /
			100;
	if (!*measures->left_out)
		take_text(measures->left_out, top, "left_out");
	coverage->left_out = measures->left_out;
}

/* Gives NULL for an event that was named twice. Benchmarks of one name are numbered. */
static struct measure *find_unused(struct part *part, const char *region,
				   const char *name, const char *unit)
{
	struct measures *measures = part->measures;
	struct measure *first = measures_get(measures, region, name, unit),
		       *measure;
	char *numbered;

	if (first->last_part != measures->ranks.count + 1) {
		first->last_part = measures->ranks.count + 1;
		first->nr_in_part = 1;
		return first;
	}
	if (!*region)
		return NULL;
	if (asprintf(&numbered, "%s #%u", region, ++first->nr_in_part) < 0)
		fatal("out of memory");
	measure = find_unused(part, numbered, name, unit);
	free(numbered);
	return measure;
}

/* The ranks' runs are taken to vary independently. */
static int add_item(struct part *part, const char *region,
		    struct json_object *item, bool is_metric)
{
	long double value = number_in(part, item, "value"),
		    stddev = number_in(part, item, "stddev");
	const char *name = text_in(item, "name");
	struct measure *measure;

	if (!*name)
		return fail("%s has a count without a name; save it again",
			    part->path);
	if (value < 0 && !is_metric)
		refuse_field(part, item, "value", "a count of 0 or more");
	measure = find_unused(part, region, name, text_in(item, "unit"));
	if (!measure)
		return 0;
	if (strcmp(measure->unit, text_in(item, "unit")))
		return fail(
			"%s has %s in '%s', and an earlier input in '%s'; merge only results of one kind",
			part->path, name, text_in(item, "unit"), measure->unit);
	measure->is_metric = is_metric;
	measure->coverage.modes = modes_in(item);
	measure->is_blind = measure->coverage.modes == COVERAGE_USER &&
			    !strchr(name, ':');
	measure->stats.runs = isnan(stddev) ? 1 : part->runs;
	measure->stats.mean += value;
	measure->stats.squares +=
		isnan(stddev) ? 0 : stddev * stddev * (part->runs - 1);
	measure->stats.status |= status_in(part, item) ?:
					 isnan(value) ?
					 PERFCTR_METRIC_NOT_COUNTED :
					 0;
	measure->self = measure->stats.mean;
	spread_add(&measure->ranks, value, part->rank);
	return part->error;
}

static int add_items(struct part *part, const char *region,
		     struct json_object *owner)
{
	int error = 0;

	for (int is_metric = 0; is_metric < 2; is_metric++) {
		struct json_object *items =
			json->member(owner, is_metric ? "metrics" : "events");

		for (size_t i = 0; !error && i < json->length(items); i++)
			error = add_item(part, region, json->element(items, i),
					 is_metric);
	}
	return error;
}

static int add_benchmark(struct part *part, struct json_object *benchmark)
{
	const char *name = text_in(benchmark, "name");

	return *name ? add_items(part, name, benchmark) :
		       fail("%s has a benchmark without a name; save it again",
			    part->path);
}

static int add_document(struct part *part, struct json_object *top)
{
	struct json_object *blocks = json->member(top, "benchmarks");
	struct measures *measures = part->measures;
	int error = 0, version = whole_number_in(part, top, "version", 0);
	struct origin origin;

	if (part->error)
		return part->error;
	if (version > RESULT_VERSION)
		return fail(
			"%s has format %d, and this perfctr reads up to %d; upgrade it",
			part->path, version, RESULT_VERSION);
	if (!version ||
	    !(blocks || (json->member(top, "elapsed") &&
			 json->length(json->member(top, "events")))))
		return fail(
			"%s holds no counts; save them with 'perfctr stat -o FILE.json'",
			part->path);
	origin = origin_in(part, top);
	part->rank = rank_of(&origin, part->rank);
	part->runs = whole_number_in(part, top, "runs", 1) ?: 1;
	measures->runs = part->runs;
	measures->kind = blocks ? MEASURES_OF_BENCH : MEASURES_OF_COUNTS;
	measures->exit_status =
		measures->exit_status ?:
			whole_number_in(part, top, "exit_status", 0);
	add_coverage(part, top);
	error = add_items(part, "", top);
	for (size_t i = 0; !error && i < json->length(blocks); i++)
		error = add_benchmark(part, json->element(blocks, i));
	if (ranks_add(&measures->ranks, &origin, part->rank,
		      fmax(number_in(part, top, "elapsed") * 1e9, 0)))
		fatal("out of memory");
	return error ?: part->error;
}

/* The tree of a file of little but brackets would take 300 times its size. */
static bool has_too_many_values(const char *text, size_t size)
{
	size_t objects = 0, others = 0;

	for (const char *end = text + size; text < end; text++) {
		objects += *text == '{' || *text == '[';
		others += *text == ',';
	}
	return objects > MAX_OBJECTS || others > MAX_VALUES;
}

static int add_text(struct part *part, const char *text, size_t size)
{
	size_t end, skip = text_skip_mark(text) - text;
	const char *why;
	struct json_object *top;
	int error;

	if (has_too_many_values(text, size))
		return fail(
			"%s has more than %d objects or %d values; save it without --per-thread, -I or --append",
			part->path, MAX_OBJECTS, MAX_VALUES);
	top = json->parse(text + skip, size - skip, &end, &why);
	if (!top)
		return fail("%s is not JSON, at byte %zu: %s; save it again",
			    part->path, skip + end, why);
	if (text_skip_spaces(text + skip + end) != text + size)
		error = fail(
			"%s holds more than one result, as from -I or --append; save one alone",
			part->path);
	else
		error = add_document(part, top);
	json->release(top);
	return error;
}

static int add_file(struct part *part)
{
	int error, fd = open(part->path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	char *text = NULL;

	if (fd < 0 || fstat(fd, &status)) {
		error = fail("cannot read %s: %m", part->path);
	} else if (status.st_size > INPUT_MAX_COUNTS_MB << 20) {
		error = fail(
			"%s has more than %d MB, which no file of counts has",
			part->path, INPUT_MAX_COUNTS_MB);
	} else {
		text = allocated(calloc(1, status.st_size + 1));
		error = read(fd, text, status.st_size) == status.st_size ?
				add_text(part, text, status.st_size) :
				fail("cannot read %s: %m", part->path);
	}
	free(text);
	close(fd);
	return error;
}

static void conclude(const struct measures *measures, struct measure *measure)
{
	unsigned int modes = measure->coverage.modes;

	measure->coverage = measures->coverage;
	measure->coverage.modes = modes ?: measures->coverage.modes;
	if (measure->ranks.count < measures->ranks.count)
		measure->stats.status |= PERFCTR_STATUS_PARTIAL;
	if (measure_adds_up(measure))
		return;
	measure->stats.mean /= measure->ranks.count;
	measure->stats.squares /= powl(measure->ranks.count, 2);
}

int measures_load_json(struct measures *measures, const struct inputs *inputs)
{
	json = json ?: plugin_calls("documents", "read JSON");
	for (unsigned int i = 0; i < inputs->count; i++) {
		int error =
			add_file(&(struct part){ .measures = measures,
						 .path = inputs->paths[i],
						 .rank = inputs->ranks[i] });

		if (error)
			return error;
	}
	for (unsigned int i = 0; i < measures->count; i++)
		conclude(measures, measures->all[i]);
	measures->is_incomplete = inputs_check_ranks(inputs, &measures->ranks);
	return 0;
}
