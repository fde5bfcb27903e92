/* The pattern of ILU(p). An entry's level is the least lev(i, k) + lev(k, j) + 1 over k < i, j. So
 * if S(p) has the entries up to level p, and L(p) and U(p) are its strict triangles,
 *
 *     S(p) = S(p - 1) + the sum of L(a) U(p - 1 - a) over a < p,
 *
 * which needs only sparse products. All the values are 0, so that none can overflow. */
#include "solvers/precond/factors.h"

typedef struct {
    weft_matrix *lower[WEFT_MAX_FILL_LEVEL], *upper[WEFT_MAX_FILL_LEVEL];
    weft_matrix *term, *sum;
} fill_room;

static weft_status start(const weft_matrix *a, bool symmetric, fill_room *room, weft_matrix **s) {
    if (symmetric)
        WEFT_TRY(weft_matrix_transpose(a, WEFT_TRANSPOSE, &room->term));
    WEFT_TRY(
        weft_matrix_add(weft_czero(), a, weft_czero(), symmetric ? room->term : a, &room->sum));
    const weft_status status = weft_matrix_add_identity(room->sum, weft_czero(), s);
    weft_matrix_destroy(room->sum);
    return status;
}

static weft_status add_level(int level, fill_room *room, weft_matrix **s) {
    WEFT_TRY(weft_matrix_lower(*s, -1, &room->lower[level - 1]));
    WEFT_TRY(weft_matrix_upper(*s, 1, &room->upper[level - 1]));
    for (int a = 0; a < level; ++a) {
        weft_matrix_destroy(room->term);
        WEFT_TRY(weft_matrix_multiply(room->lower[a], room->upper[level - 1 - a], &room->term));
        WEFT_TRY(weft_replace_matrix(
            weft_matrix_add(weft_czero(), *s, weft_czero(), room->term, &room->sum), s,
            &room->sum));
    }
    return WEFT_OK;
}

weft_status weft_fill_pattern(const weft_matrix *a, bool symmetric, int level,
                              weft_matrix **pattern) {
    fill_room room = {0};
    weft_status status = start(a, symmetric, &room, pattern);
    for (int next = 1; next <= level && !status; ++next)
        status = add_level(next, &room, pattern);
    for (int i = 0; i < level; ++i) {
        weft_matrix_destroy(room.lower[i]);
        weft_matrix_destroy(room.upper[i]);
    }
    weft_matrix_destroy(room.term);
    return status;
}
