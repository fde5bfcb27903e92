#include "support/dense_preconditioners.h"

typedef double _Complex number;

typedef struct {
    int count, at[DENSE_LIMIT];
} index_list;

static dense identity(int n) {
    dense m = {n, n, {{0}}};
    for (int i = 0; i < n; ++i)
        m.at[i][i] = 1;
    return m;
}

static dense sum(number alpha, dense a, number beta, dense b) {
    EACH_ENTRY(a, i, j) a.at[i][j] = alpha * a.at[i][j] + beta * b.at[i][j];
    return a;
}

static dense scaled(number alpha, dense a) {
    return sum(alpha, a, 0, a);
}

static dense product(dense a, dense b) {
    dense c = {a.rows, b.cols, {{0}}};
    EACH_ENTRY(a, i, k)
    for (int j = 0; j < b.cols && a.at[i][k] != 0; ++j)
        c.at[i][j] += a.at[i][k] * b.at[k][j];
    return c;
}

static dense adjoint(dense a) {
    dense t = {a.cols, a.rows, {{0}}};
    EACH_ENTRY(a, i, j) t.at[j][i] = conj(a.at[i][j]);
    return t;
}

/* The entries with `low` <= j - i <= `high`. */
static dense band(dense a, int low, int high) {
    EACH_ENTRY(a, i, j) a.at[i][j] *= j - i >= low && j - i <= high;
    return a;
}

/* The rows of the identity that a list chooses. */
static dense choice(index_list list, int n) {
    dense r = {list.count, n, {{0}}};
    for (int i = 0; i < list.count; ++i)
        r.at[i][list.at[i]] = 1;
    return r;
}

static dense part(dense rows, dense a, dense cols) {
    return product(product(rows, a), adjoint(cols));
}

static dense put_back(dense rows, dense a, dense cols) {
    return product(product(adjoint(rows), a), cols);
}

dense dense_inverse(dense a) {
    dense x = identity(a.rows);
    for (int k = 0; k < a.rows; ++k) {
        int best = k;
        for (int i = k; i < a.rows; ++i)
            best = cabs(a.at[i][k]) > cabs(a.at[best][k]) ? i : best;
        const number pivot = a.at[best][k];
        for (int j = 0; j < a.rows; ++j) {
            const number of_a = a.at[best][j] / pivot, of_x = x.at[best][j] / pivot;
            a.at[best][j] = a.at[k][j], x.at[best][j] = x.at[k][j];
            a.at[k][j] = of_a, x.at[k][j] = of_x;
        }
        for (int i = 0; i < a.rows; ++i) {
            const number factor = a.at[i][k];
            for (int j = 0; j < a.rows && i != k && factor != 0; ++j)
                a.at[i][j] -= factor * a.at[k][j], x.at[i][j] -= factor * x.at[k][j];
        }
    }
    return x;
}

/* What one more step x += n (b - A x) makes of x = m b. */
static dense after_step(dense a, dense n, dense m) {
    return sum(1, m, 1, product(n, sum(1, identity(a.rows), -1, product(a, m))));
}

static dense richardson(dense a, dense n, int64_t more_steps) {
    dense m = n;
    while (more_steps--)
        m = after_step(a, n, m);
    return m;
}

static dense gauss_seidel(dense a, const weft_options *options, const int32_t *colours) {
    dense forward = a, backward = a, m = scaled(0, a);
    EACH_ENTRY(a, i, j) {
        const double diagonal = i == j ? 1 / options->precond_options.omega : 0;
        forward.at[i][j] *= diagonal + (colours[j] < colours[i]);
        backward.at[i][j] *= diagonal + (colours[j] > colours[i]);
    }
    for (int sweep = 0; sweep < options->precond_options.sweeps; ++sweep) {
        m = after_step(a, dense_inverse(forward), m);
        if (options->precond == WEFT_PRECOND_SGS)
            m = after_step(a, dense_inverse(backward), m);
    }
    return m;
}

/* Saad's ILU(p), which carries levels along with the values. */
static dense ilu(dense a, const weft_precond_options *options) {
    const int n = a.rows;
    int level[DENSE_LIMIT][DENSE_LIMIT] = {{0}};
    EACH_ENTRY(a, i, j) level[i][j] = a.at[i][j] != 0 || i == j ? 0 : n;
    EACH_ENTRY(a, i, k)
    for (int j = k + 1; k < i && level[i][k] <= options->fill_level && j < n; ++j)
        level[i][j] = weft_min(level[i][j], level[i][k] + level[k][j] + 1);
    EACH_ENTRY(a, i, k) {
        a.at[i][k] /= k < i ? a.at[k][k] : 1;
        for (int j = k + 1; k < i && j < n; ++j)
            a.at[i][j] -= level[i][j] <= options->fill_level ? a.at[i][k] * a.at[k][j] : 0;
    }
    const dense l = sum(1, band(a, -n, -1), 1, identity(n)), u = band(a, 0, n);
    if (!options->solve_sweeps)
        return dense_inverse(product(l, u));
    return product(richardson(u, dense_inverse(band(u, 0, 0)), options->solve_sweeps),
                   richardson(l, identity(n), options->solve_sweeps));
}

/* Adds to a set of rows the columns that they have entries in, `layers` times. */
static index_list widen(const dense *a, uint64_t set, int64_t layers) {
    for (uint64_t before = set; layers-- > 0; before = set)
        EACH_ENTRY(*a, i, j) set |= (uint64_t)(before >> i & 1 && a->at[i][j] != 0) << j;
    index_list list = {0};
    for (int i = 0; i < a->rows; ++i)
        if (set >> i & 1)
            list.at[list.count++] = i;
    return list;
}

static dense approximate_inverse(dense a, bool factored, int64_t power) {
    dense m = scaled(0, a);
    for (int i = 0; i < a.rows; ++i) {
        index_list list = widen(&a, (uint64_t)1 << i, power);
        while (factored && list.at[list.count - 1] > i)
            --list.count;
        const dense r = choice(list, a.rows), rows = product(r, a);
        const dense all = factored ? put_back(r, dense_inverse(part(r, a, r)), r)
                                   : put_back(rows, dense_inverse(product(rows, adjoint(rows))), r);
        for (int j = 0; j < a.rows; ++j)
            m.at[i][j] = all.at[i][j] / (factored ? csqrt(all.at[i][i]) : 1);
    }
    return factored ? product(adjoint(m), m) : m;
}

/* I - M^-1 A is T(y(D^-1 A)) / T(y(0)), where y maps the interval to [-1, 1]. */
static dense chebyshev(dense a, int64_t degree, double high) {
    const double low = high / (2.0 * (double)((degree + 1) * (degree + 1)));
    const double at_zero = (high + low) / (high - low);
    const dense one = identity(a.rows),
                y = sum(at_zero, one, -2 / (high - low), product(dense_inverse(band(a, 0, 0)), a));
    dense before = one, t = y;
    for (int k = 0; k < degree; ++k) {
        const dense next = sum(2, product(y, t), -1, before);
        before = t, t = next;
    }
    return product(sum(1, one, -1 / cosh((double)(degree + 1) * acosh(at_zero)), t),
                   dense_inverse(a));
}

static dense inner(dense a, const weft_options *options, weft_precond precond) {
    weft_options own = *options;
    own.precond = precond ? precond : WEFT_PRECOND_ILU;
    return dense_preconditioner(&a, &own, (const int32_t[DENSE_LIMIT]){0});
}

static dense schwarz(dense a, const weft_options *options) {
    const weft_precond_options *own = &options->precond_options;
    dense m = scaled(0, a);
    for (int s = 0; s < own->subdomains; ++s) {
        uint64_t owned = 0;
        for (int i = 0; i < a.rows; ++i)
            owned |=
                (uint64_t)((own->partition ? own->partition[i] : i * own->subdomains / a.rows) == s)
                << i;
        const dense r = choice(widen(&a, owned, own->overlap), a.rows);
        const dense term = put_back(r, inner(part(r, a, r), options, own->local_precond), r);
        EACH_ENTRY(m, i, j)
        m.at[i][j] +=
            options->precond == WEFT_PRECOND_SCHWARZ || owned >> i & 1 ? term.at[i][j] : 0;
    }
    return m;
}

static dense two_fields(dense a, const weft_options *options) {
    const weft_precond_options *own = &options->precond_options;
    index_list lists[2] = {{0}};
    for (int i = 0; i < a.rows; ++i) {
        index_list *list = &lists[own->fields  ? own->fields[i] != 0
                                  : own->split ? i >= own->split
                                               : a.at[i][i] == 0];
        list->at[list->count++] = i;
    }
    const dense r = choice(lists[0], a.rows), q = choice(lists[1], a.rows);
    const dense first = part(r, a, r), b = part(r, a, q), c = part(q, a, r), d = part(q, a, q);
    const bool saddle = d.at[0][0] == 0;
    const dense s = sum(1, d, -(saddle || options->precond == WEFT_PRECOND_SCHUR),
                        product(c, product(dense_inverse(band(first, 0, 0)), b)));
    const dense m1 = put_back(r, inner(first, options, own->first_precond), r),
                m2 = put_back(q, inner(s, options, own->second_precond), q);
    if (options->precond == WEFT_PRECOND_BLOCK_DIAGONAL)
        return sum(1, m1, saddle ? -1 : 1, m2);
    const dense one = identity(a.rows), up = sum(1, one, -1, product(m1, put_back(r, b, q))),
                down = sum(1, one, -1, product(put_back(q, c, r), m1));
    const dense m = product(up, sum(1, m1, 1, m2));
    return options->precond == WEFT_PRECOND_SCHUR ? product(m, down) : m;
}

static dense block_diagonal(dense a, int64_t size) {
    EACH_ENTRY(a, i, j) a.at[i][j] *= i / size == j / size;
    return a;
}

dense dense_preconditioner(const dense *a, const weft_options *options, const int32_t *colours) {
    const weft_precond_options *own = &options->precond_options;
    switch (options->precond) {
    case WEFT_PRECOND_NONE:
        return identity(a->rows);
    case WEFT_PRECOND_JACOBI:
        return dense_inverse(band(*a, 0, 0));
    case WEFT_PRECOND_BLOCK_JACOBI:
        return dense_inverse(block_diagonal(*a, own->block_size));
    case WEFT_PRECOND_GS:
    case WEFT_PRECOND_SGS:
        return gauss_seidel(*a, options, colours);
    case WEFT_PRECOND_ILU:
    case WEFT_PRECOND_IC:
    case WEFT_PRECOND_ITERATIVE_ILU: /* with enough sweeps */
        return ilu(*a, own);
    case WEFT_PRECOND_FSAI:
    case WEFT_PRECOND_SPAI:
        return approximate_inverse(*a, options->precond == WEFT_PRECOND_FSAI, own->pattern_power);
    case WEFT_PRECOND_CHEBYSHEV:
        return chebyshev(*a, own->degree, own->spectral_radius);
    case WEFT_PRECOND_NEUMANN:
        return richardson(*a,
                          scaled(fmin(1, 2 / own->spectral_radius), dense_inverse(band(*a, 0, 0))),
                          own->degree);
    case WEFT_PRECOND_SCHWARZ:
    case WEFT_PRECOND_RAS:
        return schwarz(*a, options);
    case WEFT_PRECOND_BLOCK_DIAGONAL:
    case WEFT_PRECOND_BLOCK_TRIANGULAR:
    case WEFT_PRECOND_SCHUR:
        return two_fields(*a, options);
    default: /* ILUT that drops nothing */
        return dense_inverse(*a);
    }
}

static double inner_product(dense x, dense y) {
    return creal(product(adjoint(x), y).at[0][0]);
}

int dense_cg_iterations(const dense *a, const dense *m, const number *b, double tol) {
    dense r = {a->rows, 1, {{0}}}, p = r;
    for (int i = 0; i < a->rows; ++i)
        r.at[i][0] = b[i];
    const double enough = tol * tol * inner_product(r, r);
    int iterations = 0;
    for (double rho = 1; inner_product(r, r) > enough && iterations < 1000; ++iterations) {
        const dense z = product(*m, r);
        p = sum(1, z, inner_product(r, z) / rho, p);
        rho = inner_product(r, z);
        const dense q = product(*a, p);
        r = sum(1, r, -rho / inner_product(p, q), q);
    }
    return iterations;
}
