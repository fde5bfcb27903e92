#include "sparse/product/rows.h"
#include "sparse/product/sliced.h"
WEFT_MODULE(sliced_fill)
WEFT_FORWARD(SCALAR)

/* A row's near runs take the near slots while there are any, and the rest follow in order. */
WEFT_KERNEL(T(fill_slices), (sliced_form, form)) {
    const weft_csr csr = form.others.csr;
    WEFT_FOR(place) {
        const sliced_lane lane = form.lanes[place];
        if (!lane.slots || lane.slots == FROM_CSR)
            continue;
        const int64_t row = (place & -BLOCK_ROWS) + lane.row;
        const slice_view view = view_slice(form, (uint32_t)place / form.height, form.height,
                                           (int)((uint32_t)place % form.height));
        int64_t k = panel_edge(form, row, form.first_column);
        for (int near = 0, far = 0; near + far < lane.slots; k += form.run) {
            const int32_t column = weft_csr_column(csr, k);
            const bool goes_near = near < view.near_slots && is_near(row, column);
            const int slot = goes_near ? near : view.near_slots + far;
            if (goes_near)
                view.near[near++ * form.height] = (int16_t)(column - row);
            else
                view.far[far++ * form.height] = column;
            for (int j = 0; j < form.run; ++j)
                ((stored_t *)form.values)[view.first_value + (slot * form.run + j) * form.height] =
                    s_store(T(entry_of)(form.others, k + j));
        }
    }
}
