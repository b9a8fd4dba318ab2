// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Regions, as the scopes of PERFCTR_REGION(). An end then closes its own begin or
 * nothing, whatever generators, tasks and forks have done in between.
 */
#include "native.h"

#include <perfctr/regions.h>

struct region {
	PyObject ob_base;
	struct perfctr_site site;
	PyObject *name, *domain; /* the bytes that the site points to */
};

/* Like a file's name, so that one of those may name a region whatever it holds. */
static int to_bytes(PyObject *text, void *bytes)
{
	if (text && !PyUnicode_Check(text)) {
		PyErr_Format(PyExc_TypeError,
			     "a name must be a str, like \"solve\", not %s",
			     Py_TYPE(text)->tp_name);
		return 0;
	}
	return PyUnicode_FSConverter(text, bytes);
}

static const char *domain_of(PyObject *bytes)
{
	return bytes ? PyBytes_AS_STRING(bytes) : PERFCTR_DOMAIN;
}

static PyObject *region_new(PyTypeObject *type, PyObject *args, PyObject *named)
{
	static char *keywords[] = { "name", "domain", NULL };
	struct region *region = (struct region *)type->tp_alloc(type, 0);

	if (!region)
		return NULL;
	if (!PyArg_ParseTupleAndKeywords(args, named, "O&|$O&:region", keywords,
					 to_bytes, &region->name, to_bytes,
					 &region->domain)) {
		Py_DECREF(region);
		return NULL;
	}
	region->site.name = PyBytes_AS_STRING(region->name);
	region->site.domain = domain_of(region->domain);
	return &region->ob_base;
}

static void region_free(struct region *region)
{
	PyTypeObject *type = Py_TYPE(region);

	Py_XDECREF(region->name);
	Py_XDECREF(region->domain);
	type->tp_free(region);
	Py_DECREF(type);
}

static PyObject *region_enter(PyObject *self)
{
	Py_INCREF(Py_None);
	if (perfctr_regions_enabled())
		perfctr_region_enter_scope(&((struct region *)self)->site);
	return Py_None;
}

static PyObject *region_exit(PyObject *self)
{
	if (perfctr_regions_enabled())
		perfctr_region_leave_scope(&((struct region *)self)->site);
	Py_RETURN_NONE;
}

/* _call(function, args, named): a decorated function's call, and nothing else. */
static PyObject *region_call(struct region *region, PyObject *const *args,
			     Py_ssize_t nr_args)
{
	vectorcallfunc direct;
	PyObject *result;

	if (nr_args != 3 || !PyTuple_Check(args[1]) || !PyDict_Check(args[2]))
		return PyErr_Format(PyExc_TypeError,
				    "give a function, a tuple and a dict");
	direct = PyDict_GET_SIZE(args[2]) ? NULL :
					    PyVectorcall_Function(args[0]);
	if (perfctr_regions_enabled())
		perfctr_region_enter_scope(&region->site);
	if (direct)
		result = direct(args[0], &PyTuple_GET_ITEM(args[1], 0),
				PyTuple_GET_SIZE(args[1]), NULL);
	else
		result = PyObject_Call(args[0], args[1], args[2]);
	if (perfctr_regions_enabled())
		perfctr_region_leave_scope(&region->site);
	return result;
}

static PyMethodDef methods[] = { { "_call", AS_METHOD(region_call),
				   METH_FASTCALL, NULL },
				 { NULL } };

static PyType_Spec spec = {
	.name = "perfctr._native.Region",
	.basicsize = sizeof(struct region),
	.flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
	.slots = (PyType_Slot[]){ { Py_tp_new, region_new },
				  { Py_tp_dealloc, region_free },
				  { Py_tp_methods, methods },
				  { 0 } },
};

static PyObject *enabled(PyObject *module, PyObject *nothing)
{
	return PyBool_FromLong(perfctr_regions_enabled());
}

static PyObject *mark(PyObject *module, PyObject *args, PyObject *named)
{
	static char *keywords[] = { "name", "domain", NULL };
	PyObject *name, *domain = NULL;

	if (!PyArg_ParseTupleAndKeywords(args, named, "O&|$O&:mark", keywords,
					 to_bytes, &name, to_bytes, &domain))
		return NULL;
	if (perfctr_regions_enabled())
		perfctr_region_put_marker(domain_of(domain),
					  PyBytes_AS_STRING(name));
	Py_DECREF(name);
	Py_XDECREF(domain);
	Py_RETURN_NONE;
}

static PyObject *counter(PyObject *module, PyObject *args, PyObject *named)
{
	static char *keywords[] = { "name", "value", "domain", NULL };
	PyObject *name, *domain = NULL;
	double value;

	if (!PyArg_ParseTupleAndKeywords(args, named, "O&d|$O&:counter",
					 keywords, to_bytes, &name, &value,
					 to_bytes, &domain))
		return NULL;
	if (perfctr_regions_enabled())
		perfctr_region_put_counter(domain_of(domain),
					   PyBytes_AS_STRING(name), value);
	Py_DECREF(name);
	Py_XDECREF(domain);
	Py_RETURN_NONE;
}

/* What is no float, and no integer of 64 bits, is kept as its str(). */
static int put_argument(const char *domain, const char *key, PyObject *value)
{
	PyObject *text, *bytes;
	int overflows, converted;

	if (PyFloat_Check(value)) {
		perfctr_region_put_real(domain, key, PyFloat_AS_DOUBLE(value));
		return 0;
	}
	if (PyLong_Check(value)) {
		long long number =
			PyLong_AsLongLongAndOverflow(value, &overflows);

		if (!overflows) {
			perfctr_region_put_int(domain, key, number);
			return 0;
		}
	}
	text = PyObject_Str(value);
	converted = text && PyUnicode_FSConverter(text, &bytes);
	Py_XDECREF(text);
	if (!converted)
		return -1;
	perfctr_region_put_text(domain, key, PyBytes_AS_STRING(bytes));
	Py_DECREF(bytes);
	return 0;
}

static PyObject *argument(PyObject *module, PyObject *args, PyObject *named)
{
	static char *keywords[] = { "key", "value", "domain", NULL };
	PyObject *key, *value, *domain = NULL;
	int failed;

	if (!PyArg_ParseTupleAndKeywords(args, named, "O&O|$O&:argument",
					 keywords, to_bytes, &key, &value,
					 to_bytes, &domain))
		return NULL;
	failed = perfctr_regions_enabled() &&
		 put_argument(domain_of(domain), PyBytes_AS_STRING(key), value);
	Py_DECREF(key);
	Py_XDECREF(domain);
	if (failed)
		return NULL;
	Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
	{ "enabled", enabled, METH_NOARGS,
	  "enabled()\n--\n\nFalse once it is known that no region is recorded." },
	{ "mark", AS_METHOD(mark), METH_VARARGS | METH_KEYWORDS,
	  "mark(name, *, domain='default')\n--\n\n"
	  "Note an instant on this thread." },
	{ "counter", AS_METHOD(counter), METH_VARARGS | METH_KEYWORDS,
	  "counter(name, value, *, domain='default')\n--\n\n"
	  "Note a new value of one of the program's own counters." },
	{ "argument", AS_METHOD(argument), METH_VARARGS | METH_KEYWORDS,
	  "argument(key, value, *, domain='default')\n--\n\n"
	  "Give the innermost open region an argument." },
	{ NULL }
};

int region_add_all(PyObject *module)
{
	return block_add_type(module, &spec, region_enter, region_exit) ?:
		       PyModule_AddFunctions(module, functions);
}
