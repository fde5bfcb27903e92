/* Regularised least squares, x = (A^H A + shift^2 I)^-1 A^H b, through the Hermitian system
 *
 *     [ shift I      A     ] [s]   [b]
 *     [   A^H    -shift I  ] [x] = [0]
 *
 * It is regular for every A, even where a shift of the diagonal fails because the null vector is in
 * the range too. */
#include "solvers/direct/direct.h"

static void put(direct_matrix *k, int32_t *place, int32_t column, double re, double im) {
    k->columns[*place] = column;
    double *value = &k->values[(int64_t)(*place)++ * k->parts];
    value[0] = re;
    if (k->parts == 2)
        value[1] = im;
}

/* While it is filled, each row's next place is kept where its end belongs. */
static void fill(const direct_matrix *a, double shift, direct_matrix *k) {
    const int32_t n = a->rows;
    int32_t *next = k->offsets + 1;
    for (int32_t entry = 0; entry < a->offsets[n]; ++entry)
        ++next[n + a->columns[entry]];
    for (int32_t row = 0, start = 0; row < 2 * n; ++row) {
        const int32_t count = 1 + (row < n ? a->offsets[row + 1] - a->offsets[row] : next[row]);
        next[row] = start;
        start += count;
    }
    for (int32_t row = 0; row < n; ++row) {
        put(k, &next[row], row, shift, 0);
        for (int64_t entry = a->offsets[row]; entry < a->offsets[row + 1]; ++entry) {
            const double *value = &a->values[entry * a->parts], im = a->parts == 2 ? value[1] : 0;
            put(k, &next[row], n + a->columns[entry], value[0], im);
            put(k, &next[n + a->columns[entry]], row, value[0], -im);
        }
    }
    for (int32_t row = n; row < 2 * n; ++row)
        put(k, &next[row], row, -shift, 0);
}

weft_status weft_direct_augment(direct_matrix *a, double shift) {
    const int64_t entries = 2 * ((int64_t)a->offsets[a->rows] + a->rows);
    if (entries > INT32_MAX)
        return weft_fail(WEFT_UNSUPPORTED, "least squares take fewer than 2^30 entries");
    direct_matrix k = {.rows = 2 * a->rows,
                       .parts = a->parts,
                       .offsets = calloc(2 * a->rows + 1, sizeof *k.offsets),
                       .columns = malloc((entries + 1) * sizeof *k.columns),
                       .values = malloc((entries + 1) * a->parts * sizeof *k.values),
                       .row_scale = a->row_scale,
                       .column_scale = a->column_scale,
                       .zero_diagonals = 2 * a->rows, /* as far as pivots go */
                       .shift = shift};
    const bool allocated = k.offsets && k.columns && k.values;
    if (allocated)
        fill(a, shift, &k);
    a->row_scale = a->column_scale = NULL;
    weft_direct_free(a);
    *a = k;
    return allocated ? WEFT_OK : weft_no_host_memory();
}
