/* Loading a compiled module, and launching its kernels. */
#include "core.h"

#include "../weft/export.h"

#include <dlfcn.h>

enum { MAX_PARAMETERS = 20 };

/* A host array, which gets a copy on the device for the time of one launch. */
typedef struct {
    void *address;
    Py_ssize_t bytes;
    int written;
} host_array;

static PyObject *describe_kernel(const weft_python_kernel *kernel) {
    static const char *const roles[] = {"value", "pointer", "result"};
    const weft_kernel *record = kernel->record();
    PyObject *parameters = PyList_New(0);
    const weft_python_type *type = kernel->types;
    for (const weft_parameter *p = record->parameters; parameters && p->name; ++p, ++type)
        append(&parameters,
               Py_BuildValue("sssCnnN", p->name, type->spelling, roles[p->role], type->kind,
                             p->role == WEFT_ROLE_VALUE ? p->size : p->pointee_size, p->offset,
                             PyBool_FromLong(type->read_only)));
    return Py_BuildValue("sNnN", record->item.name, PyLong_FromVoidPtr((void *)kernel),
                         record->argument_bytes, parameters);
}

/* The library is never unloaded, since devices keep its compiled kernels. */
static PyObject *load_kernels(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const weft_python_kernel *const *last = library ? dlsym(library, "weft_python_kernels") : NULL;
    if (!last)
        return outcome(weft_fail(WEFT_COMPILE_ERROR, "%s", dlerror()));
    PyObject *list = PyList_New(0);
    for (const weft_python_kernel *kernel = *last; list && kernel; kernel = kernel->previous)
        append(&list, describe_kernel(kernel));
    return list;
}

static weft_status run(weft_queue *queue, const weft_python_kernel *kernel,
                       const weft_domain *domain, const void *block, const host_array *arrays,
                       int count) {
    if (!count) {
        const weft_status launched = kernel->launch(queue, domain, block);
        const weft_status waited = weft_wait(queue);
        return launched ? launched : waited;
    }
    WEFT_TRY(weft_map(queue, arrays->address, arrays->bytes));
    weft_status status = run(queue, kernel, domain, block, arrays + 1, count - 1);
    if (!status && arrays->written)
        status = weft_update_host(queue, arrays->address, arrays->bytes);
    weft_unmap(queue, arrays->address);
    return status;
}

static PyObject *launch(PyObject *Py_UNUSED(module), PyObject *arguments) {
    weft_queue *queue;
    const weft_python_kernel *kernel;
    weft_domain d = {0};
    const char *packed;
    Py_ssize_t bytes;
    PyObject *list;
    if (!PyArg_ParseTuple(arguments, "O&O&((lll)(lll)iind)y#O!", to_queue, &queue, to_address,
                          &kernel, &d.begin[0], &d.begin[1], &d.begin[2], &d.end[0], &d.end[1],
                          &d.end[2], &d.rank, &d.team_size, &d.scratch_bytes, &d.cost, &packed,
                          &bytes, &PyList_Type, &list))
        return NULL;
    host_array arrays[MAX_PARAMETERS];
    int count = 0;
    for (; count < PyList_Size(list) && count < MAX_PARAMETERS; ++count)
        if (!PyArg_ParseTuple(PyList_GetItem(list, count), "O&np", to_address,
                              &arrays[count].address, &arrays[count].bytes, &arrays[count].written))
            return NULL;
    enum { ALIGNMENT = 64 }; /* which the bytes of a Python object lack */
    void *block = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
    if (!block)
        return PyErr_NoMemory();
    weft_status status;
    WITHOUT_GIL(status = run(queue, kernel, &d, memcpy(block, packed, bytes), arrays, count));
    free(block);
    return outcome(status);
}

PyMethodDef kernel_functions[] = {{"load_kernels", load_kernels, METH_VARARGS, NULL},
                                  {"launch", launch, METH_VARARGS, NULL},
                                  {0}};
