/* Building the patterns form. A small sample decides whether to try, and with which constants and
 * mirroring, so that a matrix without patterns pays next to nothing. */
#define WEFT_SINGLE_ISA 1 /* searches and hashes */
#include "sparse/product/patterns.h"
#include "support/array.h"

#include <weft/arrays.h>

#include <stdlib.h>

#define KERNELS "sparse/product/patterns_build_kernels.h"
#include "sparse/each_scalar.h"

enum { SAMPLED_ROWS = SAMPLED_RUNS * RUN_ROWS, TIMES_SEEN_BY_A_CONSTANT = 4 };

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
    int64_t value_count;
    bool constants_only;
    char constants[MAX_CONSTANTS * sizeof(weft_c128)];
    char *sample; /* on the device: the constants, then room for values or rows */
    uint32_t *cell_of_row;
    int32_t *common_shifts;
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

/* How far back the nearest equal of a sampled row is in its run, or 0. */
static int distance_to_equal(const row_summary *rows, int at) {
    for (int back = 1; back <= at % RUN_ROWS && rows[at].hash; ++back)
        if (rows[at - back].hash == rows[at].hash)
            return back;
    return 0;
}

typedef struct {
    bool repeats;
    bool in_long_runs;   /* of one pattern, which a CPU needs in order to vectorise */
    int period;          /* the usual distance to an equal row */
    int32_t typical_row; /* the longest that repeats */
} sample_verdict;

/* Looks at the sample under this plan, and sets the slots that it needs. A row without an equal may
 * be an irregular one, which must not widen all the others. */
static weft_status judge_sample(builder *build, sample_verdict *verdict) {
    pattern_plan *plan = &build->plan;
    row_summary rows[SAMPLED_ROWS];
    plan->slots = plan->max_entries;
    WEFT_TRY(RUN(build, sample_rows, SAMPLED_ROWS, plan->values));
    WEFT_TRY(weft_copy(build->queue, rows, plan->values, sizeof rows));
    int runs_at[RUN_ROWS] = {0}, longest = -1, uniform_runs = 0, streak = 0;
    *verdict = (sample_verdict){.period = 1};
    plan->slots = 0;
    for (int i = 0; i < SAMPLED_ROWS; ++i) {
        const int distance = distance_to_equal(rows, i);
        runs_at[distance] += i % RUN_ROWS == RUN_ROWS - 1;
        streak = distance == 1 ? streak + 1 : 0;
        uniform_runs += streak == RUN_ROWS - 1;
        if (!distance)
            continue;
        plan->slots = weft_max(plan->slots, rows[i].slots);
        verdict->typical_row = rows[i].entries > longest ? rows[i].node : verdict->typical_row;
        longest = weft_max(longest, rows[i].entries);
    }
    for (int distance = 2; distance < RUN_ROWS; ++distance)
        verdict->period = runs_at[distance] > runs_at[verdict->period] ? distance : verdict->period;
    verdict->in_long_runs = uniform_runs >= SAMPLED_RUNS / 3;
    verdict->repeats = runs_at[0] <= SAMPLED_RUNS / 4;
    return WEFT_OK;
}

/* Rows that repeat with a period may be a node's, with dense blocks. Keeps the plan if not. */
static weft_status try_blocks(builder *build, sample_verdict *of_rows) {
    const int period = of_rows->period;
    const pattern_plan scalar = build->plan;
    const int block = period == 6 ? 3 : period;
    if (block < 2 || block > MAX_BLOCK || scalar.nodes % block || scalar.nodes / block < RUN_ROWS ||
        !scalar.slots)
        return WEFT_OK;
    build->plan.block = block;
    build->plan.nodes /= block;
    build->plan.constants = 0;
    sample_verdict verdict = {0};
    WEFT_TRY(judge_sample(build, &verdict));
    /* Constants may have saved more than blocks would. */
    if (!verdict.repeats || build->plan.slots * block > 2 * scalar.slots)
        build->plan = scalar;
    else
        *of_rows = verdict;
    return WEFT_OK;
}

static weft_status choose_commons(builder *build, int32_t row, patterns_form *form) {
    if (!build->plan.constants)
        return WEFT_OK;
    WEFT_TRY(weft_new(build->queue, &build->common_shifts, MAX_COMMON));
    WEFT_TRY(RUN(build, list_shifts, MAX_COMMON, row, build->common_shifts, &form->commons));
    build->plan.common_shifts = build->common_shifts;
    build->plan.commons = form->commons;
    WEFT_TRY(weft_copy(build->queue, form->common_shifts, build->common_shifts,
                       sizeof form->common_shifts));
    form->commons_in_threes = form->commons % 3 == 0;
    for (int k = 0; k + 2 < form->commons; k += 3)
        form->commons_in_threes &= form->common_shifts[k + 2] == form->common_shifts[k] - 2;
    return WEFT_OK;
}

/* Constants or mirrors that come and go at random would make every row unique, so each may be
 * given up. Slots count in ones here: their stride would overflow before their number is known. */
static weft_status choose_plan(builder *build, patterns_form *form) {
    WEFT_TRY(weft_new(build->queue, &build->sample,
                      MAX_CONSTANTS * build->size + SAMPLED_ROWS * sizeof(row_summary)));
    build->plan.values = build->sample + MAX_CONSTANTS * build->size;
    build->plan.stride = 1;
    WEFT_TRY(choose_constants(build));
    const int constants = build->plan.constants;
    sample_verdict verdict = {0};
    for (int dropped = 0; dropped < 4 && !verdict.repeats; dropped += constants ? 1 : 2) {
        build->plan.constants = dropped & 1 ? 0 : constants;
        build->plan.mirrors = dropped < 2;
        WEFT_TRY(judge_sample(build, &verdict));
    }
    if (!verdict.repeats)
        return does_not_pay();
    WEFT_TRY(try_blocks(build, &verdict));
    if ((!verdict.in_long_runs && !weft_is_wide(build->queue)) ||
        (build->constants_only && build->plan.slots))
        return does_not_pay();
    return choose_commons(build, verdict.typical_row, form);
}

static weft_status allocate_values(builder *build, patterns_form *form) {
    pattern_plan *plan = &build->plan;
    /* An odd number of cache lines, so that a row's slots do not share a cache set. */
    const int64_t stride = (((int64_t)plan->nodes + 31) / 32 | 1) * 32;
    const int64_t count = (int64_t)plan->slots * plan->block * plan->block * stride;
    if (count + stride > INT32_MAX - MAX_CONSTANTS || count > 2 * plan->csr.entries)
        return does_not_pay();
    form->stride = plan->stride = (int32_t)stride;
    form->block = plan->block;
    form->slots = plan->slots;
    char *storage;
    /* A narrow copy reads the slots that no row uses as well. */
    WEFT_TRY(weft_new_zeroed(build->queue, &storage, (MAX_CONSTANTS + count) * build->size));
    form->values = plan->values = storage + MAX_CONSTANTS * build->size;
    build->value_count = MAX_CONSTANTS + count;
    build->matrix->form_bytes = build->value_count * build->size;
    return weft_copy(build->queue, storage, build->sample, MAX_CONSTANTS * build->size);
}

/* The table may take a byte for each entry; past that, other forms are as good. */
static weft_status find_patterns(builder *build, uint32_t *table_entries) {
    const weft_csr *csr = &build->plan.csr;
    pattern_set *set = &build->set;
    set->capacity = weft_bit_ceil((uint32_t)(build->plan.nodes / 4 + 1024));
    set->max_table = (uint32_t)weft_min(csr->entries / 8 + 8192, INT32_MAX);
    WEFT_TRY(weft_new(build->queue, &set->cells, set->capacity));
    WEFT_TRY(weft_new(build->queue, &set->used, 3));
    WEFT_TRY(weft_new(build->queue, &build->cell_of_row, build->plan.nodes));
    WEFT_TRY(weft_memset(build->queue, set->cells, 0, set->capacity * sizeof *set->cells));
    WEFT_TRY(weft_memset(build->queue, set->used, 0, 3 * sizeof *set->used));
    WEFT_TRY(RUN(build, hash_rows, build->plan.nodes, *set, build->cell_of_row));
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

static weft_status build_with(builder *build, patterns_record *record) {
    patterns_form *form = &record->form;
    weft_matrix *matrix = build->matrix;
    WEFT_TRY(weft_find_long_rows(matrix));
    build->plan.max_entries = (int32_t)weft_min(matrix->long_rows.limit, MAX_PATTERN_ENTRIES);
    WEFT_TRY(choose_plan(build, form));
    const int64_t rows = build->plan.nodes;
    WEFT_TRY(allocate_values(build, form));
    uint32_t table_entries = 0;
    WEFT_TRY(find_patterns(build, &table_entries));

    form->others = weft_csr_form_of(matrix);
    record->plan = build->plan;
    record->value_count = build->value_count;
    record->table_entries = table_entries;
    form->common = first_constant(build);
    form->id_bytes = table_entries <= UINT8_MAX ? 1 : table_entries <= UINT16_MAX ? 2 : 4;

    WEFT_TRY(weft_new_zeroed(build->queue, &form->table, table_entries));
    WEFT_TRY(weft_alloc(build->queue, WEFT_MEMORY_DEVICE, rows, form->id_bytes, &form->ids));
    matrix->form_bytes += table_entries * sizeof *form->table + rows * form->id_bytes;

    WEFT_TRY(
        RUN(build, write_patterns, build->set.capacity, build->set, (pattern_entry *)form->table));
    WEFT_TRY(RUN(build, assign_ids, rows, build->set, build->cell_of_row, *form));
    uint32_t left_out;
    WEFT_TRY(weft_copy(build->queue, &left_out, build->set.used + 2, sizeof left_out));
    return left_out > rows / 4 ? does_not_pay() : WEFT_OK;
}

static weft_status build_patterns(weft_matrix *matrix, bool constants_only) {
    if (matrix->csr.rows < RUN_ROWS || !matrix->csr.entries)
        return does_not_pay();
    matrix->form = calloc(1, sizeof(patterns_record));
    if (!matrix->form)
        return weft_no_host_memory();
    builder build = {.matrix = matrix,
                     .queue = matrix->queue,
                     .size = weft_scalar_size(matrix->scalar),
                     .plan = {.csr = matrix->csr,
                              .nodes = (int32_t)matrix->csr.rows,
                              .block = 1,
                              .factor = matrix->narrowed.factor,
                              .source_is_single = matrix->narrowed.source_is_single},
                     .constants_only = constants_only};
    const weft_status status = build_with(&build, matrix->form);
    weft_free_all(build.queue, build.sample, build.set.cells, build.set.used, build.cell_of_row,
                  build.common_shifts);
    return status;
}

static weft_status build_form(weft_matrix *matrix) {
    return build_patterns(matrix, false);
}

weft_status weft_try_patterns(weft_matrix *matrix, bool constants_only) {
    if (matrix->kind || matrix->wanted || !weft_is_worth_compressing(matrix))
        return WEFT_OK;
    matrix->kind = &weft_patterns_form;
    const weft_status status = build_patterns(matrix, constants_only);
    if (status)
        weft_drop_form(matrix);
    return status == WEFT_UNSUPPORTED || status == WEFT_OUT_OF_MEMORY ? WEFT_OK : status;
}

static void release(weft_matrix *matrix) {
    patterns_form *form = matrix->form;
    if (!form)
        return;
    if (form->values)
        weft_free(matrix->queue,
                  (const char *)form->values - MAX_CONSTANTS * weft_stored_size(matrix));
    weft_free(matrix->queue, form->table);
    weft_free(matrix->queue, form->ids);
    free(form);
}

static weft_status multiply(weft_matrix *matrix, const weft_product *product, double *dots) {
    WEFT_TRY(weft_multiply_long_rows(matrix, product->x));
    if (!weft_is_wide(matrix->queue))
        return weft_patterns_multiply_cpu(matrix, product, dots);
    return ((const patterns_form *)matrix->form)->block > 1
               ? weft_blocks_multiply_wide(matrix, product, dots)
               : weft_patterns_multiply_wide(matrix, product, dots);
}

const weft_form weft_patterns_form = {"patterns", build_form, weft_refill_patterns,
                                      release,    multiply,   true};
