/* What the sweep's families of cases share. A family is a list of CASE lines. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "../timing.h"

/* What one pass through a family works on. */
typedef struct {
    weft_queue *queue;
    const char *input;
    int type; /* a weft_scalar, or a weft_type for the algorithms */
    const char *type_name;
    int64_t size;              /* an array's elements, or a matrix's entries */
    const weft_host_csr *host; /* NULL for the families of arrays */
} subject;

void sweep_algorithms(const subject *s);
void sweep_views(const subject *s);
void sweep_vectors(const subject *s);
void sweep_matrices(const subject *s);
void sweep_solvers(const subject *s);
void sweep_files(const subject *s);

/* A gallery problem, "chain" (tridiagonal) or "arrow" (that with a full row and column), with about
 * this many rows. Free it with weft_host_csr_free. */
void make_input(const char *name, int64_t rows, weft_scalar scalar, weft_host_csr *a);

/* The square of such a matrix is nearly dense, and so are its factors with fill. */
bool has_long_rows(const weft_matrix *a);

static inline double csr_bytes(int64_t rows, int64_t entries, weft_scalar scalar) {
    return 4.0 * rows + (4.0 + weft_scalar_size(scalar)) * entries;
}

/* Bytes on the device, which last until the family's pass ends. */
void *scratch(const subject *s, double bytes);
void free_scratch(weft_queue *queue);

/* A vector of ones in such memory. */
weft_vector ones(const subject *s, int64_t rows, int64_t cols);

/* A random permutation in such memory. */
int32_t *shuffled(const subject *s, int64_t n);

/* The real part of the sum of a vector's first column. */
double sum_of(const subject *s, weft_vector x);

enum { WORD = 64 };

/* Copies the list's next word, and moves past it. */
static inline bool next_word(const char **list, char word[WORD]) {
    int used = 0;
    const bool found = sscanf(*list, "%63s%n", word, &used) == 1;
    *list += used;
    return found;
}

/* ---- Timing ---- */

/* Times a call that returns a status, if the case is wanted. `bytes` is the least that it must read
 * and write, and is worked out after the runs. `check` says if the answer is right. */
#define CASE(s, name, bytes, call, check) \
    if (begin_case(s, name)) {            \
        while (run_again(call))           \
            continue;                     \
        if (case_ran())                   \
            end_case(bytes, check);       \
    } else                                \
        (void)0

bool case_wanted(const subject *s, const char *name);
bool begin_case(const subject *s, const char *name);
bool run_again(weft_status status);
bool case_ran(void);
void end_case(double bytes, bool right);

static inline bool close_to(double value, double expected, double scale) {
    return fabs(value - expected) <= 1e-4 * fabs(scale);
}

/* ---- The table, which outlives a process that is ended for taking too long ---- */

typedef struct {
    const char *patterns; /* of the cases that are wanted */
    double cap;           /* the seconds that one run of a case may be expected to take */
} sweep_limits;

void *shared_zeros(size_t bytes);
void open_table(sweep_limits limits);
void calibrate(weft_queue *queue);
/* Records how the running case ended its process. False if none was running. */
bool abandon_case(const char *why);
/* Returns the number of wrong answers. */
int print_worst(int count);

#endif
