/* A matrix with its solver, and what the latest solve reported. */
#include "core.h"

#include <weft/bindings.h>
#include <weft/choice.h>

static const char system_name[] = "weft system";

/* Taking the GIL can mean waiting for another thread, so Ctrl-C is looked for only this often. */
static const double signal_interval = 0.1;

typedef struct {
    PyObject *queue;
    weft_matrix *matrix;
    weft_assembly *assembly;
    weft_solver *solver;
    weft_report *reports;
    int64_t report_count;
    bool busy, raised;
    PyObject *callback; /* borrowed for one solve */
    double next_check;
} linear_system;

static int hear_progress(void *user, int64_t column, int64_t iteration, double residual) {
    linear_system *system = user;
    const double now = weft_seconds();
    if (system->raised || (system->callback == Py_None && now < system->next_check))
        return system->raised;
    system->next_check = now + signal_interval;
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_CheckSignals() && system->callback != Py_None)
        Py_DecRef(PyObject_CallFunction(system->callback, "lld", column, iteration, residual));
    system->raised = PyErr_Occurred() != NULL;
    PyGILState_Release(state);
    return system->raised;
}

static void destroy_system(PyObject *capsule) {
    linear_system *system = PyCapsule_GetPointer(capsule, system_name);
    weft_solver_destroy(system->solver);
    weft_assembly_destroy(system->assembly);
    weft_matrix_destroy(system->matrix);
    free(system->reports);
    Py_DECREF(system->queue);
    free(system);
}

static int to_system(PyObject *capsule, void *result) {
    linear_system *system = *(linear_system **)result = PyCapsule_GetPointer(capsule, system_name);
    if (system && system->busy)
        PyErr_SetString(PyExc_RuntimeError,
                        "the solver is in use, by a callback or another thread");
    return system && !system->busy;
}

/* Runs a call without the GIL, and keeps other threads off the system meanwhile. */
#define ALONE(system, ...)        \
    do {                          \
        (system)->busy = true;    \
        WITHOUT_GIL(__VA_ARGS__); \
        (system)->busy = false;   \
    } while (0)

static int to_vector(PyObject *tuple, void *result) {
    weft_vector *vector = result;
    const int parsed = PyArg_ParseTuple(tuple, "O&ill", to_address, &vector->values,
                                        &vector->scalar, &vector->rows, &vector->cols);
    vector->stride = parsed ? vector->rows : 0;
    return parsed;
}

static int to_entries(PyObject *tuple, void *result) {
    weft_entries *list = result;
    *list = (weft_entries){0};
    return PyArg_ParseTuple(tuple, "llliO&iO&iO&", &list->rows, &list->cols, &list->count,
                            &list->scalar, to_address, &list->offsets, &list->offset_bytes,
                            to_address, &list->columns, &list->index_bytes, to_address,
                            &list->values);
}

static int to_options(PyObject *dictionary, void *options) {
    *(weft_options *)options = (weft_options){0};
    PyObject *key, *item;
    for (Py_ssize_t place = 0; PyDict_Next(dictionary, &place, &key, &item);) {
        const char *name, *value;
        weft_vector vector;
        const bool is_text = PyUnicode_Check(item);
        if (!PyArg_Parse(key, "s", &name) ||
            !(is_text ? PyArg_Parse(item, "s", &value) : to_vector(item, &vector)))
            return 0;
        const weft_status status = is_text ? weft_options_set(options, name, value)
                                           : weft_options_set_vector(options, name, vector);
        if (status)
            return outcome(status) != NULL;
    }
    return 1;
}

static bool borrow_arrays(linear_system *system, weft_queue *queue, const weft_entries *list) {
    const weft_csr csr = {list->rows,    list->cols,           list->count,        list->offsets,
                          list->columns, (void *)list->values, list->offset_bytes, 0};
    return list->index_bytes == 4 && weft_reaches(queue, list->values) &&
           !weft_matrix_borrow(queue, list->scalar, &csr, &system->matrix);
}

/* Arrays that cannot be borrowed are copied, which sorts them or says what is wrong with them. */
static weft_status set_up(linear_system *system, weft_queue *queue, const weft_entries *list,
                          bool borrow, weft_options *options) {
    if (!borrow || !borrow_arrays(system, queue, list))
        WEFT_TRY(
            weft_matrix_assemble(queue, list, &system->matrix, borrow ? NULL : &system->assembly));
    options->progress = hear_progress;
    options->progress_user = system;
    return weft_solver_create(system->matrix, options, &system->solver);
}

static PyObject *create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *queue_capsule;
    weft_queue *queue;
    weft_entries list;
    weft_options options;
    int borrow, warm_start;
    if (!PyArg_ParseTuple(arguments, "OO&O&pp", &queue_capsule, to_entries, &list, to_options,
                          &options, &borrow, &warm_start) ||
        !to_queue(queue_capsule, &queue))
        return NULL;
    options.warm_start = warm_start;
    linear_system *system = calloc(1, sizeof *system);
    if (!system)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(system, system_name, destroy_system);
    if (!capsule) {
        free(system);
        return NULL;
    }
    system->queue = Py_NewRef(queue_capsule);
    weft_status status;
    WITHOUT_GIL(status = set_up(system, queue, &list, borrow, &options));
    if (status) {
        outcome(status);
        Py_CLEAR(capsule);
    }
    return capsule;
}

static PyObject *update(PyObject *Py_UNUSED(module), PyObject *arguments) {
    linear_system *system;
    const void *values;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_system, &system, to_address, &values))
        return NULL;
    weft_status status;
    ALONE(system, status = weft_assembly_update(system->assembly, values));
    return outcome(status);
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    linear_system *system;
    weft_vector b, x;
    PyObject *callback;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O", to_system, &system, to_vector, &b, to_vector, &x,
                          &callback))
        return NULL;
    system->report_count = 0;
    free(system->reports);
    system->reports = calloc(b.cols + 1, sizeof *system->reports);
    if (!system->reports)
        return PyErr_NoMemory();
    system->callback = callback;
    system->raised = false;
    system->next_check = weft_seconds() + signal_interval;
    weft_status status;
    ALONE(system, status = weft_solver_solve(system->solver, b, x, system->reports));
    if (system->raised)
        return NULL;
    system->report_count = !status || status == WEFT_NOT_CONVERGED ? b.cols : 0;
    return outcome(status);
}

static PyObject *precondition(PyObject *Py_UNUSED(module), PyObject *arguments) {
    linear_system *system;
    weft_vector r, z;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", to_system, &system, to_vector, &r, to_vector, &z))
        return NULL;
    weft_status status;
    ALONE(system, status = weft_solver_precondition(system->solver, r, z));
    return outcome(status);
}

/* Each option's name, its value in `options` and its help. */
static PyObject *list_options(const weft_options *options) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && weft_option_name(i); ++i) {
        char value[256];
        const weft_status status =
            weft_options_get(options, weft_option_name(i), value, sizeof value);
        append(&list, status
                          ? outcome(status)
                          : Py_BuildValue("sss", weft_option_name(i), value, weft_option_help(i)));
    }
    return list;
}

static PyObject *default_options(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return list_options(&(weft_options){0});
}

static PyObject *reports(PyObject *Py_UNUSED(module), PyObject *capsule) {
    linear_system *system;
    PyObject *list = to_system(capsule, &system) ? PyList_New(0) : NULL;
    for (int64_t column = 0; list && column < system->report_count; ++column) {
        const weft_report *report = &system->reports[column];
        int64_t count = 0;
        const double *history = weft_solver_history(system->solver, column, &count);
        append(&list,
               Py_BuildValue(
                   "slddNN", weft_ending_name(report->ending), report->iterations, report->residual,
                   report->backward_error, list_options(&report->chosen),
                   PyBytes_FromStringAndSize((const char *)history, count * sizeof *history)));
    }
    return list;
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *capsule) {
    linear_system *system;
    if (!to_system(capsule, &system))
        return NULL;
    char text[16384];
    const weft_status status = weft_solver_describe(system->solver, text, sizeof text);
    return status ? outcome(status)
                  : PyUnicode_FromFormat("%s%s", weft_solver_reasons(system->solver), text);
}

PyMethodDef solver_functions[] = {{"create", create, METH_VARARGS, NULL},
                                  {"update", update, METH_VARARGS, NULL},
                                  {"solve", solve, METH_VARARGS, NULL},
                                  {"precondition", precondition, METH_VARARGS, NULL},
                                  {"default_options", default_options, METH_NOARGS, NULL},
                                  {"reports", reports, METH_O, NULL},
                                  {"describe", describe, METH_O, NULL},
                                  {0}};
