typedef struct {
    int64_t rows;
    const double *mass;
} model;
static model m = {n, b};

WEFT_KERNEL(divide_by_mass, (const double *, mass), (const double *, r), (double *, z)) {
    WEFT_FOR(k)
        z[k] = r[k] / mass[k];
}
