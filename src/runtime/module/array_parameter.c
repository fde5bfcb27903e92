/* Parameters written as arrays, such as `double v[static 3]`. In C they are plain pointers. C++
 * refuses the qualifiers in the brackets, and OpenCL takes them to point to private memory. */
#include "runtime/module/module.h"

bool weft_is_array_qualifier(const weft_token *before, size_t count, const weft_token *token) {
    return (weft_token_is(token, "static") || weft_token_is(token, "restrict")) && count &&
           weft_token_is(&before[count - 1], "[");
}

/* A function's name follows its type. A macro's use at file scope follows nothing. */
static bool opens_parameters(const weft_token *before, size_t open) {
    return open >= 2 && weft_token_is(&before[open], "(") &&
           before[open - 1].kind == WEFT_TOKEN_NAME &&
           !weft_token_is(&before[open - 1], "sizeof") &&
           (before[open - 2].kind == WEFT_TOKEN_NAME || weft_token_is(&before[open - 2], "*"));
}

bool weft_is_array_parameter(const weft_token *before, size_t count, const weft_token *token,
                             weft_lexer after) {
    const weft_token next = weft_next_word(&after);
    if (token->kind != WEFT_TOKEN_NAME || !weft_token_is(&next, "["))
        return false;
    int depth = 0;
    while (count && depth <= 0 && !weft_token_is(&before[count - 1], ";"))
        depth += weft_bracket(&before[--count]);
    return depth > 0 && opens_parameters(before, count);
}
