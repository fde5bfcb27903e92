/* Building the patterns form. A small sample decides whether to try, and with which constants and
 * mirroring, so that a matrix without patterns pays next to nothing. */
#define WEFT_SINGLE_ISA 1 /* searches and hashes */
#include "sparse/product/patterns.h"
#include "support/array.h"

#include <weft/kernel/bits.h>

#include <stdlib.h>

#define KERNELS "sparse/product/patterns_build_kernels.h"
#include "sparse/each_scalar.h"

enum {
    SAMPLED_ROWS = SAMPLED_RUNS * RUN_ROWS,
    TIMES_SEEN_BY_A_CONSTANT = 4,
    TABLE_SLACK = 16 /* a batch of a product may read past the last pattern */
};

typedef struct {
    char bytes[sizeof(weft_c128)];
    int count;
} tally;

typedef struct {
    weft_matrix *matrix;
    weft_queue *queue;
    size_t size; /* of a value */
    pattern_plan plan;
    pattern_set set;
    char constants[MAX_CONSTANTS * sizeof(weft_c128)];
    char *sample; /* on the device: the constants, then room for values or rows */
    uint32_t *cell_of_row;
} builder;

#define RUN(build, name, items, ...)                                                           \
    FOR_SCALAR((build)->matrix->scalar, name)                                                  \
    ((build)->queue, weft_with_cost(weft_range(items), 8 * weft_row_cost(&(build)->plan.csr)), \
     (build)->plan, __VA_ARGS__)

static weft_status does_not_pay(void) {
    return weft_fail(WEFT_UNSUPPORTED, "too few of the matrix's rows repeat");
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(weft_c128));
}

static int most_seen_first(const void *a, const void *b) {
    const int more = ((const tally *)b)->count - ((const tally *)a)->count;
    return more ? more : by_bytes(a, b);
}

static weft_status choose_constants(builder *build) {
    char values[SAMPLED_VALUES * sizeof(weft_c128)];
    tally seen[SAMPLED_VALUES] = {0};
    WEFT_TRY(RUN(build, sample_values, SAMPLED_VALUES, build->plan.values));
    WEFT_TRY(weft_copy(build->queue, values, build->plan.values, SAMPLED_VALUES * build->size));
    for (int i = 0; i < SAMPLED_VALUES; ++i)
        memcpy(seen[i].bytes, values + i * build->size, build->size);
    qsort(seen, SAMPLED_VALUES, sizeof *seen, by_bytes);
    int kept = 0;
    for (int first = 0, end = 0; first < SAMPLED_VALUES; first = end) {
        while (end < SAMPLED_VALUES && !by_bytes(&seen[first], &seen[end]))
            ++end;
        seen[first].count = end - first;
        if (end - first >= TIMES_SEEN_BY_A_CONSTANT)
            seen[kept++] = seen[first];
    }
    qsort(seen, kept, sizeof *seen, most_seen_first);
    build->plan.constants = weft_min(kept, MAX_CONSTANTS);
    for (int c = 0; c < build->plan.constants; ++c)
        memcpy(build->constants + c * build->size, seen[c].bytes, build->size);
    return weft_copy(build->queue, build->sample, build->constants, MAX_CONSTANTS * build->size);
}

/* Whether most runs end in a row that has an equal in the run. Sets the slots that they need. */
static weft_status sample_repeats(builder *build, bool *repeats) {
    row_summary rows[SAMPLED_ROWS];
    build->plan.slots = build->plan.max_entries;
    WEFT_TRY(RUN(build, sample_rows, SAMPLED_ROWS, build->plan.values));
    WEFT_TRY(weft_copy(build->queue, rows, build->plan.values, sizeof rows));
    int repeated = 0;
    build->plan.slots = 0;
    for (const row_summary *last = rows + RUN_ROWS - 1; last < rows + SAMPLED_ROWS;
         last += RUN_ROWS) {
        bool found = false;
        for (const row_summary *other = last - (RUN_ROWS - 1); other < last; ++other)
            if (last->hash && other->hash == last->hash)
                found = true;
        repeated += found;
    }
    /* A row that is alone in its run may be an irregular one, which must not widen all others. */
    for (int i = 0; i < SAMPLED_ROWS; ++i)
        for (int other = i - i % RUN_ROWS; other < i; ++other)
            if (rows[other].hash == rows[i].hash)
                build->plan.slots = weft_max(build->plan.slots, rows[i].slots);
    *repeats = repeated >= SAMPLED_RUNS * 3 / 4;
    return WEFT_OK;
}

/* Constants or mirrors that come and go at random would make every row unique, so each may be
 * given up. Slots count in ones here: their stride would overflow before their number is known. */
static weft_status choose_plan(builder *build) {
    WEFT_TRY(weft_new(build->queue, &build->sample,
                      MAX_CONSTANTS * build->size + SAMPLED_ROWS * sizeof(row_summary)));
    build->plan.values = build->sample + MAX_CONSTANTS * build->size;
    build->plan.stride = 1;
    WEFT_TRY(choose_constants(build));
    const int constants = build->plan.constants;
    for (int dropped = 0; dropped < 4; ++dropped) {
        if (dropped & 1 && !constants)
            continue;
        build->plan.constants = dropped & 1 ? 0 : constants;
        build->plan.mirrors = dropped < 2;
        bool repeats = false;
        WEFT_TRY(sample_repeats(build, &repeats));
        if (repeats)
            return WEFT_OK;
    }
    return does_not_pay();
}

static weft_status allocate_values(builder *build, patterns_form *form) {
    pattern_plan *plan = &build->plan;
    /* An odd number of cache lines, so that a row's slots do not share a cache set. */
    plan->stride = ((plan->csr.rows + 31) / 32 | 1) * 32;
    const int64_t count = plan->slots * plan->stride;
    if (count + plan->stride > INT32_MAX - MAX_CONSTANTS || count > 2 * plan->csr.entries)
        return does_not_pay();
    char *storage;
    WEFT_TRY(weft_new(build->queue, &storage, (MAX_CONSTANTS + count) * build->size));
    form->values = plan->values = storage + MAX_CONSTANTS * build->size;
    build->matrix->form_bytes = (MAX_CONSTANTS + count) * build->size;
    return weft_copy(build->queue, storage, build->sample, MAX_CONSTANTS * build->size);
}

/* The table may take a byte for each entry; past that, other forms are as good. */
static weft_status find_patterns(builder *build, uint32_t *table_entries) {
    const weft_csr *csr = &build->plan.csr;
    pattern_set *set = &build->set;
    set->capacity = weft_bit_ceil((uint32_t)(csr->rows / 4 + 1024));
    set->max_table = (uint32_t)weft_min(csr->entries / 8 + 8192, INT32_MAX);
    WEFT_TRY(weft_new(build->queue, &set->cells, set->capacity));
    WEFT_TRY(weft_new(build->queue, &set->used, 2));
    WEFT_TRY(weft_new(build->queue, &build->cell_of_row, csr->rows));
    WEFT_TRY(weft_memset(build->queue, set->cells, 0, set->capacity * sizeof *set->cells));
    WEFT_TRY(weft_memset(build->queue, set->used, 0, 2 * sizeof *set->used));
    WEFT_TRY(RUN(build, hash_rows, csr->rows, *set, build->cell_of_row));
    uint32_t used[2];
    WEFT_TRY(weft_copy(build->queue, used, set->used, sizeof used));
    *table_entries = 1 + used[1];
    return used[0] > set->capacity / 2 || used[1] > set->max_table ? does_not_pay() : WEFT_OK;
}

static weft_c128 first_constant(const builder *build) {
    float single[2] = {0};
    weft_c128 full = {0, 0};
    const bool is_single = weft_is_single(build->matrix->scalar);
    memcpy(is_single ? (void *)single : (void *)&full, build->constants, build->size);
    return is_single ? weft_complex(single[0], single[1]) : full;
}

static weft_status build_with(builder *build, patterns_form *form) {
    weft_matrix *matrix = build->matrix;
    const int64_t rows = matrix->csr.rows;
    WEFT_TRY(weft_find_long_rows(matrix));
    build->plan.max_entries = (int32_t)weft_min(matrix->long_rows.limit, MAX_PATTERN_ENTRIES);
    WEFT_TRY(choose_plan(build));
    WEFT_TRY(allocate_values(build, form));
    uint32_t table_entries = 0;
    WEFT_TRY(find_patterns(build, &table_entries));

    form->others = (csr_form){matrix->csr, matrix->long_rows, 0};
    form->common = first_constant(build);
    form->id_bytes = table_entries <= UINT16_MAX ? 2 : 4;
    WEFT_TRY(weft_new(build->queue, &form->table, table_entries + TABLE_SLACK));
    WEFT_TRY(weft_alloc(build->queue, WEFT_MEMORY_DEVICE, rows, form->id_bytes, &form->ids));
    matrix->form_bytes += table_entries * sizeof *form->table + rows * form->id_bytes;
    int64_t left_out;
    WEFT_TRY(weft_memset(build->queue, (void *)form->table, 0,
                         (table_entries + TABLE_SLACK) * sizeof *form->table));
    WEFT_TRY(
        RUN(build, write_patterns, build->set.capacity, build->set, (pattern_entry *)form->table));
    WEFT_TRY(RUN(build, assign_ids, rows, build->set, build->cell_of_row, *form, &left_out));
    return left_out > rows / 4 ? does_not_pay() : WEFT_OK;
}

static weft_status build_form(weft_matrix *matrix) {
    if (matrix->csr.rows < RUN_ROWS || !matrix->csr.entries)
        return does_not_pay();
    matrix->form = calloc(1, sizeof(patterns_form));
    if (!matrix->form)
        return weft_no_host_memory();
    builder build = {.matrix = matrix,
                     .queue = matrix->queue,
                     .size = weft_scalar_size(matrix->scalar),
                     .plan = {.csr = matrix->csr}};
    const weft_status status = build_with(&build, matrix->form);
    weft_free(build.queue, build.sample);
    weft_free(build.queue, build.set.cells);
    weft_free(build.queue, build.set.used);
    weft_free(build.queue, build.cell_of_row);
    return status;
}

static void release(weft_matrix *matrix) {
    patterns_form *form = matrix->form;
    if (!form)
        return;
    if (form->values)
        weft_free(matrix->queue,
                  (const char *)form->values - MAX_CONSTANTS * weft_scalar_size(matrix->scalar));
    weft_free(matrix->queue, form->table);
    weft_free(matrix->queue, form->ids);
    free(form);
}

static weft_status multiply(weft_matrix *matrix, const weft_product *product, double *dots) {
    WEFT_TRY(weft_multiply_long_rows(matrix, product->x));
    return weft_is_wide(matrix->queue) ? weft_patterns_multiply_wide(matrix, product, dots)
                                       : weft_patterns_multiply_cpu(matrix, product, dots);
}

/* Patterns depend on the values, so new values mean a new analysis. */
const weft_form weft_patterns_form = {"patterns", build_form, NULL, release, multiply, true};
