/* The settings that come from the environment. */
#include "runtime/runtime.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_settings settings;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void refuse(const char *name, const char *wanted) {
    snprintf(settings.error, sizeof settings.error, "%s=%.40s: expected %s", name, setting(name),
             wanted);
}

static bool flag(const char *name) {
    const char *value = setting(name);
    if (value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        refuse(name, "0 or 1");
    return value && !strcmp(value, "1");
}

static weft_isa best_isa(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return WEFT_ISA_BASELINE;
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")
               ? WEFT_ISA_AVX512
               : WEFT_ISA_AVX2;
#else
    return WEFT_ISA_BASELINE;
#endif
}

static weft_isa chosen_isa(void) {
    static const char *const names[WEFT_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    const char *value = setting("WEFT_ISA");
    const weft_isa best = best_isa();
    if (!value)
        return best;
    for (weft_isa isa = WEFT_ISA_BASELINE; isa <= best; ++isa)
        if (!strcmp(value, names[isa]))
            return isa;
    refuse("WEFT_ISA", "baseline, avx2 or avx512, and one that this CPU has");
    return best;
}

static double tolerance(void) {
    const char *value = setting("WEFT_VERIFY_TOLERANCE");
    const locale_t plain = value ? newlocale(LC_ALL_MASK, "C", 0) : 0;
    if (!plain)
        return -1;
    char *end;
    const double number = strtod_l(value, &end, plain);
    freelocale(plain);
    if (*end || !(number >= 0))
        refuse("WEFT_VERIFY_TOLERANCE", "a number that is not negative");
    return number;
}

static void read_settings(void) {
    settings.debug = flag("WEFT_DEBUG");
    settings.profile = flag("WEFT_PROFILE");
    settings.strict_fp = flag("WEFT_STRICT_FP");
    settings.verify = setting("WEFT_VERIFY");
    settings.verify_tolerance = tolerance();
    settings.isa = chosen_isa();
    /* Only the baseline code is built without fused multiply-adds. */
    if (settings.strict_fp)
        settings.isa = WEFT_ISA_BASELINE;
}

const weft_settings *weft_get_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
