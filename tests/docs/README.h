#define AFTER CHECK(y[n - 1] == 2)
