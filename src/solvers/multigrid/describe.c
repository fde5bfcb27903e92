/* The summary of a hierarchy: a line for each level, and its complexities. */
#include "solvers/multigrid/hierarchy.h"
#include "support/array.h"

#include <stdlib.h>

static const char *precision_of(const weft_matrix *matrix) {
    return matrix->narrowed.in_half ? "half" : weft_is_single(matrix->scalar) ? "single" : "double";
}

static void describe_level(const weft_hierarchy *hierarchy, int depth, weft_text *text) {
    const weft_level *level = &hierarchy->levels[depth];
    const weft_csr *csr = &level->matrix->csr;
    const bool last = depth + 1 == hierarchy->count, dense = last && hierarchy->inverse;
    const weft_coarsening made_by = level->down.made_by;
    weft_appendf(text, "%5d %11" PRId64 " %12" PRId64 "  %-9s %-9s %s\n", depth, csr->rows,
                 csr->entries, dense ? "dense" : weft_matrix_format_name(level->product),
                 dense ? "double" : precision_of(level->product),
                 dense     ? "(solved directly)"
                 : last    ? "(smoothed only)"
                 : made_by ? weft_coarsening_names[made_by]
                           : "given");
}

void weft_describe_hierarchy(const weft_preconditioner *self, char *out, size_t capacity) {
    const weft_hierarchy *hierarchy = self->data;
    const weft_multigrid_options *options = hierarchy->options;
    const weft_csr *finest = &hierarchy->levels->matrix->csr;
    weft_text text = {0};
    weft_appendf(&text, "multigrid: %s-cycle, %s smoother, %" PRId64 " unknown%s a node%s\n",
                 weft_cycle_names[options->cycle], weft_smoother_names[options->smoother],
                 options->block_size, options->block_size > 1 ? "s" : "",
                 self->matrix->space ? "; this rank's share" : "");
    weft_appendf(&text, "level        rows      entries  format    precision coarsening\n");
    double rows = 0, entries = 0;
    for (int depth = 0; depth < hierarchy->count; ++depth) {
        describe_level(hierarchy, depth, &text);
        rows += (double)hierarchy->levels[depth].matrix->csr.rows;
        entries += (double)hierarchy->levels[depth].matrix->csr.entries;
    }
    weft_appendf(&text, "grid complexity %.2f, operator complexity %.2f\n",
                 rows / fmax((double)finest->rows, 1), entries / fmax((double)finest->entries, 1));
    snprintf(out, capacity, "%s", text.failed ? "multigrid\n" : text.items);
    free(text.items);
}
