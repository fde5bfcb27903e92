/* ILUT with column pivoting, after Saad, row by row in double precision. Each row's largest entry
 * is scaled to 1. The factors keep A's column numbers until the pivots are all known. */
#include "solvers/precond/ilut.h"

/* The planned pivot gives way to an entry that is this much larger. */
static const double PIVOT_SLACK = 100;

typedef struct {
    int64_t begin, end; /* its entries of U beside the pivot */
    weft_c128 inverse;  /* of the pivot */
    double largest;     /* of those entries and the pivot */
} pivot_row;

/* An entry of the current row, which is kept if its weight is above the tolerance. */
typedef struct {
    int32_t column;
    double weight;
} candidate;

typedef struct {
    const weft_host_csr *a;
    weft_ilut_plan *plan;
    value_type type; /* of `work` and `values` */
    int64_t *offsets;
    WEFT_ARRAY(int32_t) columns;
    WEFT_ARRAY(double) values;
    pivot_row *pivots;
    int32_t *place_of; /* each column's */

    int32_t row;
    void *work;       /* the row, by column */
    int32_t *touched; /* for each column, one more than the last row to have had it */
    least_first left; /* the row's columns that are still to be eliminated */
    candidate *lower, *upper;
    int32_t lower_count, upper_count;
} elimination;

static inline void touch(elimination *e, int32_t column) {
    if (e->touched[column] > e->row)
        return;
    e->touched[column] = e->row + 1;
    store_value(e->type, e->work, column, weft_czero());
    if (e->place_of[column] < e->row)
        heap_add(&e->left, e->place_of[column], column);
    else
        e->upper[e->upper_count++].column = column;
}

/* The planned pivot is the first of the upper entries. */
static void load_row(elimination *e) {
    const weft_host_csr *a = e->a;
    const value_type type = VALUE_TYPE(a->scalar);
    const int64_t begin = a->offsets[e->plan->rows[e->row]],
                  end = a->offsets[e->plan->rows[e->row] + 1];
    const double *column_scales = e->plan->column_scales;
    double largest = 0;
    for (int64_t k = begin; k < end; ++k)
        largest = weft_max(largest, column_scales[a->columns[k]] *
                                        modulus_of(type, load_value(type, a->values, k)));
    const double scale = is_invertible(type, weft_complex(largest, 0)) ? 1 / largest : 1;
    e->plan->row_scales[e->row] = scale;
    e->lower_count = e->upper_count = 0;
    touch(e, e->plan->columns[e->row]);
    for (int64_t k = begin; k < end; ++k) {
        touch(e, a->columns[k]);
        store_value(e->type, e->work, a->columns[k],
                    weft_cscale(scale, weft_cscale(column_scales[a->columns[k]],
                                                   load_value(type, a->values, k))));
    }
}

/* The type is a constant at each call, which takes its tests out of the loop. */
WEFT_INLINE void subtract_row(elimination *e, value_type type, const pivot_row *u,
                              weft_c128 factor) {
    const int32_t *columns = e->columns.items;
    const double *values = e->values.items;
    void *work = e->work;
    for (int64_t k = u->begin, end = u->end; k < end; ++k) {
        touch(e, columns[k]);
        store_value(type, work, columns[k],
                    weft_csub(load_value(type, work, columns[k]),
                              product_of(type, factor, load_value(type, values, k))));
    }
}

/* A multiplier is weighed by the most that it would change in the row. */
static void eliminate_row(elimination *e) {
    while (e->left.count) {
        const int32_t column = heap_take(&e->left);
        const pivot_row *u = &e->pivots[e->place_of[column]];
        const weft_c128 factor =
            product_of(e->type, load_value(e->type, e->work, column), u->inverse);
        const double weight = modulus_of(e->type, factor) * u->largest;
        if (!(weight > e->plan->drop_tol))
            continue;
        store_value(e->type, e->work, column, factor);
        e->lower[e->lower_count++] = (candidate){column, weight};
        if (e->type.parts == 1)
            subtract_row(e, (value_type){1, 0}, u, factor);
        else
            subtract_row(e, (value_type){2, 0}, u, factor);
    }
}

/* Brings the pivot to the front of the upper entries, and weighs those against the largest. */
static void choose_pivot(elimination *e) {
    candidate *upper = e->upper;
    int32_t best = 0;
    for (int32_t k = 0; k < e->upper_count; ++k) {
        upper[k].weight = modulus_of(e->type, load_value(e->type, e->work, upper[k].column));
        best = upper[k].weight > upper[best].weight ? k : best;
    }
    double largest = upper[best].weight;
    if (!(largest > cancellation_of(VALUE_TYPE(e->a->scalar)))) {
        largest = 1; /* a small stand-in would blow up a singular matrix's null space */
        store_value(e->type, e->work, upper[0].column, weft_complex(largest, 0));
        ++e->plan->replaced;
    } else if (largest > PIVOT_SLACK * upper[0].weight) {
        const candidate planned = upper[0], taken = upper[best];
        upper[0] = taken;
        upper[best] = planned;
        e->place_of[planned.column] = e->place_of[taken.column];
        e->plan->columns[e->place_of[planned.column]] = planned.column;
        e->place_of[taken.column] = e->row;
        e->plan->columns[e->row] = taken.column;
    }
    for (int32_t k = 0; k < e->upper_count; ++k)
        upper[k].weight /= weft_min(largest, 1);
    e->pivots[e->row].largest = largest;
    e->pivots[e->row].inverse =
        reciprocal_of(e->type, load_value(e->type, e->work, upper[0].column));
}

static int32_t keep_above(candidate *list, int32_t count, double tolerance) {
    int32_t kept = 0;
    for (int32_t k = 0; k < count; ++k)
        if (list[k].weight > tolerance)
            list[kept++] = list[k];
    return kept;
}

static void append(elimination *e, const candidate *list, int32_t count) {
    for (int32_t k = 0; k < count; ++k) {
        move_value(e->type, e->values.items, (int64_t)e->columns.count, e->work, list[k].column);
        e->columns.items[e->columns.count++] = list[k].column;
    }
}

static bool make_room(elimination *e, size_t entries) {
    return weft_reserve(&e->columns.items, &e->columns.capacity, entries, sizeof(int32_t)) &&
           weft_reserve(&e->values.items, &e->values.capacity, entries * e->type.parts,
                        sizeof(double));
}

/* Doubles the row's tolerance until the factors so far have at most `allowed` entries. */
static bool store_row(elimination *e, double allowed) {
    int32_t lower = e->lower_count, upper = e->upper_count - 1;
    double tolerance = e->plan->drop_tol;
    do {
        lower = keep_above(e->lower, lower, tolerance);
        upper = keep_above(e->upper + 1, upper, tolerance);
        tolerance *= 2;
    } while (lower + upper && (double)e->columns.count + lower + upper + 1 > allowed);
    const size_t count = e->columns.count + lower + upper + 1;
    if (!make_room(e, count))
        return false;
    append(e, e->lower, lower);
    append(e, e->upper, upper + 1);
    e->pivots[e->row].begin = (int64_t)count - upper;
    e->offsets[e->row + 1] = e->pivots[e->row].end = (int64_t)count;
    return true;
}

static bool factor(elimination *e) {
    const weft_host_csr *a = e->a;
    for (int32_t i = 0; i < a->rows; ++i)
        e->place_of[e->plan->columns[i]] = i;
    /* What early rows leave of their share goes to the later ones, which fill more. */
    double allowed = 0;
    for (e->row = 0; e->row < a->rows; ++e->row) {
        const int32_t row = e->plan->rows[e->row];
        allowed += e->plan->max_fill * (double)(a->offsets[row + 1] - a->offsets[row]);
        load_row(e);
        eliminate_row(e);
        choose_pivot(e);
        if (!store_row(e, allowed))
            return false;
    }
    for (size_t k = 0; k < e->columns.count; ++k)
        e->columns.items[k] = e->place_of[e->columns.items[k]];
    return true;
}

weft_status weft_ilut_factor(const weft_host_csr *a, weft_ilut_plan *plan, weft_host_csr *lu) {
    const int64_t n = a->rows;
    elimination e = {.a = a,
                     .plan = plan,
                     .type = {weft_scalar_parts(a->scalar), 0},
                     .offsets = calloc(n + 1, sizeof *e.offsets),
                     .pivots = calloc(n, sizeof *e.pivots),
                     .place_of = calloc(n, sizeof *e.place_of),
                     .work = calloc(n, sizeof(weft_c128)),
                     .touched = calloc(n, sizeof *e.touched),
                     .left.entries = calloc(n, sizeof(heap_entry)),
                     .lower = calloc(n, sizeof *e.lower),
                     .upper = calloc(n, sizeof *e.upper)};
    const bool had_room = e.offsets && e.pivots && e.place_of && e.work && e.touched &&
                          e.left.entries && e.lower && e.upper &&
                          make_room(&e, a->offsets[n] + n) && factor(&e);
    *lu = (weft_host_csr){
        n, n, e.type.parts == 2 ? WEFT_C128 : WEFT_F64, e.offsets, e.columns.items, e.values.items};
    free(e.pivots);
    free(e.place_of);
    free(e.work);
    free(e.touched);
    free(e.left.entries);
    free(e.lower);
    free(e.upper);
    return had_room ? weft_host_csr_cast(lu, a->scalar) : weft_no_host_memory();
}
