/* Counter-based random numbers, for kernels and the host. A seed has 2^64 independent streams, so
 * each item can have its own:
 *
 *     WEFT_FOR(i) {
 *         weft_random random = weft_random_stream(seed, i);
 *         x[i] = weft_random_normal(&random);
 *     }
 *
 * Every function gives the same bits on every device. The generator is Philox-4x32-10, of Salmon,
 * Moraes, Dror and Shaw. It is not for cryptography. */
#ifndef WEFT_KERNEL_RANDOM_H
#define WEFT_KERNEL_RANDOM_H

#include <weft/kernel.h>

typedef struct {
    uint32_t words[4];
} weft_random_block;

/* The generator itself. The low half of `key` is Philox's first key word. */
WEFT_INLINE weft_random_block weft_philox(weft_random_block counter, uint64_t key) {
    uint32_t a = counter.words[0], b = counter.words[1], c = counter.words[2], d = counter.words[3];
    uint32_t low_key = (uint32_t)key, high_key = (uint32_t)(key >> 32);
    WEFT_UNROLL for (int turn = 0; turn < 10; ++turn) {
        const uint64_t left = (uint64_t)0xD2511F53U * a, right = (uint64_t)0xCD9E8D57U * c;
        a = (uint32_t)(right >> 32) ^ b ^ low_key;
        b = (uint32_t)right;
        c = (uint32_t)(left >> 32) ^ d ^ high_key;
        d = (uint32_t)left;
        low_key += 0x9E3779B9U;
        high_key += 0xBB67AE85U;
    }
    const weft_random_block block = {{a, b, c, d}};
    return block;
}

/* A place in a stream of 32-bit words. Its b-th block of four is Philox of the counter
 * (b, stream), low halves first, with the seed as the key. */
typedef struct {
    uint64_t seed, stream, position;
    uint32_t ahead[3]; /* the rest of the current block, next word first */
} weft_random;

/* The start of a stream. */
WEFT_INLINE weft_random weft_random_stream(uint64_t seed, uint64_t stream) {
    const weft_random random = {seed, stream, 0, {0, 0, 0}};
    return random;
}

/* 32 random bits: one word. */
WEFT_INLINE uint32_t weft_random_bits32(weft_random *random) {
    const uint64_t index = random->position / 4, stream = random->stream;
    weft_random_block block = {{random->ahead[0], random->ahead[1], random->ahead[2], 0}};
    if (random->position++ % 4 == 0) {
        const weft_random_block counter = {
            {(uint32_t)index, (uint32_t)(index >> 32), (uint32_t)stream, (uint32_t)(stream >> 32)}};
        block = weft_philox(counter, random->seed);
    }
    /* Shifting instead of indexing keeps the words in registers. */
    random->ahead[0] = block.words[1];
    random->ahead[1] = block.words[2];
    random->ahead[2] = block.words[3];
    return block.words[0];
}

/* Moves to word `position` of the stream, in constant time. */
WEFT_INLINE void weft_random_seek(weft_random *random, uint64_t position) {
    random->position = position / 4 * 4;
    for (uint64_t word = 0; word < position % 4; ++word)
        weft_random_bits32(random);
}

/* 64 random bits: two words, the low half first. */
WEFT_INLINE uint64_t weft_random_bits64(weft_random *random) {
    const uint64_t low = weft_random_bits32(random);
    return low | (uint64_t)weft_random_bits32(random) << 32;
}

/* Uniform in [0, 1): a multiple of 2^-24 from one word, or of 2^-53 from two. */
WEFT_INLINE float weft_random_float(weft_random *random) {
    return (float)(int32_t)(weft_random_bits32(random) >> 8) * (1.0F / 16777216);
}

WEFT_INLINE double weft_random_double(weft_random *random) {
    return (double)(int64_t)(weft_random_bits64(random) >> 11) * (DBL_EPSILON / 2);
}

WEFT_INLINE uint64_t weft_high_product_(uint64_t a, uint64_t b) {
    const uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    const uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);
}

/* Uniform from `low` to `high`, both included, for low <= high. It scales a fraction of four
 * words, so that no draw is rejected and the bias is below 2^-64. */
WEFT_INLINE int64_t weft_random_integer(weft_random *random, int64_t low, int64_t high) {
    const uint64_t count = (uint64_t)high - (uint64_t)low + 1; /* 0 stands for 2^64 */
    const uint64_t fine = weft_random_bits64(random), coarse = weft_random_bits64(random);
    const uint64_t rest = coarse * count, carry = rest + weft_high_product_(fine, count) < rest;
    return (int64_t)((uint64_t)low + (count ? weft_high_product_(coarse, count) + carry : coarse));
}

/* Devices' logarithms and sines differ in their last bits. These two series use only operations
 * that IEEE 754 fixes, and spell out each fused one, so that no compiler has a choice. */

/* log(x) for a positive, normal x = m 2^e with m near 1, as e log 2 + 2 atanh((m-1) / (m+1)). */
WEFT_INLINE double weft_exact_log_(double x) {
    const uint64_t root_half = 0x3FE6A09E667F3BCDU;
    const int64_t exponent = (int64_t)(weft_to_word_f64(x) - root_half) >> 52;
    const double m = weft_from_word_f64(weft_to_word_f64(x) - ((uint64_t)exponent << 52));
    const double s = (m - 1) / (m + 1);
    double series = 0;
    WEFT_UNROLL for (int k = 21; k > 0; k -= 2) series = fma(series, s * s, 2.0 / k);
    return fma((double)exponent, 0.6931471805599453, s * series);
}

/* sin(x) for |x| <= pi / 2. */
WEFT_INLINE double weft_exact_sin_(double x) {
    double series = 1;
    WEFT_UNROLL for (int k = 20; k > 0; k -= 2) series =
        fma(series, x * x * (-1.0 / (k * (k + 1))), 1.0);
    return x * series;
}

/* Normal with mean 0 and deviation 1, by Box and Muller's method: four words. */
WEFT_INLINE double weft_random_normal(weft_random *random) {
    const double radius = sqrt(-2 * weft_exact_log_(1 - weft_random_double(random)));
    return radius * weft_exact_sin_((weft_random_double(random) - 0.5) * 3.141592653589793);
}

#endif
