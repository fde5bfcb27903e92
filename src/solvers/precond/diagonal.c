/* A matrix's diagonal: its reciprocals and its signs. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/numbers.h"
WEFT_MODULE(precond_diagonal)

/* The diagonal is `given`, or else the CSR's, or else unknown. */
WEFT_KERNEL(read_diagonal, (weft_csr, csr), (value_type, type), (const void *, given),
            (void *, inverse), WEFT_SUM(int64_t, positive), WEFT_SUM(int64_t, negative),
            WEFT_MIN(int64_t, first_zero)) {
    WEFT_FOR(i) {
        weft_c128 entry = given         ? load_value(type, given, i)
                          : csr.offsets ? entry_or_zero(type, csr, i, i)
                                        : weft_complex(1, 0);
        weft_reduce_sum(positive, entry.re > 0);
        weft_reduce_sum(negative, entry.re < 0);
        if (!is_invertible(type, entry)) {
            weft_reduce_min(first_zero, i);
            entry = weft_complex(csr.offsets ? largest_in_row(type, csr, i) : 1, 0);
        }
        if (inverse)
            store_value(type, inverse, i,
                        is_invertible(type, entry) ? reciprocal_of(type, entry)
                                                   : weft_complex(1, 0));
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

weft_status weft_invert_diagonal(const weft_matrix *matrix, void *inverse,
                                 weft_diagonal_signs *signs) {
    return read_diagonal(matrix->queue, weft_with_cost(weft_range(matrix->csr.rows), 8),
                         matrix->csr, VALUE_TYPE(matrix->scalar), matrix->diagonal, inverse,
                         signs ? &signs->positive : NULL, signs ? &signs->negative : NULL,
                         signs ? &signs->first_zero : NULL);
}

weft_status weft_diagonal_sign(const weft_matrix *matrix, int *sign) {
    weft_diagonal_signs signs;
    WEFT_TRY(weft_invert_diagonal(matrix, NULL, &signs));
    *sign = signs.positive == matrix->csr.rows ? 1 : signs.negative == matrix->csr.rows ? -1 : 0;
    return WEFT_OK;
}

weft_status weft_need_definite(const weft_preconditioner *self, int *sign) {
    WEFT_TRY(weft_diagonal_sign(self->matrix, sign));
    if (self->hermitian && *sign)
        return WEFT_OK;
    return weft_fail(WEFT_UNSUPPORTED, "%s needs a Hermitian definite matrix, but %s: try %s",
                     weft_precond_names[self->options.precond],
                     *sign ? "this one is not Hermitian" : "the diagonal has a zero or both signs",
                     self->options.precond == WEFT_PRECOND_FSAI ? "spai" : "ilu or ilut");
}
