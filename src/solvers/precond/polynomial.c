/* Polynomials in D^-1 A, as steps of an iteration from z = 0:
 *
 *     d = keep d + gain D^-1 (r - A z),   z = z + d
 *
 * Neumann's series keeps nothing. They need only products, so they span all ranks. */
#define WEFT_SINGLE_ISA 1 /* memory sets the pace */
#include "solvers/precond/numbers.h"
WEFT_MODULE(polynomial)

WEFT_KERNEL(polynomial_step, (value_type, type), (const void *, inverse), (const void *, residual),
            (double, keep), (double, gain), (bool, first), (void *, d), (void *, z)) {
    WEFT_FOR(i) {
        weft_c128 change = weft_cscale(
            gain, product_of(type, load_value(type, inverse, i), load_value(type, residual, i)));
        if (d && keep != 0)
            change = weft_cadd(change, weft_cscale(keep, load_value(type, d, i)));
        if (d)
            store_value(type, d, i, change);
        store_value(type, z, i, first ? change : weft_cadd(load_value(type, z, i), change));
    }
}

/* v = D^-1 product / |last v|, or noise to start with. Norms are weighted by |D|: in that norm
 * D^-1 A is self-adjoint if A is Hermitian, and the scale of A drops out. */
WEFT_KERNEL(power_step, (value_type, type), (const void *, inverse), (const void *, product),
            (const double *, last), (void *, v), WEFT_SUM(double, norm2)) {
    WEFT_FOR(i) {
        const weft_c128 scale = load_value(type, inverse, i);
        const double root = sqrt(modulus_of(type, scale));
        weft_c128 value = weft_complex(root * noise(i, 3), 0);
        if (last)
            value = weft_cscale(*last > 0 ? 1 / sqrt(*last) : 0,
                                product_of(type, scale, load_value(type, product, i)));
        store_value(type, v, i, value);
        weft_reduce_sum(norm2, weft_cnorm(weft_cscale(1 / root, value)));
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

enum { POWER_STEPS = 16 };

/* The power method comes from below, and a radius that is too small makes M indefinite. */
static const double MARGIN = 1.15;

typedef struct {
    void *inverse, *residual, *d;
    double *norms; /* of the power method's steps */
} polynomial;

static weft_status estimate_radius(weft_matrix *a, const polynomial *data, double *radius) {
    const weft_domain rows = weft_with_cost(weft_range(a->csr.rows), 4);
    for (int i = 0; i <= POWER_STEPS; ++i) {
        if (i)
            WEFT_TRY(weft_multiply_onto(a, 1, data->d, NULL, data->residual));
        WEFT_TRY(power_step(a->queue, rows, VALUE_TYPE(a->scalar), data->inverse, data->residual,
                            i ? data->norms + i - 1 : NULL, data->d, data->norms + i));
        WEFT_TRY(weft_sum_over_ranks(a, data->norms + i, 1));
    }
    double norm2;
    WEFT_TRY(weft_copy(a->queue, &norm2, data->norms + POWER_STEPS, sizeof norm2));
    *radius = norm2 == 0 ? 1 : MARGIN * sqrt(norm2);
    return isfinite(*radius)
               ? WEFT_OK
               : weft_fail(WEFT_UNSUPPORTED, "a polynomial overflows, as the diagonal "
                                             "is tiny beside the rest: try ilut");
}

static weft_status refresh(weft_preconditioner *self) {
    const polynomial *data = self->data;
    WEFT_TRY(weft_matrix_analyse(self->matrix));
    WEFT_TRY(weft_invert_diagonal(self->matrix, data->inverse, NULL));
    if (self->asked.precond_options.spectral_radius > 0)
        return WEFT_OK;
    return estimate_radius(self->matrix, data, &self->options.precond_options.spectral_radius);
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    WEFT_DEFAULT(self->options.precond_options.degree, 3);
    WEFT_TRY(weft_new_precond_data(self, sizeof(polynomial)));
    polynomial *data = self->data;
    WEFT_TRY(weft_new_values(a, a->csr.rows, &data->inverse));
    WEFT_TRY(weft_new_values(a, a->csr.rows, &data->residual));
    WEFT_TRY(weft_new_values(a, a->csr.cols, &data->d));
    WEFT_TRY(weft_new(a->queue, &data->norms, POWER_STEPS + 1));
    self->keeps_symmetry = self->hermitian;
    self->waits = a->space || (a->matrix_free && !a->recordable);
    return refresh(self);
}

/* Chebyshev's interval reaches down as far as a polynomial of its degree can damp. */
static double lowest_of(const weft_precond_options *options) {
    const double steps = (double)options->degree + 1;
    return options->spectral_radius / (2 * steps * steps);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    weft_matrix *a = self->matrix;
    const polynomial *data = self->data;
    const weft_precond_options *options = &self->options.precond_options;
    const bool chebyshev = self->options.precond == WEFT_PRECOND_CHEBYSHEV;
    const double highest = options->spectral_radius, lowest = lowest_of(options);
    const double centre = (highest + lowest) / 2, half_width = (highest - lowest) / 2;
    double keep = 0, gain = chebyshev ? 1 / centre : fmin(1, 2 / highest),
           rho = half_width / centre;
    for (int64_t i = 0; i <= options->degree; ++i) {
        if (i)
            WEFT_TRY(weft_multiply_onto(a, -1, z, r, data->residual));
        if (i && chebyshev) {
            const double next = 1 / (2 * centre / half_width - rho);
            keep = next * rho;
            gain = 2 * next / half_width;
            rho = next;
        }
        WEFT_TRY(polynomial_step(a->queue, weft_range(a->csr.rows), VALUE_TYPE(a->scalar),
                                 data->inverse, i ? data->residual : r, keep, gain, i == 0,
                                 chebyshev ? data->d : NULL, z));
    }
    return WEFT_OK;
}

static void release(weft_preconditioner *self) {
    polynomial *data = self->data;
    if (!data)
        return;
    weft_free_all(self->matrix->queue, data->inverse, data->residual, data->d, data->norms);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const weft_precond_options *options = &self->options.precond_options;
    snprintf(text, capacity, "degree %" PRId64 ", spectral radius %.4g", options->degree,
             options->spectral_radius);
}

const weft_precond_kind weft_polynomial_kind = {build, refresh, apply, release, describe};
