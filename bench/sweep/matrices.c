/* The sweep's cases on matrices: assembly, formats, products, operations and files. */
#include "../problem.h"
#include "sweep.h"

#include <unistd.h>

typedef struct {
    const subject *s;
    weft_matrix *a, *c; /* the input, and the latest result */
    weft_vector x, y;   /* ones, and room for a product */
    double bytes, vector_bytes;
    double sum, scale; /* of A's entries, and of their moduli */
} bench;

static const weft_c128 ZERO = {0, 0}, ONE = {1, 0}, HALF = {0.5, 0};

/* The place for a new result. */
static weft_matrix **fresh(bench *b) {
    weft_matrix_destroy(b->c);
    b->c = NULL;
    return &b->c;
}

static double bytes_of(const weft_matrix *m) {
    const weft_csr csr = weft_matrix_csr(m);
    return csr_bytes(csr.rows, csr.entries, weft_matrix_scalar(m));
}

static bool product_is_right(const bench *b) {
    return close_to(sum_of(b->s, b->y), b->sum, b->scale);
}

/* Whether a matrix's entries add up to A's. */
static bool keeps_sum(const bench *b, weft_matrix *m) {
    MUST(weft_matrix_apply(m, b->x, b->y));
    return product_is_right(b);
}

/* A's entries as triplets on the device, in random order. */
static weft_entries shuffled_triplets(const bench *b) {
    const subject *s = b->s;
    const weft_host_csr *a = s->host;
    int32_t *rows = allocate(s->size * sizeof *rows);
    for (int64_t i = 0; i < a->rows; ++i)
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; ++k)
            rows[k] = (int32_t)i;
    const void *from[] = {rows, a->columns, a->values};
    const size_t sizes[] = {4, 4, weft_scalar_size(a->scalar)};
    void *to[3], *keys = scratch(s, 4.0 * s->size);
    for (int i = 0; i < 3; ++i) {
        to[i] = scratch(s, (double)s->size * sizes[i]);
        MUST(weft_copy(s->queue, to[i], from[i], s->size * sizes[i]));
        MUST(weft_fill_random_bits(s->queue, WEFT_INT32, keys, s->size, 1, 0));
        MUST(weft_sort_by_key(s->queue, WEFT_INT32, keys, to[i], sizes[i], s->size));
    }
    free(rows);
    return (weft_entries){
        a->rows,          a->cols,         s->size,         a->scalar, .row_indices = to[0],
        .columns = to[1], .values = to[2], .index_bytes = 4};
}

static weft_status fetch(const weft_matrix *a) {
    weft_host_csr host;
    WEFT_TRY(weft_matrix_to_host(a, &host));
    weft_host_csr_free(&host);
    return WEFT_OK;
}

static weft_status analyse_anew(bench *b) {
    const weft_csr csr = weft_matrix_csr(b->a);
    WEFT_TRY(weft_matrix_borrow(b->s->queue, b->x.scalar, &csr, fresh(b)));
    return weft_matrix_analyse(b->c);
}

static weft_status renew_and_apply(bench *b) {
    WEFT_TRY(weft_matrix_values_changed(b->a));
    return weft_matrix_apply(b->a, b->x, b->y);
}

#define MAKES(name, call, check) CASE(s, name, b->bytes + bytes_of(b->c), call, check)
#define REMAKES(name, call) MAKES(name, call, keeps_sum(b, b->c))

static void sweep_assembly(bench *b) {
    const subject *s = b->s;
    const weft_csr csr = weft_matrix_csr(b->a);
    REMAKES("from-host", weft_matrix_from_host(s->queue, s->host, fresh(b)));
    CASE(s, "to-host", 2 * b->bytes, fetch(b->a), true);
    CASE(s, "borrow", b->bytes, weft_matrix_borrow(s->queue, b->x.scalar, &csr, fresh(b)), b->c);
    REMAKES("borrow-and-analyse", analyse_anew(b));
    CASE(s, "new-values-and-product", 2 * b->bytes, renew_and_apply(b), product_is_right(b));
    if (!case_wanted(s, "assemble") && !case_wanted(s, "assembly-update"))
        return;
    const weft_entries entries = shuffled_triplets(b);
    weft_assembly *assembly;
    REMAKES("assemble", weft_matrix_assemble(s->queue, &entries, fresh(b), NULL));
    MUST(weft_matrix_assemble(s->queue, &entries, fresh(b), &assembly));
    REMAKES("assembly-update", weft_assembly_update(assembly, entries.values));
    weft_assembly_destroy(assembly);
}

static weft_status convert_anew(weft_matrix *a, weft_format format) {
    WEFT_TRY(weft_matrix_convert(a, WEFT_FORMAT_AUTO));
    return weft_matrix_convert(a, format);
}

static void sweep_products(bench *b) {
    const subject *s = b->s;
    const double bytes = b->bytes + 2 * b->vector_bytes;
    const weft_vector x = ones(s, b->x.rows, 7), y = ones(s, b->x.rows, 7);
    CASE(s, "product", bytes, weft_matrix_apply(b->a, b->x, b->y), product_is_right(b));
    CASE(s, "product-add", bytes + b->vector_bytes,
         weft_matrix_apply_add(b->a, HALF, b->x, HALF, b->y), true);
    CASE(s, "product-7-columns", b->bytes + 14 * b->vector_bytes, weft_matrix_apply(b->a, x, y),
         close_to(sum_of(s, weft_vector_column(y, 6)), b->sum, b->scale));
    CASE(s, "product-transposed", bytes,
         weft_matrix_apply_transposed(b->a, WEFT_CONJUGATE_TRANSPOSE, ONE, b->x, ZERO, b->y),
         product_is_right(b));
    for (weft_format format = WEFT_FORMAT_DENSE; weft_format_name(format); ++format) {
        char convert[WORD], product[WORD];
        snprintf(convert, sizeof convert, "convert-%s", weft_format_name(format));
        snprintf(product, sizeof product, "product-%s", weft_format_name(format));
        if ((!case_wanted(s, convert) && !case_wanted(s, product)) ||
            weft_matrix_convert(b->a, format))
            continue; /* not every format can hold every matrix */
        const double held = (double)weft_matrix_format_bytes(b->a);
        CASE(s, convert, b->bytes + held, convert_anew(b->a, format), keeps_sum(b, b->a));
        CASE(s, product, held + 2 * b->vector_bytes, weft_matrix_apply(b->a, b->x, b->y),
             product_is_right(b));
    }
    MUST(weft_matrix_convert(b->a, WEFT_FORMAT_AUTO));
}

static void sweep_operations(bench *b) {
    const subject *s = b->s;
    weft_matrix *a = b->a;
    const int64_t n = b->x.rows;
    const int32_t *order = shuffled(s, n);
    int32_t *labels = scratch(s, 4.0 * n), colours = 0;
    weft_statistics facts;
    REMAKES("transpose", weft_matrix_transpose(a, WEFT_CONJUGATE_TRANSPOSE, fresh(b)));
    REMAKES("add", weft_matrix_add(HALF, a, HALF, a, fresh(b)));
    REMAKES("add-identity", weft_matrix_add_identity(a, ZERO, fresh(b)));
    REMAKES("permute", weft_matrix_permute(a, order, fresh(b)));
    MAKES("lower", weft_matrix_lower(a, 0, fresh(b)),
          2 * weft_matrix_csr(b->c).entries == s->size + n);
    MAKES("block", weft_matrix_block(a, 0, 1, n - 1, n - 1, fresh(b)), b->c);
    MAKES("submatrix", weft_matrix_submatrix(a, order, n / 2, order, n / 2, fresh(b)), b->c);
    CASE(s, "scale", 2 * b->bytes, weft_matrix_scale(a, WEFT_ALL_ENTRIES, ONE), keeps_sum(b, a));
    CASE(s, "scale-by", 2 * b->bytes, weft_matrix_scale_by(a, &b->x, &b->x), keeps_sum(b, a));
    CASE(s, "shift", b->bytes, weft_matrix_shift(a, WEFT_DIAGONAL, ZERO), keeps_sum(b, a));
    CASE(s, "diagonal", b->bytes, weft_matrix_diagonal(a, b->y), sum_of(s, b->y) > 0);
    CASE(s, "inverse-diagonal", b->bytes, weft_matrix_inverse_diagonal(a, b->y),
         sum_of(s, b->y) > 0);
    CASE(s, "rcm", b->bytes, weft_matrix_rcm(a, labels), !weft_matrix_permute(a, labels, fresh(b)));
    CASE(s, "colour", b->bytes, weft_matrix_colour(a, labels, &colours), colours > 1);
    CASE(s, "statistics", b->bytes, weft_matrix_statistics(a, &facts), facts.entries == s->size);
    int64_t counts[16 * 16];
    CASE(s, "count-blocks", b->bytes, weft_matrix_count_blocks(a, n / 16 + 1, counts), counts[0]);

    if (has_long_rows(a))
        return;
    MAKES("multiply", weft_matrix_multiply(a, a, fresh(b)), bytes_of(b->c) > b->bytes);
    if (case_wanted(s, "multiply-values"))
        MUST(weft_matrix_multiply(a, a, fresh(b)));
    MAKES("multiply-values", weft_matrix_multiply_values(a, a, b->c), true);
}

void sweep_matrices(const subject *s) {
    bench b = {s, .x = ones(s, s->host->rows, 1), .y = ones(s, s->host->rows, 1)};
    MUST(weft_matrix_from_host(s->queue, s->host, &b.a));
    b.bytes = bytes_of(b.a);
    b.vector_bytes = (double)b.x.rows * weft_scalar_size(b.x.scalar);
    const weft_vector entries =
        weft_vector_wrap(b.x.scalar, weft_matrix_csr(b.a).values, s->size, 1);
    b.sum = sum_of(s, entries);
    MUST(weft_vector_norm1(s->queue, entries, &b.scale));
    b.scale /= 100; /* most of the sum cancels */
    sweep_assembly(&b);
    sweep_products(&b);
    sweep_operations(&b);
    weft_matrix_destroy(b.a);
    weft_matrix_destroy(b.c);
}

static weft_status read_back(const char *path, int64_t *entries) {
    weft_host_csr a;
    WEFT_TRY(weft_read_matrix(path, &a));
    *entries = a.offsets[a.rows];
    weft_host_csr_free(&a);
    return WEFT_OK;
}

void sweep_files(const subject *s) {
    const weft_host_csr *a = s->host;
    const weft_host_dense values = {s->size, 1, a->scalar, a->values};
    const double bytes = 2 * csr_bytes(a->rows, s->size, a->scalar);
    const char *const suffixes[] = {"mtx", "petsc", "csr", "mtx.gz", "petsc.gz"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; ++i) {
        char path[WORD], name[WORD];
        int64_t entries = 0;
        snprintf(path, sizeof path, P_tmpdir "/weft-sweep-%d.%s", (int)getpid(), suffixes[i]);
        snprintf(name, sizeof name, "write-%s", suffixes[i]);
        CASE(s, name, bytes, weft_write_matrix(path, a), true);
        snprintf(name, sizeof name, "read-%s", suffixes[i]);
        if (!access(path, R_OK)) {
            CASE(s, name, bytes, read_back(path, &entries), entries == s->size);
        }
        if (!i) {
            CASE(s, "write-dense-mtx", bytes, weft_write_dense(path, &values), true);
        }
        remove(path);
    }
}
