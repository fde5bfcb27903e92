static double total;
#define AFTER CHECK(total == 2 * n)
