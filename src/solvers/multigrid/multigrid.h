/* A multigrid hierarchy, and how its parts call each other.
 *
 * The set-up works in the matrix's own precision, so that rounding cannot spoil a coarse operator.
 * The cycle then gets rounded copies of all the operators, times one factor. */
#ifndef WEFT_SOLVERS_MULTIGRID_H
#define WEFT_SOLVERS_MULTIGRID_H

#include "solvers/multigrid/ranks.h"
#include "solvers/precond/gauss_seidel.h"
#include "solvers/preconditioner.h"
#include "sparse/operations/operations.h"
#include "sparse/ranks.h"

enum { MAX_LEVELS = 32, MAX_MODES = 12, MAX_SWEEPS = 16, MAX_DENSE_ROWS = 512 };
enum { K_DOTS = 6 }; /* the real numbers that a K-cycle sums after each visit */

typedef struct {
    int32_t *map; /* each row's aggregate, or -1. It has room for the ghosts. */
    int64_t rows, count;
    int64_t ghosts;   /* other ranks' aggregates, which the map numbers after these */
    weft_csr members; /* a pattern with a row for each aggregate; clear until it is listed */
} weft_aggregates;

/* What leads from a level to the next: plain aggregates, or else a prolongator and a restriction.
 */
typedef struct {
    weft_aggregates plain;
    weft_matrix *p, *r;
    bool borrows_p, borrows_r;
    weft_matrix *rounded_p, *rounded_r;
    weft_csr ap;             /* A P, which is kept once the values have changed */
    weft_coarsening made_by; /* AUTO if the user gave it */
    weft_crossing crossing;
} weft_grid_transfer;

/* A level's near-null space, by column, and its unknowns at a node. Without values it is the
 * constant in each unknown. */
typedef struct {
    void *values;
    int count, block;
} weft_modes;

/* What a cycle works in on one level. */
typedef struct {
    void *b, *x, *spare;
    void *second; /* for a second visit */
} weft_level_vectors;

typedef struct {
    weft_matrix *matrix; /* the finest is the caller's */
    weft_grid_transfer down;

    /* For the set-up: each row's sum of sizes, with its diagonal's sign; and what that would be if
     * nothing had cancelled on the way from the finest level. */
    rough_real *sums, *uncancelled;
    double least_sum, most_sum;
    double condition; /* the largest ratio of the two, which is about the matrix's condition */

    weft_matrix *rounded, *product; /* the second is the first, or `matrix` */
    double boost;                   /* on a correction from plain aggregates */
    double unit;                    /* `product` times this is the level's operator */
    void *weights;                  /* the smoother's, for each row */
    double steps[MAX_SWEEPS];       /* and for each sweep */
    int sweeps;
    weft_gauss_seidel *colours; /* NULL for the other smoothers */

    weft_cycle visit; /* how the level above solves on this one */
    weft_level_vectors vectors;
    void *image, *second_image; /* for a K-cycle */
    double *dots;
} weft_level;

typedef struct {
    weft_queue *queue;
    const weft_multigrid_options *options;
    bool hermitian;
    weft_scalar scalar, cycle_scalar;
    bool rounds; /* whether the cycle has copies */
    double factor;
    weft_level levels[MAX_LEVELS];
    int count;
    int64_t updates; /* times that the values have changed since it was built */
    void *inverse;   /* of the coarsest level, in double precision; NULL if that is only smoothed */
    weft_vector null_space; /* orthonormal */
    weft_c128 *null_part;
    weft_level_vectors interleaved[MAX_LEVELS]; /* clear until a solve has several columns */
} weft_hierarchy;

extern const weft_precond_kind weft_multigrid_kind;
extern const char *const weft_coarsening_names[], *const weft_cycle_names[],
                                                      *const weft_smoother_names[];

typedef enum {
    WEFT_JACOBI_SUFFICES, /* the matrix is small, or its diagonal dominates */
    WEFT_IS_EXPANDER,     /* Jacobi is slow on the constant vector alone */
    WEFT_MULTIGRID_PAYS
} weft_outlook;

/* Whether multigrid is likely to be quicker than Jacobi, on a matrix whose diagonal has one sign.
 */
weft_status weft_multigrid_pays(const weft_matrix *matrix, weft_outlook *outlook);

/* Fills in the options that are left open. */
void weft_settle_multigrid(weft_multigrid_options *options, bool hermitian, bool wide,
                           const weft_modes *modes);

/* ---- Coarsening. What a function allocates it leaves in its result, even if it fails. ---- */

/* A view of the matrix without its `reach`. */
static inline weft_graph_view weft_view_of(weft_scalar scalar, const weft_csr *csr,
                                           double strength) {
    return (weft_graph_view){*csr, VALUE_TYPE(scalar), NULL, strength, false};
}

/* Allocates and fills the graph's `reach`. */
weft_status weft_find_reach(weft_queue *queue, weft_graph_view *graph);
/* Fills the level's sums and what follows from them, and a new `*reach` unless that is NULL. */
weft_status weft_measure_level(weft_level *level, const weft_level *above, rough_real **reach);

weft_status weft_aggregate(weft_queue *queue, weft_graph_view graph, weft_aggregates *made);
weft_status weft_aggregate_pairwise(weft_queue *queue, weft_scalar scalar, weft_graph_view graph,
                                    weft_aggregates *made);
weft_status weft_list_members(weft_queue *queue, weft_aggregates *aggregates);
void weft_free_aggregates(weft_queue *queue, weft_aggregates *aggregates);

/* The prolongator that copies each aggregate's value to its rows. */
weft_status weft_plain_prolongator(weft_queue *queue, weft_scalar scalar,
                                   const weft_aggregates *aggregates, weft_csr *p);
/* One step of Jacobi on each column of a prolongator: with the strong couplings, or with all
 * entries if the graph has no `reach`. */
weft_status weft_smooth_prolongator(weft_queue *queue, weft_scalar scalar, weft_graph_view graph,
                                    const weft_csr *tentative, weft_csr *p);

/* The unknowns at each node, if the matrix is that of a system of equations, and 1 otherwise. */
weft_status weft_find_block_size(const weft_matrix *matrix, int *block);
/* A real matrix with a row for each node, whose couplings stand for those between the nodes. */
weft_status weft_nodal_matrix(weft_queue *queue, weft_graph_view rows, const weft_modes *modes,
                              weft_csr *nodal);
/* The same for a matrix that may be distributed, with the space of its nodes. */
weft_status weft_nodal_matrix_across(const weft_matrix *matrix, weft_graph_view rows,
                                     const weft_modes *modes, weft_csr *nodal, weft_space **nodes);
/* From nodes to unknowns: each unknown is interpolated from its own kind as its node is. */
weft_status weft_expand_aggregates(weft_queue *queue, weft_graph_view rows, int block,
                                   const weft_aggregates *of_nodes, weft_aggregates *of_rows);
weft_status weft_expand_prolongator(const weft_matrix *matrix, const rough_real *reach, int block,
                                    const weft_csr *of_nodes, weft_csr *p);

/* The finest level's modes, as the options give them. */
weft_status weft_first_modes(const weft_matrix *matrix, const weft_multigrid_options *options,
                             weft_modes *modes);
/* The prolongator whose columns are an orthonormal basis of the modes on each aggregate of nodes.
 * The modes become those of the next level. */
weft_status weft_fit_modes(const weft_matrix *matrix, weft_aggregates *of_nodes, weft_modes *modes,
                           weft_csr *p);

/* Makes the transfer below the last level, whose `reach` this is. */
weft_status weft_coarsen(weft_hierarchy *hierarchy, rough_real *reach, weft_modes *modes,
                         int64_t *coarse_rows);
void weft_free_transfer(weft_queue *queue, weft_grid_transfer *transfer);

/* ---- Coarse operators ---- */

/* Builds C = P^T A P for plain aggregates, or writes its values if it is not clear. */
weft_status weft_collapse(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                          weft_aggregates *aggregates, weft_csr *c);
/* Makes the next level's matrix, or gives it new values if it is there. */
weft_status weft_galerkin(weft_level *level, weft_matrix **coarse);
/* Its parts within a rank: all of it, and C = R A P for this P. */
weft_status weft_galerkin_here(weft_level *level, weft_matrix **coarse);
weft_status weft_triple_product(weft_level *level, const weft_csr *p, weft_csr *c);
/* Moves the new last level, with its modes, onto fewer ranks if that pays. */
weft_status weft_gather_last_level(weft_hierarchy *hierarchy, weft_modes *modes);

/* ---- The cycle ---- */

/* A row whose sum has shrunk to this share of `uncancelled` is nothing but rounding. */
static inline double weft_void_share(weft_scalar scalar) {
    return weft_is_single(scalar) ? 2e-6 : 1e-12;
}

/* Readies the cycle for the measured levels, or for new values in the finest alone. */
weft_status weft_prepare_cycle(weft_hierarchy *hierarchy);
weft_status weft_prepare_finest(weft_hierarchy *hierarchy);
void weft_release_cycle(weft_queue *queue, weft_level *level);
/* Readies it for interleaved columns as well, as a preconditioner's `widen` does. */
weft_status weft_widen_cycle(weft_hierarchy *hierarchy);
void weft_release_interleaved(weft_hierarchy *hierarchy);

weft_status weft_prepare_smoother(const weft_hierarchy *hierarchy, weft_level *level);
weft_status weft_invert_coarsest(weft_hierarchy *hierarchy);
/* `width` is 1, or COLUMNS for interleaved ones. */
weft_status weft_solve_coarsest(const weft_hierarchy *hierarchy, int width, const void *b, void *x);
weft_status weft_run_cycle(const weft_hierarchy *hierarchy, int width, const void *r, void *z);

/* What the cycle multiplies by in place of a transfer's matrices. NULL for plain aggregates. */
static inline weft_matrix *weft_cycle_p(const weft_grid_transfer *transfer) {
    return transfer->rounded_p ? transfer->rounded_p : transfer->p;
}

static inline weft_matrix *weft_cycle_r(const weft_grid_transfer *transfer) {
    return transfer->rounded_r ? transfer->rounded_r : transfer->r;
}

weft_status weft_prepare_null_space(weft_hierarchy *hierarchy);
weft_status weft_remove_null_space(const weft_hierarchy *hierarchy, void *z);

void weft_describe_hierarchy(const weft_preconditioner *self, char *text, size_t capacity);

/* Allocates `*array`, unless it is there. */
static inline weft_status weft_need_array(weft_queue *queue, int64_t count, size_t size,
                                          void *array) {
    return *(void **)array ? WEFT_OK : weft_alloc(queue, WEFT_MEMORY_DEVICE, count, size, array);
}

#endif
