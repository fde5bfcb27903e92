/* The maximum-product matching of Duff and Koster: an assignment problem with the costs
 * -log |a(i, j)|, solved by shortest augmenting paths. The columns' prices are the logarithms of
 * their scales. A matched row's price is whatever makes its entry's reduced cost 0. */
#include "solvers/precond/ilut.h"

enum { FREE = -1 };
enum { UNSEEN, SEEN, SETTLED, DEAD_END };

typedef struct {
    double price, distance;
    int64_t via;    /* the entry by which the search reached it */
    int32_t parent; /* that entry's row */
    int32_t row;    /* that it is matched to */
    uint8_t state;
} column_state;

typedef struct {
    const weft_host_csr *a;
    double *costs;
    int64_t *entry_of; /* each row's matched one */
    column_state *columns;
    int32_t *seen;
    int64_t seen_count;
    least_first heap;
    int32_t best; /* the nearest free column so far */
} matching;

static double reduced_cost(const matching *m, int64_t k) {
    return m->costs[k] - m->columns[m->a->columns[k]].price;
}

/* Costs count from each row's largest entry, and prices start at each column's least cost. */
static void set_costs(matching *m) {
    const weft_host_csr *a = m->a;
    const value_type type = VALUE_TYPE(a->scalar);
    for (int64_t j = 0; j < a->rows; ++j)
        m->columns[j] = (column_state){.price = INFINITY, .row = FREE};
    for (int64_t i = 0; i < a->rows; ++i) {
        double least = DBL_MAX;
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; ++k) {
            m->costs[k] = -log(modulus_of(type, load_value(type, a->values, k)));
            least = weft_min(least, m->costs[k]);
        }
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; ++k) {
            double *price = &m->columns[a->columns[k]].price;
            m->costs[k] -= least;
            *price = weft_min(*price, m->costs[k]);
        }
    }
    for (int64_t j = 0; j < a->rows; ++j)
        m->columns[j].price = isinf(m->columns[j].price) ? 0 : m->columns[j].price;
}

/* Takes a free column of least reduced cost: the diagonal's, or any if `anywhere`. */
static void match_cheaply(matching *m, int32_t row, bool anywhere) {
    const weft_host_csr *a = m->a;
    double least = DBL_MAX;
    for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
        least = weft_min(least, reduced_cost(m, k));
    for (int64_t k = a->offsets[row]; k < a->offsets[row + 1] && m->entry_of[row] == FREE; ++k)
        if ((anywhere || a->columns[k] == row) && reduced_cost(m, k) == least &&
            m->columns[a->columns[k]].row == FREE) {
            m->entry_of[row] = k;
            m->columns[a->columns[k]].row = row;
        }
}

static double best_distance(const matching *m) {
    return m->best == FREE ? INFINITY : m->columns[m->best].distance;
}

static void reach_from(matching *m, int32_t row, double start) {
    for (int64_t k = m->a->offsets[row]; k < m->a->offsets[row + 1]; ++k) {
        const int32_t j = m->a->columns[k];
        column_state *column = &m->columns[j];
        const double distance = start + reduced_cost(m, k);
        if (column->state > SEEN || !(distance < best_distance(m)) ||
            (column->state == SEEN && distance >= column->distance))
            continue;
        if (column->state == UNSEEN)
            m->seen[m->seen_count++] = j;
        *column = (column_state){column->price, distance, k, row, column->row, SEEN};
        if (column->row == FREE)
            m->best = j;
        else
            heap_add(&m->heap, distance, j);
    }
}

/* Dijkstra's search. No later path can get out of the columns that a failed one has seen. */
static void augment(matching *m, int32_t root) {
    m->best = FREE;
    m->seen_count = m->heap.count = 0;
    reach_from(m, root, 0);
    while (m->heap.count && m->heap.entries[0].key < best_distance(m)) {
        column_state *column = &m->columns[heap_take(&m->heap)];
        if (column->state == SETTLED)
            continue;
        column->state = SETTLED;
        reach_from(m, column->row, column->distance - reduced_cost(m, m->entry_of[column->row]));
    }
    for (int64_t i = 0; i < m->seen_count; ++i) {
        column_state *column = &m->columns[m->seen[i]];
        if (column->state == SETTLED && m->best != FREE)
            column->price += column->distance - best_distance(m);
        column->state = m->best == FREE ? DEAD_END : UNSEEN;
    }
    for (int32_t j = m->best; j != FREE;) {
        column_state *column = &m->columns[j];
        const int64_t given_up = m->entry_of[column->parent];
        column->row = column->parent;
        m->entry_of[column->row] = column->via;
        j = given_up == FREE ? FREE : m->a->columns[given_up];
    }
}

static void match(matching *m, int32_t *column_of, double *column_scales) {
    const int32_t rows = (int32_t)m->a->rows;
    set_costs(m);
    for (int32_t row = 0; row < rows; ++row) {
        m->entry_of[row] = FREE;
        match_cheaply(m, row, false);
    }
    for (int32_t row = 0; row < rows; ++row)
        if (m->entry_of[row] == FREE)
            match_cheaply(m, row, true);
    for (int32_t row = 0; row < rows; ++row)
        if (m->entry_of[row] == FREE)
            augment(m, row);

    const double limit = weft_is_single(m->a->scalar) ? 30 : 200; /* leaves range for the rows */
    for (int32_t row = 0, spare = 0; row < rows; ++row) {
        while (m->entry_of[row] == FREE && m->columns[spare].row != FREE)
            ++spare;
        column_of[row] = m->entry_of[row] == FREE ? spare++ : m->a->columns[m->entry_of[row]];
        column_scales[row] = exp(fmax(-limit, fmin(m->columns[row].price, limit)));
    }
}

weft_status weft_match_rows(const weft_host_csr *a, int32_t *column_of, double *column_scales) {
    const int64_t entries = a->offsets[a->rows];
    matching m = {.a = a,
                  .costs = calloc(entries + 1, sizeof *m.costs),
                  .entry_of = calloc(a->rows, sizeof *m.entry_of),
                  .columns = calloc(a->rows, sizeof *m.columns),
                  .seen = calloc(a->rows, sizeof *m.seen),
                  .heap.entries = calloc(entries + 1, sizeof(heap_entry))};
    const bool has_room = m.costs && m.entry_of && m.columns && m.seen && m.heap.entries;
    if (has_room)
        match(&m, column_of, column_scales);
    free(m.costs);
    free(m.entry_of);
    free(m.columns);
    free(m.seen);
    free(m.heap.entries);
    return has_room ? WEFT_OK : weft_no_host_memory();
}
