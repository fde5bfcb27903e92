/* weft._core: the calls into Weft. It trusts the package's Python to check arrays, and takes their
 * addresses as integers. python/weft/_core.pyi has the signatures. */
#ifndef WEFT_PYTHON_CORE_H
#define WEFT_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <weft/weft.h>

#include <stdlib.h>

/* Runs a call into Weft while other Python threads go on. */
#define WITHOUT_GIL(...)                                  \
    do {                                                  \
        PyThreadState *const saved = PyEval_SaveThread(); \
        __VA_ARGS__;                                      \
        PyEval_RestoreThread(saved);                      \
    } while (0)

/* Gives None for WEFT_OK. Otherwise raises the status's exception, and gives NULL. */
PyObject *outcome(weft_status status);

/* Converters for "O&". */
int to_address(PyObject *integer, void *pointer);
int to_queue(PyObject *capsule, void *queue);

/* Appends `item` and gives up the reference to it. If either is NULL, the list becomes NULL. */
void append(PyObject **list, PyObject *item);

extern PyMethodDef solver_functions[], kernel_functions[], dlpack_functions[];

#endif
