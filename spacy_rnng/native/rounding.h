/* Rounding a row of x or a column of W to integers, with a scale for each.
 *
 * A sum of products is at most the product of the two vectors' lengths (Cauchy-Schwarz). So the
 * scales bound lengths, and no sum can overflow, whatever the inputs.
 */
#pragma once

#include "vectors.h"

/* In 16 bits, the length of a whole vector. Sums have 32 bits. */
#define LENGTH_16 32700.0f

/* In 8 bits, AVX2 gains only if it sums in 16 bits, which it does for a run of this many quads.
 * The first and the second halves of the quads have a sum each, of 32 products. */
#define RUN 16
/* The most that such a half of a run may measure in x and in W. Rounding adds up to √32 / 2 to
 * each, and 194.9 × 167.9 is below 2¹⁵. W has less, since its pairs are bounded too. */
#define X_LENGTH_8 192.0f
#define W_LENGTH_8 165.0f
/* The processor wants x without a sign, so this is added to it. `starts` takes it off again. */
#define OFFSET 128

/* Whether floats can hold the square of this length. A vector for which they cannot is zeros. */
static inline int is_measurable(float length) { return length > 1e-18f && length < INFINITY; }

static inline int32_t nearest(float x) { return (int32_t)(x + copysignf(0.5f, x)); }

/* Rounds x (inputs,) into `rounded` (depth,), and returns the scale. That of a NaN is a NaN. */
static inline float round_to_16(const Product *w, const float *x, Quad *rounded) {
    float length = sqrtf(dot(w->inputs, x, x)), gain = LENGTH_16 / length;
    if (!is_measurable(length)) {
        memset(rounded, 0, w->depth * sizeof *rounded);
        return 0 * length;
    }
    rounded[w->depth - 1].whole = 0;
    for (int64_t k = 0; k < w->inputs; k++) ((int16_t *)rounded)[k] = (int16_t)nearest(x[k] * gain);
    return length / LENGTH_16;
}

/* A Hadamard transform of x (size,) in place, which spreads a few large units over many (Ashkboos
 * et al. 2024, QuaRot). Applied to both x and W it only multiplies xW by what it returns. */
static inline float mix_units(int64_t size, float *x) {
    float growth = 1;
    /* It stops at units that share a vector register. */
    for (int64_t half = size / 2; half % 8 == 0; half /= 2, growth *= 2)
        for (float *low = x; low < x + size; low += 2 * half) {
#pragma omp simd
            for (int64_t k = 0; k < half; k++) {
                float a = low[k], b = low[half + k];
                low[k] = a + b, low[half + k] = a - b;
            }
        }
    return growth;
}

/* The greatest length of a half of a run in x (size,), or a NaN if x holds one. */
static inline float longest_half(int64_t size, const float *x) {
    float longest = 0, total = 0;
    for (const float *run = x; run < x + size; run += 4 * RUN) {
        float sums[8] = {0};
        for (int k = 0; k < 4 * RUN; k += 8)
#pragma omp simd
            for (int j = 0; j < 8; j++) sums[j] += run[k + j] * run[k + j];
        float first = (sums[0] + sums[1]) + (sums[4] + sums[5]);
        float second = (sums[2] + sums[3]) + (sums[6] + sums[7]);
        longest = MAX(longest, MAX(first, second)), total += first + second;
    }
    return sqrtf(longest) + 0 * total;
}

/* The least scale that keeps a vector's `largest` value, and the `length` of its longest half, in range. */
static inline float scale_for_8(float largest, float length, int is_weight) {
    return MAX(largest / INT8_MAX, length / (is_weight ? W_LENGTH_8 : X_LENGTH_8));
}

/* As `round_to_16`, for a row of x or, if `is_weight`, a column of W. `mixed` is (4 * depth,). */
static inline float round_to_8(const Product *w, const float *x, int is_weight, float *restrict mixed,
                               Quad *rounded) {
    int64_t size = 4 * w->depth;
    for (int64_t k = 0; k < w->inputs; k++) mixed[k] = x[k] * w->gains[k];
    memset(mixed + w->inputs, 0, (size - w->inputs) * sizeof *mixed);
    float growth = mix_units(size, mixed), length = longest_half(size, mixed), largest = 0;
    int offset = is_weight ? 0 : OFFSET;
    if (!is_measurable(length)) {
        memset(rounded, offset, size);
        return 0 * length;
    }
#pragma omp simd reduction(max : largest)
    for (int64_t k = 0; k < size; k++) largest = MAX(largest, fabsf(mixed[k]));
    /* AVX2 saturates on each pair of products. These weights sum to at most 128, and x to 255. */
    for (int64_t k = 0; is_weight && k < size; k += 2) largest = MAX(largest, fabsf(mixed[k] + mixed[k + 1]));
    float scale = scale_for_8(largest, length, is_weight), gain = 1 / scale;
    /* With the offset, all are positive, and casting rounds down. */
    for (int64_t k = 0; k < size; k++)
        ((uint8_t *)rounded)[k] = (uint8_t)((int32_t)(mixed[k] * gain + (OFFSET + 0.5f)) - OFFSET + offset);
    return is_weight ? scale / growth : scale;
}
