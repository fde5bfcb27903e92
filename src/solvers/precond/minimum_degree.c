/* Approximate minimum degree, after Amestoy, Davis and Duff. An eliminated node becomes an element,
 * which stands for the clique of its neighbours. Nodes with the same neighbours merge, and dense
 * ones are left until last. */
#include "solvers/precond/ilut.h"

enum { NONE = -1 };

typedef struct {
    int64_t start;               /* of its list in the pool */
    int32_t count, elements;     /* a variable's list has its elements first */
    int32_t weight;              /* the rows that a variable stands for; 0 if it is none */
    int32_t degree;              /* of a variable; an element's weight, or 0 once it is absorbed */
    int32_t outside;             /* an element's weight outside the newest one */
    int32_t touched;             /* the latest pivot to have reached it */
    int32_t next, previous;      /* among those of its degree, or of its hash */
    int32_t member, last_member; /* the chain of the rows that it stands for */
    uint32_t hash;
    int64_t mark;
} graph_node;

typedef struct {
    graph_node *nodes;
    WEFT_ARRAY(int32_t) pool;
    int32_t *by_degree, *by_hash, *order;
    int32_t rows, placed, lowest;
    int64_t marks;
} quotient_graph;

static int32_t *list_of(const quotient_graph *g, int32_t i) {
    return g->pool.items + g->nodes[i].start;
}

static void enlist(quotient_graph *g, int32_t i) {
    graph_node *node = &g->nodes[i];
    node->previous = NONE;
    node->next = g->by_degree[node->degree];
    if (node->next != NONE)
        g->nodes[node->next].previous = i;
    g->by_degree[node->degree] = i;
    g->lowest = weft_min(g->lowest, node->degree);
}

static void delist(quotient_graph *g, int32_t i) {
    const graph_node *node = &g->nodes[i];
    if (node->next != NONE)
        g->nodes[node->next].previous = node->previous;
    *(node->previous == NONE ? &g->by_degree[node->degree] : &g->nodes[node->previous].next) =
        node->next;
}

static void place(quotient_graph *g, int32_t i) {
    g->nodes[i].weight = 0;
    for (; i != NONE; i = g->nodes[i].member)
        g->order[g->placed++] = i;
}

/* Counts each edge at both ends, or with `fills` lists it there. */
static void visit_edges(quotient_graph *g, const weft_host_csr *a, const int32_t *row_of,
                        bool fills) {
    for (int32_t i = 0; i < g->rows; ++i)
        for (int64_t k = a->offsets[i]; k < a->offsets[i + 1]; ++k) {
            const int32_t j = row_of[a->columns[k]];
            if (j == i)
                continue;
            if (fills) {
                list_of(g, i)[g->nodes[i].count] = j;
                list_of(g, j)[g->nodes[j].count] = i;
            }
            ++g->nodes[i].count;
            ++g->nodes[j].count;
        }
}

static void read_graph(quotient_graph *g, const weft_host_csr *a, const int32_t *row_of) {
    visit_edges(g, a, row_of, false);
    for (int32_t i = 0; i < g->rows; ++i) {
        const int32_t count = g->nodes[i].count;
        g->nodes[i] = (graph_node){(int64_t)g->pool.count, .weight = 1, .touched = NONE,
                                   .member = NONE, .last_member = i};
        g->pool.count += count;
        g->by_degree[i] = g->by_hash[i] = NONE;
    }
    visit_edges(g, a, row_of, true);
    const double dense = 16 + 10 * sqrt(g->rows);
    for (int32_t i = g->rows; i-- > 0;) {
        graph_node *node = &g->nodes[i];
        int32_t *list = list_of(g, i);
        ++g->marks;
        for (int32_t k = 0; k < node->count; ++k)
            if (g->nodes[list[k]].mark != g->marks) {
                g->nodes[list[k]].mark = g->marks;
                list[node->degree++] = list[k];
            }
        node->count = node->degree;
        node->weight = node->degree <= dense;
        if (node->weight)
            enlist(g, i);
    }
}

static void gather_variables(quotient_graph *g, int32_t pivot, const int32_t *list, int32_t count) {
    for (int32_t k = 0; k < count; ++k) {
        graph_node *node = &g->nodes[list[k]];
        if (node->weight && node->touched != pivot) {
            node->touched = pivot;
            delist(g, list[k]);
            g->pool.items[g->pool.count++] = list[k];
        }
    }
}

/* The pivot's list becomes all the variables that it reaches, and it absorbs its elements. */
static void form_element(quotient_graph *g, int32_t pivot) {
    graph_node *node = &g->nodes[pivot];
    const int32_t *list = list_of(g, pivot);
    const int64_t start = (int64_t)g->pool.count;
    for (int32_t k = 0; k < node->elements; ++k) {
        graph_node *element = &g->nodes[list[k]];
        if (element->degree)
            gather_variables(g, pivot, list_of(g, list[k]), element->count);
        element->degree = 0;
    }
    gather_variables(g, pivot, list + node->elements, node->count - node->elements);
    node->start = start;
    node->count = (int32_t)((int64_t)g->pool.count - start);
}

static void subtract_from_elements(quotient_graph *g, int32_t pivot, int32_t i) {
    for (int32_t k = 0; k < g->nodes[i].elements; ++k) {
        graph_node *element = &g->nodes[list_of(g, i)[k]];
        if (element->touched != pivot)
            element->outside = element->degree;
        element->touched = pivot;
        element->outside -= g->nodes[i].weight;
    }
}

/* Drops from a variable's list what the new element covers, which leaves room to add that. A
 * variable with no other neighbours is eliminated along with the pivot. */
static void update_variable(quotient_graph *g, int32_t pivot, int32_t i) {
    graph_node *node = &g->nodes[i];
    int32_t *list = list_of(g, i), kept = 0, elements = 0;
    int64_t degree = 0;
    uint32_t hash = 0;
    for (int32_t k = 0; k < node->count; ++k) {
        graph_node *other = &g->nodes[list[k]];
        const bool is_element = k < node->elements;
        const int32_t adds = is_element                ? other->outside
                             : other->touched == pivot ? 0
                                                       : other->weight;
        if (adds > 0) {
            degree += adds;
            hash += (uint32_t)list[k];
            elements += is_element;
            list[kept++] = list[k];
        } else if (is_element)
            other->degree = 0;
    }
    if (!degree) {
        place(g, i);
        return;
    }
    list[kept] = list[elements];
    list[elements] = pivot;
    node->count = kept + 1;
    node->elements = elements + 1;
    node->degree = (int32_t)weft_min(degree, node->degree);
    node->hash = hash % (uint32_t)g->rows;
    node->next = g->by_hash[node->hash];
    g->by_hash[node->hash] = i;
}

static bool has_marked_list(const quotient_graph *g, int32_t j, const graph_node *like) {
    bool same = g->nodes[j].count == like->count;
    for (int32_t k = 0; same && k < like->count; ++k)
        same = g->nodes[list_of(g, j)[k]].mark == g->marks;
    return same;
}

static void merge_alike(quotient_graph *g, uint32_t hash) {
    for (int32_t i = g->by_hash[hash]; i != NONE; i = g->nodes[i].next) {
        graph_node *node = &g->nodes[i];
        if (!node->weight || node->next == NONE)
            continue;
        ++g->marks;
        for (int32_t k = 0; k < node->count; ++k)
            g->nodes[list_of(g, i)[k]].mark = g->marks;
        for (int32_t j = node->next; j != NONE; j = g->nodes[j].next)
            if (g->nodes[j].weight && has_marked_list(g, j, node)) {
                node->weight += g->nodes[j].weight;
                g->nodes[j].weight = 0;
                g->nodes[node->last_member].member = j;
                node->last_member = g->nodes[j].last_member;
            }
    }
    g->by_hash[hash] = NONE;
}

static void eliminate(quotient_graph *g, int32_t pivot) {
    delist(g, pivot);
    place(g, pivot);
    form_element(g, pivot);
    graph_node *element = &g->nodes[pivot];
    int32_t *list = list_of(g, pivot);
    const int32_t count = element->count;
    for (int32_t k = 0; k < count; ++k)
        subtract_from_elements(g, pivot, list[k]);
    for (int32_t k = 0; k < count; ++k)
        update_variable(g, pivot, list[k]);
    for (int32_t k = 0; k < count; ++k)
        if (g->nodes[list[k]].weight)
            merge_alike(g, g->nodes[list[k]].hash);
    element->count = element->degree = 0;
    for (int32_t k = 0; k < count; ++k)
        if (g->nodes[list[k]].weight) {
            element->degree += g->nodes[list[k]].weight;
            list[element->count++] = list[k];
        }
    for (int32_t k = 0; k < element->count; ++k) {
        graph_node *node = &g->nodes[list[k]];
        node->degree =
            (int32_t)weft_min((int64_t)node->degree + element->degree, g->rows - g->placed) -
            node->weight;
        enlist(g, list[k]);
    }
    g->pool.count -= count - element->count;
}

static bool reserve(quotient_graph *g, size_t more) {
    return weft_reserve(&g->pool.items, &g->pool.capacity, g->pool.count + more, sizeof(int32_t));
}

static bool order_nodes(quotient_graph *g, const weft_host_csr *a, const int32_t *row_of) {
    if (!g->nodes || !g->by_degree || !g->by_hash || !reserve(g, 2 * a->offsets[a->rows] + 1))
        return false;
    read_graph(g, a, row_of);
    for (int32_t i = 0, last = g->rows; i < g->rows; ++i)
        if (!g->nodes[i].weight)
            g->order[--last] = i;
    while (g->lowest < g->rows)
        if (g->by_degree[g->lowest] == NONE)
            g->lowest = g->lowest < g->rows - g->placed ? g->lowest + 1 : g->rows;
        else if (reserve(g, g->rows))
            eliminate(g, g->by_degree[g->lowest]);
        else
            return false;
    return true;
}

weft_status weft_minimum_degree(const weft_host_csr *a, const int32_t *row_of, int32_t *order) {
    quotient_graph g = {.nodes = calloc(a->rows, sizeof *g.nodes),
                        .by_degree = calloc(a->rows, sizeof *g.by_degree),
                        .by_hash = calloc(a->rows, sizeof *g.by_hash),
                        .order = order,
                        .rows = (int32_t)a->rows};
    const bool had_room = order_nodes(&g, a, row_of);
    free(g.nodes);
    free(g.by_degree);
    free(g.by_hash);
    free(g.pool.items);
    return had_room ? WEFT_OK : weft_no_host_memory();
}
