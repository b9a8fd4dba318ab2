// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A set that is open for the length of a "with" block, so that it counts the
 * thread that runs the block, and keeps its last counts afterwards.
 */
#include "native.h"

#include <perfctr/events.h>

struct set {
	PyObject ob_base;
	struct perfctr_event_list *events;
	struct perfctr_set_options options;
	struct perfctr_set *open; /* NULL outside the block */
	pid_t opener;
	bool has_counts;
	struct perfctr_set_state state;
};

static PyObject *raise_error(int error)
{
	PyObject *args = Py_BuildValue(
		"iN", error,
		PyUnicode_DecodeFSDefault(perfctr_error_message()));

	if (args)
		PyErr_SetObject(error_type, args);
	Py_XDECREF(args);
	return NULL;
}

static PyObject *refuse(int error, const char *message)
{
	perfctr_error_set(error, "%s", message);
	return raise_error(error);
}

/* For the calls that return a negative errno, and leave no message. */
static PyObject *none_unless(int error)
{
	if (!error)
		Py_RETURN_NONE;
	perfctr_error_set(-error, "cannot read the counters: %s",
			  strerror(-error));
	return raise_error(-error);
}

static int set_init(struct set *set, PyObject *args, PyObject *named)
{
	struct perfctr_event_list *events;
	int process, multiplex;
	const char *names;

	if (!PyArg_ParseTuple(args, "spp", &names, &process, &multiplex))
		return -1;
	if (set->events) {
		refuse(EALREADY, "this count has its events; make a new one");
		return -1;
	}
	events = perfctr_event_list_parse(names);
	if (!events) {
		raise_error(errno);
		return -1;
	}
	set->events = events;
	set->options = (struct perfctr_set_options){
		.size = sizeof(set->options),
		.target = process ? PERFCTR_TARGET_PROCESS :
				    PERFCTR_TARGET_THREAD,
		.flags = multiplex ? PERFCTR_SET_MULTIPLEX : 0,
	};
	return 0;
}

static void set_close(struct set *set)
{
	perfctr_set_close(set->open);
	set->open = NULL;
}

static void set_free(struct set *set)
{
	PyTypeObject *type = Py_TYPE(set);

	set_close(set);
	perfctr_event_list_free(set->events);
	type->tp_free(set);
	Py_DECREF(type);
}

static PyObject *set_enter(PyObject *self)
{
	struct set *set = (struct set *)self;
	int error;

	if (!set->events)
		return refuse(EINVAL,
			      "this count has no events; call its __init__()");
	if (set->open && set->opener == getpid())
		return refuse(
			EBUSY,
			"this count is in use; give each thread and each nested block its own");
	set_close(set);
	set->has_counts = false;
	set->opener = getpid();
	set->open = perfctr_event_list_open(set->events, &set->options);
	if (!set->open)
		return raise_error(errno);
	error = perfctr_set_reset(set->open);
	if (error) {
		set_close(set);
		return none_unless(error);
	}
	Py_INCREF(self);
	return self;
}

static PyObject *set_exit(PyObject *self)
{
	struct set *set = (struct set *)self;
	int error;

	if (!set->open)
		Py_RETURN_NONE;
	error = perfctr_set_pause(set->open);
	/* In a forked child, the set still counts the parent. */
	if (set->opener != getpid()) {
		set_close(set);
		Py_RETURN_NONE;
	}
	error = error ?: perfctr_set_state(set->open, 0, &set->state);
	set->has_counts = !error;
	set_close(set);
	return none_unless(error);
}

static PyObject *switch_set(struct set *set, int (*call)(struct perfctr_set *))
{
	if (!set->open)
		return refuse(
			EBADF,
			"this count is not running; pause and resume it inside its 'with' block");
	return none_unless(call(set->open));
}

static PyObject *set_pause(struct set *set, PyObject *nothing)
{
	return switch_set(set, perfctr_set_pause);
}

static PyObject *set_resume(struct set *set, PyObject *nothing)
{
	return switch_set(set, perfctr_set_resume);
}

static PyObject *reading_of(const struct set *set, unsigned int event)
{
	const struct perfctr_count *count = &set->state.counts[event];
	const char *status = perfctr_status_name(count->status);
	uint64_t value = perfctr_count_estimate(count);

	/* The probe is work of its own, which must stay out of a running count. */
	if (!value && !set->open &&
	    perfctr_event_is_dead(perfctr_event_list_events(set->events) +
				  event))
		value = PERFCTR_NO_VALUE;
	if (value != PERFCTR_NO_VALUE)
		return Py_BuildValue("Ks", (unsigned long long)value, status);
	return Py_BuildValue(
		"Os", Py_None,
		count->status & PERFCTR_STATUS_LOST ? status : "not counted");
}

static PyObject *set_readings(struct set *set, PyObject *nothing)
{
	PyObject *readings;
	int error;

	if (!set->has_counts && set->opener && set->opener != getpid())
		return refuse(
			ECHILD,
			"this count began before a fork, and is the parent's; begin another in the child");
	if (!set->has_counts && !set->open)
		return refuse(
			ENODATA,
			"nothing has been counted; use 'with perfctr.count(...) as counts:'");
	error = set->open ? perfctr_set_state(set->open, 0, &set->state) : 0;
	if (error)
		return none_unless(error);
	readings = PyDict_New();
	for (unsigned int i = 0; readings && i < set->state.nr_events; i++) {
		const char *name = perfctr_event_list_names(set->events)[i];
		PyObject *reading = reading_of(set, i);

		if (!reading || PyDict_SetItemString(readings, name, reading))
			Py_CLEAR(readings);
		Py_XDECREF(reading);
	}
	return readings;
}

static PyMethodDef methods[] = {
	{ "pause", AS_METHOD(set_pause), METH_NOARGS,
	  "pause($self)\n--\n\nLeave out what happens until resume()." },
	{ "resume", AS_METHOD(set_resume), METH_NOARGS,
	  "resume($self)\n--\n\nGo on from the counts at pause()." },
	{ "_readings", AS_METHOD(set_readings), METH_NOARGS, NULL },
	{ NULL }
};

static PyType_Spec spec = {
	.name = "perfctr._native.Set",
	.basicsize = sizeof(struct set),
	.flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
	.slots = (PyType_Slot[]){ { Py_tp_new, PyType_GenericNew },
				  { Py_tp_init, set_init },
				  { Py_tp_dealloc, set_free },
				  { Py_tp_methods, methods },
				  { 0 } },
};

int set_add_type(PyObject *module)
{
	return block_add_type(module, &spec, set_enter, set_exit);
}
