#if defined(__GNUC__) && !defined(__clang__)
/* GCC's usual allocation of registers copies the sums around in the innermost loop. */
#pragma GCC optimize("ira-region=all")
#endif

#include "products.h"

#include <math.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#define FETCH(p) _mm_prefetch((const char *)(p), _MM_HINT_T1)
#endif

/* The length of every rounded row of x and column of W. */
#define LENGTH 32700.0f
/* A tile of y has this many rows, and as many panels as the registers hold. */
#define ROWS 5
#define MOST_ROWS (24 * ROWS)

#if defined(__AVX512VNNI__)
#define PANELS 4
#define LANES 16
typedef __m512i Sums;
typedef __m512i Pairs;
#define ZEROS _mm512_setzero_si512()
#define LOAD(p) _mm512_loadu_si512(p)
#define SPREAD(pair) _mm512_set1_epi32(pair)
#define ADD_PRODUCTS(sums, x, w) _mm512_dpwssd_epi32(sums, x, w)
#define STORE(p, sums) _mm512_storeu_si512(p, sums)
#elif defined(__AVX2__)
#define PANELS 1
#define LANES 8
#if defined(__GNUC__)
typedef int32_t Sums __attribute__((vector_size(32)));
#else
typedef __m256i Sums;
#endif
typedef __m256i Pairs;
#define ZEROS ((Sums){0})
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
#define SPREAD(pair) _mm256_set1_epi32(pair)
#define ADD_PRODUCTS(sums, x, w) _mm256_add_epi32(sums, _mm256_madd_epi16(x, w))
#define STORE(p, sums) memcpy(p, &(sums), sizeof(Sums))
#else
#define PANELS 1
#endif

#if defined(__GNUC__)
#define INLINED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define INLINED static __forceinline
#define UNROLLED
#endif

#if defined(__GNUC__) && defined(__AVX2__) && !defined(__AVX512VNNI__)
/* From the intrinsics, GCC makes code that runs out of registers and is a third slower. */
#undef ADD_PRODUCTS
INLINED Sums ADD_PRODUCTS(Sums sums, Pairs x, Pairs w) {
    Sums products;
    __asm__("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+x"(sums), "=&x"(products) : "x"(x), "x"(w));
    return sums;
}
#endif

typedef int32_t Tile[ROWS][PANELS * PANEL];

/* `rows` and `panels` are constants wherever this is inlined. Both arrays hold `pairs` pairs. */
INLINED void sum_tile(int rows, int panels, int64_t pairs, const int16_t *x, const int16_t *w,
                      Tile tile) {
#ifdef LANES
    enum { EACH = PANEL / LANES };
    Sums sums[ROWS][PANELS * EACH];
    UNROLLED for (int r = 0; r < rows; r++)
        UNROLLED for (int v = 0; v < panels * EACH; v++) sums[r][v] = ZEROS;
    for (int64_t k = 0; k < pairs; k++) {
        Pairs weights[PANELS * EACH];
        /* A few rows use up a panel faster than the next one comes from memory by itself. */
        UNROLLED for (int p = 0; p < panels; p++) FETCH(w + 2 * ((panels + p) * pairs + k) * PANEL);
        UNROLLED for (int v = 0; v < panels * EACH; v++)
            weights[v] = LOAD(w + 2 * ((v / EACH * pairs + k) * PANEL + v % EACH * LANES));
        UNROLLED for (int r = 0; r < rows; r++) {
            int32_t pair;
            memcpy(&pair, x + 2 * (r * pairs + k), sizeof pair);
            Pairs inputs = SPREAD(pair);
            UNROLLED for (int v = 0; v < panels * EACH; v++)
                sums[r][v] = ADD_PRODUCTS(sums[r][v], inputs, weights[v]);
        }
    }
    UNROLLED for (int r = 0; r < rows; r++)
        UNROLLED for (int v = 0; v < panels * EACH; v++) STORE(tile[r] + v * LANES, sums[r][v]);
#else
    (void)panels;
    int32_t sums[ROWS][PANEL] = {{0}};
    for (int64_t k = 0; k < pairs; k++, w += 2 * PANEL)
        UNROLLED for (int r = 0; r < rows; r++) {
            const int16_t *pair = x + 2 * (r * pairs + k);
            for (int j = 0; j < PANEL; j++) sums[r][j] += pair[0] * w[2 * j] + pair[1] * w[2 * j + 1];
        }
    memcpy(tile, sums, sizeof sums);
#endif
}

static void sum_any_tile(int rows, int panels, int64_t pairs, const int16_t *x, const int16_t *w,
                         Tile tile) {
#define CASE(n)                                                       \
    case n:                                                           \
        if (panels == PANELS) sum_tile(n, PANELS, pairs, x, w, tile); \
        else sum_tile(n, 1, pairs, x, w, tile);                       \
        break;
    switch (rows) { CASE(1) CASE(2) CASE(3) CASE(4) default: CASE(5) }
}

/* Writes an even number of integers, and returns their scale. That of a NaN is a NaN. */
static float round_vector(const float *x, int64_t count, int16_t *rounded) {
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int64_t k = 0; k < count; k++) squares += x[k] * x[k];
    float length = sqrtf(squares);
    if (!(length > 1e-18f && length < INFINITY)) {
        memset(rounded, 0, (count + count % 2) * sizeof *rounded);
        return 0 * length;
    }
    float gain = LENGTH / length;
    for (int64_t k = 0; k < count; k++) {
        float value = x[k] * gain;
        rounded[k] = (int16_t)(int32_t)(value + copysignf(0.5f, value));
    }
    if (count % 2) rounded[count] = 0;
    return length / LENGTH;
}

/* Fills the panels and scales of `w` from the rows of its transpose. */
EXPORTED void pack(Matrix *w, const float *columns, int16_t *scratch) {
    int64_t pairs = (w->inputs + 1) / 2;
    for (int64_t j = 0; j < w->outputs; j++) {
        w->scales[j] = round_vector(columns + j * w->inputs, w->inputs, scratch);
        int16_t *column = w->panels + 2 * (j / PANEL * pairs * PANEL + j % PANEL);
        for (int64_t k = 0; k < pairs; k++) memcpy(column + 2 * k * PANEL, scratch + 2 * k, 4);
    }
}

void multiply_rows(const Matrix *w, int64_t rows, float *const *x, float *const *y,
                   int16_t *scratch) {
    int64_t pairs = (w->inputs + 1) / 2;
    /* A block of rounded rows stays in the cache while all panels pass by. */
    int64_t block = MIN(MOST_ROWS, SCRATCH / (2 * pairs) / ROWS * ROWS);
    for (int64_t first = 0; first < rows; first += block) {
        int64_t count = MIN(block, rows - first);
        float scales[MOST_ROWS];
        for (int64_t r = 0; r < count; r++)
            scales[r] = round_vector(x[first + r], w->inputs, scratch + 2 * pairs * r);
        for (int64_t column = 0, width; column < w->outputs; column += width) {
            int panels = w->outputs - column >= PANELS * PANEL ? PANELS : 1;
            width = MIN(panels * PANEL, w->outputs - column);
            const float *restrict own = w->scales + column, *restrict bias = w->bias + column;
            for (int64_t r = 0; r < count; r += ROWS) {
                Tile tile;
                int height = (int)MIN(ROWS, count - r);
                sum_any_tile(height, panels, pairs, scratch + 2 * pairs * r,
                             w->panels + 2 * pairs * column, tile);
                for (int i = 0; i < height; i++) {
                    float *restrict out = y[first + r + i] + column, scale = scales[r + i];
#define WRITE(n) for (int j = 0; j < (n); j++) out[j] = tile[i][j] * scale * own[j] + bias[j]
                    if (width == PANELS * PANEL) WRITE(PANELS * PANEL);
                    else WRITE(width);
                }
            }
        }
    }
}

/* The same for rows that lie end to end. */
EXPORTED void multiply(const Matrix *w, int64_t rows, float *x, float *y, int16_t *scratch) {
    float *inputs[MOST_ROWS], *outputs[MOST_ROWS];
    for (int64_t first = 0; first < rows; first += MOST_ROWS) {
        int64_t count = MIN(MOST_ROWS, rows - first);
        for (int64_t r = 0; r < count; r++) {
            inputs[r] = x + (first + r) * w->inputs;
            outputs[r] = y + (first + r) * w->outputs;
        }
        multiply_rows(w, count, inputs, outputs, scratch);
    }
}
