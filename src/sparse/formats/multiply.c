/* Launching the products of the classic formats. */
#define WEFT_SINGLE_ISA 1 /* memory sets the pace */
#include "sparse/formats/formats.h"

#define KERNELS "sparse/formats/multiply_kernels.h"
#include "sparse/each_scalar.h"

enum { THREADS_TO_FILL_A_DEVICE = 1 << 18 };

/* Slots are read best by one thread for each row, so they get more only if the rows are few. A
 * ragged row gets a lane for every few entries, or for every few blocks. */
static int choose_lane_bits(const layout *arrays) {
    const bool slotted = has_slots(arrays->format);
    const double work = slotted ? (double)arrays->slots : weft_row_cost(&arrays->ragged.csr);
    int bits = 0;
    while (bits < (slotted ? 8 : 5) && 4 << bits < work &&
           (!slotted || arrays->whole.csr.rows << bits < THREADS_TO_FILL_A_DEVICE))
        ++bits;
    return bits;
}

weft_status weft_multiply_classic(weft_matrix *matrix, const weft_product *product, double *dots) {
    const classic_form *form = weft_classic(matrix);
    layout arrays = form->arrays;
    if (form->ragged)
        WEFT_TRY(weft_multiply_long_rows(arrays.format == WEFT_FORMAT_BCSR ? matrix : form->ragged,
                                         product->x));
    if (!weft_is_wide(matrix->queue)) {
        weft_domain blocks = weft_row_blocks(&matrix->csr);
        blocks.cost = weft_max(blocks.cost, BLOCK_ROWS * (double)arrays.slots);
        return LAUNCH_FUSED(matrix, classic_cpu, blocks, arrays, product, dots);
    }
    arrays.lane_bits = choose_lane_bits(&arrays);
    const int height = BLOCK_ROWS >> arrays.lane_bits;
    const weft_domain teams = weft_teams((matrix->csr.rows + height - 1) / height, BLOCK_ROWS,
                                         (BLOCK_ROWS + height) * weft_scalar_size(matrix->scalar));
    if (has_slots(arrays.format) || !form->ragged)
        return LAUNCH_EITHER(matrix, slotted, teams, arrays, product, dots);
    return LAUNCH_EITHER(matrix, ragged, teams, arrays, product, dots);
}
