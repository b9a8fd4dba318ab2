/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * perfctr._native holds what must run between a block and its readings, where
 * each line of Python would add hundreds of instructions to the count.
 */
#ifndef PERFCTR_PYTHON_NATIVE_H
#define PERFCTR_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>

/* Python's tables hold every kind of function as one type. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* perfctr.Error */
extern PyObject *error_type;

typedef PyObject *block_fn(PyObject *self);

/* These add to @module, and return 0, or -1 with an exception. */
int block_add_type(PyObject *module, PyType_Spec *spec, block_fn *enter,
		   block_fn *leave);
int region_add_all(PyObject *module);
int set_add_type(PyObject *module);

#endif
