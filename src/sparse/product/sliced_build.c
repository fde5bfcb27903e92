/* Building the sliced form.
 * Its layout depends on the pattern alone, so new values only refill it. */
#define WEFT_SINGLE_ISA 1
#include "sparse/product/sliced.h"
WEFT_MODULE(sliced_layout)

/* Bit r of the result says that every row consists of runs of r consecutive columns. */
WEFT_KERNEL(find_runs, (csr_form, form), WEFT_AND(uint32_t, possible)) {
    uint32_t so_far = (2 << MAX_RUN) - 1;
    WEFT_FOR(row) {
        const int64_t begin = weft_csr_start(form.csr, row);
        const int64_t length = weft_csr_start(form.csr, row + 1) - begin;
        for (int k = 1; length <= form.long_rows.limit && k <= length && so_far > 3; ++k)
            if (k == length || form.csr.columns[begin + k] != form.csr.columns[begin + k - 1] + 1)
                WEFT_UNROLL for (int run = 2; run <= MAX_RUN; ++run) so_far &=
                    ~((uint32_t)(k % run != 0) << run);
        weft_reduce_and(possible, so_far);
    }
}

/* The row's slots, and in `*near_slots` the most near slots that its slice may have. */
WEFT_INLINE int measure_row(sliced_form form, int64_t row, int *near_slots) {
    const weft_csr csr = form.others.csr;
    *near_slots = MAX_SLOTS;
    if (row >= csr.rows)
        return 0;
    const int64_t length = weft_csr_start(csr, row + 1) - weft_csr_start(csr, row);
    if (length > form.max_entries)
        return form.end_column == csr.cols ? FROM_CSR : 0;
    const int64_t end = panel_edge(form, row, form.end_column);
    int near = 0, slots = 0;
    for (int64_t k = panel_edge(form, row, form.first_column); k < end; k += form.run, ++slots)
        near += is_near(row, weft_csr_column(csr, k));
    *near_slots = near < slots ? near : MAX_SLOTS;
    return slots;
}

/* Sorts each block, longest row first and those from the CSR last, and sizes its slices. */
WEFT_KERNEL(sort_blocks, (sliced_form, form)) {
    WEFT_TEAMS(block) {
        uint16_t *keys = weft_scratch(uint16_t, 0);
        uint8_t *slots = weft_scratch(uint8_t, 2 * BLOCK_ROWS), *nears = slots + BLOCK_ROWS;
        WEFT_LANE_VAR(int, near_slots);
        WEFT_LANES(lane) {
            const int count = measure_row(form, block * BLOCK_ROWS + lane, &WEFT_LANE(near_slots));
            keys[lane] = (uint16_t)((uint8_t)(MAX_SLOTS - count) << 7 | lane >> 1);
        }
        weft_barrier();
        WEFT_LANES(lane) {
            /* Keys have 15 bits, which a CPU compares best, so two neighbours can tie. */
            const int16_t key = (int16_t)keys[lane];
            int16_t rank = lane % 2 && keys[lane - 1] == key;
            for (int other = 0; other < BLOCK_ROWS; ++other)
                rank += (int16_t)keys[other] < key;
            const sliced_lane sorted = {(uint8_t)lane, (uint8_t)(MAX_SLOTS - (key >> 7))};
            form.lanes[block * BLOCK_ROWS + rank] = sorted;
            slots[rank] = sorted.slots == FROM_CSR ? 0 : sorted.slots;
            nears[rank] = (uint8_t)WEFT_LANE(near_slots);
        }
        weft_barrier();
        WEFT_LANES(slice) {
            if (slice * form.height >= BLOCK_ROWS)
                continue;
            const int width = slots[slice * form.height];
            int near = width;
            for (int lane = 0; lane < form.height; ++lane)
                near = weft_min(near, nears[slice * form.height + lane]);
            form.first_slot[block * (BLOCK_ROWS / form.height) + slice] = width;
            form.first_half[block * (BLOCK_ROWS / form.height) + slice] = 2 * width - near;
        }
    }
}
WEFT_END_MODULE

#include "support/array.h"

#include <weft/algorithms.h>
#include <weft/kernel/bits.h>

#include <stdlib.h>

#define KERNELS "sparse/product/sliced_fill_kernels.h"
#include "sparse/product/each_stored.h"

static int64_t count_blocks(const weft_matrix *matrix) {
    return (matrix->csr.rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

/* Turns the slices' sizes into their starts, and gives the total. */
static weft_status accumulate(weft_queue *queue, int64_t *sizes, int64_t slices, int64_t *total) {
    WEFT_TRY(weft_memset(queue, sizes + slices, 0, sizeof *sizes));
    WEFT_TRY(weft_exclusive_scan(queue, WEFT_INT64, sizes, sizes, slices + 1));
    return weft_copy(queue, total, sizes + slices, sizeof *total);
}

typedef struct {
    sliced_form panels[MAX_PANELS];
    int count;
} sliced_panels;

static weft_status lay_out(weft_matrix *matrix, sliced_form *form, int panels) {
    weft_queue *queue = matrix->queue;
    const int64_t blocks = count_blocks(matrix), slices = blocks * BLOCK_ROWS / form->height;
    const double cost = weft_row_cost(&matrix->csr);
    WEFT_TRY(weft_new(queue, &form->lanes, blocks * BLOCK_ROWS));
    WEFT_TRY(weft_new(queue, &form->first_slot, slices + 1));
    WEFT_TRY(weft_new(queue, &form->first_half, slices + 1));
    WEFT_TRY(sort_blocks(
        queue, weft_with_cost(weft_teams(blocks, BLOCK_ROWS, 4 * BLOCK_ROWS), cost), *form));
    int64_t slots, halves;
    WEFT_TRY(accumulate(queue, form->first_slot, slices, &slots));
    WEFT_TRY(accumulate(queue, form->first_half, slices, &halves));
    const int64_t values = slots * form->run * form->height;
    if (values * panels > 3 * matrix->csr.entries)
        return weft_fail(WEFT_UNSUPPORTED, "the matrix's rows are too uneven for slices");
    /* Padding shows that a block's first slice is much longer than its others. */
    form->blocks_each = values * panels > matrix->csr.entries * 9 / 8 && blocks >= 8192
                            ? BLOCK_ROWS / WIDE_SLICE
                            : 1;

    const size_t size = weft_stored_size(matrix);
    matrix->form_bytes += values * size + halves * form->height * sizeof *form->columns +
                          blocks * BLOCK_ROWS * sizeof *form->lanes + 2 * slices * sizeof(int64_t);
    WEFT_TRY(weft_new(queue, &form->columns, halves * form->height));
    return weft_alloc(queue, WEFT_MEMORY_DEVICE, values, size, &form->values);
}

static weft_status refill(weft_matrix *matrix) {
    sliced_panels *form = matrix->form;
    const weft_domain lanes = weft_with_cost(weft_range(count_blocks(matrix) * BLOCK_ROWS),
                                             2 * weft_row_cost(&matrix->csr));
    for (int p = 0; p < form->count; ++p) {
        form->panels[p].others = weft_csr_form_of(matrix);
        WEFT_TRY(FOR_STORED(matrix, fill_slices)(matrix->queue, lanes, form->panels[p]));
    }
    return WEFT_OK;
}

/* Each half of a GPU's cache keeps its own copy of what all threads read, beside the streams. */
static weft_status count_panels(const weft_matrix *matrix, int run, int *panels) {

    const weft_device_info *device = weft_device_describe(weft_queue_device(matrix->queue));
    const int64_t fits = (int64_t)(device->cache_bytes / 3 / weft_scalar_size(matrix->scalar));
    const int64_t needed = fits ? (matrix->csr.cols + fits - 1) / fits : 1;
    *panels = 1;
    /* A pass over y must be worth a row's share of entries, and a run must not be cut. */
    if (!device->wide || run > 1 || needed < 2 || needed > MAX_PANELS ||
        weft_row_cost(&matrix->csr) < 4.0 * (double)needed)
        return WEFT_OK;
    bool scattered;
    WEFT_TRY(weft_is_scattered(matrix, fits / 8, &scattered));
    *panels = scattered ? (int)needed : 1;

    return WEFT_OK;
}

static weft_status build(weft_matrix *matrix) {
    /* A rounded copy needs room of its own in either form, and has many products to come. */
    const int64_t fewest =
        matrix->narrowed.factor != 0 ? CPU_CACHED_ENTRIES / 16 : CPU_CACHED_ENTRIES;
    if (!weft_is_wide(matrix->queue) &&
        (matrix->csr.entries < fewest || weft_row_cost(&matrix->csr) < 6))
        return weft_fail(WEFT_UNSUPPORTED,
                         "a CPU is quicker with CSR in its cache, or on short rows");
    WEFT_TRY(weft_find_long_rows(matrix));
    const weft_csr csr = matrix->csr;
    const csr_form others = weft_csr_form_of(matrix);
    uint32_t runs;
    WEFT_TRY(find_runs(matrix->queue, weft_with_cost(weft_range(csr.rows), weft_row_cost(&csr)),
                       others, &runs));
    const int run = weft_bit_width(runs) - 1;
    if (!csr.entries || weft_row_cost(&csr) > MAX_SLOTS * run / 2.0)
        return weft_fail(WEFT_UNSUPPORTED, "the matrix's rows are too long for slices, or empty");

    bool scattered = false;
    if (run == 1 && !weft_is_wide(matrix->queue))
        WEFT_TRY(weft_is_scattered(matrix, CPU_REACH, &scattered));
    if (scattered)
        return weft_fail(WEFT_UNSUPPORTED, "a CPU would wait for x, however the matrix is stored");

    sliced_panels *form = matrix->form = calloc(1, sizeof *form);
    if (!form)
        return weft_no_host_memory();
    WEFT_TRY(count_panels(matrix, run, &form->count));
    /* A CPU does well on a long row as it is, and would read all of its slice's padding. But a
     * narrowed matrix's CSR is in a wider type. */
    const double longest = weft_is_wide(matrix->queue) || matrix->narrowed.factor != 0
                               ? (double)others.long_rows.limit
                               : fmin(2 * weft_row_cost(&csr) + 8, (double)others.long_rows.limit);
    matrix->form_bytes = 0;
    for (int p = 0; p < form->count; ++p) {
        form->panels[p] =
            (sliced_form){.others = others,
                          .first_column = csr.cols * p / form->count,
                          .end_column = csr.cols * (p + 1) / form->count,
                          .height = weft_is_wide(matrix->queue) ? WIDE_SLICE : CPU_SLICE,
                          .run = run,
                          .max_entries = (int32_t)weft_min(longest, MAX_SLOTS * run)};
        WEFT_TRY(lay_out(matrix, &form->panels[p], form->count));
    }
    return refill(matrix);
}

static void release(weft_matrix *matrix) {
    sliced_panels *form = matrix->form;
    for (int p = 0; form && p < form->count; ++p) {
        const sliced_form *panel = &form->panels[p];
        const void *const arrays[] = {panel->lanes, panel->first_slot, panel->first_half,
                                      panel->columns, panel->values};
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i)
            weft_free(matrix->queue, arrays[i]);
    }
    free(form);
}

/* Each panel adds to the y of the one before. */
static weft_status multiply(weft_matrix *matrix, const weft_product *product, double *dots) {
    const sliced_panels *form = matrix->form;
    WEFT_TRY(weft_multiply_long_rows(matrix, product->x));
    if (!weft_is_wide(matrix->queue))
        return weft_sliced_multiply_cpu(matrix, form->panels, product, dots);
    weft_product step = *product;
    for (int p = 0; p < form->count; ++p) {
        WEFT_TRY(weft_sliced_multiply_wide(matrix, &form->panels[p], &step,
                                           p == form->count - 1 ? dots : NULL));
        step.z = step.weights ? NULL : step.y;
        step.base = step.y;
        step.beta = weft_complex(1, 0);
    }
    return WEFT_OK;
}

const weft_form weft_sliced_form = {"sliced", build, refill, release, multiply, true};
