// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * __enter__ and __exit__ for a block that is measured. The interpreter frees one
 * bound method and calls another inside the block, which costs far less with this
 * type than with its own: these are not collected, and check nothing when bound.
 */
#include "native.h"

#include <stddef.h>

struct method {
	PyObject ob_base;
	vectorcallfunc call;
	block_fn *function;
	/* The object that it is bound to, or else the class that it is part of. */
	PyObject *owner;
};

static PyTypeObject method_type;
/* The last one to be freed, which keeps the allocator out of the block. */
static struct method *spare;

static PyObject *call_bound(PyObject *callable, PyObject *const *args,
			    size_t nr_args, PyObject *names)
{
	struct method *method = (struct method *)callable;

	return method->function(method->owner);
}

static bool applies_to(const struct method *method, PyObject *object)
{
	PyTypeObject *type = (PyTypeObject *)method->owner;

	if (object && PyObject_TypeCheck(object, type))
		return true;
	PyErr_Format(PyExc_TypeError, "this method needs a %s", type->tp_name);
	return false;
}

/* As contextlib.ExitStack calls it. */
static PyObject *call_unbound(PyObject *callable, PyObject *const *args,
			      size_t nr_args, PyObject *names)
{
	struct method *method = (struct method *)callable;
	PyObject *object = PyVectorcall_NARGS(nr_args) ? args[0] : NULL;

	return applies_to(method, object) ? method->function(object) : NULL;
}

static PyObject *method_new(vectorcallfunc call, block_fn *function,
			    PyObject *owner)
{
	struct method *method = spare ?: PyObject_Malloc(sizeof(*method));

	if (!method)
		return PyErr_NoMemory();
	spare = NULL;
	PyObject_Init(&method->ob_base, &method_type);
	Py_INCREF(owner);
	method->call = call;
	method->function = function;
	method->owner = owner;
	return &method->ob_base;
}

static PyObject *method_bind(PyObject *self, PyObject *object, PyObject *type)
{
	struct method *method = (struct method *)self;

	if (!object || method->call == call_bound) {
		Py_INCREF(self);
		return self;
	}
	if (!applies_to(method, object))
		return NULL;
	return method_new(call_bound, method->function, object);
}

static void method_free(PyObject *self)
{
	Py_DECREF(((struct method *)self)->owner);
	if (spare)
		PyObject_Free(self);
	else
		spare = (struct method *)self;
}

static PyTypeObject method_type = {
	.ob_base = { PyObject_HEAD_INIT(NULL) 0 },
	.tp_name = "perfctr._native.BlockMethod",
	.tp_basicsize = sizeof(struct method),
	.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
	.tp_vectorcall_offset = offsetof(struct method, call),
	.tp_call = PyVectorcall_Call,
	.tp_descr_get = method_bind,
	.tp_dealloc = method_free,
};

static int add_method(PyObject *type, const char *name, block_fn *function)
{
	PyObject *method = method_new(call_unbound, function, type);
	int result = method ? PyObject_SetAttrString(type, name, method) : -1;

	Py_XDECREF(method);
	return result;
}

int block_add_type(PyObject *module, PyType_Spec *spec, block_fn *enter,
		   block_fn *leave)
{
	PyObject *type = PyType_FromSpec(spec);
	bool failed = !type || PyType_Ready(&method_type) ||
		      add_method(type, "__enter__", enter) ||
		      add_method(type, "__exit__", leave) ||
		      PyModule_AddType(module, (PyTypeObject *)type);

	Py_XDECREF(type);
	return failed ? -1 : 0;
}
