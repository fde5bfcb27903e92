/* Laying out a sweep: its rows in the order of their groups, and the launches that cover them. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/schedule.h"
WEFT_MODULE(sweep_build)

WEFT_KERNEL(list_rows, (int64_t, rows), (bool, descending), (const int32_t *, keys),
            (int32_t *, listed_keys), (int32_t *, order)) {
    WEFT_FOR(p) {
        order[p] = (int32_t)(descending ? rows - 1 - p : p);
        if (keys)
            listed_keys[p] = keys[order[p]];
    }
}

WEFT_KERNEL(measure_parts, (weft_csr, a), (int, part), (sweep_rows, rows)) {
    WEFT_FOR(p) {
        const int64_t row = rows.order[p];
        new_offsets(rows.csr)[p] = part_end(a, part, row) - part_begin(a, part, row) -
                                   (part == OFF_DIAGONAL && weft_csr_find(a, row, row) >= 0);
    }
}

/* Copies either the columns or the values. */
WEFT_KERNEL(copy_parts, (weft_csr, a), (int, part), (value_type, type), (bool, values),
            (sweep_rows, rows)) {
    WEFT_FOR(p) {
        const int64_t row = rows.order[p], direction = part == STRICT_UPPER ? -1 : 1;
        weft_c128 inverse = weft_complex(1, 0);
        if (values && rows.inverse) {
            const weft_c128 pivot = entry_or_zero(type, a, row, row);
            inverse = is_invertible(type, pivot) ? reciprocal_of(type, pivot) : weft_czero();
            store_value(type, rows.inverse, p, inverse);
        }
        int64_t from = direction > 0 ? weft_csr_start(a, row) : weft_csr_start(a, row + 1) - 1;
        const int64_t end = new_offsets(rows.csr)[p + 1];
        for (int64_t k = new_offsets(rows.csr)[p]; k < end; ++k, from += direction) {
            from += weft_csr_column(a, from) == row;
            if (values)
                store_value(type, rows.csr.values, k,
                            product_of(type, inverse, load_value(type, a.values, from)));
            else
                new_columns(rows.csr)[k] = weft_csr_column(a, from);
        }
    }
}

WEFT_KERNEL(bound_groups, (const int32_t *, keys), (int64_t, rows), (row_group *, groups)) {
    WEFT_FOR(p) {
        if (p == 0 || keys[p - 1] != keys[p])
            groups[keys[p]].begin = (int32_t)p;
        if (p == rows - 1 || keys[p + 1] != keys[p])
            groups[keys[p]].end = (int32_t)p + 1;
    }
}

WEFT_KERNEL(share_out_rows, (const int64_t *, offsets), (bool, wide), (row_group *, groups)) {
    WEFT_FOR(g) {
        const int32_t begin = groups[g].begin, end = groups[g].end;
        groups[g].lane_bits = wide ? lane_bits_for(end - begin, offsets[end] - offsets[begin]) : 0;
    }
}
WEFT_END_MODULE

#include "solvers/precond/sweep.h"

#include <weft/kernel/bits.h>

enum {
    CPU_BLOCK = 256,
    RUN_TEAMS = 2 /* one team does the work of this many in less time than a launch takes */
};

static sweep_launch launch_for(const weft_sweep *sweep, row_group group) {
    const bool wide = weft_is_wide(sweep->queue);
    const int64_t each = wide ? SWEEP_TEAM >> group.lane_bits : CPU_BLOCK;
    return (sweep_launch){.first = group,
                          .count = 1,
                          .direction = 1,
                          .teams = (int32_t)((group.end - group.begin + each - 1) / each),
                          .block = wide ? 1 : CPU_BLOCK};
}

sweep_launch weft_launch_at_once(const weft_sweep *sweep) {
    const weft_csr *csr = &sweep->rows.csr;
    const int32_t bits = weft_is_wide(sweep->queue) ? lane_bits_for(csr->rows, csr->entries) : 0;
    return launch_for(sweep, (row_group){0, (int32_t)csr->rows, bits});
}

static weft_status add_stage(weft_sweep *sweep, sweep_launch launch) {
    return weft_push(&sweep->stages, (sweep_stage){launch, launch.first}) ? WEFT_OK
                                                                          : weft_no_host_memory();
}

static weft_status plan_stages(weft_sweep *sweep, const row_group *groups) {
    const bool wide = weft_is_wide(sweep->queue);
    bool in_run = false;
    for (int32_t g = 0; g < sweep->group_count; ++g) {
        sweep_launch launch = launch_for(sweep, groups[g]);
        const bool small = wide && launch.teams <= RUN_TEAMS;
        launch.groups = sweep->groups + g;
        launch.teams = small ? 1 : launch.teams;
        launch.chained = !wide && sweep->part != OFF_DIAGONAL;
        if (small && in_run) {
            sweep_stage *run = &sweep->stages.items[sweep->stages.count - 1];
            ++run->forward.count;
            run->last = groups[g];
        } else
            WEFT_TRY(add_stage(sweep, launch));
        in_run = small;
    }
    return WEFT_OK;
}

static weft_status plan_groups(weft_sweep *sweep, const int32_t *sorted_keys) {
    weft_queue *queue = sweep->queue;
    const weft_csr *csr = &sweep->rows.csr;
    WEFT_TRY(weft_new(queue, &sweep->groups, sweep->group_count));
    WEFT_TRY(bound_groups(queue, weft_range(csr->rows), sorted_keys, csr->rows, sweep->groups));
    WEFT_TRY(share_out_rows(queue, weft_range(sweep->group_count), new_offsets(*csr),
                            weft_is_wide(queue), sweep->groups));
    row_group *groups = malloc(sweep->group_count * sizeof *groups);
    if (!groups)
        return weft_no_host_memory();
    weft_status status =
        weft_copy(queue, groups, sweep->groups, sweep->group_count * sizeof *groups);
    status = status ? status : plan_stages(sweep, groups);
    free(groups);
    return status;
}

static weft_status lay_out(weft_sweep *sweep, const weft_csr *a, const int32_t *keys,
                           int32_t *sorted_keys) {
    weft_queue *queue = sweep->queue;
    sweep_rows *rows = &sweep->rows;
    WEFT_TRY(list_rows(queue, weft_range(a->rows), a->rows, sweep->part == STRICT_UPPER, keys,
                       sorted_keys, rows->order));
    if (keys)
        WEFT_TRY(weft_sort_by_key_bits(queue, WEFT_UINT32, sorted_keys, rows->order,
                                       sizeof(int32_t), a->rows,
                                       weft_bit_width((uint32_t)sweep->group_count)));
    WEFT_TRY(weft_start_csr(queue, a->rows, a->cols, &rows->csr));
    WEFT_TRY(measure_parts(queue, weft_over_rows(a), *a, sweep->part, *rows));
    WEFT_TRY(weft_sum_lengths(queue, sweep->scalar, &rows->csr));
    WEFT_TRY(copy_parts(queue, weft_over_rows(a), *a, sweep->part, VALUE_TYPE(sweep->scalar), false,
                        *rows));
    if (keys)
        return plan_groups(sweep, sorted_keys);
    const int32_t all = (int32_t)a->rows;
    return add_stage(sweep, (sweep_launch){{0, all, 0}, .count = 1, .teams = 1, .block = all});
}

weft_status weft_sweep_build(const weft_matrix *model, const weft_csr *a, sweep_part part,
                             const int32_t *keys, int32_t count, weft_sweep *sweep) {
    *sweep = (weft_sweep){model->queue, model->scalar, part, .group_count = keys ? count : 0};
    if (!a->rows)
        return WEFT_OK;
    WEFT_TRY(weft_new(model->queue, &sweep->rows.order, a->rows));
    if (part != STRICT_LOWER)
        WEFT_TRY(weft_new_values(model, a->rows, &sweep->rows.inverse));
    int32_t *sorted_keys;
    WEFT_TRY(weft_new(model->queue, &sorted_keys, keys ? a->rows : 0));
    const weft_status status = lay_out(sweep, a, keys, sorted_keys);
    weft_free(model->queue, sorted_keys);
    return status;
}

weft_status weft_sweep_fill(const weft_sweep *sweep, const weft_csr *a) {
    return copy_parts(sweep->queue, weft_over_rows(a), *a, sweep->part, VALUE_TYPE(sweep->scalar),
                      true, sweep->rows);
}

void weft_sweep_free(weft_sweep *sweep) {
    if (!sweep->queue)
        return;
    weft_csr_free(sweep->queue, &sweep->rows.csr);
    weft_free_all(sweep->queue, sweep->rows.order, sweep->rows.inverse, sweep->groups);
    free(sweep->stages.items);
    *sweep = (weft_sweep){0};
}
