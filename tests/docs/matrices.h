enum { count = 2 };
static int32_t i[] = {1, n}, j[] = {1, n};
static double v[] = {1, 2}, new_values[] = {3, 4}, *d = b;

typedef struct {
    int64_t points;
} grid;
static grid g = {n};

WEFT_KERNEL(laplacian, (grid, shape), (const double *, from), (double *, to)) {
    WEFT_FOR(k)
        to[k] = 2 * from[k] - (k ? from[k - 1] : 0) - (k + 1 < shape.points ? from[k + 1] : 0);
}
