/* Scaling, shifting, and reading the diagonal. */
#include "sparse/operations/entries.h"
WEFT_MODULE(entry_values)
WEFT_FORWARD(SCALAR)

WEFT_INLINE scalar_t T(changed_by)(bool adds, weft_c128 number, scalar_t value) {
    return adds ? s_add(value, s_narrow(number)) : s_mul(value, s_narrow(number));
}

WEFT_KERNEL(T(change_all), (const void *, values), (bool, adds), (weft_c128, number),
            (void *, changed)) {
    WEFT_FOR(k)
        ((scalar_t *)changed)[k] = T(changed_by)(adds, number, ((const scalar_t *)values)[k]);
}

/* Changes the entries that are on the diagonal, or those that are not. */
WEFT_KERNEL(T(change_part), (weft_csr, csr), (bool, on_diagonal), (bool, adds), (weft_c128, number),
            (void *, changed)) {
    FOR_ENTRIES(csr, row, k) {
        const scalar_t value = ((const scalar_t *)csr.values)[k];
        const bool changes = (weft_csr_column(csr, k) == row) == on_diagonal;
        ((scalar_t *)changed)[k] = changes ? T(changed_by)(adds, number, value) : value;
    }
}

WEFT_KERNEL(T(scale_sides), (weft_csr, csr), (const void *, left), (const void *, right),
            (void *, changed)) {
    FOR_ENTRIES(csr, row, k) {
        const int64_t column = weft_csr_column(csr, k);
        /* The factor of the lower index comes first, so that D A D keeps A's symmetry exactly. */
        const scalar_t *first = left ? (const scalar_t *)left + row : NULL,
                       *second = right ? (const scalar_t *)right + column : NULL;
        const scalar_t *sides[2] = {row <= column ? first : second, row <= column ? second : first};
        scalar_t value = ((const scalar_t *)csr.values)[k];
        for (int side = 0; side < 2; ++side)
            value = sides[side] ? s_mul(value, *sides[side]) : value;
        ((scalar_t *)changed)[k] = value;
    }
}

/* `bad` gets the first row whose reciprocal is not finite. */
WEFT_KERNEL(T(read_diagonal), (weft_csr, csr), (bool, inverts), (void *, diagonal),
            WEFT_MIN(int64_t, bad)) {
    WEFT_FOR(row) {
        const int64_t entry = weft_csr_find(csr, row, row);
        scalar_t value = entry < 0 ? s_zero() : ((const scalar_t *)csr.values)[entry];
        if (inverts)
            value = s_narrow(weft_cdiv(weft_complex(1, 0), s_widen(value)));
        ((scalar_t *)diagonal)[row] = value;
        weft_reduce_min(bad, s_finite(value) ? INT64_MAX : row);
    }
}
