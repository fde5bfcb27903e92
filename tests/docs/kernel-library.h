enum { ny = 4, nx = 5 };
static double a[ny * nx] = {[0] = 2, [2 * ny] = 4};
#define AFTER CHECK(b[0] == 3)
