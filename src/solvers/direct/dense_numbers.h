/* Dense LU and QR on a column-major array. dense.c includes this for real and for complex numbers,
 * with `number`, N(name), CONJ and ABS defined. */

/* y -= factor x */
static void N(subtract)(int64_t count, number factor, const number *restrict x,
                        number *restrict y) {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i)
        y[i] -= factor * x[i];
}

static number N(inner)(int64_t count, const number *x, const number *y) {
    number sum = 0;
    for (int64_t i = 0; i < count; ++i)
        sum += CONJ(x[i]) * y[i];
    return sum;
}

static void N(swap)(number *a, number *b) {
    const number kept = *a;
    *a = *b;
    *b = kept;
}

/* Solves with the leading `rank` rows and columns of the upper triangle. */
static void N(solve_upper)(const dense_state *self, number *x) {
    for (int64_t n = self->rows, k = self->rank - 1; k >= 0; --k) {
        const number *column = (const number *)self->values + k * n;
        x[k] /= column[k];
        N(subtract)(k, x[k], column, x);
    }
}

/* P A = L U. Each step's exchange leaves the earlier columns of L alone. */
static void N(lu_factor)(dense_state *self) {
    const int64_t n = self->rows;
    for (self->rank = 0; self->rank < n; ++self->rank) {
        const int64_t k = self->rank;
        number *column = (number *)self->values + k * n;
        int64_t pivot = k;
        for (int64_t i = k + 1; i < n; ++i)
            pivot = ABS(column[i]) > ABS(column[pivot]) ? i : pivot;
        if (column[pivot] == 0)
            return;
        self->pivots[k] = (int32_t)pivot;
        N(swap)(&column[k], &column[pivot]);
        for (int64_t i = k + 1; i < n; ++i)
            column[i] /= column[k];
        for (number *later = column + n; later < (number *)self->values + n * n; later += n) {
            N(swap)(&later[k], &later[pivot]);
            if (later[k] != 0)
                N(subtract)(n - k - 1, later[k], column + k + 1, later + k + 1);
        }
    }
}

static void N(lu_solve)(const dense_state *self, void *vector) {
    number *x = vector;
    for (int64_t n = self->rows, k = 0; k < n; ++k) {
        N(swap)(&x[k], &x[self->pivots[k]]);
        N(subtract)(n - k - 1, x[k], (const number *)self->values + k * n + k + 1, x + k + 1);
    }
    N(solve_upper)(self, x);
}

/* x -= weight v (v^H x), where v is 1 in row k and lies under the diagonal from there. */
static void N(reflect)(const dense_state *self, int64_t k, number *x) {
    const int64_t n = self->rows;
    const number *v = (const number *)self->values + k * n + k + 1;
    const number factor = self->weights[k] * (x[k] + N(inner)(n - k - 1, v, x + k + 1));
    x[k] -= factor;
    N(subtract)(n - k - 1, factor, v, x + k + 1);
}

/* Brings the column with most left in it to place k, and gives the norm of that part. */
static double N(take_largest_column)(dense_state *self, int64_t k) {
    const int64_t n = self->rows;
    number *a = self->values;
    double most = -1;
    for (int64_t j = k; j < n; ++j) {
        const double square = creal(N(inner)(n - k, a + j * n + k, a + j * n + k));
        if (square > most) {
            most = square;
            self->pivots[k] = (int32_t)j;
        }
    }
    for (int64_t i = 0; i < n; ++i)
        N(swap)(&a[k * n + i], &a[self->pivots[k] * n + i]);
    return sqrt(most);
}

/* A P = Q R by Householder reflections, until what is left is no more than rounding. */
static void N(qr_factor)(dense_state *self) {
    const int64_t n = self->rows;
    for (self->rank = 0; self->rank < n; ++self->rank) {
        const int64_t k = self->rank;
        number *a = self->values, *column = a + k * n;
        const double norm = N(take_largest_column)(self, k), head = ABS(column[k]);
        if (norm <= (double)n * DBL_EPSILON * (k ? ABS(a[0]) : 0))
            return;
        const number sign = head > 0 ? column[k] / head : 1;
        for (int64_t i = k + 1; i < n; ++i)
            column[i] /= sign * (head + norm);
        column[k] = -sign * norm;
        self->weights[k] = 1 + head / norm;
        for (int64_t j = k + 1; j < n; ++j)
            N(reflect)(self, k, a + j * n);
    }
}

/* The unknowns past the rank are 0. */
static void N(qr_solve)(const dense_state *self, void *vector) {
    number *x = vector;
    for (int64_t k = 0; k < self->rank; ++k)
        N(reflect)(self, k, x);
    memset(x + self->rank, 0, (self->rows - self->rank) * sizeof *x);
    N(solve_upper)(self, x);
    for (int64_t k = weft_min(self->rank, self->rows - 1); k >= 0; --k)
        N(swap)(&x[k], &x[self->pivots[k]]);
}

#undef number
#undef N
#undef CONJ
#undef ABS
