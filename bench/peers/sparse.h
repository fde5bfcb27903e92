#ifndef BENCH_PEERS_SPARSE_H
#define BENCH_PEERS_SPARSE_H

#include <weft/matrix.h>

/* One matrix at a time. `start` is false if the peer is not installed or cannot hold the matrix. */
typedef struct {
    const char *name, *backend;
    bool (*start)(weft_queue *queue, const weft_host_csr *host, const weft_csr *csr, double *x,
                  double *y);
    void (*multiply)(void);
    void (*finish)(void);
} sparse_peer;

/* Ends with a NULL name. */
extern const sparse_peer sparse_peers[];

void openmp_product(const weft_csr *a, const double *x, double *y);

/* Up to the rounding of each row, for an x of at most 2. */
bool products_agree(const weft_host_csr *a, const double *y, const double *expected);

#endif
