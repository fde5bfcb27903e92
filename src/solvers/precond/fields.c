/* Preconditioners of a system with two fields, from one for A and one for S:
 *
 *     [A B]     diagonal [A 0]     triangular [A B]     Schur [A 0] [I A^-1 B]
 *     [C D]              [0 S]                [0 S]           [C S] [0    I  ]
 *
 * S is D - C diag(A)^-1 B for the Schur form and at a saddle point, and otherwise D. At a saddle
 * point S has the sign opposite to A's. So what is built is -S, which suits CG, IC and multigrid,
 * and the diagonal form uses it as it is, to be definite for MINRES. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/state.h"
#include "solvers/precond/numbers.h"
WEFT_MODULE(fields)

/* The second field's rows are `given`, or start at `split`, or have a zero diagonal. */
WEFT_KERNEL(mark_fields, (weft_csr, a), (value_type, type), (bool, given), (int64_t, split),
            (int32_t *, fields), (const uint8_t *, flags), (int32_t *, order),
            WEFT_SUM(int64_t, seconds)) {
    WEFT_FOR(row) {
        fields[row] = given   ? flags[row] != 0
                      : split ? row >= split
                              : !is_invertible(type, entry_or_zero(type, a, row, row));
        order[row] = (int32_t)row;
        weft_reduce_sum(seconds, fields[row]);
    }
}

WEFT_KERNEL(place_field, (value_type, type), (double, sign), (const int32_t *, rows),
            (const void *, field), (void *, z)) {
    WEFT_FOR(i)
        store_value(type, z, rows[i], weft_cscale(sign, load_value(type, field, i)));
}

/* Divides x by a power of two near the norm in `sums`, or undoes that. */
WEFT_KERNEL(rescale_field, (value_type, type), (const double *, sums), (bool, undo), (void *, x)) {
    const double unit = unit_near(norm_from_sums(sums)), factor = undo ? unit : 1 / unit;
    WEFT_FOR(i)
        store_value(type, x, i, weft_cscale(factor, load_value(type, x, i)));
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"
#include "solvers/solver.h"

typedef struct {
    int64_t sizes[2];
    int32_t *order; /* the rows by field */
    weft_matrix *blocks[2][2];
    weft_matrix *complement; /* `sign` times S; NULL if D stands for it */
    double sign;
    weft_preconditioner *inner[2];
    void *r[2], *z[2];
    double *sums; /* of the squares in one of those */
} two_fields;

static const int32_t *rows_of_field(const two_fields *data, int field) {
    return data->order + (field ? data->sizes[0] : 0);
}

static weft_status sort_by_field(const weft_matrix *a, const weft_precond_options *options,
                                 two_fields *data, int32_t *keys) {
    const int64_t rows = a->csr.rows;
    uint8_t *flags = (uint8_t *)(keys + rows);
    if (options->fields)
        WEFT_TRY(weft_copy(a->queue, flags, options->fields, rows));
    WEFT_TRY(mark_fields(a->queue, weft_over_rows(&a->csr), a->csr, VALUE_TYPE(a->scalar),
                         options->fields != NULL, options->split, keys, flags, data->order,
                         &data->sizes[1]));
    data->sizes[0] = rows - data->sizes[1];
    return weft_sort_by_key_bits(a->queue, WEFT_UINT32, keys, data->order, sizeof *keys, rows, 1);
}

static weft_status split_rows(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    weft_precond_options *options = &self->options.precond_options;
    two_fields *data = self->data;
    if (options->split >= a->csr.rows)
        return weft_fail(WEFT_INVALID_VALUE,
                         "split is %" PRId64 ", which leaves none of the %" PRId64
                         " rows for the second field",
                         options->split, a->csr.rows);
    if (options->split && options->fields)
        return weft_fail(WEFT_INVALID_VALUE, "give either split or fields, not both");
    WEFT_TRY(weft_new(a->queue, &data->order, a->csr.rows));
    int32_t *keys; /* and after them a byte for each row */
    WEFT_TRY(weft_alloc(a->queue, WEFT_MEMORY_DEVICE, a->csr.rows, sizeof *keys + 1, &keys));
    const weft_status status = sort_by_field(a, options, data, keys);
    weft_free(a->queue, keys);
    if (status || (data->sizes[0] && data->sizes[1]))
        return status;
    if (options->fields)
        return weft_fail(WEFT_INVALID_VALUE, "fields puts all the rows in one field");
    return weft_fail(WEFT_UNSUPPORTED,
                     "%s cannot tell two fields apart, as %s row has a zero diagonal: give split",
                     weft_precond_names[self->options.precond], data->sizes[0] ? "no" : "every");
}

typedef struct {
    void *inverse;
    weft_matrix *scaled, *product;
} complement_room;

static weft_status form_complement(const two_fields *data, complement_room *room,
                                   weft_matrix **complement) {
    const weft_matrix *a = data->blocks[0][0], *b = data->blocks[0][1];
    WEFT_TRY(weft_new_values(a, a->csr.rows, &room->inverse));
    WEFT_TRY(weft_invert_diagonal(a, room->inverse, NULL));
    WEFT_TRY(weft_matrix_block(b, 0, 0, b->csr.rows, b->csr.cols, &room->scaled));
    const weft_vector inverse = weft_rows_of(a, room->inverse);
    WEFT_TRY(weft_matrix_scale_by(room->scaled, &inverse, NULL));
    WEFT_TRY(weft_matrix_multiply(data->blocks[1][0], room->scaled, &room->product));
    return weft_matrix_add(weft_complex(data->sign, 0), data->blocks[1][1],
                           weft_complex(-data->sign, 0), room->product, complement);
}

/* Makes the complement, or gives the one that is there new values. */
static weft_status update_complement(weft_queue *queue, two_fields *data) {
    complement_room room = {0};
    weft_matrix *fresh = NULL;
    weft_status status =
        form_complement(data, &room, data->complement ? &fresh : &data->complement);
    if (!status && fresh)
        status = weft_refill_part(fresh, NULL, NULL, data->complement);
    weft_matrix_destroy(fresh);
    weft_matrix_destroy(room.scaled);
    weft_matrix_destroy(room.product);
    weft_free(queue, room.inverse);
    return status;
}

/* D's diagonal has a zero, or nowhere the sign that all of A's has. */
static weft_status is_saddle_point(const two_fields *data, bool *saddle) {
    int sign;
    weft_diagonal_signs d;
    WEFT_TRY(weft_diagonal_sign(data->blocks[0][0], &sign));
    WEFT_TRY(weft_invert_diagonal(data->blocks[1][1], NULL, &d));
    *saddle = d.first_zero != INT64_MAX || (sign && !(sign > 0 ? d.positive : d.negative));
    return WEFT_OK;
}

/* A block may be Hermitian when the whole is not. A complement is so only up to rounding. */
static weft_status is_hermitian(const weft_preconditioner *self, int field, bool *hermitian) {
    const two_fields *data = self->data;
    weft_statistics statistics = {.hermitian = true};
    if (!self->hermitian)
        WEFT_TRY(weft_matrix_statistics(
            field && data->complement ? self->matrix : data->blocks[field][field], &statistics));
    *hermitian = statistics.hermitian;
    return WEFT_OK;
}

static weft_status set_up_field(weft_preconditioner *self, int field) {
    two_fields *data = self->data;
    weft_precond_options *options = &self->options.precond_options;
    weft_precond *choice = field ? &options->second_precond : &options->first_precond;
    weft_matrix *block = field && data->complement ? data->complement : data->blocks[field][field];
    bool hermitian;
    WEFT_TRY(is_hermitian(self, field, &hermitian));
    const weft_status status =
        data->inner[field] ? weft_precond_update(data->inner[field], hermitian)
                           : weft_inner_precond(self, block, weft_options_of_part(self, *choice),
                                                hermitian, &data->inner[field]);
    if (status)
        return weft_fail(status, "in the %s field: %s", field ? "second" : "first", weft_message());
    *choice = data->inner[field]->options.precond;
    return WEFT_OK;
}

static weft_status finish_set_up(weft_preconditioner *self) {
    const two_fields *data = self->data;
    const weft_precond form = self->options.precond;
    WEFT_TRY(set_up_field(self, 0));
    WEFT_TRY(set_up_field(self, 1));
    self->keeps_symmetry = form == WEFT_PRECOND_BLOCK_DIAGONAL && data->inner[0]->keeps_symmetry &&
                           data->inner[1]->keeps_symmetry;
    if (form != WEFT_PRECOND_BLOCK_DIAGONAL)
        WEFT_TRY(weft_matrix_analyse(data->blocks[0][1]));
    return form == WEFT_PRECOND_SCHUR ? weft_matrix_analyse(data->blocks[1][0]) : WEFT_OK;
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    WEFT_TRY(weft_new_precond_data(self, sizeof(two_fields)));
    two_fields *data = self->data;
    WEFT_TRY(split_rows(self));
    for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 2; ++j)
            WEFT_TRY(weft_matrix_submatrix(a, rows_of_field(data, i), data->sizes[i],
                                           rows_of_field(data, j), data->sizes[j],
                                           &data->blocks[i][j]));
    bool saddle;
    WEFT_TRY(is_saddle_point(data, &saddle));
    data->sign = saddle ? -1 : 1;
    if (saddle || self->options.precond == WEFT_PRECOND_SCHUR)
        WEFT_TRY(update_complement(a->queue, data));
    for (int i = 0; i < 2; ++i) {
        WEFT_TRY(weft_new_values(a, data->sizes[i], &data->r[i]));
        WEFT_TRY(weft_new_values(a, data->sizes[i], &data->z[i]));
    }
    WEFT_TRY(weft_new(a->queue, &data->sums, 3));
    return finish_set_up(self);
}

static weft_status refresh(weft_preconditioner *self) {
    two_fields *data = self->data;
    for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 2; ++j)
            WEFT_TRY(weft_refill_part(self->matrix, rows_of_field(data, i), rows_of_field(data, j),
                                      data->blocks[i][j]));
    if (data->complement)
        WEFT_TRY(update_complement(self->matrix->queue, data));
    return finish_set_up(self);
}

/* Multigrid works in single precision, and a field's part of r may be far outside that range. */
static weft_status solve_field(const two_fields *data, int field, bool keeps_r) {
    weft_preconditioner *inner = data->inner[field];
    void *r = data->r[field], *z = data->z[field];
    if (inner->options.precond != WEFT_PRECOND_AMG &&
        inner->options.precond_options.local_precond != WEFT_PRECOND_AMG)
        return weft_precond_apply(inner, r, z);
    weft_queue *queue = inner->matrix->queue;
    const weft_domain rows = weft_range(data->sizes[field]);
    const value_type type = VALUE_TYPE(inner->matrix->scalar);
    WEFT_TRY(weft_sum_squares(inner->matrix, r, data->sums));
    WEFT_TRY(rescale_field(queue, rows, type, data->sums, false, r));
    WEFT_TRY(weft_precond_apply(inner, r, z));
    if (keeps_r)
        WEFT_TRY(rescale_field(queue, rows, type, data->sums, true, r));
    return rescale_field(queue, rows, type, data->sums, true, z);
}

/* Leaves z[1] without the factor `sign`. */
static weft_status solve_fields(const two_fields *data, weft_precond form) {
    void *const *r = data->r, *const *z = data->z;
    if (form == WEFT_PRECOND_SCHUR) {
        WEFT_TRY(solve_field(data, 0, true));
        WEFT_TRY(weft_multiply_onto(data->blocks[1][0], -1, z[0], r[1], r[1]));
    }
    WEFT_TRY(solve_field(data, 1, false));
    if (form != WEFT_PRECOND_BLOCK_DIAGONAL)
        WEFT_TRY(weft_multiply_onto(data->blocks[0][1], -data->sign, z[1], r[0], r[0]));
    return solve_field(data, 0, false);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const weft_matrix *a = self->matrix;
    const two_fields *data = self->data;
    const weft_precond form = self->options.precond;
    for (int i = 0; i < 2; ++i)
        WEFT_TRY(
            weft_gather_scaled(a, data->sizes[i], NULL, rows_of_field(data, i), r, data->r[i]));
    WEFT_TRY(solve_fields(data, form));
    for (int i = 0; i < 2; ++i)
        WEFT_TRY(place_field(a->queue, weft_range(data->sizes[i]), VALUE_TYPE(a->scalar),
                             i && form != WEFT_PRECOND_BLOCK_DIAGONAL ? data->sign : 1,
                             rows_of_field(data, i), data->z[i], z));
    return WEFT_OK;
}

static void release(weft_preconditioner *self) {
    two_fields *data = self->data;
    if (!data)
        return;
    weft_queue *queue = self->matrix->queue;
    for (int i = 0; i < 2; ++i) {
        weft_precond_destroy(data->inner[i]);
        weft_matrix_destroy(data->blocks[i][0]);
        weft_matrix_destroy(data->blocks[i][1]);
        weft_free(queue, data->r[i]);
        weft_free(queue, data->z[i]);
    }
    weft_matrix_destroy(data->complement);
    weft_free(queue, data->order);
    weft_free(queue, data->sums);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const two_fields *data = self->data;
    snprintf(text, capacity, "fields of %" PRId64 " and %" PRId64 " rows%s", data->sizes[0],
             data->sizes[1], data->sign < 0 ? ", a saddle point" : "");
    weft_describe_inner(data->inner[0], "on the first, ", text, capacity);
    weft_describe_inner(data->inner[1],
                        data->complement ? "on the Schur complement, " : "on the second, ", text,
                        capacity);
}

const weft_precond_kind weft_fields_kind = {build, refresh, apply, release, describe};
