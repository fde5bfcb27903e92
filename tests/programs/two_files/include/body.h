/* A header that was written with no thought of Weft. */
#ifndef BODY_H
#define BODY_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
#define restrict __restrict
extern "C" {
#endif

#ifndef DIM
#define DIM 2
#endif

typedef struct {
    double at[DIM];
#ifdef CHARGED
    float charge;
#endif
    uint8_t kind;
} body;

extern int log_level;
void log_body(FILE *to, const body *b);

static inline void drift(body *restrict b, const double *restrict velocity) {
    for (int d = 0; d < DIM; ++d)
        b->at[d] += *velocity * (d + b->kind);
#ifdef CHARGED
    b->at[0] += b->charge;
#endif
}

static inline int64_t cell_of(const body *b) {
    double length = 0;
    for (int d = 0; d < DIM; ++d)
        length += b->at[d] * b->at[d];
    return (int64_t)floor(sqrt(length));
}

#ifdef __cplusplus
}
#endif
#endif
