#include "sparse/product/patterns.h"
WEFT_MODULE(patterns_build)
WEFT_FORWARD(SCALAR)

#define VALUE(k) ((const scalar_t *)plan.csr.values)[k]

WEFT_KERNEL(T(sample_values), (pattern_plan, plan), (void *, sample)) {
    WEFT_FOR(i)
        ((scalar_t *)sample)[i] = VALUE(scramble(i + 1) % plan.csr.entries);
}

WEFT_INLINE int T(constant_of)(pattern_plan plan, scalar_t value) {
    for (int c = 0; c < plan.constants; ++c)
        if (s_same(((const scalar_t *)plan.values)[c - MAX_CONSTANTS], value))
            return c;
    return -1;
}

/* The slot in which row `column` keeps this value for `row`, or -1. A grid's rows mirror each
 * other, so the search starts as far from that row's start as this entry is from its own row's end.
 */
WEFT_INLINE int T(mirror_slot)(pattern_plan plan, int32_t row, int32_t column, scalar_t value,
                               int from_end) {
    const int64_t begin = weft_csr_start(plan.csr, column);
    const int64_t length = weft_csr_start(plan.csr, column + 1) - begin;
    if (length < 1 || length > plan.max_entries)
        return -1;
    const int last = (int)length - 1;
    int at = weft_min(from_end, last);
    int32_t found = weft_csr_column(plan.csr, begin + at);
    while (found < row && at < last)
        found = weft_csr_column(plan.csr, begin + ++at);
    while (found > row && at > 0)
        found = weft_csr_column(plan.csr, begin + --at);
    if (found != row || !s_same(VALUE(begin + at), value))
        return -1;
    int slot = last - at;
    for (int later = at + 1; plan.constants && later <= last; ++later)
        slot -= T(constant_of)(plan, VALUE(begin + later)) >= 0;
    return slot < plan.slots ? slot : -1;
}

/* Works out a row's pattern from its end, so that the upper entries take the first slots whatever
 * becomes of the lower ones. It may store the row's own values, or write the pattern out. */
WEFT_INLINE row_summary T(walk_row)(pattern_plan plan, int32_t row, bool store,
                                    pattern_entry *general, int32_t *shifts) {
    const int64_t begin = weft_csr_start(plan.csr, row), end = weft_csr_start(plan.csr, row + 1);
    row_summary summary = {0, 0, 0, 0};
    if (end - begin > plan.max_entries)
        return summary;
    for (int64_t k = end - 1; k >= begin; --k) {
        const scalar_t value = VALUE(k);
        const int32_t column = weft_csr_column(plan.csr, k);
        const int known = T(constant_of)(plan, value);
        const int mirror = known < 0 && plan.mirrors && column < row
                               ? T(mirror_slot)(plan, row, column, value, (int)(end - 1 - k))
                               : -1;
        pattern_entry entry = {column - row, CONSTANT_PLACE + weft_max(known, 0)};
        if (mirror >= 0)
            entry.place = (int32_t)(mirror * plan.stride + entry.shift);
        else if (known < 0 && summary.slots++ < plan.slots) {
            entry.place = (int32_t)((summary.slots - 1) * plan.stride);
            if (store)
                ((scalar_t *)plan.values)[entry.place + row] = value;
        }
        if (general && known)
            general[summary.general] = entry;
        else if (general)
            shifts[summary.common] = entry.shift;
        summary.general += known != 0;
        summary.common += known == 0;
        const uint64_t word = (uint64_t)(uint32_t)entry.place << 32 | (uint32_t)entry.shift;
        summary.hash = (summary.hash + word + 1) * 0x9E3779B97F4A7C15U;
        summary.hash ^= summary.hash >> 29;
    }
    summary.hash = summary.slots > plan.slots ? 0 : summary.hash | 1;
    return summary;
}

WEFT_KERNEL(T(sample_rows), (pattern_plan, plan), (row_summary *, sample)) {
    WEFT_FOR(i) {
        const int64_t first =
            (int64_t)(scramble(i / RUN_ROWS + 1) % (plan.csr.rows - RUN_ROWS + 1));
        sample[i] = T(walk_row)(plan, (int32_t)(first + i % RUN_ROWS), false, NULL, NULL);
    }
}

WEFT_INLINE bool T(is_full)(pattern_set set) {
    return weft_atomic_load(&set.used[0]) > set.capacity / 2 ||
           weft_atomic_load(&set.used[1]) > set.max_table;
}

/* Gives 1 + the row's cell, or 0. Which row wins a cell, and where its pattern lands in the table,
 * is a race, but no product can tell. */
WEFT_INLINE uint32_t T(find_cell)(pattern_set set, int32_t row, row_summary summary) {
    for (uint32_t at = (uint32_t)(summary.hash >> 32); !T(is_full)(set); ++at) {
        pattern_cell *cell = &set.cells[at & (set.capacity - 1)];
        uint64_t held = weft_atomic_load(&cell->hash);
        if (!held && !(held = weft_atomic_compare_exchange(&cell->hash, 0, summary.hash))) {
            held = summary.hash;
            cell->row = row;
            cell->general = summary.general;
            cell->id =
                1 + weft_atomic_add(&set.used[1], 1 + summary.general + (summary.common + 1) / 2);
            weft_atomic_add(&set.used[0], 1);
        }
        if (held == summary.hash)
            return 1 + (at & (set.capacity - 1));
    }
    return 0;
}

WEFT_KERNEL(T(hash_rows), (pattern_plan, plan), (pattern_set, set), (uint32_t *, cell_of_row)) {
    uint64_t last_hash = 0;
    uint32_t last_cell = 0;
    WEFT_FOR(row) {
        const row_summary summary = T(walk_row)(plan, (int32_t)row, true, NULL, NULL);
        if (summary.hash != last_hash)
            last_cell = summary.hash ? T(find_cell)(set, (int32_t)row, summary) : 0;
        last_hash = summary.hash;
        cell_of_row[row] = last_cell;
    }
}

WEFT_KERNEL(T(write_patterns), (pattern_plan, plan), (pattern_set, set), (pattern_entry *, table)) {
    WEFT_FOR(i) {
        const pattern_cell cell = set.cells[i];
        if (!cell.hash)
            continue;
        pattern_entry *general = table + cell.id + 1;
        const row_summary summary =
            T(walk_row)(plan, cell.row, false, general, (int32_t *)(general + cell.general));
        const pattern_entry counts = {summary.general, summary.common};
        table[cell.id] = counts;
    }
}

/* Whether the pattern gives back exactly the row. */
WEFT_INLINE bool T(reproduces)(pattern_plan plan, const pattern_entry *pattern, int32_t row) {
    const int64_t begin = weft_csr_start(plan.csr, row), end = weft_csr_start(plan.csr, row + 1);
    const int generals = pattern->shift, commons = pattern->place;
    const int32_t *shifts = (const int32_t *)(pattern + 1 + generals);
    bool same = end - begin == generals + commons;
    int g = 0, c = 0;
    for (int64_t k = end - 1; k >= begin && same; --k) {
        const int32_t shift = weft_csr_column(plan.csr, k) - row;
        pattern_entry entry = {0, CONSTANT_PLACE};
        if (c < commons && (g == generals || shifts[c] == shift))
            entry.shift = shifts[c++];
        else
            entry = pattern[1 + g++];
        same = entry.shift == shift &&
               s_same(((const scalar_t *)plan.values)[value_index(entry, row)], VALUE(k));
    }
    return same;
}

/* No hash is trusted: a row gets its id only if that reproduces it. */
WEFT_KERNEL(T(assign_ids), (pattern_plan, plan), (pattern_set, set),
            (const uint32_t *, cell_of_row), (patterns_form, form), WEFT_SUM(int64_t, left_out)) {
    WEFT_FOR(row) {
        uint32_t id = cell_of_row[row] ? set.cells[cell_of_row[row] - 1].id : 0;
        if (id && !T(reproduces)(plan, form.table + id, (int32_t)row))
            id = 0;
        if (form.id_bytes == 2)
            ((uint16_t *)form.ids)[row] = (uint16_t)id;
        else
            ((uint32_t *)form.ids)[row] = id;
        weft_reduce_sum(left_out, id == 0);
    }
}

#undef VALUE
