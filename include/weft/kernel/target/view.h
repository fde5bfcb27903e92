/* The arithmetic and the checks behind the macros of view.h. */
#ifndef WEFT_KERNEL_TARGET_VIEW_H
#define WEFT_KERNEL_TARGET_VIEW_H

#define WEFT_FOUR_(a, b, c, d, ...) a, b, c, d

/* Errors name the user's line. */
#define WEFT_PLACE_ WEFT_HERE, __FILE__, __LINE__
#define WEFT_PLACE_PARAMETERS_ const weft_context *context, WEFT_TEXT file, int line

WEFT_INLINE int64_t weft_elements_(const weft_shape *shape) {
    return shape->extent[0] * shape->extent[1] * shape->extent[2] * shape->extent[3];
}

/* ---- Elements ---- */

#ifndef WEFT_CHECKED

/* The last index stands alone, where compilers see its stride and make a vector loop for when that
 * is 1. */
#define WEFT_AT_(view, count, ...) WEFT_CAT_(WEFT_AT_, count)((view).data, view, __VA_ARGS__)
#define WEFT_ALONG_(view, dimension, index) (view).shape.stride[dimension] * (int64_t)(index)
#define WEFT_AT_1(data, v, i) (data)[WEFT_ALONG_(v, 0, i)]
#define WEFT_AT_2(data, v, j, i) (data + WEFT_ALONG_(v, 0, j))[WEFT_ALONG_(v, 1, i)]
#define WEFT_AT_3(data, v, k, j, i) \
    (data + (WEFT_ALONG_(v, 0, k) + WEFT_ALONG_(v, 1, j)))[WEFT_ALONG_(v, 2, i)]
#define WEFT_AT_4(data, v, l, k, j, i) \
    (data +                            \
     (WEFT_ALONG_(v, 0, l) + WEFT_ALONG_(v, 1, k) + WEFT_ALONG_(v, 2, j)))[WEFT_ALONG_(v, 3, i)]

#else

#define WEFT_AT_(view, count, ...)                                                       \
    (*(WEFT_TYPEOF((view).data))weft_checked_at_(                                        \
        WEFT_PLACE_, "index {} is outside the extent {} of dimension {} of view " #view, \
        "{} indices for the {} dimensions of view " #view, (view).data, &(view).shape,   \
        sizeof *(view).data, WEFT_SPARE_(*(view).data), count,                           \
        WEFT_FOUR_(__VA_ARGS__, 0, 0, 0, ~)))

#if WEFT_CUDA || defined(__cplusplus)
template <size_t size> WEFT_INLINE void *weft_spare_() {
    alignas(64) static char spare[size];
    return spare;
}
#define WEFT_SPARE_(element) weft_spare_<sizeof(element)>()
#else
#define WEFT_SPARE_(element) \
    (struct { _Alignas(__alignof__(element)) char bytes[sizeof(element)]; }){{0}}.bytes
#endif

WEFT_INLINE void *weft_checked_at_(WEFT_PLACE_PARAMETERS_, WEFT_TEXT outside, WEFT_TEXT miscounted,
                                   const void *data, const weft_shape *shape, size_t size,
                                   void *spare, int count, int64_t i0, int64_t i1, int64_t i2,
                                   int64_t i3) {
    const int64_t indices[WEFT_VIEW_MAX_RANK] = {i0, i1, i2, i3};
    int64_t offset = 0, wrong = -1, index = count, extent = shape->rank;
    WEFT_UNROLL for (int d = WEFT_VIEW_MAX_RANK - 1; d >= 0; --d) {
        if (d >= count || count != shape->rank)
            continue;
        if ((uint64_t)indices[d] < (uint64_t)shape->extent[d])
            offset += indices[d] * shape->stride[d];
        else
            wrong = d, index = indices[d], extent = shape->extent[d];
    }
    if (count == shape->rank && wrong < 0)
        return (char *)data + offset * (int64_t)size;
    weft_raise_(context, WEFT_KERNEL_ERROR, file, line, wrong < 0 ? miscounted : outside, index,
                extent, wrong);
    memset(spare, 0, size);
    return spare;
}

#endif

/* ---- Subviews ---- */

/* Outside a kernel, the host gets a message as from any other call. */
#define WEFT_REFUSE_CUT_(one, a, two, b, three, c)                      \
    weft_refuse_cut_(context, file, line, one "{}" two "{}" three "{}", \
                     one "%" PRId64 two "%" PRId64 three "%" PRId64, a, b, c)

WEFT_INLINE weft_status weft_refuse_cut_(WEFT_PLACE_PARAMETERS_, WEFT_TEXT message,
                                         WEFT_TEXT format WEFT_UNUSED, int64_t a, int64_t b,
                                         int64_t c) {
#if WEFT_HOST
    if (!context) {
        weft_fail(WEFT_INVALID_VALUE, format, a, b, c);
        return WEFT_INVALID_VALUE;
    }
#endif
    weft_raise_(context, WEFT_INVALID_VALUE, file, line, message, a, b, c);
    return WEFT_INVALID_VALUE;
}

/* Adds what the cut keeps of a dimension to `part`, and where it starts to `offset`. */
WEFT_INLINE weft_status weft_cut_(WEFT_PLACE_PARAMETERS_, weft_cut cut, int dimension,
                                  int64_t extent, int64_t stride, weft_shape *part,
                                  int64_t *offset) {
    if (cut.dropped && (cut.begin < 0 || cut.begin >= extent))
        return WEFT_REFUSE_CUT_("a subview's index ", cut.begin, " is outside the extent ", extent,
                                " of dimension ", dimension);
    if (cut.dropped) {
        *offset += cut.begin * stride;
        return WEFT_OK;
    }
    const int64_t end = cut.whole ? extent : cut.end;
    const bool forward = cut.by > 0 && 0 <= cut.begin && cut.begin <= end && end <= extent;
    const bool backward = cut.by < 0 && -1 <= end && end <= cut.begin && cut.begin < extent;
    if (!cut.by)
        return WEFT_REFUSE_CUT_("a subview's step is 0, from ", cut.begin, " to ", end,
                                " in dimension ", dimension);
    if (!forward && !backward)
        return WEFT_REFUSE_CUT_("a subview cannot go from ", cut.begin, " to ", end,
                                " with this step in an extent of ", extent);
    const int64_t count =
        end == cut.begin ? 0 : (end - cut.begin - (forward ? 1 : -1)) / cut.by + 1;
    part->extent[part->rank] = count;
    part->stride[part->rank++] = count > 1 ? stride * cut.by : stride;
    *offset += cut.begin * stride;
    return WEFT_OK;
}

WEFT_INLINE weft_status weft_subview_(WEFT_PLACE_PARAMETERS_, void *part_data,
                                      weft_shape *part_shape, const void *data, weft_shape shape,
                                      size_t size, int count, weft_cut c0, weft_cut c1, weft_cut c2,
                                      weft_cut c3) {
    const weft_cut cuts[WEFT_VIEW_MAX_RANK] = {c0, c1, c2, c3};
    const weft_shape empty = {WEFT_VIEW_TAG_, 1, {0, 1, 1, 1}, {0, 0, 0, 0}};
    weft_shape part = {WEFT_VIEW_TAG_, 0, {1, 1, 1, 1}, {0, 0, 0, 0}};
    int64_t offset = 0;
    weft_status status = WEFT_OK;
    WEFT_UNROLL for (int d = 0; d < WEFT_VIEW_MAX_RANK; ++d) if (!status && d < shape.rank) status =
        weft_cut_(context, file, line, cuts[d], d, shape.extent[d], shape.stride[d], &part,
                  &offset);
    if (!status && (count > shape.rank || !part.rank))
        status = WEFT_REFUSE_CUT_(
            "a subview needs at most a cut for each dimension and must keep one: there are ", count,
            " cuts for ", shape.rank, ", keeping ", part.rank);
    *part_shape = status ? empty : part;
    /* An empty part has no element to point to, so it stays where its memory is known. */
    const char *first = (const char *)data;
    if (weft_elements_(part_shape))
        first += offset * (int64_t)size;
    memcpy(part_data, &first, sizeof first);
    return status;
}

#endif
