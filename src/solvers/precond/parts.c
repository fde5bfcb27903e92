/* For preconditioners that are made of parts: their matrices, vectors and inner preconditioners. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/numbers.h"
WEFT_MODULE(precond_parts)

WEFT_KERNEL(fetch_part, (weft_csr, part), (weft_csr, whole), (value_type, type),
            (const int32_t *, rows), (const int32_t *, cols)) {
    FOR_ENTRIES(part, row, k) {
        const int32_t column = weft_csr_column(part, k);
        store_value(
            type, part.values, k,
            entry_or_zero(type, whole, rows ? rows[row] : row, cols ? cols[column] : column));
    }
}

WEFT_KERNEL(gather_scaled, (value_type, type), (const void *, scale), (const int32_t *, list),
            (const void *, from), (void *, to)) {
    WEFT_FOR(i) {
        const weft_c128 value = load_value(type, from, list[i]);
        store_value(type, to, i,
                    scale ? product_of(type, load_value(type, scale, i), value) : value);
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

weft_status weft_refill_part(const weft_matrix *whole, const int32_t *rows, const int32_t *cols,
                             weft_matrix *part) {
    WEFT_TRY(fetch_part(OVER_ENTRIES(part->queue, &part->csr), whole->csr, VALUE_TYPE(part->scalar),
                        rows, cols));
    return weft_matrix_values_changed(part);
}

weft_options weft_options_of_part(const weft_preconditioner *self, weft_precond precond) {
    weft_options options = self->asked;
    weft_precond_options *own = &options.precond_options;
    if (options.precond == WEFT_PRECOND_SCHWARZ || options.precond == WEFT_PRECOND_RAS)
        own->local_precond = WEFT_PRECOND_AUTO;
    else
        own->first_precond = own->second_precond = WEFT_PRECOND_AUTO;
    own->partition = NULL;
    own->fields = NULL;
    own->split = 0;
    options.precond = precond;
    return options;
}

weft_status weft_inner_precond(weft_preconditioner *self, weft_matrix *part, weft_options options,
                               bool hermitian, weft_preconditioner **inner) {
    if (options.precond == WEFT_PRECOND_AUTO) {
        int sign;
        WEFT_TRY(weft_diagonal_sign(part, &sign));
        options.precond = hermitian && sign ? WEFT_PRECOND_IC : WEFT_PRECOND_ILU;
    }
    options.reuse = WEFT_REUSE_PATTERN; /* it is updated only when `self` is refreshed */
    WEFT_TRY(weft_precond_create(part, &options, hermitian, inner));
    self->varies |= (*inner)->varies;
    self->waits |= (*inner)->waits;
    return WEFT_OK;
}

void weft_describe_inner(const weft_preconditioner *inner, const char *label, char *text,
                         size_t capacity) {
    size_t used = strlen(text);
    snprintf(text + used, capacity - used, "\n%s%s%s", label,
             weft_precond_names[inner->options.precond], inner->kind->describe ? ": " : "");
    used = strlen(text);
    if (inner->kind->describe)
        inner->kind->describe(inner, text + used, capacity - used);
}

weft_status weft_take_inverse(const weft_preconditioner *self, weft_matrix *inverse) {
    const weft_status status = weft_matrix_values_changed(inverse);
    if (status == WEFT_INVALID_VALUE)
        return weft_fail(WEFT_UNSUPPORTED, "the inverse that %s makes overflows: %s",
                         weft_precond_names[self->options.precond], weft_message());
    return status ? status : weft_matrix_analyse(inverse);
}

weft_status weft_gather_scaled(const weft_matrix *model, int64_t count, const void *scale,
                               const int32_t *list, const void *from, void *to) {
    return gather_scaled(model->queue, weft_range(count), VALUE_TYPE(model->scalar), scale, list,
                         from, to);
}
