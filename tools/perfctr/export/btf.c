// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Best Trace Format 2.1.3. A thread is a BTF task on a core of its own, and our
 * tasks are its runnables. Lines must be in order of time, and a program may
 * give any time at any moment, so they go through sort(1), which can use disk.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/perfctr.h>
#include <signal.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "export.h"

/* The time and then the order, in hex, in front of each line. */
#define KEY "%016" PRIx64 " %016" PRIx64
#define KEY_LENGTH 33

struct entity {
	uint64_t instances;
	char name[];
};

static FILE *to_sort, *from_sort;
static pid_t sort_pid;
static uint64_t nr_lines;

static int start(struct export *export)
{
	char *const command[] = { "sort", "-S", "64M", NULL };
	posix_spawn_file_actions_t actions;
	int in[2], out[2], error;

	(void)export;
	if (setenv("LC_ALL", "C", 1) || pipe2(in, O_CLOEXEC) ||
	    pipe2(out, O_CLOEXEC))
		return fail("cannot run sort: %m");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
	error = posix_spawnp(&sort_pid, command[0], &actions, NULL, command,
			     environ);
	posix_spawn_file_actions_destroy(&actions);
	close(in[0]);
	close(out[1]);
	to_sort = fdopen(in[1], "w");
	from_sort = fdopen(out[0], "r");
	if (error || !to_sort || !from_sort)
		return fail("cannot run sort, which BTF needs: %s",
			    strerror(error ?: errno));
	__fsetlocking(to_sort, FSETLOCKING_BYCALLER);
	signal(SIGPIPE, SIG_IGN);
	return 0;
}

static int sort_failed(void)
{
	progress_clear();
	return fail("sort failed; point TMPDIR at a directory with more room");
}

/* BTF has no quoting: a comma becomes a semicolon, and a control character ?. */
static char *btf_text(const char *text)
{
	char *result = printable(text);

	for (char *comma = result; (comma = strchr(comma, ','));)
		*comma = ';';
	return result;
}

static struct entity *entity_of(struct trace_name *name)
{
	struct entity *entity = name->data;
	char *domain, *text;

	if (entity)
		return entity;
	domain = btf_text(name->domain);
	text = btf_text(name->text);
	entity = name_data(name,
			   sizeof(*entity) + strlen(domain) + strlen(text) + 2);
	stpcpy(stpcpy(stpcpy(entity->name, domain), "."), text);
	free(domain);
	free(text);
	return entity;
}

static void open_line(uint64_t ns, uint64_t order,
		      const struct trace_item *item, const char *type,
		      uint64_t instance, const char *event)
{
	fprintf(to_sort, KEY ",Thread_%u,0,%s,%s,%" PRIu64 ",%s", ns, order,
		item->at.track->tid, type, entity_of(item->at.name)->name,
		instance, event);
	nr_lines++;
}

static int print_item(struct export *export, const struct trace_item *item)
{
	uint64_t ns = item->at.ns, order = item->begin_order, instance;

	(void)export;
	if (item->kind == TRACE_ITEM_RELATION)
		return 0;
	if (item->kind == TRACE_ITEM_COUNTER) {
		open_line(ns, order, item, "SIG", 0, "write,");
		print_value(to_sort, &item->value, NULL);
	} else {
		instance = entity_of(item->at.name)->instances++;
		if (item->kind == TRACE_ITEM_MARKER) {
			open_line(ns, order, item, "STI", instance, "trigger");
		} else {
			open_line(ns, order, item, "R", instance, "start\n");
			open_line(item->end, item->end_order, item, "R",
				  instance,
				  item->open ? "terminate,open" : "terminate");
		}
	}
	fputc('\n', to_sort);
	return ferror(to_sort) ? sort_failed() : 0;
}

static void print_threads(struct export *export, uint64_t ns, const char *event)
{
	for (const struct trace_track *track = export->trace->tracks; track;
	     track = track->next) {
		char *name = btf_text(track->name);

		fprintf(export->out,
			"%" PRIu64 ",Core_%u,0,T,Thread_%u,0,%s,%s\n", ns,
			track->index, track->tid, event, name);
		free(name);
	}
}

static int finish(struct export *export)
{
	uint64_t first = export->trace->first_ns, done = 0;
	char date[32], *line = NULL;
	time_t now = time(NULL);
	size_t size;
	int status;

	fclose(to_sort);
	signal(SIGPIPE, SIG_DFL);
	strftime(date, sizeof(date), "%FT%TZ", gmtime(&now));
	fputs("#version 2.1.3\n#creator perfctr " PERFCTR_VERSION ". ",
	      export->out);
	quote_terminal(export->out,
		       coverage_describe(&export->trace->coverage).text);
	fprintf(export->out, "\n#creationDate %s\n#timeScale ns\n", date);
	print_threads(export, 0, "start");
	progress_start("Sorting", nr_lines);
	while (getline(&line, &size, from_sort) > KEY_LENGTH) {
		fprintf(export->out, "%" PRIu64 "%s",
			(uint64_t)strtoull(line, NULL, 16) - first,
			line + KEY_LENGTH);
		if (!(++done % 1024))
			progress_update(done);
	}
	progress_clear();
	free(line);
	fclose(from_sort);
	print_threads(export, export->trace->last_ns - first, "terminate");
	if (waitpid(sort_pid, &status, 0) < 0 || status || done != nr_lines)
		return sort_failed();
	return 0;
}

const struct export_format btf_format = { .start = start,
					  .item = print_item,
					  .finish = finish };
