/* What a matrix holds, and what each form of it provides. */
#ifndef WEFT_SPARSE_MATRIX_H
#define WEFT_SPARSE_MATRIX_H

#include "sparse/product/product.h"
#include "sparse/scalar_types.h"

#include <weft/arrays.h>
#include <weft/matrix.h>

/* With fewer entries, a product on a GPU takes about as long as its launch. */
enum { WEFT_LATENCY_BOUND_ENTRIES = 1 << 21 };

typedef struct weft_space weft_space; /* see ranks.h */

/* A form of the matrix that products use. Its data is the matrix's `form`. */
typedef struct {
    const char *name;
    /* Builds `form` from the CSR and sets `form_bytes`. `release` is called even if it fails. A
     * form that the analysis tries gives WEFT_UNSUPPORTED if it would not pay. */
    weft_status (*build)(weft_matrix *matrix);
    /* Optional: takes new values on the same pattern. Without it, or if it gives
     * WEFT_UNSUPPORTED, the form is built again. */
    weft_status (*refill)(weft_matrix *matrix);
    void (*release)(weft_matrix *matrix); /* optional */
    /* Does the product. `dots` is NULL unless the form `fuses` and the product has a `w`. */
    weft_status (*multiply)(weft_matrix *matrix, const weft_product *product, double *dots);
    bool fuses;
} weft_form;

struct weft_matrix {
    weft_queue *queue;
    weft_scalar scalar;
    weft_csr csr;
    bool owns_csr;
    uint64_t version; /* counts changes of the values */

    weft_space *space; /* NULL on one rank */
    struct {
        int32_t *rows; /* those with ghost columns, if the analysis found that products overlap */
        int64_t count;
    } boundary;

    /* What products with the transpose and its conjugate use, and the versions that they show. */
    struct {
        weft_matrix *matrix;
        uint64_t version;
    } transposes[2];

    /* A user's function stands for the entries, and `csr` holds only the sizes. The function may
     * wait or work on the host, so its product cannot go in a graph unless it is `recordable`. */
    bool matrix_free, recordable;
    weft_status (*apply)(void *user, weft_queue *queue, const void *x, void *y);
    void *user;
    const void *diagonal; /* of such a matrix, on the device; NULL if it was not given */

    const weft_form *wanted; /* NULL lets the analysis choose */
    const weft_form *kind;   /* NULL until the analysis */
    void *form;
    size_t form_bytes;

    int block_size; /* these two are the options of the conversion to the wanted form */
    size_t max_bytes;
    weft_long_rows long_rows; /* its `limit` is 0 until they have been found */

    /* A rounded copy, for products alone: see weft_narrow. Unless `factor` is 0, the CSR is that of
     * the source, and only the form has the copy's values. */
    struct {
        double factor;
        bool source_is_single, in_half;
        void *own_values;
    } narrowed;
};

WEFT_BEGIN_API /* for libweft_mpi */

/* Makes a matrix that owns these device arrays, which are trusted. It frees them if it fails. */
weft_status weft_matrix_adopt(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                              weft_matrix **matrix);

/* Allocates the arrays of a CSR with the sizes in `csr`, 64-bit offsets and base 0. */
weft_status weft_csr_alloc(weft_queue *queue, weft_scalar scalar, weft_csr *csr);
void weft_csr_free(weft_queue *queue, weft_csr *csr);

/* Refuses bad offsets, columns and values. Clears `*ascending` if a row's columns are not. */
weft_status weft_check_csr(weft_queue *queue, weft_scalar scalar, const weft_csr *csr,
                           bool *ascending);
/* The first of these device values that is NaN or infinite, or INT64_MAX. */
weft_status weft_find_not_finite(weft_queue *queue, weft_scalar scalar, const void *values,
                                 int64_t count, int64_t *first);

/* Checks a vector's description. `name` is what the caller knows it as. */
weft_status weft_check_vector(const char *name, weft_vector vector, weft_scalar scalar,
                              int64_t rows, int64_t cols);

WEFT_END_API

/* What weft_start_csr and weft_size_csr take for a pattern that needs no values. */
#define WEFT_PATTERN_ONLY ((weft_scalar)(WEFT_C64 + 1))

/* The halves of weft_csr_alloc. The first gives a CSR its sizes and room for its offsets. */
weft_status weft_start_csr(weft_queue *queue, int64_t rows, int64_t cols, weft_csr *csr);

/* The second gives it room for this many entries. Neither frees anything if it fails. */
weft_status weft_size_csr(weft_queue *queue, weft_scalar scalar, int64_t entries, weft_csr *csr);

/* Two parts of weft_check_csr. The first needs no columns. With them, the optional `descents` gets
 * the rows whose first column is no higher than the entry before it. */
weft_status weft_check_offsets(weft_queue *queue, const weft_csr *csr, int64_t *descents);
weft_status weft_check_values(weft_queue *queue, weft_scalar scalar, const weft_csr *csr);

size_t weft_csr_bytes(const weft_matrix *matrix);

weft_status weft_check_matrix(const weft_matrix *matrix);
/* Also refuses a matrix-free one. `what` needs the entries, and starts the message: "ILU". */
weft_status weft_need_entries(const weft_matrix *matrix, const char *what);
/* Checks that the queue's kernels can use an array that is passed inside a struct. */
weft_status weft_check_reachable(weft_queue *queue, const char *name, const void *array);
bool weft_vectors_overlap(weft_vector a, weft_vector b);

/* Drops the form, so that the next product analyses again. */
void weft_drop_form(weft_matrix *matrix);
/* Builds this form in place of none. On failure the matrix has none. */
weft_status weft_build_form(weft_matrix *matrix, const weft_form *kind);

/* Builds the patterns form if the matrix has no form yet and that one suits it. With
 * `constants_only`, the form must also hold no values, and so take next to no memory. */
weft_status weft_try_patterns(weft_matrix *matrix, bool constants_only);
/* Whether a second form can repay its analysis at all. */
bool weft_is_worth_compressing(const weft_matrix *matrix);

typedef struct {
    double factor;
    /* If not 0, a real copy on a wide device may store its values in half precision, times this as
     * well: see its `narrowed.in_half`. */
    double half_gain;
    bool seeks_patterns; /* even if the source has none */
} weft_narrowing;

/* Makes `*narrow` a single-precision copy of a multiple of the source, for products alone. The
 * source's arrays must outlive it. If `*narrow` is such a copy already, it gets the new values.
 * The caller destroys `*narrow`, even after a failure. */
weft_status weft_narrow(weft_matrix *source, weft_narrowing how, weft_matrix **narrow);
/* Whether such a copy's products read the source's values, for rows that suit no form. */
bool weft_narrow_reads_source(const weft_matrix *narrow);

/* One product, with its halo exchange. If it has a `w`, the three `dots` on the device get this
 * rank's real and imaginary parts of conj(w) . y, and y . y. */
weft_status weft_multiply(weft_matrix *matrix, const weft_product *product, double *dots);

/* The halves of that for a matrix with ghosts: in the analysis, and in the product. */
weft_status weft_find_boundary(weft_matrix *matrix);
weft_status weft_multiply_overlapped(weft_matrix *matrix, const weft_product *product);

/* Sums device numbers over the matrix's ranks. */
weft_status weft_sum_over_ranks(const weft_matrix *matrix, double *values, int count);

/* Finds the matrix's long rows, once; and sums their pieces, before a product that uses them. */
weft_status weft_find_long_rows(weft_matrix *matrix);
weft_status weft_multiply_long_rows(weft_matrix *matrix, const void *x);

/* Whether most of a sample of the entries lie more than `reach` columns from their row. */
weft_status weft_is_scattered(const weft_matrix *matrix, int64_t reach, bool *scattered);

extern const weft_form weft_csr_form, weft_patterns_form, weft_sliced_form;

static inline bool weft_has_diagonal(const weft_matrix *matrix) {
    return !matrix->matrix_free || matrix->diagonal;
}

/* Allocates `count` values of the matrix's type on its device. */
static inline weft_status weft_new_values(const weft_matrix *model, int64_t count, void *pointer) {
    return weft_alloc(model->queue, WEFT_MEMORY_DEVICE, count, weft_scalar_size(model->scalar),
                      pointer);
}

/* The owned entries of a vector that goes with the matrix. */
static inline weft_vector weft_rows_of(const weft_matrix *matrix, const void *values) {
    return weft_vector_wrap(matrix->scalar, values, matrix->csr.rows, 1);
}

/* y = alpha A x + z, where z may be y or NULL. */
static inline weft_status weft_multiply_onto(weft_matrix *a, double alpha, const void *x,
                                             const void *z, void *y) {
    const weft_product product = {.x = x, .z = z, .y = y, .alpha = {alpha, 0}, .beta = {1, 0}};
    return weft_multiply(a, &product, NULL);
}

/* The bytes of a value in the matrix's form. */
static inline size_t weft_stored_size(const weft_matrix *matrix) {
    return matrix->narrowed.in_half ? sizeof(weft_half) : weft_scalar_size(matrix->scalar);
}

static inline csr_form weft_csr_form_of(const weft_matrix *matrix) {
    return (csr_form){.csr = matrix->csr,
                      .long_rows = matrix->long_rows,
                      .factor = matrix->narrowed.factor,
                      .source_is_single = matrix->narrowed.source_is_single};
}

static inline bool weft_is_wide(const weft_queue *queue) {
    return weft_device_describe(weft_queue_device(queue))->wide;
}

/* Entries in an average row, and at least 1: the cost of an item that works through a row. */
static inline double weft_row_cost(const weft_csr *csr) {
    return csr->entries > csr->rows ? (double)csr->entries / (double)csr->rows : 1;
}

/* A CPU's product: one item for each block of rows. */
static inline weft_domain weft_row_blocks(const weft_csr *csr) {
    return weft_with_cost(weft_range((csr->rows + BLOCK_ROWS - 1) / BLOCK_ROWS),
                          BLOCK_ROWS * weft_row_cost(csr));
}

#endif
