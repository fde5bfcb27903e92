/* What Weft's and hypre's drivers share, so that both solve and measure the same thing.
 * Each takes a matrix and then words of the form name=value, and prints one JSON object.
 *
 *     runs=N    warm runs after the first; the one with the median total is reported
 *     steps=N   a run is N warm-started solves with drifting coefficients, on a cubic grid
 *     sine=1    b = A x with x[i] = 1 + sin(i), which suits singular matrices; otherwise b = 1 */
#ifndef BENCH_MULTIGRID_H
#define BENCH_MULTIGRID_H

#include "problem.h"

#include <malloc.h>
#include <math.h>

/* Consecutive rows of a matrix, with their part of b, on the host. */
typedef struct {
    int32_t first, rows, all_rows, all_entries;
    int32_t *offsets, *columns;
    double *values, *b;
} row_block;

typedef struct {
    double setup, solve; /* seconds */
    double residual;     /* true and relative; the largest of all steps */
    int64_t iterations;
} outcome;

/* The value of the word name=value, or `otherwise`. The word is taken out of the list. */
static inline int take_setting(char **words, const char *name, int otherwise) {
    const size_t length = strlen(name);
    for (; *words; ++words)
        if (!strncmp(*words, name, length) && (*words)[length] == '=') {
            const int value = (int)strtol(*words + length + 1, NULL, 10);
            for (; *words; ++words)
                words[0] = words[1];
            return value;
        }
    return otherwise;
}

static inline void *copy_of(const void *array, size_t bytes) {
    return memcpy(allocate(bytes), array, bytes);
}

/* Part `part` of `parts`, cut at multiples of `unknowns` rows. */
static inline row_block read_block(const char *name, bool sine, int part, int parts, int unknowns) {
    weft_host_csr a;
    read_matrix(name, &a);
    const bool fits = a.scalar == WEFT_F64 && a.rows == a.cols && a.offsets[a.rows] <= INT32_MAX;
    MUST(fits && a.rows % unknowns == 0
             ? WEFT_OK
             : weft_fail(WEFT_BAD_FILE, "%s must be real, square, 32-bit and whole nodes", name));
    const int64_t nodes = a.rows / unknowns;
    row_block block = {.first = (int32_t)(nodes * part / parts * unknowns),
                       .all_rows = (int32_t)a.rows,
                       .all_entries = (int32_t)a.offsets[a.rows]};
    block.rows = (int32_t)(nodes * (part + 1) / parts * unknowns - block.first);
    const int64_t *offsets = a.offsets + block.first, entries = offsets[block.rows] - offsets[0];
    block.columns = copy_of(a.columns + offsets[0], entries * sizeof *block.columns);
    block.values = copy_of((double *)a.values + offsets[0], entries * sizeof *block.values);
    block.offsets = allocate((block.rows + 1) * sizeof *block.offsets);
    block.b = allocate(block.rows * sizeof *block.b);
    block.offsets[0] = 0;
    for (int i = 0; i < block.rows; ++i) {
        block.offsets[i + 1] = (int32_t)(offsets[i + 1] - offsets[0]);
        block.b[i] = !sine;
        for (int64_t k = offsets[i]; sine && k < offsets[i + 1]; ++k)
            block.b[i] += ((double *)a.values)[k] * (1 + sin(a.columns[k]));
    }
    weft_host_csr_free(&a);
    return block;
}

static inline void free_block(row_block *block) {
    free(block->offsets);
    free(block->columns);
    free(block->values);
    free(block->b);
}

/* The block's values at a time step. A wave crosses the grid and scales the permeabilities, by up
 * to 3% a step and by a factor of 5 in all. The matrix stays symmetric. */
static inline void drift(const row_block *block, int step, double *values) {
    const int side = (int)lround(cbrt(block->all_rows));
    double *factor = allocate(block->all_rows * sizeof *factor);
    for (int i = 0; i < block->all_rows; ++i) {
        const int x = i % side, y = i / side % side, z = i / side / side;
        factor[i] = exp(0.8 * sin(M_PI * (2 * x + y + 0.5 * z) / side - 0.04 * step));
    }
    for (int i = 0; i < block->rows; ++i) {
        const double here = factor[block->first + i];
        double boundary = 0, neighbours = 0;
        int centre = block->offsets[i];
        for (int k = block->offsets[i]; k < block->offsets[i + 1]; ++k) {
            const double there = factor[block->columns[k]];
            boundary += block->values[k];
            values[k] = block->values[k] * (2 * (here * there) / (here + there));
            if (block->columns[k] == block->first + i)
                centre = k;
            else
                neighbours += values[k];
        }
        values[centre] = boundary * here - neighbours;
    }
    free(factor);
}

/* From here on the peak counts only what is live: not what reading the matrix took. */
static inline void reset_peak(void) {
    malloc_trim(0);
    FILE *file = fopen("/proc/self/clear_refs", "w");
    MUST(file && fputs("5", file) >= 0 && !fclose(file)
             ? WEFT_OK
             : weft_fail(WEFT_BAD_FILE, "cannot reset the peak through /proc/self/clear_refs"));
}

static inline double peak_resident_bytes(void) {
    FILE *file = fopen("/proc/self/status", "r");
    MUST(file ? WEFT_OK : weft_fail(WEFT_BAD_FILE, "cannot read /proc/self/status"));
    char line[256];
    double kilobytes = 0;
    while (fgets(line, sizeof line, file))
        if (!strncmp(line, "VmHWM:", 6))
            kilobytes = strtod(line + 6, NULL);
    fclose(file);
    return 1024 * kilobytes;
}

static inline void add_solve(outcome *total, double seconds, int64_t iterations, double residual) {
    total->solve += seconds;
    total->iterations += iterations;
    total->residual = isfinite(residual) ? fmax(total->residual, residual) : 1;
}

static inline int by_total(const void *a, const void *b) {
    const outcome *x = a, *y = b;
    return ascending(&(double){x->setup + x->solve}, &(double){y->setup + y->solve});
}

/* Prints the median of the warm runs, which follow the first, or the first if it is alone. */
static inline void print_median(const row_block *block, outcome *runs, int warm, double peak) {
    qsort(runs + 1, warm, sizeof *runs, by_total);
    const outcome median = runs[(warm + 1) / 2];
    printf("{\"rows\": %d, \"entries\": %d, \"setup\": %g, \"solve\": %g, \"iterations\": %ld, "
           "\"residual\": %g, \"peak\": %.0f}\n",
           block->all_rows, block->all_entries, median.setup, median.solve, (long)median.iterations,
           median.residual, peak);
}

#endif
