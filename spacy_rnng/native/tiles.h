/* One tile of a product of integers, with its sums in registers. */
#pragma once

#if defined(__GNUC__) && !defined(__clang__)
/* GCC's usual allocation of registers copies the sums around in the innermost loop. */
#pragma GCC optimize("ira-region=all")
#endif

#include "rounding.h"

#if defined(__GNUC__)
#define INLINED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define INLINED static __forceinline
#define UNROLLED
#endif

/* A tile has this many rows, and as many PANELS as the registers hold. */
#define ROWS 5

#if defined(__AVX2__)
#include <immintrin.h>
#define FETCH(p) _mm_prefetch((const char *)(p), _MM_HINT_T1)
#else
#define FETCH(p) (void)(p)
#endif

/* A `Vector` has LANES quads. ADD_16 and ADD_8 add each lane's products to its sum. */
#if defined(__AVX512VNNI__)
#define PANELS 4
#define LANES 16
typedef __m512i Vector;
#define LOAD(p) _mm512_loadu_si512(p)
#define SPREAD(quad) _mm512_set1_epi32((quad).whole)
/* From the intrinsics, GCC makes code that copies each sum twice in every step. */
#define ADD(instruction, sums, x, w) ({ __asm__(instruction " %2, %1, %0" : "+v"(sums) : "v"(x), "v"(w)); sums; })
#define ADD_16(sums, x, w) ADD("vpdpwssd", sums, x, w)
#define ADD_8(sums, x, w) ADD("vpdpbusd", sums, x, w)
#elif defined(__AVX2__)
#define PANELS 1
#define LANES 8
typedef __m256i Vector;
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
/* On some processors, only the broadcast of a float leaves the arithmetic units free. */
#define SPREAD(quad) _mm256_castps_si256(_mm256_broadcast_ss(&(quad).as_float))
/* Here ADD_8 leaves two sums of 16 bits in a lane, which must be widened after each run. */
#define WIDEN(totals, sums) _mm256_add_epi32(totals, _mm256_madd_epi16(sums, _mm256_set1_epi16(1)))
#if defined(__GNUC__)
/* From the intrinsics, GCC makes code that runs out of registers and is a third slower. */
#define ADD(instructions, sums, x, w) \
    ({ Vector products; __asm__(instructions : "+x"(sums), "=&x"(products) : "x"(x), "x"(w)); sums; })
#define ADD_16(sums, x, w) ADD("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0", sums, x, w)
#define ADD_8(sums, x, w) ADD("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0", sums, x, w)
#else
#define ADD_16(sums, x, w) _mm256_add_epi32(sums, _mm256_madd_epi16(x, w))
#define ADD_8(sums, x, w) _mm256_add_epi16(sums, _mm256_maddubs_epi16(x, w))
#endif
#else
#define PANELS 1
#endif

typedef int32_t Tile[ROWS][PANELS * PANEL];

/* The quads of a column whose products are summed at one go, in 8 bits. */
#ifdef WIDEN
#define RUN_8(depth) RUN
#else
#define RUN_8(depth) (depth)
#endif

/* The sums for `rows` rounded rows x (rows, depth), and `panels` panels from `column` on.
 * `bits`, `rows` and `panels` are constants wherever this is inlined. */
INLINED void sum_tile(int bits, int rows, int panels, const Product *w, int64_t column, const Quad *x,
                      Tile tile) {
    int64_t depth = w->depth, run = bits == 8 ? RUN_8(depth) : depth;
    const Quad *panel = w->panels + column * depth;
    const Quad *starts = bits == 8 ? w->starts + column * (depth / run) : 0;
#ifdef LANES
#define EACH_SUM UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)
    enum { EACH = PANEL / LANES };
    const int vectors = panels * EACH;
    Vector sums[ROWS][PANELS * EACH], weights[PANELS * EACH];
#ifdef WIDEN
    if (bits == 8) memset(tile, 0, sizeof(Tile));
#endif
    for (int64_t first = 0; first < depth; first += run) {
        EACH_SUM sums[r][v] = bits == 8 ? LOAD(starts + first / run * PANEL + v * LANES) : (Vector){0};
        for (int64_t step = 0; step < run; step++) {
            int64_t k = first + step;
            /* A few rows use up a panel faster than the next one comes from memory by itself. */
            UNROLLED for (int p = 0; p < panels; p++) FETCH(panel + ((panels + p) * depth + k) * PANEL);
            UNROLLED for (int v = 0; v < vectors; v++)
                weights[v] = LOAD(panel + (v / EACH * depth + k) * PANEL + v % EACH * LANES);
            UNROLLED for (int r = 0; r < rows; r++) {
                Vector inputs = SPREAD(x[r * depth + k]);
                UNROLLED for (int v = 0; v < vectors; v++)
                    sums[r][v] = bits == 8 ? ADD_8(sums[r][v], inputs, weights[v])
                                           : ADD_16(sums[r][v], inputs, weights[v]);
            }
        }
        EACH_SUM {
            Vector totals = sums[r][v];
#ifdef WIDEN
            if (bits == 8) totals = WIDEN(LOAD(tile[r] + v * LANES), totals);
#endif
            memcpy(tile[r] + v * LANES, &totals, sizeof totals);
        }
    }
#else
    (void)panels;
    int32_t sums[ROWS][PANEL];
    for (int r = 0; r < rows; r++)
        for (int j = 0; j < PANEL; j++) sums[r][j] = bits == 8 ? starts[j].whole : 0;
    for (int64_t k = 0; k < depth; k++, panel += PANEL)
        UNROLLED for (int r = 0; r < rows; r++) {
            const Quad *a = x + r * depth + k;
            for (int j = 0; j < PANEL; j++)
                if (bits == 16) sums[r][j] += a->pair[0] * panel[j].pair[0] + a->pair[1] * panel[j].pair[1];
                else for (int i = 0; i < 4; i++) sums[r][j] += a->inputs[i] * panel[j].weights[i];
        }
    memcpy(tile, sums, rows * sizeof *sums);
#endif
}

static void sum_any_tile(int bits, int rows, int panels, const Product *w, int64_t column, const Quad *x,
                         Tile tile) {
#define SUM(rows, panels) \
    (bits == 8 ? sum_tile(8, rows, panels, w, column, x, tile) : sum_tile(16, rows, panels, w, column, x, tile))
#define CASE(rows) case rows: panels == PANELS ? SUM(rows, PANELS) : SUM(rows, 1); break;
    switch (rows) { CASE(1) CASE(2) CASE(3) CASE(4) default: CASE(5) }
}

/* What a run's sum starts from in 8 bits, given the sums of its weights in each half of the quads. */
static inline Quad start_of_run(int32_t first, int32_t second) {
#ifdef WIDEN
    /* These may wrap around, and so may a sum on its way. Only its end must be in range. */
    return (Quad){.pair = {(int16_t)(-OFFSET * first), (int16_t)(-OFFSET * second)}};
#else
    return (Quad){.whole = -OFFSET * (first + second)};
#endif
}
