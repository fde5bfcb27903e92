/* Multigrid across ranks. Aggregates and coarse points lie within a rank, but smoothing a
 * prolongator reaches over its boundary. Coarse operators are made by the one-rank products, from a
 * prolongator with its ghosts' rows. A level whose ranks have too little moves onto fewer. */
#include "solvers/multigrid/coarsen.h"
#include "sparse/ranks/space.h"

#include <stdlib.h>

/* With fewer rows, a rank's work on a level takes less than its messages. */
enum { LEAST_ROWS = 1 << 10, LEAST_ROWS_IF_WIDE = 1 << 13 };

/* ---- Nodes ---- */

/* The space in which each `down` indices of this one are a node, which then has `up` indices. */
static weft_status regroup(const weft_space *space, int down, int up, weft_space **made) {
    weft_name *names;
    WEFT_TRY(weft_new_host(&names, space->ghosts * up));
    int64_t count = 0;
    for (int64_t i = 0; i < space->ghosts; ++i) {
        const weft_name name = space->names[i];
        const weft_name first =
            weft_name_of(weft_name_rank(name), weft_name_index(name) / down * up);
        for (int j = count && names[count - 1] >= first ? up : 0; j < up; ++j)
            names[count++] = first + j;
    }
    weft_space base = *space;
    base.owned = space->owned / down * up;
    base.first = space->first / down * up;
    base.total = space->total / down * up;
    const weft_status status = weft_space_with_ghosts(&base, names, count, made);
    free(names);
    return status;
}

/* Renumbers the columns as if every ghost's whole node were a ghost. */
static weft_status pad_ghosts(const weft_space *space, const weft_space *nodes, int block,
                              weft_csr *csr, int32_t **columns) {
    int32_t *map, *on_device = NULL;
    WEFT_TRY(weft_new_host(&map, csr->cols + 1));
    for (int64_t i = 0; i < space->owned; ++i)
        map[i + csr->base] = (int32_t)i + csr->base;
    for (int64_t i = 0; i < space->ghosts; ++i) {
        const int32_t index = weft_name_index(space->names[i]);
        const weft_name node = weft_name_of(weft_name_rank(space->names[i]), index / block);
        map[space->owned + i + csr->base] =
            weft_local_index(nodes, node) * block + index % block + csr->base;
    }
    weft_queue *queue = space->queue;
    weft_status status = weft_new_copy(queue, &on_device, map, csr->cols + 1);
    status = status ? status : weft_new(queue, columns, csr->entries);
    if (!status)
        status = weft_move_elements(queue, *columns, NULL, on_device, csr->columns, csr->entries,
                                    sizeof *map);
    csr->columns = *columns;
    csr->cols = (nodes->owned + nodes->ghosts) * block;
    weft_free(queue, on_device);
    free(map);
    return status;
}

weft_status weft_nodal_matrix_across(const weft_matrix *matrix, weft_graph_view rows,
                                     const weft_modes *modes, weft_csr *nodal, weft_space **nodes) {
    const weft_space *space = matrix->space;
    if (space)
        WEFT_TRY(regroup(space, modes->block, 1, nodes));
    int32_t *columns = NULL;
    weft_status status = WEFT_OK;
    if (space && (*nodes)->ghosts * modes->block != space->ghosts)
        status = pad_ghosts(space, *nodes, modes->block, &rows.csr, &columns);
    status = status ? status : weft_nodal_matrix(matrix->queue, rows, modes, nodal);
    weft_free(matrix->queue, columns);
    return status;
}

/* ---- Prolongators ---- */

weft_status weft_reach_across(weft_space *space, weft_scalar scalar, rough_real *reach,
                              weft_csr *tentative, int block, weft_crossing *crossing) {
    if (!space)
        return WEFT_OK;
    if (reach)
        WEFT_TRY(weft_exchange(space, reach, sizeof *reach));
    WEFT_TRY(weft_space_like(space, tentative->cols, &crossing->cols));
    WEFT_TRY(weft_append_ghost_rows(space, scalar, tentative, &crossing->cols));
    if (block == 1)
        return WEFT_OK;
    weft_space *nodes = crossing->cols;
    crossing->cols = NULL;
    const weft_status status = regroup(nodes, 1, block, &crossing->cols);
    weft_space_release(nodes);
    return status;
}

/* Gives the map's ghosts their aggregates, as ghosts of the coarse space. */
static weft_status map_ghosts(weft_space *space, weft_aggregates *plain, int32_t *map,
                              weft_name *names, weft_crossing *crossing) {
    const size_t bytes = space->ghosts * sizeof *map;
    WEFT_TRY(weft_exchange(space, plain->map, sizeof *map));
    WEFT_TRY(weft_copy(space->queue, map, plain->map + space->owned, bytes));
    int64_t count = 0;
    for (int64_t i = 0; i < space->ghosts; ++i)
        if (map[i] >= 0)
            names[count++] = weft_name_of(weft_name_rank(space->names[i]), map[i]);
    plain->ghosts = weft_sort_distinct(names, count);
    WEFT_TRY(weft_space_with_ghosts(crossing->cols, names, plain->ghosts, &crossing->wide));
    for (int64_t i = 0; i < space->ghosts; ++i)
        if (map[i] >= 0)
            map[i] = weft_local_index(crossing->wide,
                                      weft_name_of(weft_name_rank(space->names[i]), map[i]));
    return weft_copy(space->queue, plain->map + space->owned, map, bytes);
}

/* ---- Coarse operators, which are made if they are NULL and otherwise get new values ---- */

static weft_status collapse(weft_level *level, weft_matrix **coarse) {
    weft_space *space = level->matrix->space;
    weft_grid_transfer *down = &level->down;
    if (*coarse)
        return weft_galerkin_here(level, coarse);
    int32_t *map;
    WEFT_TRY(weft_new_host(&map, space->ghosts));
    weft_name *names = NULL;
    weft_status status = weft_new_host(&names, space->ghosts);
    status = status ? status : map_ghosts(space, &down->plain, map, names, &down->crossing);
    free(map);
    free(names);
    WEFT_TRY(status ? status : weft_galerkin_here(level, coarse));
    weft_matrix_distribute(*coarse, down->crossing.wide);
    return WEFT_OK;
}

/* As on one rank, the products' patterns are kept only once the values have changed. */
static weft_status multiply_and_fold(weft_level *level, weft_matrix **coarse) {
    const weft_matrix *a = level->matrix;
    weft_crossing *crossing = &level->down.crossing;
    if (!crossing->all_p.offsets) {
        weft_space_release(crossing->wide);
        WEFT_TRY(weft_fetch_rows(a->space, crossing->cols, a->scalar, &level->down.p->csr,
                                 &crossing->all_p, &crossing->wide));
    }
    WEFT_TRY(weft_triple_product(level, &crossing->all_p, &crossing->unfolded));
    if (*coarse) {
        WEFT_TRY(weft_fold_values(crossing->cols, crossing->wide, &crossing->unfolded, *coarse));
        return weft_matrix_values_changed(*coarse);
    }
    weft_csr_free(a->queue, &crossing->all_p);
    const weft_status status =
        weft_fold_rows(crossing->cols, crossing->wide, a->scalar, &crossing->unfolded, coarse);
    weft_csr_free(a->queue, &crossing->unfolded);
    return status;
}

static weft_status regather(const weft_crossing *crossing, weft_matrix *coarse) {
    weft_matrix *fresh;
    weft_space *route;
    weft_status status = weft_gather_matrix(crossing->spread, crossing->group, &fresh, &route);
    status = status ? status : weft_fold_values(NULL, NULL, &fresh->csr, coarse);
    weft_matrix_destroy(fresh);
    weft_space_release(route);
    return status ? status : weft_matrix_values_changed(coarse);
}

weft_status weft_galerkin(weft_level *level, weft_matrix **coarse) {
    const weft_matrix *a = level->matrix;
    if (!a->space)
        return weft_galerkin_here(level, coarse);
    weft_grid_transfer *down = &level->down;
    weft_crossing *crossing = &down->crossing;
    if (!crossing->cols)
        WEFT_TRY(weft_space_like(a->space, down->p ? down->p->csr.cols : down->plain.count,
                                 &crossing->cols));
    if (!crossing->vector) {
        const int64_t count = crossing->cols->owned + crossing->cols->ghosts + 1;
        WEFT_TRY(weft_need_array(a->queue, count, weft_scalar_size(a->scalar), &crossing->vector));
        WEFT_TRY(weft_memset(a->queue, crossing->vector, 0, count * weft_scalar_size(a->scalar)));
    }
    weft_matrix **spread = crossing->route ? &crossing->spread : coarse;
    WEFT_TRY(down->p ? multiply_and_fold(level, spread) : collapse(level, spread));
    return crossing->route ? regather(crossing, *coarse) : WEFT_OK;
}

/* ---- Fewer ranks ---- */

/* Shares that are nearly all boundary coarsen badly, so they are joined too, but never into more
 * rows than a rank had on the level above. */
static weft_status choose_group(const weft_level *level, int *group) {
    const weft_space *fine = level->matrix->space, *coarse = level[1].matrix->space;
    double ghosts = (double)coarse->ghosts;
    WEFT_TRY(weft_ranks_sum(coarse, &ghosts, 1));
    const double rows = (double)coarse->total, busy = coarse->busy_ranks;
    const double least = weft_is_wide(coarse->queue) ? LEAST_ROWS_IF_WIDE : LEAST_ROWS;
    const double to_fill = busy / fmax(floor(rows / least), 1);
    const double to_thicken = fmin(ghosts / rows, (double)fine->total / rows);
    const double wanted = fmax(to_fill, to_thicken);
    *group = wanted < 2 ? 1 : (int)ceil(fmin(wanted, busy));
    return WEFT_OK;
}

static weft_status gather_modes(const weft_matrix *spread, weft_space *route, weft_modes *modes) {
    const size_t size = weft_scalar_size(spread->scalar);
    char *before = modes->values;
    weft_status status = weft_new_values(spread, route->owned * modes->count, &modes->values);
    for (int j = 0; j < modes->count && !status; ++j)
        status = weft_gather_vector(route, size, before + j * spread->csr.rows * size,
                                    (char *)modes->values + j * route->owned * size);
    weft_free(spread->queue, before);
    return status;
}

weft_status weft_gather_last_level(weft_hierarchy *hierarchy, weft_modes *modes) {
    weft_level *level = &hierarchy->levels[hierarchy->count - 2];
    weft_crossing *crossing = &level->down.crossing;
    if (!level->matrix->space || hierarchy->count <= hierarchy->options->given_levels)
        return WEFT_OK;
    /* The user's prolongators may have split the nodes of some ranks only. */
    double split = modes->block == 1;
    WEFT_TRY(weft_ranks_max(level->matrix->space, &split, 1));
    modes->block = split > 0 ? 1 : modes->block;
    WEFT_TRY(choose_group(level, &crossing->group));
    if (crossing->group == 1)
        return WEFT_OK;
    crossing->spread = level[1].matrix;
    WEFT_TRY(
        weft_gather_matrix(crossing->spread, crossing->group, &level[1].matrix, &crossing->route));
    return modes->values ? gather_modes(crossing->spread, crossing->route, modes) : WEFT_OK;
}

/* ---- Vectors ---- */

weft_status weft_hand_down(const weft_crossing *crossing, size_t size, void *coarse) {
    if (!crossing->vector)
        return WEFT_OK;
    if (crossing->route)
        return weft_gather_vector(crossing->route, size, crossing->vector, coarse);
    return weft_copy_async(crossing->cols->queue, coarse, crossing->vector,
                           crossing->cols->owned * size);
}

weft_status weft_hand_up(const weft_crossing *crossing, size_t size, const void *coarse) {
    if (!crossing->vector)
        return WEFT_OK;
    WEFT_TRY(crossing->route ? weft_spread_vector(crossing->route, size, coarse, crossing->vector)
                             : weft_copy_async(crossing->cols->queue, crossing->vector, coarse,
                                               crossing->cols->owned * size));
    return weft_exchange(crossing->cols, crossing->vector, size);
}

void weft_free_crossing(weft_queue *queue, weft_crossing *crossing) {
    weft_space_release(crossing->cols);
    weft_space_release(crossing->wide);
    weft_space_release(crossing->route);
    weft_matrix_destroy(crossing->spread);
    weft_csr_free(queue, &crossing->all_p);
    weft_csr_free(queue, &crossing->unfolded);
    weft_free(queue, crossing->vector);
}
