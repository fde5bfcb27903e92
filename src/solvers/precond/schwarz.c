/* Schwarz. The overlapping subdomains' matrices are the blocks of one block-diagonal matrix, so one
 * local preconditioner does them all at once. A row of that matrix is an entry of `members`, whose
 * row s lists the rows of subdomain s. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/numbers.h"
WEFT_MODULE(schwarz)

/* Gives each row one entry, in the column of its subdomain:
 * equal ranges unless they are `given`. */
WEFT_KERNEL(list_owners, (weft_csr, owners), (bool, given)) {
    WEFT_FOR(row) {
        new_offsets(owners)[row] = row;
        if (row < owners.rows && !given)
            new_columns(owners)[row] = (int32_t)(row * owners.cols / owners.rows);
    }
}

WEFT_KERNEL(find_own_copies, (weft_csr, owners), (weft_csr, members), (int32_t *, own)) {
    WEFT_FOR(row)
        own[row] = (int32_t)weft_csr_find(members, owners.columns[row], row);
}

/* The place of a column in a subdomain, or -1. Members often lie in unbroken ranges. */
WEFT_INLINE int64_t find_member(weft_csr members, int64_t subdomain, int64_t near, int32_t column) {
    const int64_t guess = near + column - members.columns[near];
    if (guess >= new_offsets(members)[subdomain] && guess < new_offsets(members)[subdomain + 1] &&
        members.columns[guess] == column)
        return guess;
    return weft_csr_find(members, subdomain, column);
}

/* Measures the rows if `blocks` has no columns yet, and otherwise lists them. */
WEFT_KERNEL(cut_blocks, (weft_csr, members), (weft_csr, a), (weft_csr, blocks)) {
    FOR_ENTRIES(members, subdomain, copy) {
        const int64_t row = members.columns[copy];
        int64_t count = 0;
        FOR_ROW(a, row, k) {
            const int64_t place = find_member(members, subdomain, copy, weft_csr_column(a, k));
            if (place >= 0 && blocks.columns)
                new_columns(blocks)[new_offsets(blocks)[copy] + count] = (int32_t)place;
            count += place >= 0;
        }
        if (!blocks.columns)
            new_offsets(blocks)[copy] = count;
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

typedef struct {
    weft_csr members;
    weft_matrix *blocks;
    weft_preconditioner *local;
    int32_t *own;      /* restricted: each row's copy in the subdomain that owns it */
    weft_scatter *sum; /* additive: adds up all of a row's copies */
    void *r, *z;
} schwarz;

/* Patterns of rows by subdomains. Their values are 0, so that products cannot overflow. */
typedef struct {
    weft_matrix *owners, *transposed, *neighbours, *reached;
} overlap_room;

static weft_status count_subdomains(int64_t rows, weft_precond_options *options) {
    int64_t usual = weft_max(rows / WEFT_SUBDOMAIN_ROWS, 2), given = 0;
    for (int64_t row = 0; options->partition && row < rows; ++row) {
        const int64_t limit = options->subdomains > 0 ? options->subdomains : rows;
        if (options->partition[row] < 0 || options->partition[row] >= limit)
            return weft_fail(WEFT_INVALID_VALUE,
                             "partition[%" PRId64 "] is %d, which is not from 0 to %" PRId64, row,
                             options->partition[row], limit - 1);
        usual = given = weft_max(given, options->partition[row] + 1);
    }
    WEFT_DEFAULT(options->subdomains, usual);
    options->subdomains = given ? given : weft_min(options->subdomains, rows);
    return WEFT_OK;
}

static weft_status partition(const weft_matrix *a, const weft_precond_options *options,
                             weft_csr *owners) {
    const int64_t rows = a->csr.rows;
    WEFT_TRY(weft_start_csr(a->queue, rows, options->subdomains, owners));
    WEFT_TRY(weft_size_csr(a->queue, a->scalar, rows, owners));
    WEFT_TRY(weft_memset(a->queue, owners->values, 0, rows * weft_scalar_size(a->scalar)));
    if (options->partition)
        WEFT_TRY(
            weft_copy(a->queue, new_columns(*owners), options->partition, rows * sizeof(int32_t)));
    return list_owners(a->queue, weft_range(rows + 1), *owners, options->partition != NULL);
}

/* A layer adds to a subdomain the columns of its rows. */
static weft_status find_members(const weft_matrix *a, const weft_precond_options *options,
                                overlap_room *room, weft_csr *members) {
    weft_csr owners = {0};
    WEFT_TRY(weft_finish_matrix(partition(a, options, &owners), a, &owners, &room->owners));
    if (options->overlap > 0)
        WEFT_TRY(weft_matrix_transpose(a, WEFT_TRANSPOSE, &room->transposed));
    const weft_matrix *latest = room->owners;
    for (int64_t layer = 0, before = 0; layer < options->overlap && latest->csr.entries > before;
         ++layer) {
        weft_matrix *next = NULL;
        before = latest->csr.entries;
        weft_matrix_destroy(room->neighbours);
        WEFT_TRY(weft_matrix_multiply(room->transposed, latest, &room->neighbours));
        WEFT_TRY(weft_replace_matrix(
            weft_matrix_add(weft_czero(), latest, weft_czero(), room->neighbours, &next),
            &room->reached, &next));
        latest = room->reached;
    }
    if (latest->csr.entries > INT32_MAX)
        return weft_fail(WEFT_UNSUPPORTED,
                         "the subdomains have over 2^31 rows in all: use less overlap");
    return weft_csr_transpose_pattern(a->queue, WEFT_PATTERN_ONLY, &latest->csr, members);
}

static weft_status plan_return(const weft_preconditioner *self, const weft_csr *owners) {
    weft_queue *queue = self->matrix->queue;
    schwarz *data = self->data;
    if (self->options.precond == WEFT_PRECOND_SCHWARZ)
        return weft_scatter_create(queue, WEFT_INT32, data->members.columns, NULL,
                                   data->members.entries, owners->rows, &data->sum);
    WEFT_TRY(weft_new(queue, &data->own, owners->rows));
    return find_own_copies(queue, weft_with_cost(weft_range(owners->rows), 16), *owners,
                           data->members, data->own);
}

static weft_status lay_out_subdomains(const weft_preconditioner *self) {
    overlap_room room = {0};
    weft_status status = find_members(self->matrix, &self->options.precond_options, &room,
                                      &((schwarz *)self->data)->members);
    status = status ? status : plan_return(self, &room.owners->csr);
    weft_matrix_destroy(room.owners);
    weft_matrix_destroy(room.transposed);
    weft_matrix_destroy(room.neighbours);
    weft_matrix_destroy(room.reached);
    return status;
}

static weft_status lay_out_blocks(const weft_matrix *a, const weft_csr *members, weft_csr *blocks) {
    WEFT_TRY(weft_start_csr(a->queue, members->entries, members->entries, blocks));
    WEFT_TRY(cut_blocks(OVER_ENTRIES(a->queue, members), a->csr, *blocks));
    WEFT_TRY(weft_sum_lengths(a->queue, a->scalar, blocks));
    return cut_blocks(OVER_ENTRIES(a->queue, members), a->csr, *blocks);
}

static weft_status refresh(weft_preconditioner *self) {
    schwarz *data = self->data;
    WEFT_TRY(
        weft_refill_part(self->matrix, data->members.columns, data->members.columns, data->blocks));
    if (data->local)
        WEFT_TRY(weft_precond_update(data->local, self->hermitian));
    else
        WEFT_TRY(weft_inner_precond(
            self, data->blocks,
            weft_options_of_part(self, self->options.precond_options.local_precond),
            self->hermitian, &data->local));
    self->options.precond_options.local_precond = data->local->options.precond;
    const bool overlaps = data->members.entries > self->matrix->csr.rows;
    self->keeps_symmetry = data->local->keeps_symmetry && (data->sum || !overlaps);
    return WEFT_OK;
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    weft_precond_options *options = &self->options.precond_options;
    WEFT_TRY(count_subdomains(a->csr.rows, options));
    WEFT_DEFAULT(options->overlap, 1);
    WEFT_TRY(weft_new_precond_data(self, sizeof(schwarz)));
    schwarz *data = self->data;
    WEFT_TRY(lay_out_subdomains(self));
    weft_csr blocks = {0};
    WEFT_TRY(
        weft_finish_matrix(lay_out_blocks(a, &data->members, &blocks), a, &blocks, &data->blocks));
    WEFT_TRY(weft_new_values(a, data->members.entries, &data->r));
    WEFT_TRY(weft_new_values(a, data->members.entries, &data->z));
    return refresh(self);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const weft_matrix *a = self->matrix;
    const schwarz *data = self->data;
    WEFT_TRY(weft_gather_scaled(a, data->members.entries, NULL, data->members.columns, r, data->r));
    WEFT_TRY(weft_precond_apply(data->local, data->r, data->z));
    if (data->own)
        return weft_gather_scaled(a, a->csr.rows, NULL, data->own, data->z, z);
    WEFT_TRY(weft_vector_fill(a->queue, weft_czero(), weft_rows_of(a, z)));
    return weft_scatter_add(data->sum, weft_is_single(a->scalar) ? WEFT_FLOAT : WEFT_DOUBLE,
                            data->z, z, weft_scalar_parts(a->scalar));
}

static void release(weft_preconditioner *self) {
    schwarz *data = self->data;
    if (!data)
        return;
    weft_queue *queue = self->matrix->queue;
    weft_precond_destroy(data->local);
    weft_matrix_destroy(data->blocks);
    weft_scatter_destroy(data->sum);
    weft_csr_free(queue, &data->members);
    weft_free_all(queue, data->own, data->r, data->z);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const schwarz *data = self->data;
    snprintf(text, capacity, "%" PRId64 " subdomains with %" PRId64 " rows in all",
             data->members.rows, data->members.entries);
    weft_describe_inner(data->local, "on them, ", text, capacity);
}

const weft_precond_kind weft_schwarz_kind = {build, refresh, apply, release, describe};
