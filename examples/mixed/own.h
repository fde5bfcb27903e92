/* The program's CUDA code, which nvcc builds. */
#ifndef OWN_H
#define OWN_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *stream;
    double *array;
} own_state;

/* Gives NULL, or what went wrong. */
const char *own_open(own_state *own, int n);
void own_triple(own_state own, int n);
void own_close(own_state own);

#ifdef __cplusplus
}
#endif
#endif
