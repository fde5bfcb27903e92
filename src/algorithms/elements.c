/* Filling and moving elements of any size. */
#include "algorithms/front.h"

#define TEMPLATE "algorithms/elements_kernels.h"
#include "algorithms/each_word.h"

weft_status weft_fill(weft_queue *queue, void *array, const void *value, size_t size, int64_t n) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(weft_check_elements(call, "array", &array, size, n));
    if (!value)
        return weft_refuse(call, "'%s' is NULL", "value");
    const int word = word_size(size, array, NULL);
    return n ? BY_WORD(word, fill_by_pieces, queue, array, value, size / word, n) : WEFT_OK;
}

weft_status weft_gather_elements(weft_queue *queue, void *to, const void *from, size_t size,
                                 const void *order, int index_size, int64_t n) {
    const int word = word_size(size, to, from);
    const int64_t words = size / word;
    if (!order)
        return BY_WORD(word, copy, queue, weft_range(n * words), to, from);
    return BY_WORD(word, gather, queue, weft_with_cost(weft_range(n), words), to, from, words,
                   order, index_size);
}
