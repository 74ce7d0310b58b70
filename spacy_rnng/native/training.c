/* The two costliest parts of a training step beside its products: a weight's gradient, and the LSTM's cell. */
#include "tiles.h"

/* So many rows are summed with one scale for each column. They make DEPTH quads. */
enum { BLOCK = 512, DEPTH = BLOCK / 4, SCRATCH_COLUMNS = SCRATCH / DEPTH };

/* As `round_to_8`, for `count` columns of m (rows, width) side by side, and without mixing.
 * Fills one `panel` (depth, PANEL) and its `scales`. Further rows and columns count as zeros. */
static void round_columns(int64_t rows, int64_t width, int64_t count, const float *m, int is_weight,
                          int64_t depth, Quad *restrict panel, float *restrict scales) {
    float values[BLOCK][PANEL], largest[PANEL] = {0}, longest[PANEL] = {0}, total[PANEL] = {0}, gains[PANEL];
    if (count < PANEL || rows < 4 * depth) memset(values, 0, 4 * depth * sizeof *values);
    for (int64_t r = 0; r < rows; r++)
        if (count == PANEL) memcpy(values[r], m + r * width, sizeof *values);
        else memcpy(values[r], m + r * width, count * sizeof *m);
    for (int64_t half = 0; half < 2 * depth / RUN; half++) {
        float squares[PANEL] = {0};
        for (int64_t k = 0, r = half / 2 * 4 * RUN + half % 2 * 2; k < RUN; k++, r += 4)
#pragma omp simd
            for (int j = 0; j < PANEL; j++) {
                float a = values[r][j], b = values[r + 1][j];
                float single = MAX(fabsf(a), fabsf(b)), pair = is_weight * fabsf(a + b), most = MAX(single, pair);
                squares[j] += a * a + b * b, largest[j] = MAX(largest[j], most);
            }
        for (int j = 0; j < PANEL; j++) longest[j] = MAX(longest[j], squares[j]), total[j] += squares[j];
    }
    for (int j = 0; j < PANEL; j++) {
        float length = sqrtf(longest[j]) + 0 * total[j];
        scales[j] = is_measurable(length) ? scale_for_8(largest[j], length, is_weight) : 0 * length;
        gains[j] = is_measurable(length) ? 1 / scales[j] : 0;
        for (int64_t r = 0; !gains[j] && r < rows; r++) values[r][j] = 0;
    }
    for (int64_t k = 0; k < depth; k++)
#pragma omp simd
        for (int j = 0; j < PANEL; j++) {
#define BYTE(i) ((uint32_t)(int32_t)(values[4 * k + i][j] * gains[j] + (OFFSET + 0.5f)) << 8 * i)
            /* Flipping each byte's top bit takes the offset off. */
            panel[k * PANEL + j].whole = (BYTE(0) | BYTE(1) | BYTE(2) | BYTE(3)) ^ is_weight * 0x80808080u;
        }
}

/* Fills the `starts` (depth / RUN_8(depth), PANEL) of a panel of weights. */
static void find_starts(int64_t depth, const Quad *panel, Quad *starts) {
    for (int64_t first = 0, run = RUN_8(depth); first < depth; first += run) {
        int32_t low[PANEL] = {0}, high[PANEL] = {0};
        for (int64_t k = first; k < first + run; k++)
#pragma omp simd
            for (int j = 0; j < PANEL; j++) {
                int32_t quad = panel[k * PANEL + j].whole;
                low[j] += (int8_t)quad + (int8_t)(quad >> 8), high[j] += (int8_t)(quad >> 16) + (quad >> 24);
            }
        for (int j = 0; j < PANEL; j++) starts[first / run * PANEL + j] = start_of_run(low[j], high[j]);
    }
}

/* `add_outer_products` for at most BLOCK rows, and for the first `count` ≤ SCRATCH_COLUMNS columns of x. */
static void add_block(int64_t rows, int64_t inputs, int64_t count, int64_t outputs, const float *x,
                      const float *y, float *sums, Scratch *scratch) {
    int64_t depth = (rows + 4 * RUN - 1) / (4 * RUN) * RUN;
    Quad panels[PANELS * DEPTH * PANEL], starts[PANELS * DEPTH / RUN * PANEL];
    float row_scales[SCRATCH_COLUMNS], scales[PANELS * PANEL];
    /* The columns of x become a product's rows, and y its weights. */
    for (int64_t i = 0; i < count; i += PANEL) {
        round_columns(rows, inputs, MIN(PANEL, count - i), x + i, 0, depth, panels, row_scales + i);
        for (int j = 0; j < PANEL; j++)
            for (int64_t k = 0; k < depth; k++) scratch->rows[(i + j) * depth + k] = panels[k * PANEL + j];
    }
    Product w = {.depth = depth, .panels = panels, .starts = starts};
    for (int64_t column = 0, width; column < outputs; column += width) {
        int used = outputs - column >= PANELS * PANEL ? PANELS : 1;
        width = MIN(used * PANEL, outputs - column);
        for (int p = 0; p < used; p++) {
            Quad *panel = panels + p * depth * PANEL;
            round_columns(rows, outputs, MIN(PANEL, width), y + column + p * PANEL, 1, depth, panel,
                          scales + p * PANEL);
            find_starts(depth, panel, starts + p * depth / RUN_8(depth) * PANEL);
        }
        for (int64_t r = 0; r < count; r += ROWS) {
            Tile tile;
            int height = (int)MIN(ROWS, count - r);
            for (int i = 0; i < height; i++) FETCH(sums + (r + i) * outputs + column);
            sum_any_tile(8, height, used, &w, 0, scratch->rows + r * depth, tile);
            for (int i = 0; i < height; i++) {
                float *restrict out = sums + (r + i) * outputs + column;
#pragma omp simd
                for (int64_t j = 0; j < width; j++) out[j] += tile[i][j] * row_scales[r + i] * scales[j];
            }
        }
    }
}

/* sums (inputs, outputs) += xᵀ y in 8 bits, for x (rows, inputs) and y (rows, outputs). */
EXPORTED void add_outer_products(int64_t rows, int64_t inputs, int64_t outputs, const float *x,
                                 const float *y, float *sums, Scratch *scratch) {
    for (int64_t i = 0; i < inputs; i += SCRATCH_COLUMNS)
        for (int64_t r = 0; r < rows; r += BLOCK)
            add_block(MIN(BLOCK, rows - r), inputs, MIN(SCRATCH_COLUMNS, inputs - i), outputs,
                      x + r * inputs + i, y + r * outputs, sums + i * outputs, scratch);
}

/* `cell` for each row. The sums are (rows, 4 * width), and the rest (rows, width). */
EXPORTED void cells(int64_t rows, int64_t width, const float *from_x, const float *from_h,
                    const float *c_before, float *h, float *c) {
    for (int64_t at = 0; at < rows * width; at += width)
        cell(width, from_x + 4 * at, from_h + 4 * at, c_before + at, h + at, c + at);
}

/* The gradients of either sum and of `c_before`, from those of h and c. It works the gates out again. */
EXPORTED void cells_backwards(int64_t rows, int64_t width, const float *from_x, const float *from_h,
                              const float *c_before, const float *d_h, const float *d_c,
                              float *d_sums, float *d_c_before) {
    for (int64_t at = 0; at < rows * width; at += width)
#pragma omp simd
        for (int64_t j = 0; j < width; j++) {
#define AT(gate) (4 * at + gate * width + j)
#define GATE(function, gate) function(from_x[AT(gate)] + from_h[AT(gate)])
            float i = GATE(sigmoid, 0), f = GATE(sigmoid, 1), o = GATE(sigmoid, 2), g = GATE(quick_tanh, 3);
            float before = c_before[at + j], squashed = quick_tanh(f * before + i * g);
            float d_cell = d_c[at + j] + d_h[at + j] * o * (1 - squashed * squashed);
            d_sums[AT(0)] = d_cell * g * i * (1 - i);
            d_sums[AT(1)] = d_cell * before * f * (1 - f);
            d_sums[AT(2)] = d_h[at + j] * squashed * o * (1 - o);
            d_sums[AT(3)] = d_cell * i * (1 - g * g);
            d_c_before[at + j] = d_cell * f;
        }
}
