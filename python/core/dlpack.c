/* Reading a DLPack capsule. It is not consumed, so it keeps its array for as long as it lives. */
#include "core.h"

/* The layouts of DLTensor and DLManagedTensorVersioned. The older capsule starts with a tensor. */
typedef struct {
    char *data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

typedef struct {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
    tensor tensor;
} versioned_tensor;

enum { READ_ONLY = 1, COPIED = 2 };

static PyObject *list_of(const int64_t *numbers, int count) {
    PyObject *list = PyList_New(0);
    for (int i = 0; numbers && list && i < count; ++i)
        append(&list, PyLong_FromLongLong(numbers[i]));
    return list;
}

static PyObject *describe(const tensor *array, uint64_t flags) {
    if (!array)
        return NULL;
    return Py_BuildValue("KiiNNN", (unsigned long long)(uintptr_t)array->data + array->byte_offset,
                         array->lanes == 1 ? array->code : -1, array->bits * array->lanes / 8,
                         list_of(array->shape, array->rank), list_of(array->strides, array->rank),
                         PyBool_FromLong(!(flags & (READ_ONLY | COPIED))));
}

static PyObject *read_dlpack(PyObject *Py_UNUSED(module), PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, "dltensor_versioned"))
        return describe(PyCapsule_GetPointer(capsule, "dltensor"), 0);
    const versioned_tensor *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (versioned->major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is not supported", versioned->major);
    return describe(&versioned->tensor, versioned->flags);
}

PyMethodDef dlpack_functions[] = {{"read_dlpack", read_dlpack, METH_O, NULL}, {0}};
