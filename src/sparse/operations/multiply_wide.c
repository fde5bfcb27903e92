/* Launching the sub-groups of the matrix product on a wide device. */
#include "sparse/operations/multiply_wide.h"

#include "sparse/operations/multiply_shapes.h"

enum { TEAM_SCRATCH = 24 << 10, SUBGROUPS_TO_FILL = 256 /* for each compute unit */ };

int weft_rows_for_subgroup(const weft_queue *queue, int64_t rows, int crew_bits) {
    const weft_device_info *device = weft_device_describe(weft_queue_device(queue));
    const int crews = weft_max(device->subgroup_size >> crew_bits, 1);
    int each = device->subgroup_size;
    while (each > crews && rows < (int64_t)SUBGROUPS_TO_FILL * device->compute_units * each)
        each /= 2;
    return each;
}

weft_domain weft_subgroup_teams(const weft_queue *queue, int64_t jobs, int each, int bytes) {
    const int lanes = weft_subgroup_size(queue), fitting = TEAM_SCRATCH / weft_max(bytes, 1);
    const int subgroups = weft_max(weft_min(fitting, PRODUCT_TEAM / lanes), 1);
    return weft_teams((jobs + subgroups * each - 1) / (subgroups * each), subgroups * lanes,
                      (size_t)subgroups * bytes);
}
