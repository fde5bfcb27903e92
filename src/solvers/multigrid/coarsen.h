/* Making the next level of a hierarchy. What a function allocates it leaves in its result, even if
 * it fails. */
#ifndef WEFT_SOLVERS_MULTIGRID_COARSEN_H
#define WEFT_SOLVERS_MULTIGRID_COARSEN_H

#include "solvers/multigrid/hierarchy.h"

/* ---- Transfers ---- */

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

#endif
