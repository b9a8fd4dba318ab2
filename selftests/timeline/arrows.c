// SPDX-License-Identifier: LGPL-2.1-or-later
/* Relations between all that can have one, and tasks that begin or end together. */
#include <pthread.h>

#include "selftests/regions/itt_static.h"
#include "selftests/regions/scene.h"

enum {
	DEPENDENT_ON = 1,
	GLOBAL = 1
};

static void *app;

static void *be_a_child(void *unused)
{
	ITT(task_begin, app, NO_ID, ID(1), STRING("child"));
	ITT(task_end, app);
	return unused;
}

SCENE(threads)
{
	pthread_t thread;

	app = ITT_GET(domain_create, "app");
	MUST(__itt_init_ittlib(NULL, -1));
	ITT(task_begin, app, ID(1), NO_ID, STRING("parent"));
	MUST(!pthread_create(&thread, NULL, be_a_child, NULL));
	pthread_join(thread, NULL);
	ITT(task_begin_overlapped, app, ID(2), ID(1), STRING("span"));
	ITT(task_begin_overlapped, app, ID(3), ID(2), STRING("other span"));
	ITT(task_end_overlapped, app, ID(2));
	ITT(marker, app, ID(4), STRING("mark"), GLOBAL);
	ITT(task_end, app);
	ITT(task_end_overlapped, app, ID(3));
	ITT(relation_add, app, ID(4), DEPENDENT_ON, ID(1));
}

#define BEGIN(ns, id, parent, name) \
	ITT(task_begin_ex, app, NULL, ns, id, parent, STRING(name))
#define END(ns) ITT(task_end_ex, app, NULL, ns)

SCENE(ties)
{
	app = ITT_GET(domain_create, "app");
	MUST(__itt_init_ittlib(NULL, -1));
	BEGIN(1000, ID(1), NO_ID, "outer");
	BEGIN(1000, ID(2), ID(1), "middle");
	BEGIN(1000, ID(3), NO_ID, "inner");
	END(2000);
	END(3000);
	BEGIN(3000, NO_ID, ID(2), "second");
	BEGIN(3500, NO_ID, ID(3), "empty");
	END(3500);
	END(4000);
	END(4000);
	BEGIN(4000, NO_ID, ID(1), "next");
	END(5000);
}
