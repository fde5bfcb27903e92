#include "sparse/product/patterns_nodes.h"

#include <weft/kernel/bits.h>
WEFT_MODULE(patterns_build)
WEFT_FORWARD(SCALAR)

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

/* Gives entry k, when called for each from the row's end. A GPU's threads are a row apart, and
 * would lose a cache line between two entries, so it fetches four at once. */
WEFT_INLINE void T(read_entry)(pattern_plan plan, node_span span, int block, int k,
                               int32_t *columns, scalar_t *values) {
    const bool fetch = (span.length - 1 - k) % LOOKAHEAD == 0;
    WEFT_UNROLL for (int u = 0; u < LOOKAHEAD; ++u) {
        const int64_t at = ELEMENT(span, weft_max(k - u, 0), 0, 0);
        const int next = weft_min(u + 1, LOOKAHEAD - 1);
        columns[u] = fetch ? weft_csr_column(plan.csr, at) / block : columns[next];
        values[u] = fetch ? VALUE(at) : values[next];
    }
}

/* The slot in which node `other` keeps the transpose of entry k of `node`, or -1. A grid's rows
 * mirror each other,
 * so the search starts as far from that one's start as k is from this one's end. */
WEFT_INLINE int T(mirror_slot)(pattern_plan plan, int32_t node, node_span span, int k,
                               scalar_t value, int32_t other, int block) {
    const node_span theirs = T(span_of)(plan, other, block);
    const int last = theirs.length - 1;
    if (last < 0)
        return -1;
    int at = weft_min(span.length - 1 - k, last);
    int32_t found = weft_csr_column(plan.csr, ELEMENT(theirs, at, 0, 0));
    while (found < node * block && at < last)
        found = weft_csr_column(plan.csr, ELEMENT(theirs, ++at, 0, 0));
    while (found > node * block && at > 0)
        found = weft_csr_column(plan.csr, ELEMENT(theirs, --at, 0, 0));
    bool same = found == node * block;
    EACH_ELEMENT(a, c)
    same &=
        s_same(VALUE(ELEMENT(theirs, at, c, a)), block > 1 ? VALUE(ELEMENT(span, k, a, c)) : value);
    int slot = last - at;
    for (int later = at + 1; same && plan.constants && later <= last; ++later)
        slot -= T(constant_of)(plan, VALUE(theirs.begin + later)) >= 0;
    return same && slot < plan.slots ? slot : -1;
}

/* Works out a node's pattern from its end, so that the upper entries take the first slots whatever
 * becomes of the lower ones. It may store the node's own values, or write the entries out. */
WEFT_INLINE row_summary T(walk)(pattern_plan plan, int32_t node, bool store, pattern_entry *out,
                                int block) {
    const node_span span = T(span_of)(plan, node, block);
    const int32_t slot_size = block * block * plan.stride;
    row_summary summary = {0, node, 0, 0, 0};
    int32_t columns[LOOKAHEAD] = {0};
    scalar_t values[LOOKAHEAD] = {s_zero()};
    for (int k = span.length - 1, bit = 0; k >= 0; --k) {
        T(read_entry)(plan, span, block, k, columns, values);
        const int32_t shift = columns[0] - node;
        const int known = T(constant_of)(plan, values[0]);
        while (!known && bit < plan.commons && plan.common_shifts[bit] > shift)
            ++bit;
        if (!known && bit < plan.commons && plan.common_shifts[bit] == shift) {
            summary.mask |= 1U << bit++;
            continue;
        }
        const int mirror = known < 0 && plan.mirrors && shift < 0
                               ? T(mirror_slot)(plan, node, span, k, values[0], columns[0], block)
                               : -1;
        pattern_entry entry = {block > 1 ? 2 * shift + (mirror >= 0) : shift,
                               CONSTANT_PLACE + weft_max(known, 0)};
        if (mirror >= 0)
            entry.place = mirror * slot_size + shift;
        else if (known < 0 && summary.slots++ < plan.slots) {
            entry.place = (summary.slots - 1) * slot_size;
            if (store)
                T(store_entry)(plan, entry.place + node, span, k, values[0], block);
        }
        if (out)
            out[summary.entries] = entry;
        ++summary.entries;
        const uint64_t word = (uint64_t)(uint32_t)entry.place << 32 | (uint32_t)entry.shift;
        summary.hash = (summary.hash + word + 1) * 0x9E3779B97F4A7C15U;
        summary.hash ^= summary.hash >> 29;
    }
    summary.hash = span.length < 0 || summary.slots > plan.slots
                       ? 0
                       : scramble(summary.hash + summary.mask) | 1;
    return summary;
}

WEFT_INLINE bool T(is_made_of_blocks)(pattern_plan plan, int32_t node, node_span span, int block) {
    bool blocks = true;
    for (int a = 1; a < block; ++a)
        blocks &= weft_csr_start(plan.csr, node * block + a) == ELEMENT(span, 0, a, 0);
    for (int k = 0; k < span.length && block > 1; ++k) {
        const int32_t first = weft_csr_column(plan.csr, ELEMENT(span, k, 0, 0)) / block * block;
        EACH_ELEMENT(a, c)
        blocks &= weft_csr_column(plan.csr, ELEMENT(span, k, a, c)) == first + c;
    }
    return blocks;
}

WEFT_KERNEL(T(sample_rows), (pattern_plan, plan), (row_summary *, sample)) {
    WEFT_FOR(i) {
        const int32_t node =
            (int32_t)(scramble(i / RUN_ROWS + 1) % (plan.nodes - RUN_ROWS + 1) + i % RUN_ROWS);
        sample[i] = T(walk)(plan, node, false, NULL, plan.block);
        if (!T(is_made_of_blocks)(plan, node, T(span_of)(plan, node, plan.block), plan.block))
            sample[i].hash = 0;
    }
}

/* Lists a typical row's shifts, from its end. */
WEFT_KERNEL(T(list_shifts), (pattern_plan, plan), (int32_t, row), (int32_t *, shifts),
            WEFT_SUM(int32_t, count)) {
    const node_span span = T(span_of)(plan, row, 1);
    WEFT_FOR(k) {
        shifts[k] =
            k < span.length ? weft_csr_column(plan.csr, span.begin + span.length - 1 - k) - row : 0;
        weft_reduce_sum(count, k < span.length);
    }
}

WEFT_INLINE bool T(is_full)(pattern_set set) {
    return weft_atomic_load(&set.used[0]) > set.capacity / 2 ||
           weft_atomic_load(&set.used[1]) > set.max_table;
}

/* Gives 1 + the row's cell, or 0. Which row wins a cell, and where its pattern lands in the table,
 * is a race, but no product can tell. */
WEFT_INLINE uint32_t T(find_cell)(pattern_set set, row_summary summary) {
    for (uint32_t at = (uint32_t)(summary.hash >> 32); !T(is_full)(set); ++at) {
        pattern_cell *cell = &set.cells[at & (set.capacity - 1)];
        uint64_t held = weft_atomic_load(&cell->hash);
        if (!held && !(held = weft_atomic_compare_exchange(&cell->hash, 0, summary.hash))) {
            held = summary.hash;
            cell->node = summary.node;
            cell->id = 1 + weft_atomic_add(&set.used[1], 1 + summary.entries);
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
        const row_summary summary = BY_BLOCK(walk, plan, (int32_t)row, true, NULL);
        if (summary.hash != last_hash)
            last_cell = summary.hash ? T(find_cell)(set, summary) : 0;
        last_hash = summary.hash;
        cell_of_row[row] = last_cell;
    }
}

WEFT_KERNEL(T(write_patterns), (pattern_plan, plan), (pattern_set, set), (pattern_entry *, table)) {
    WEFT_FOR(i) {
        const pattern_cell cell = set.cells[i];
        if (!cell.hash)
            continue;
        const row_summary summary =
            T(walk)(plan, cell.node, false, table + cell.id + 1, plan.block);
        const pattern_entry head = {summary.entries, (int32_t)summary.mask};
        table[cell.id] = head;
    }
}

/* Whether the pattern gives back exactly the node's rows. */
WEFT_INLINE bool T(reproduces)(pattern_plan plan, const pattern_entry *pattern, int32_t node,
                               int block) {
    const node_span span = T(span_of)(plan, node, block);
    const pattern_entry *next = pattern + 1, *end = next + pattern->shift;
    uint32_t mask = (uint32_t)pattern->place;
    bool same = span.length == pattern->shift + weft_popcount(mask) &&
                T(is_made_of_blocks)(plan, node, span, block);
    int32_t columns[LOOKAHEAD] = {0};
    scalar_t values[LOOKAHEAD] = {s_zero()};
    for (int k = span.length - 1; k >= 0 && same; --k) {
        T(read_entry)(plan, span, block, k, columns, values);
        pattern_entry entry = {mask ? plan.common_shifts[weft_countr_zero(mask)] : 0,
                               CONSTANT_PLACE};
        if (mask && (next == end || entry.shift == columns[0] - node))
            mask &= mask - 1;
        else
            entry = *next++;
        same = (block > 1 ? entry.shift >> 1 : entry.shift) == columns[0] - node &&
               T(holds_entry)(plan, entry, node, span, k, values[0], block);
    }
    return same;
}

/* No hash is trusted: a row gets its id only if that reproduces it. */
WEFT_KERNEL(T(assign_ids), (pattern_plan, plan), (pattern_set, set),
            (const uint32_t *, cell_of_row), (patterns_form, form)) {
    WEFT_FOR(row) {
        uint32_t id = cell_of_row[row] ? set.cells[cell_of_row[row] - 1].id : 0;
        if (id && !BY_BLOCK(reproduces, plan, form.table + id, (int32_t)row))
            id = 0;
        if (form.id_bytes == 1)
            ((uint8_t *)form.ids)[row] = (uint8_t)id;
        else if (form.id_bytes == 2)
            ((uint16_t *)form.ids)[row] = (uint16_t)id;
        else
            ((uint32_t *)form.ids)[row] = id;
        if (!id)
            weft_atomic_add(&set.used[2], 1);
    }
}
