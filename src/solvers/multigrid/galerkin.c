/* A level's coarse operator, R A P, on a new pattern or on the one that it has. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_galerkin)

WEFT_INLINE void sum_group(weft_graph_view graph, weft_csr members, const int32_t *map, weft_csr c,
                           int64_t group) {
    const value_type type = graph.type;
    FOR_ROW(c, group, at)
    store_value(type, c.values, at, weft_czero());
    FOR_ROW(members, group, member)
    FOR_ROW(graph.csr, members.columns[member], k) {
        const int32_t column = map[weft_csr_column(graph.csr, k)];
        if (column < 0)
            continue;
        const int64_t at = weft_csr_lower_bound(c, group, column);
        store_value(
            type, c.values, at,
            weft_cadd(load_value(type, c.values, at), load_value(type, graph.csr.values, k)));
    }
}

/* On a known pattern, a wide device needs no tables:
 * a thread sums each aggregate's rows in place. */
WEFT_KERNEL(sum_groups, (weft_graph_view, graph), (weft_csr, members), (const int32_t *, map),
            (weft_csr, c)) {
    WEFT_FOR(group)
        BY_TYPE(sum_group, graph, members, map, c, group);
}
WEFT_END_MODULE

#include "solvers/multigrid/coarsen.h"

static weft_status multiply_into(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                 const weft_csr *b, weft_csr *c) {
    return c->offsets ? weft_csr_multiply_values(queue, scalar, a, b, c)
                      : weft_csr_multiply(queue, scalar, a, b, c);
}

/* All of a plain prolongator's values are 1, so they serve its transpose too. */
static weft_status collapse_by_products(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                        const weft_aggregates *aggregates, weft_csr *c) {
    weft_aggregates with_ghosts = *aggregates;
    with_ghosts.rows = a->cols;
    with_ghosts.count += aggregates->ghosts;
    weft_csr p = {0}, ap = {0}, r = aggregates->members;
    weft_status status = weft_plain_prolongator(queue, scalar, &with_ghosts, &p);
    status = status ? status : weft_csr_multiply(queue, scalar, a, &p, &ap);
    r.values = p.values;
    status = status ? status : weft_csr_multiply(queue, scalar, &r, &ap, c);
    weft_csr_free(queue, &p);
    weft_csr_free(queue, &ap);
    return status;
}

weft_status weft_collapse(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                          weft_aggregates *aggregates, weft_csr *c) {
    WEFT_TRY(weft_list_members(queue, aggregates));
    if (weft_is_wide(queue) && c->offsets)
        return sum_groups(queue, weft_with_cost(weft_range(c->rows), 64),
                          weft_view_of(scalar, a, 0), aggregates->members, aggregates->map, *c);
    return weft_is_wide(queue)
               ? collapse_by_products(queue, scalar, a, aggregates, c)
               : weft_csr_collapse_cpu(queue, scalar, &aggregates->members, a, aggregates->map,
                                       aggregates->count + aggregates->ghosts, c);
}

/* A first set-up may be the only one, so it does not keep A P. */
weft_status weft_triple_product(weft_level *level, const weft_csr *p, weft_csr *c) {
    const weft_matrix *a = level->matrix;
    weft_grid_transfer *down = &level->down;
    const bool keeps = c->offsets;
    weft_status status = multiply_into(a->queue, a->scalar, &a->csr, p, &down->ap);
    status = status ? status : multiply_into(a->queue, a->scalar, &down->r->csr, &down->ap, c);
    if (status || !keeps)
        weft_csr_free(a->queue, &down->ap);
    return status;
}

weft_status weft_galerkin_here(weft_level *level, weft_matrix **coarse) {
    const weft_matrix *a = level->matrix;
    weft_csr c = *coarse ? (*coarse)->csr : (weft_csr){0};
    const weft_status status =
        level->down.p ? weft_triple_product(level, &level->down.p->csr, &c)
                      : weft_collapse(a->queue, a->scalar, &a->csr, &level->down.plain, &c);
    if (!*coarse)
        return weft_finish_matrix(status, a, &c, coarse);
    WEFT_TRY(status);
    return (*coarse)->kind ? weft_matrix_values_changed(*coarse) : WEFT_OK;
}
