/* Counts, in one parallel reduction on the default device, the inputs for which each bit function
 * differs from a reference that looks at one bit at a time. There should be none.
 *     cc -O2 bits.c $(pkg-config --cflags --libs weft) && ./a.out */
#include <weft/kernel/bits.h>
#include <weft/weft.h>
WEFT_MODULE(bits)

enum { FUNCTIONS = 13, WIDTHS = 4 };

typedef struct {
    int wrong[FUNCTIONS];
} tally;

static inline tally no_mismatches(void) {
    const tally none = {{0}};
    return none;
}

static inline tally add_tallies(tally a, tally b) {
    for (int f = 0; f < FUNCTIONS; ++f)
        a.wrong[f] += b.wrong[f];
    return a;
}

/* How many bits equal to `value` come first, going from bit `first` in `direction`. */
static inline int run_of(int value, uint64_t x, int width, int first, int direction) {
    int run = 0;
    while (run < width && (int)(x >> (first + direction * run) & 1) == value)
        ++run;
    return run;
}

/* Compares `got`, in the order of the names in main, with the reference. */
static inline tally compare(const uint64_t *got, uint64_t x, int width, int count) {
    uint64_t ones = 0, needed = 0, below = 0, above = 0, left = 0, right = 0, swapped = 0;
    for (int b = 0; b < width; ++b) {
        const uint64_t power = (uint64_t)1 << b, bit = x >> b & 1;
        ones += bit;
        needed = bit ? (uint64_t)b + 1 : needed;
        below = bit ? power : below;
        above = !above && power >= x ? power : above;
        left |= bit << ((b + count) % width + width) % width;
        right |= bit << ((b - count) % width + width) % width;
        swapped |= bit << (width - 8 - b / 8 * 8 + b % 8);
    }
    const uint64_t wanted[FUNCTIONS] = {(uint64_t)run_of(0, x, width, width - 1, -1),
                                        (uint64_t)run_of(1, x, width, width - 1, -1),
                                        (uint64_t)run_of(0, x, width, 0, 1),
                                        (uint64_t)run_of(1, x, width, 0, 1),
                                        ones,
                                        ones == 1,
                                        above,
                                        below,
                                        needed,
                                        left,
                                        right,
                                        swapped,
                                        x};
    tally found;
    for (int f = 0; f < FUNCTIONS; ++f)
        found.wrong[f] = got[f] != wanted[f];
    return found;
}

#define DEFINE_CHECK(type, width)                                       \
    typedef struct {                                                    \
        uint8_t bytes[width / 8];                                       \
    } bytes##width;                                                     \
    static inline tally check##width(type x, int count) {               \
        const bytes##width cast = weft_bit_cast(bytes##width, x);       \
        uint64_t joined = 0;                                            \
        for (int b = 0; b < width / 8; ++b)                             \
            joined |= (uint64_t)cast.bytes[b] << 8 * b;                 \
        const uint64_t got[FUNCTIONS] = {(uint64_t)weft_countl_zero(x), \
                                         (uint64_t)weft_countl_one(x),  \
                                         (uint64_t)weft_countr_zero(x), \
                                         (uint64_t)weft_countr_one(x),  \
                                         (uint64_t)weft_popcount(x),    \
                                         weft_has_single_bit(x),        \
                                         weft_bit_ceil(x),              \
                                         weft_bit_floor(x),             \
                                         (uint64_t)weft_bit_width(x),   \
                                         weft_rotl(x, count),           \
                                         weft_rotr(x, count),           \
                                         weft_byteswap(x),              \
                                         joined};                       \
        return compare(got, x, width, count);                           \
    }
DEFINE_CHECK(uint8_t, 8)
DEFINE_CHECK(uint16_t, 16)
DEFINE_CHECK(uint32_t, 32)
DEFINE_CHECK(uint64_t, 64)

#define TALLY(name) WEFT_REDUCE(tally, name, add_tallies, no_mismatches)

/* Every 16-bit pattern as it is, then shifted, flipped, and scattered over all 64 bits. */
WEFT_KERNEL(count_mismatches, TALLY(in8), TALLY(in16), TALLY(in32), TALLY(in64)) {
    WEFT_FOR(form, pattern) {
        const uint64_t shifted = (uint64_t)pattern << form / 2 * 16 % 64;
        const uint64_t spread = form < 8 ? shifted : shifted * 0x9E3779B97F4A7C15U;
        const uint64_t x = form % 2 ? ~spread : spread;
        const int count = (int)(weft_linear_id() % 301) - 150;
        weft_reduce(in8, add_tallies, check8((uint8_t)x, count));
        weft_reduce(in16, add_tallies, check16((uint16_t)x, count));
        weft_reduce(in32, add_tallies, check32((uint32_t)x, count));
        weft_reduce(in64, add_tallies, check64(x, count));
    }
}
WEFT_END_MODULE

int main(void) {
    static const char *const names[FUNCTIONS] = {
        "countl_zero",    "countl_one", "countr_zero", "countr_one", "popcount",
        "has_single_bit", "bit_ceil",   "bit_floor",   "bit_width",  "rotl",
        "rotr",           "byteswap",   "bit_cast"};
    weft_queue *queue;
    tally found[WIDTHS];
    if (weft_queue_create(NULL, &queue) ||
        count_mismatches(queue, weft_range2(10, 65536), &found[0], &found[1], &found[2], &found[3]))
        return fprintf(stderr, "bits: %s\n", weft_message()), 1;

    printf("%s: mismatches at 8, 16, 32 and 64 bits\n",
           weft_device_describe(weft_queue_device(queue))->name);
    int total = 0;
    for (int f = 0; f < FUNCTIONS; ++f) {
        printf("%-16s", names[f]);
        for (int w = 0; w < WIDTHS; ++w) {
            printf(" %6d", found[w].wrong[f]);
            total += found[w].wrong[f];
        }
        printf("\n");
    }
    weft_queue_destroy(queue);
    return total != 0;
}
