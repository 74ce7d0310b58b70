/* y = xW + b in 16-bit integers. products.py says how, and why it cannot overflow. */
#pragma once

#include <stdint.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* The columns of W in one panel. */
#define PANEL 16

typedef struct {
    int64_t inputs, outputs;
    /* (panels, pairs of inputs, PANEL, 2), and a scale and a bias for each panel's columns. */
    int16_t *panels;
    float *scales, *bias;
} Matrix;

/* The most int16 that `multiply_rows` writes to its `scratch`. */
#define SCRATCH (1 << 17)

/* Each row has a pointer of its own, so that nothing is gathered or scattered. */
void multiply_rows(const Matrix *w, int64_t rows, float *const *x, float *const *y,
                   int16_t *scratch);
