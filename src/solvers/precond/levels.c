/* The levels of a triangle: a row's is one more than the highest of the rows that it needs.
 *
 * A CPU gives one level to a whole chain of rows that each need the one before, such as a grid's
 * line. One thread then reads the chain in order, and there are fewer levels to wait for. Neither
 * changes the order of any row's sum, so the bits are those of a serial solve. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/schedule.h"
WEFT_MODULE(triangle_levels)

WEFT_KERNEL(level_chains, (weft_csr, a), (int, part), (int32_t *, levels)) {
    WEFT_FOR(only) {
        const int64_t direction = part == STRICT_LOWER ? 1 : -1;
        const int64_t stop = direction > 0 ? a.rows : -1;
        for (int64_t head = direction > 0 ? only : a.rows - 1, row = head; head != stop;) {
            int32_t level = 0;
            for (; row != stop; row += direction) {
                const int64_t begin = part_begin(a, part, row), end = part_end(a, part, row);
                if (row != head &&
                    (begin == end ||
                     weft_csr_column(a, direction > 0 ? end - 1 : begin) != row - direction))
                    break;
                for (int64_t k = begin; k < end; ++k)
                    if ((weft_csr_column(a, k) - head) * direction < 0)
                        level = weft_max(level, levels[weft_csr_column(a, k)] + 1);
            }
            for (; head != row; head += direction)
                levels[head] = level;
        }
    }
}

/* Kahn's method. A row joins the list when no row that it needs is still `waiting` to. */
typedef struct {
    int32_t *waiting, *list, *listed, *levels;
} level_search;

WEFT_KERNEL(list_free_rows, (weft_csr, a), (int, part), (level_search, search)) {
    WEFT_FOR(row) {
        const int32_t needs = (int32_t)(part_end(a, part, row) - part_begin(a, part, row));
        search.waiting[row] = needs;
        if (!needs)
            search.list[weft_atomic_add(search.listed, 1)] = (int32_t)row;
    }
}

WEFT_INLINE void free_dependants(weft_csr transposed, int part, level_search search, int32_t row,
                                 int32_t *listed) {
    const int64_t end = weft_csr_start(transposed, row + 1);
    for (int64_t k = weft_csr_start(transposed, row); k < end; ++k) {
        const int32_t other = transposed.columns[k];
        if ((part == STRICT_LOWER ? other > row : other < row) &&
            weft_atomic_add(search.waiting + other, -1) == 1)
            search.list[weft_atomic_add(listed, 1)] = other;
    }
}

/* One team does it all, as there may be as many levels as rows. */
WEFT_KERNEL(level_rows, (weft_csr, transposed), (int, part), (level_search, search)) {
    WEFT_TEAMS(team) {
        int32_t *listed = weft_scratch(int32_t, 0);
        WEFT_LEADER *listed = *search.listed;
        weft_barrier();
        for (int32_t level = 0, head = 0; head < transposed.rows; ++level) {
            const int32_t tail = weft_atomic_load(listed);
            weft_barrier();
            WEFT_LANES(lane)
                for (int64_t p = (int64_t)head + lane; p < tail; p += weft_team_size()) {
                    search.levels[search.list[p]] = level;
                    free_dependants(transposed, part, search, search.list[p], listed);
                }
            weft_barrier();
            head = tail;
        }
    }
}
WEFT_END_MODULE

#include "solvers/precond/sweep.h"

/* A level with fewer entries and rows does not repay waking a CPU's threads. */
enum { CPU_LEVEL_WORK = 12000 };

static weft_status search_levels(weft_queue *queue, const weft_csr *a, sweep_part part,
                                 level_search search, weft_csr *transposed) {
    /* OpenCL may hold any kernel to 256 lanes. */
    const weft_device_info *device = weft_device_describe(weft_queue_device(queue));
    const int lanes = device->subgroup_size > 1 ? device->max_team_size : SWEEP_TEAM;
    WEFT_TRY(weft_csr_transpose_pattern(queue, WEFT_PATTERN_ONLY, a, transposed));
    WEFT_TRY(weft_memset(queue, search.listed, 0, sizeof *search.listed));
    WEFT_TRY(list_free_rows(queue, weft_range(a->rows), *a, part, search));
    return level_rows(queue, weft_teams(1, lanes, sizeof(int32_t)), *transposed, part, search);
}

static weft_status find_levels(weft_queue *queue, const weft_csr *a, sweep_part part,
                               int32_t *levels) {
    if (!weft_is_wide(queue))
        return level_chains(queue, weft_range(1), *a, part, levels);
    int32_t *room;
    WEFT_TRY(weft_new(queue, &room, 2 * a->rows + 1));
    weft_csr transposed = {0};
    const level_search search = {room, room + a->rows, room + 2 * a->rows, levels};
    const weft_status status = search_levels(queue, a, part, search, &transposed);
    weft_csr_free(queue, &transposed);
    weft_free(queue, room);
    return status;
}

weft_status weft_sweep_build_by_levels(const weft_matrix *model, const weft_csr *a, sweep_part part,
                                       weft_sweep *sweep) {
    weft_queue *queue = model->queue;
    const weft_device_info *device = weft_device_describe(weft_queue_device(queue));
    const int64_t worthwhile_levels = (a->entries + a->rows) / 2 / CPU_LEVEL_WORK;
    if (!device->wide && (device->compute_units == 1 || !worthwhile_levels))
        return weft_sweep_build(model, a, part, NULL, 0, sweep);
    int32_t *levels, highest = 0;
    WEFT_TRY(weft_new(queue, &levels, a->rows));
    weft_status status = find_levels(queue, a, part, levels);
    status = status ? status : weft_array_max_typed(queue, levels, a->rows, &highest);
    const bool pays = device->wide || highest < worthwhile_levels;
    if (!status)
        status = weft_sweep_build(model, a, part, pays ? levels : NULL, highest + 1, sweep);
    weft_free(queue, levels);
    return status;
}
