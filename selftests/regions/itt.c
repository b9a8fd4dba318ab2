// SPDX-License-Identifier: LGPL-2.1-or-later
/* Scenes of a program that knows ITT alone. */
#include <dlfcn.h>
#include <stdio.h>

#include "itt_static.h"
#include "scene.h"

enum {
	U64 = 1,
	S16 = 6,
	FLOAT,
	DOUBLE
};
enum {
	GLOBAL = 1,
	PROCESS,
	THREAD
};
enum {
	DEPENDENT_ON = 1,
	CONTINUED_BY = 6
};

static void *app, *early, *items;

#define BEGIN(name) ITT(task_begin, app, NO_ID, NO_ID, STRING(name))
#define END() ITT(task_end, app)

static void load(void)
{
	app = ITT_GET(domain_create, "app");
	early = STRING("early");
	items = ITT_GET(counter_create_typed, "items", "app", U64);
	MUST(__itt_init_ittlib(NULL, -1));
}

static void task(const char *name)
{
	BEGIN(name);
	END();
}

static void submit(const char *name, void *clock, uint64_t from, uint64_t to)
{
	ITT(task_begin_ex, app, clock, from, NO_ID, NO_ID, STRING(name));
	ITT(task_end_ex, app, clock, to);
}

SCENE(tasks)
{
	void *late;

	load();
	late = ITT_GET(domain_create, "late");
	MUST(late == ITT_GET(domain_create, "late"));
	REPEAT(number) {
		ITT(task_begin, app, NO_ID, NO_ID, early);
		ITT(task_begin, late, NO_ID, NO_ID, early);
		ITT(task_begin_fn, app, NO_ID, NO_ID, in_threads);
		REPEAT(3)
			END();
	}
}

SCENE(copies)
{
	load();
	ITT(task_begin, app, NO_ID, NO_ID, early);
	ITT(counter_inc, items);
	END();
	REPEAT(2) {
		void *plugin = dlopen("itt_plugin.so", RTLD_NOW);

		MUST(plugin);
		((void (*)(void))dlsym(plugin, "plugin_run"))();
		dlclose(plugin);
	}
	ITT(counter_inc, items);
}

static void *end_elsewhere(void *unused)
{
	ITT(thread_set_name, "a worker with a long name");
	ITT(task_end_overlapped, app, ID(3));
	task("work");
	return unused;
}

SCENE(nameless)
{
	load();
	ITT(region_begin, app, ID(1), NO_ID, NULL);
	task("");
	ITT(region_end, app, ID(1));
}

SCENE(spans)
{
	int event;

	load();
	ITT(region_begin, app, ID(1), NO_ID, STRING("phase"));
	ITT(task_begin_overlapped, app, ID(1), NO_ID, STRING("first"));
	loop_instructions(1000);
	ITT(task_begin_overlapped, app, ID(2), NO_ID, STRING("second"));
	loop_instructions(20000);
	ITT(task_end_overlapped, app, ID(1));
	loop_instructions(300000);
	ITT(task_end_overlapped, app, ID(2));
	ITT(task_begin_overlapped, app, ID(3), NO_ID, STRING("handed over"));
	in_threads(1, end_elsewhere);
	ITT(region_end, app, ID(1));
	ITT(frame_end_v3, app, NULL);
	ITT(frame_begin_v3, app, NULL);
	ITT(frame_begin_v3, app, NULL);
	ITT(frame_end_v3, app, NULL);
	event = ITT_GET(event_create, "old style", 3);
	ITT(event_start, event);
	ITT(event_end, event);
}

static void read_millisecond_clock(uint64_t *info, void *base)
{
	info[0] = 1000;
	info[1] = *(uint64_t *)base;
}

SCENE(times)
{
	uint64_t base = 500, now;
	void *clock;

	load();
	now = ITT_GET(get_timestamp);
	printf("%lu\n", now);
	BEGIN("live");
	submit("past", NULL, now - 9000, now - 2000);
	submit("future", NULL, now, now + 3600000000000);
	END();
	ITT(frame_submit_v3, app, NULL, now - 500, now - 100);
	clock = ITT_GET(clock_domain_create, read_millisecond_clock, &base);
	submit("scaled", clock, 100500, 100503);
	base = 100500;
	ITT(clock_domain_reset);
	submit("reset", clock, 100500, 100504);
}

SCENE(values)
{
	void *level;

	load();
	BEGIN("work");
	ITT(metadata_add, app, NO_ID, STRING("big"), U64, 1,
	    &(uint64_t){ UINT64_MAX });
	ITT(metadata_add, app, NO_ID, STRING("list"), S16, 3,
	    (int16_t[]){ -1, 2, 3 });
	ITT(metadata_add, app, NO_ID, STRING("half"), FLOAT, 1,
	    &(float){ 0.5 });
	ITT(metadata_str_add, app, NO_ID, STRING("cut"), "abcdef", 3);
	ITT(formatted_metadata_add, app, STRING("%d of %s"), 2, "three");
	ITT(task_begin_overlapped, app, ID(9), NO_ID, STRING("aside"));
	ITT(metadata_str_add, app, ID(9), STRING("for"), "aside", -1);
	ITT(task_end_overlapped, app, ID(9));
	END();
	ITT(metadata_str_add_with_scope, app, PROCESS, STRING("build"), "debug",
	    -1);
	ITT(marker, app, NO_ID, STRING("everywhere"), GLOBAL);
	ITT(marker, app, NO_ID, STRING("here"), THREAD);
	ITT(counter_set_value, items, &(uint64_t){ 10 });
	ITT(counter_inc, items);
	ITT(counter_dec_delta, items, 4);
	level = ITT_GET(counter_create_typed, "level", "app", DOUBLE);
	ITT(counter_set_value, level, &(double){ -2.5 });
	REPEAT(2)
		ITT(counter_inc_delta_v3, app, STRING("named"), 5);
}

SCENE(relations)
{
	load();
	ITT(task_group, app, ID(7), NO_ID, STRING("group"));
	ITT(task_begin, app, ID(1), ID(7), STRING("produce"));
	ITT(relation_add_to_current, app, CONTINUED_BY, ID(3));
	END();
	ITT(task_begin, app, ID(2), NO_ID, STRING("consume"));
	END();
	ITT(relation_add, app, ID(2), DEPENDENT_ON, ID(1));
	ITT(task_begin, app, ID(3), NO_ID, STRING("finish"));
	END();
}

SCENE(tracks)
{
	load();
	BEGIN("submit");
	ITT(set_track,
	    ITT_GET(track_create, ITT_GET(track_group_create, STRING("GPU"), 0),
		    STRING("queue"), 0));
	submit("kernel", NULL, 1000, 4000);
	ITT(set_track, NULL);
	END();
}

static void *be_ignored(void *unused)
{
	ITT(thread_ignore);
	task("ignored");
	return unused;
}

SCENE(control)
{
	load();
	BEGIN("across");
	task("seen");
	ITT(pause);
	REPEAT(number)
		task("seen");
	BEGIN("begun in the pause");
	ITT(resume);
	END();
	task("seen");
	ITT(pause);
	END();
	ITT(resume);
	in_threads(1, be_ignored);
	ITT(detach);
	ITT(resume);
	task("after detach");
}

SCENE(fork_in_pause)
{
	pid_t child;

	load();
	ITT(pause);
	child = fork();
	if (child)
		MUST(!exit_status(child));
	task("unseen");
	ITT(resume);
	task("seen");
}

SCENE(heap)
{
	void *pool, *first = (void *)0x1000, *second = (void *)0x2000;

	load();
	pool = ITT_GET(heap_function_create, "pool", "app");
	BEGIN("work");
	ITT(heap_allocate_end, pool, &first, 100, 0);
	ITT(heap_reallocate_begin, pool, first, 250, 0);
	ITT(heap_reallocate_end, pool, first, &second, 250, 0);
	ITT(heap_allocate_end, pool, &first, 30, 0);
	ITT(heap_free_begin, pool, second);
	END();
}

SCENE(nonsense)
{
	load();
	ITT(sync_acquired, &app);
	ITT(id_create, app, ID(1));
	MUST(!ITT_GET(stack_caller_create));
	END();
	ITT(task_end_overlapped, app, ID(5));
	ITT(event_end, -1);
	ITT(counter_inc, NULL);
	ITT(metadata_add, app, NO_ID, NULL, 99, 1, &app);
	ITT(heap_free_begin, NULL, &app);
	ITT(task_begin, app, NO_ID, NO_ID, NULL);
	END();
	task("still works");
}

/* A reader must remember each of these, and none is ever answered. */
SCENE(loose_ends)
{
	load();
	REPEAT(number) {
		ITT(task_begin_overlapped, app, ID(turn + 2), ID(1), early);
		ITT(relation_add, app, ID(1), DEPENDENT_ON, ID(1));
	}
}

SCENE(known)
{
	void *outer, *inner;

	load();
	outer = STRING("30000 10000");
	inner = STRING("20000 20000");
	REPEAT(number) {
		ITT(task_begin, app, NO_ID, NO_ID, outer);
		loop_instructions(10000);
		ITT(task_begin, app, NO_ID, NO_ID, inner);
		loop_instructions(20000);
		END();
		END();
	}
}
