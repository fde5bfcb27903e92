/* Filling and moving elements of any size, each of `words` words of the type ELEMENT. */
#include "algorithms/instance.h"
WEFT_MODULE(elements)
WEFT_FORWARD(ELEMENT)

/* Up to 8 words of a value. */
typedef struct {
    ELEMENT words[8];
    int count;
} TYPED(piece);

WEFT_KERNEL(TYPED(fill), (ELEMENT *, array), (int64_t, words), (TYPED(piece), piece)) {
    if (words == 1) {
        WEFT_FOR(i)
            array[i] = piece.words[0];
        return;
    }
    WEFT_FOR(i) {
        WEFT_UNROLL for (int w = 0; w < 8; ++w) {
            if (w < piece.count)
                array[i * words + w] = piece.words[w];
        }
    }
}

WEFT_KERNEL(TYPED(copy), (ELEMENT *, to), (const ELEMENT *, from)) {
    WEFT_FOR(i)
        to[i] = from[i];
}

WEFT_KERNEL(TYPED(gather), (ELEMENT *, to), (const ELEMENT *, from), (int64_t, words),
            (const char *, order), (int, index_size)) {
    WEFT_FOR(i) {
        const ELEMENT *element = from + load_index(order, index_size, i) * words;
        for (int64_t w = 0; w < words; ++w)
            to[i * words + w] = element[w];
    }
}

#if WEFT_HOST
static weft_status TYPED(fill_by_pieces)(weft_queue *queue, ELEMENT *array, const char *value,
                                         int64_t words, int64_t n) {
    for (int64_t first = 0; first < words; first += 8) {
        TYPED(piece) piece = {{0}, (int)weft_min(words - first, 8)};
        memcpy(piece.words, value + first * sizeof *array, piece.count * sizeof *array);
        WEFT_TRY(TYPED(fill)(queue, weft_with_cost(weft_range(n), piece.count), array + first,
                             words, piece));
    }
    return WEFT_OK;
}
#endif
