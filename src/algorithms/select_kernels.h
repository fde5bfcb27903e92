/* Moving the selected elements, each of `words` words of the type ELEMENT. */
#include "algorithms/select.h"
WEFT_MODULE(select_move)
WEFT_FORWARD(ELEMENT)

/* Without `in`, the elements are their own indices. `starts` may be NULL if there is one tile. */
WEFT_KERNEL(TYPED(move_selected), (const ELEMENT *, in), (const uint8_t *, flags), (ELEMENT *, out),
            (int64_t, words), (int64_t, n), (const int64_t *, starts)) {
    WEFT_TEAMS(tile) {
        const int64_t first = tile * SELECT_TILE, start = tile ? starts[tile] : 0;
        const int lanes = weft_team_size();
        uint16_t *chosen = weft_scratch(uint16_t, 0);
        const int count =
            list_flags(WEFT_HERE, flags + first, stretch_size(n, SELECT_TILE, tile), chosen);
        weft_barrier();
        WEFT_LANES(lane) {
            if (!in)
                for (int j = lane; j < count; j += lanes)
                    out[start + j] = (ELEMENT)(first + chosen[j]);
            else if (words == 1)
                for (int j = lane; j < count; j += lanes)
                    out[start + j] = in[first + chosen[j]];
            else
                for (int j = lane; j < count; j += lanes)
                    for (int64_t w = 0; w < words; ++w)
                        out[(start + j) * words + w] = in[(first + chosen[j]) * words + w];
        }
    }
}
