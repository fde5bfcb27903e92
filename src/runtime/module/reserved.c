/* Names that C leaves to the program but C++ or OpenCL does not, and the functions that
 * weft/kernel/target/libc.h defines in C's way. The user's text gets them with a suffix. */
#include "runtime/module/module.h"

#include <string.h>

/* Each list is words with a space on both sides. */
static const char keywords[] =
    " __cplusplus catch class concept consteval constexpr constinit decltype delete explicit export"
    " friend mutable namespace new noexcept operator private protected public requires template "
    "this"
    " throw try typeid typename using virtual and and_eq bitand bitor compl not not_eq or or_eq xor"
    " xor_eq"
    " global local constant generic kernel read_only write_only read_write uniform pipe half quad"
    " uchar ushort uint ulong sampler_t event_t queue_t ndrange_t image1d_t image2d_t image3d_t"
    " vec_step ";

static const char built_ins[] =
    " abs labs llabs isnan isinf isfinite isnormal fpclassify signbit abs_diff add_sat all any "
    "barrier bitselect clamp"
    " clz cospi cross ctz degrees distance dot exp10 fast_distance fast_length fast_normalize fract"
    " hadd isequal length mad max maxmag min minmag mix mul_hi normalize popcount pown powr"
    " prefetch radians rootn rotate rsqrt select shuffle sign sincos sinpi smoothstep step sub_sat"
    " tanpi upsample acospi asinpi atanpi atomic_add atomic_and atomic_dec atomic_inc atomic_max"
    " atomic_min atomic_or atomic_sub atomic_xor mad24 mad_hi mad_sat mul24 rhadd as_int as_uint "
    "as_float as_double convert_int convert_float ";

/* These have a float form too, with a final f. */
static const char maths[] =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1"
    " fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10"
    " log1p log2 logb lrint lround modf nearbyint nextafter pow remainder rint round scalbn sin "
    "sinh"
    " sqrt tan tanh tgamma trunc ";

static const char vector_elements[] =
    " char uchar short ushort int uint long ulong float double half ";

static bool listed(const char *list, const char *name, size_t length) {
    char word[24] = " ";
    if (length > sizeof word - 3)
        return false;
    memcpy(word + 1, name, length);
    word[length + 1] = ' ';
    return strstr(list, word) != NULL;
}

static bool is_vector_type(const char *name, size_t length) {
    size_t stem = length;
    while (stem && name[stem - 1] >= '0' && name[stem - 1] <= '9')
        --stem;
    return stem < length && listed(" 2 3 4 8 16 ", name + stem, length - stem) &&
           listed(vector_elements, name, stem);
}

bool weft_is_reserved(const char *name, size_t length) {
    return listed(keywords, name, length) || listed(built_ins, name, length) ||
           listed(maths, name, length) ||
           (name[length - 1] == 'f' && listed(maths, name, length - 1)) ||
           is_vector_type(name, length);
}

weft_status weft_compile_error(const char *compiler, char *log) {
    const size_t suffix = strlen(WEFT_RENAMED);
    char *to = log;
    for (const char *from = log; *from;) {
        const char *word = to;
        while (word > log &&
               (word[-1] == '_' || strchr("abcdefghijklmnopqrstuvwxyz0123456789", word[-1])))
            --word;
        if (!strncmp(from, WEFT_RENAMED, suffix) && word < to && weft_is_reserved(word, to - word))
            from += suffix;
        else
            *to++ = *from++;
    }
    while (to > log && to[-1] == '\n')
        --to;
    *to = 0;
    return weft_fail(WEFT_COMPILE_ERROR, "%s refused it:\n%s", compiler, log);
}
