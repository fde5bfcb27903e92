#include "preconditioners.h"

void plain_ilu(plain_factors f, int32_t *places) {
    for (int32_t i = 0; i < f.rows; ++i) {
        for (int32_t k = f.offsets[i]; k < f.offsets[i + 1]; ++k)
            places[f.columns[k]] = k + 1;
        int32_t k = f.offsets[i];
        for (; f.columns[k] < i; ++k) {
            const int32_t above = f.columns[k];
            const double factor = f.values[k] *= f.values[f.diagonal[above]];
            for (int32_t q = f.diagonal[above] + 1; q < f.offsets[above + 1]; ++q)
                if (places[f.columns[q]])
                    f.values[places[f.columns[q]] - 1] -= factor * f.values[q];
        }
        f.diagonal[i] = k;
        f.values[k] = 1 / f.values[k];
        for (k = f.offsets[i]; k < f.offsets[i + 1]; ++k)
            places[f.columns[k]] = 0;
    }
}

void plain_solve(plain_factors f, const double *r, double *z) {
    for (int32_t i = 0; i < f.rows; ++i) {
        double sum = r[i];
        for (int32_t k = f.offsets[i]; k < f.diagonal[i]; ++k)
            sum -= f.values[k] * z[f.columns[k]];
        z[i] = sum;
    }
    for (int32_t i = f.rows; i-- > 0;) {
        double sum = z[i];
        for (int32_t k = f.offsets[i + 1] - 1; k > f.diagonal[i]; --k)
            sum -= f.values[k] * z[f.columns[k]];
        z[i] = sum * f.values[f.diagonal[i]];
    }
}
