/* Stable selection by flags. */
#include "algorithms/front.h"

#include "algorithms/select.h"

#define TEMPLATE "algorithms/select_kernels.h"
#include "algorithms/each_word.h"

static weft_status select_tiles(weft_queue *queue, const void *in, const uint8_t *flags, void *out,
                                size_t size, int64_t n, int64_t *count) {
    const int lanes = device_of(queue)->wide ? LANES : 1, word = word_size(size, in, out);
    const int64_t tiles = stretch_count(n, SELECT_TILE);
    const weft_domain teams = weft_with_cost(
        weft_teams(tiles, lanes, SELECT_TILE * sizeof(uint16_t)), SELECT_TILE / lanes);
    int64_t *starts = NULL;
    if (tiles > 1)
        WEFT_TRY(weft_new(queue, &starts, tiles));
    weft_status status =
        starts || count ? count_selected(queue, teams, flags, n, starts, count) : WEFT_OK;
    if (!status && starts)
        status = weft_exclusive_scan(queue, WEFT_INT64, starts, starts, tiles);
    if (!status)
        status = BY_WORD(word, move_selected, queue, teams, in, flags, out, size / word, n, starts);
    weft_free(queue, starts);
    return status;
}

/* How long `out` must be depends on the flags, so the checks take it to have one element. */
static weft_status check_flags(weft_call call, const uint8_t **flags, const void *out, size_t size,
                               int64_t n) {
    WEFT_TRY(weft_check_elements(call, "flags", flags, 1, n));
    return weft_check_apart(call, "'flags' and 'out'", *flags, n, out, size);
}

weft_status weft_select(weft_queue *queue, const void *in, const uint8_t *flags, void *out,
                        size_t size, int64_t n, int64_t *count) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(weft_check_elements(call, "in", &in, size, n));
    WEFT_TRY(weft_check_elements(call, "out", &out, size, n > 0));
    WEFT_TRY(weft_check_apart(call, "'in' and 'out'", in, n * size, out, size));
    WEFT_TRY(check_flags(call, &flags, out, size, n));
    return select_tiles(queue, in, flags, out, size, n, count);
}

weft_status weft_select_indices(weft_queue *queue, weft_type type, const uint8_t *flags, void *out,
                                int64_t n, int64_t *count) {
    const weft_call call = {__func__, queue};
    WEFT_TRY(weft_check_type(call, type, INTEGER_TYPE));
    WEFT_TRY(weft_check_numbers(call, "out", &out, type, n > 0));
    if (n - 1 > highest_integer(type))
        return weft_refuse(call, "the type cannot hold the index %" PRId64, n - 1);
    WEFT_TRY(check_flags(call, &flags, out, type_size(type), n));
    return select_tiles(queue, NULL, flags, out, type_size(type), n, count);
}
