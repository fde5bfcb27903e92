static double on_host[n], u[n];
static const size_t bytes = sizeof u;

WEFT_KERNEL(fill, (double *, values)) {
    WEFT_FOR(k)
        values[k] = 1;
}
#define smooth fill
#define AFTER CHECK(on_host[n - 1] == 1 && u[n - 1] == 1)
