/* ILUT: L U is close to R P A Q C, for permutations P and Q and diagonal scales R and C. The host
 * finds the factors, and the device applies them. Their pattern depends on the values, so there is
 * no numeric half. */
#include "solvers/precond/ilut.h"
#include "solvers/precond/factors.h"

/* A gather with a scale, on the device. */
typedef struct {
    int32_t *list;
    void *scales;
} scaled_order;

typedef struct {
    weft_factors factors;
    scaled_order in, out;
    void *work;
    int64_t replaced;
} ilut;

typedef struct {
    weft_host_csr a, lu;
    weft_matrix *device_lu;
    int32_t *column_of, *inverse, *rows, *columns;
    double *row_scales, *column_scales;
    void *staging;
} ilut_room;

static void invert_permutation(const int32_t *permutation, int64_t count, int32_t *inverse) {
    for (int32_t i = 0; i < count; ++i)
        inverse[permutation[i]] = i;
}

static weft_status plan_pivots(ilut_room *room) {
    const int64_t n = room->a.rows;
    room->column_of = calloc(4 * n, sizeof *room->column_of);
    room->row_scales = calloc(2 * n, sizeof *room->row_scales);
    room->staging = calloc(n, weft_scalar_size(room->a.scalar));
    if (!room->column_of || !room->row_scales || !room->staging)
        return weft_no_host_memory();
    room->inverse = room->column_of + n;
    room->rows = room->inverse + n;
    room->columns = room->rows + n;
    room->column_scales = room->row_scales + n;
    WEFT_TRY(weft_match_rows(&room->a, room->column_of, room->column_scales));
    invert_permutation(room->column_of, n, room->inverse);
    WEFT_TRY(weft_minimum_degree(&room->a, room->inverse, room->rows));
    for (int64_t i = 0; i < n; ++i)
        room->columns[i] = room->column_of[room->rows[i]];
    return WEFT_OK;
}

static weft_status upload_order(const weft_matrix *a, const int32_t *list, const double *scales,
                                void *staging, scaled_order *order) {
    const int64_t n = a->csr.rows;
    for (int64_t i = 0; i < n; ++i)
        store_value(VALUE_TYPE(a->scalar), staging, i, weft_complex(scales[i], 0));
    WEFT_TRY(weft_new_copy(a->queue, &order->list, list, n));
    return weft_alloc_filled(a->queue, n, weft_scalar_size(a->scalar), staging, &order->scales);
}

static weft_status set_up(weft_preconditioner *self, ilut_room *room) {
    const weft_matrix *a = self->matrix;
    const weft_precond_options *options = &self->options.precond_options;
    ilut *data = self->data;
    WEFT_TRY(weft_matrix_to_host(a, &room->a));
    WEFT_TRY(plan_pivots(room));
    weft_ilut_plan plan = {options->drop_tol, options->max_fill, room->rows, room->column_scales,
                           room->columns,     room->row_scales,  0};
    weft_status status = weft_ilut_factor(&room->a, &plan, &room->lu);
    status = status ? status : weft_matrix_from_host(a->queue, &room->lu, &room->device_lu);
    if (status)
        return status == WEFT_INVALID_VALUE ? weft_refuse_unstable(self) : status;
    weft_host_csr_free(&room->lu);
    data->replaced = plan.replaced;
    invert_permutation(room->columns, a->csr.rows, room->inverse);
    WEFT_TRY(upload_order(a, room->rows, room->row_scales, room->staging, &data->in));
    WEFT_TRY(upload_order(a, room->inverse, room->column_scales, room->staging, &data->out));
    WEFT_TRY(weft_new_values(a, a->csr.rows, &data->work));
    WEFT_TRY(weft_factors_build(self, &room->device_lu->csr, false, &data->factors));
    return weft_factors_fill(self, &room->device_lu->csr, &data->factors);
}

static weft_status build(weft_preconditioner *self) {
    weft_precond_options *options = &self->options.precond_options;
    WEFT_DEFAULT(options->drop_tol, 1e-4);
    WEFT_DEFAULT(options->max_fill, 20);
    WEFT_TRY(weft_new_precond_data(self, sizeof(ilut)));
    ilut_room room = {0};
    const weft_status status = set_up(self, &room);
    weft_host_csr_free(&room.a);
    weft_host_csr_free(&room.lu);
    weft_matrix_destroy(room.device_lu);
    free(room.column_of);
    free(room.row_scales);
    free(room.staging);
    return status;
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const weft_matrix *a = self->matrix;
    const ilut *data = self->data;
    WEFT_TRY(weft_gather_scaled(a, a->csr.rows, data->in.scales, data->in.list, r, data->work));
    WEFT_TRY(weft_factors_solve(&data->factors, data->work, data->work));
    return weft_gather_scaled(a, a->csr.rows, data->out.scales, data->out.list, data->work, z);
}

static void release(weft_preconditioner *self) {
    ilut *data = self->data;
    if (!data)
        return;
    weft_queue *queue = self->matrix->queue;
    weft_factors_free(queue, &data->factors);
    weft_free_all(queue, data->in.list, data->in.scales, data->out.list, data->out.scales,
                  data->work);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const ilut *data = self->data;
    weft_factors_describe(self, &data->factors, data->replaced, text, capacity);
}

const weft_precond_kind weft_ilut_kind = {
    .build = build, .apply = apply, .release = release, .describe = describe};
