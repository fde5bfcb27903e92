/* The parts of `weft solve`. */
#ifndef WEFT_CLI_SOLVE_H
#define WEFT_CLI_SOLVE_H

#include "cli.h"

typedef struct {
    const char *source, *rhs, *guess, *output, *device, *json, *explain, *history, *plot;
    int64_t repeat;
    weft_options options;
} request;

typedef struct {
    double setup_seconds, solve_seconds;
} timing;

typedef struct {
    /* The front's `load` fills in this part. The arrays may hold one rank's rows. */
    weft_queue *queue;
    const char *device_reason; /* NULL unless the command chose the device */
    int64_t rows, entries;     /* of the whole matrix */
    int ranks;                 /* 0 without MPI */
    weft_host_csr a;
    weft_host_dense b, x;
    weft_csr csr; /* optional: `a` on the device, from upload_csr */
    double read_seconds, upload_seconds;

    weft_vector device_b, device_x;
    weft_matrix *matrix; /* these two are those of the latest run */
    weft_solver *solver;
    weft_report *reports;
    int64_t runs;
    timing *timings;

    char verdict[1024]; /* the message, if it did not converge */
} job;

/* What differs between one process and several. */
typedef struct {
    /* Chooses the device and reads the system. */
    weft_status (*load)(const request *wanted, job *work);
    /* Makes the matrix for one run, which is timed as set-up. */
    weft_status (*make_matrix)(job *work, weft_matrix **matrix);
    /* Writes `work->x` to `wanted->output`. */
    weft_status (*write_solution)(const request *wanted, job *work);
    bool prints; /* this process is the one that reports */
    /* Optional: makes one outcome of the processes' own. */
    weft_status (*agree)(weft_status status);
    /* Frees the queue, which may be NULL, and what else `load` made. */
    void (*close)(weft_queue *queue);
} solve_front;

/* solve.c: the whole command. Returns the exit status. */
int run_solve(int argc, char **argv, const solve_front *front);

/* solve_request.c */
weft_status parse_request(int argc, char **argv, request *wanted);

/* solve_system.c: b and the guess, complex if either is or `work->a`. `read` gives `rows` rows. */
typedef weft_status dense_reader(const char *path, int64_t rows, weft_host_dense *dense);
weft_status read_vectors(const request *wanted, int64_t rows, dense_reader *read, job *work);
/* Refuses the files to write that cannot be. */
weft_status check_outputs(const request *wanted);

/* solve_watch.c: the progress line and Ctrl-C, through the options' callback. */
void start_watching(const solve_front *front, weft_options *options);
bool was_interrupted(void);
void stop_watching(void);

/* solve_report.c: writes the history, and prints the outcome. */
weft_status report_outcome(const request *wanted, const job *work);

#endif
