// SPDX-License-Identifier: LGPL-2.1-or-later
#include "native.h"

#include <perfctr/sampling.h>

PyObject *error_type;

static PyObject *pause_measuring(PyObject *module, PyObject *nothing)
{
	perfctr_sampling_pause();
	Py_RETURN_NONE;
}

static PyObject *resume_measuring(PyObject *module, PyObject *nothing)
{
	perfctr_sampling_resume();
	Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
	{ "pause", pause_measuring, METH_NOARGS,
	  "pause()\n--\n\nPause an enclosing perfctr record, stat or compare." },
	{ "resume", resume_measuring, METH_NOARGS,
	  "resume()\n--\n\nUndo pause(), or a paused start." },
	{ NULL }
};

static struct PyModuleDef definition = {
	PyModuleDef_HEAD_INIT,
	.m_name = "perfctr._native",
	.m_size = -1,
	.m_methods = functions,
};

PyMODINIT_FUNC PyInit__native(void)
{
	PyObject *module = PyModule_Create(&definition);

	if (!module)
		return NULL;
	error_type = PyErr_NewExceptionWithDoc(
		"perfctr.Error",
		"A failure; strerror has its cause and remedy.", PyExc_OSError,
		NULL);
	if (!error_type ||
	    PyModule_AddType(module, (PyTypeObject *)error_type) ||
	    region_add_all(module) || set_add_type(module))
		Py_CLEAR(module);
	return module;
}
