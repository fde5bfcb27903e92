/* The module itself: errors, devices and queues. */
#include "core.h"

static const char queue_name[] = "weft queue";

PyObject *outcome(weft_status status) {
    if (!status)
        Py_RETURN_NONE;
    const char *message = weft_message();
    PyObject *errors = PyImport_ImportModule("weft._errors");
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "for_status", "sy", weft_status_name(status), message)
               : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    return NULL;
}

int to_address(PyObject *integer, void *pointer) {
    *(void **)pointer = PyLong_AsVoidPtr(integer);
    return !PyErr_Occurred();
}

int to_queue(PyObject *capsule, void *queue) {
    return (*(void **)queue = PyCapsule_GetPointer(capsule, queue_name)) != NULL;
}

void append(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item)))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static void destroy_queue(PyObject *capsule) {
    weft_queue_destroy(PyCapsule_GetPointer(capsule, queue_name));
}

static PyObject *create_queue(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *device;
    if (!PyArg_ParseTuple(arguments, "s", &device))
        return NULL;
    weft_queue *queue;
    weft_status status;
    WITHOUT_GIL(status = weft_queue_create(device, &queue));
    if (status)
        return outcome(status);
    PyObject *capsule = PyCapsule_New(queue, queue_name, destroy_queue);
    if (!capsule) {
        weft_queue_destroy(queue);
        return NULL;
    }
    return Py_BuildValue("NsN", capsule, weft_device_describe(weft_queue_device(queue))->id,
                         PyLong_FromVoidPtr(weft_queue_native(queue)));
}

static PyObject *trim(PyObject *Py_UNUSED(module), PyObject *capsule) {
    weft_queue *queue;
    if (!to_queue(capsule, &queue))
        return NULL;
    weft_status status;
    WITHOUT_GIL(status = weft_memory_trim(queue));
    return outcome(status);
}

static PyObject *devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    int count;
    WITHOUT_GIL(count = weft_device_count());
    PyObject *list = PyList_New(0);
    weft_device *device;
    for (int i = 0; list && i < count; ++i) {
        const weft_status status = weft_device_get(i, &device);
        const weft_device_info *info = status ? NULL : weft_device_describe(device);
        append(&list, info ? Py_BuildValue("ss", info->id, info->name) : outcome(status));
    }
    return list;
}

static PyObject *precompile(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *directory, *patterns;
    int architecture, count;
    if (!PyArg_ParseTuple(arguments, "ziz", &directory, &architecture, &patterns))
        return NULL;
    weft_status status;
    WITHOUT_GIL(status = weft_precompile(directory, architecture, patterns, &count));
    return status ? outcome(status) : PyLong_FromLong(count);
}

static PyObject *compile_seconds(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyFloat_FromDouble(weft_compile_seconds());
}

static PyMethodDef functions[] = {{"create_queue", create_queue, METH_VARARGS, NULL},
                                  {"trim", trim, METH_O, NULL},
                                  {"devices", devices, METH_NOARGS, NULL},
                                  {"precompile", precompile, METH_VARARGS, NULL},
                                  {"compile_seconds", compile_seconds, METH_NOARGS, NULL},
                                  {0}};

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "weft._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    PyMethodDef *const others[] = {solver_functions, kernel_functions, dlpack_functions};
    for (size_t i = 0; module && i < sizeof others / sizeof *others; ++i)
        if (PyModule_AddFunctions(module, others[i]))
            Py_CLEAR(module);
    weft_announce_compiling();
    return module;
}
