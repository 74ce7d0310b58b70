/* Elementwise functions, written so that a compiler turns their loops into vector code. */
#pragma once

#include <math.h>
#include <string.h>

#include "products.h"

/* Rows that go through the products together. */
#define CHUNK 60

/* e^x as 2^n e^r with |r| < 0.35, right to float32's last digits. */
static inline float quick_exp(float x) {
    x = x < -80 ? -80 : x > 80 ? 80 : x;
    int32_t biased = (int32_t)(x * 1.44269504f + 127.5f), bits = biased << 23;
    float n = (float)(biased - 127), r = x - n * 0.693359375f + n * 2.12194440e-4f, power;
    memcpy(&power, &bits, sizeof power);
    float tail = 1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f)));
    return power * (1 + r * (1 + r * (0.5f + r * tail)));
}

static inline float sigmoid(float x) { return 1 / (1 + quick_exp(-x)); }

static inline float quick_tanh(float x) { return 2 * sigmoid(2 * x) - 1; }

/* `cell` of nn/lstm.py, with the sums for x and for h' apart. */
static inline void cell(int64_t width, const float *restrict from_x, const float *restrict from_h,
                        const float *restrict c_before, float *restrict h, float *restrict c) {
#define SUM(gate) (from_x[gate * width + j] + from_h[gate * width + j])
    for (int64_t j = 0; j < width; j++)
        c[j] = sigmoid(SUM(1)) * c_before[j] + sigmoid(SUM(0)) * quick_tanh(SUM(3));
    for (int64_t j = 0; j < width; j++) h[j] = sigmoid(SUM(2)) * quick_tanh(c[j]);
#undef SUM
}

/* ReLU(x + added). `added` may be null. */
static inline void relu(int64_t count, float *restrict x, const float *restrict added) {
    if (added)
        for (int64_t j = 0; j < count; j++) x[j] += added[j];
    for (int64_t j = 0; j < count; j++) x[j] = x[j] < 0 ? 0 : x[j];
}

static inline float dot(int64_t count, const float *a, const float *b) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < count; j++) sum += a[j] * b[j];
    return sum;
}

static inline float log_sum_exp(int64_t count, const float *x) {
    float top = x[0], sum = 0;
#pragma omp simd reduction(max : top)
    for (int64_t j = 0; j < count; j++) top = x[j] > top ? x[j] : top;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < count; j++) sum += quick_exp(x[j] - top);
    return top + logf(sum);
}

static inline void join(float *out, const float *a, int64_t first, const float *b, int64_t second) {
    memcpy(out, a, first * sizeof *out);
    memcpy(out + first, b, second * sizeof *out);
}

/* Point `rows` at the CHUNK rows of one of the blocks into which `work` is cut. */
static inline void block_rows(float *work, int64_t row_size, int block, float **rows) {
    for (int r = 0; r < CHUNK; r++) rows[r] = work + (block * CHUNK + r) * row_size;
}
