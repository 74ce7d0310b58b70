/* y = xW + b, one tile of y at a time. */
#include "tiles.h"

#define MOST_ROWS (24 * ROWS)

static float round_vector(const Product *w, const float *x, int is_weight, Scratch *scratch, Quad *rounded) {
    return w->gains ? round_to_8(w, x, is_weight, scratch->mixed, rounded) : round_to_16(w, x, rounded);
}

/* Fills the panels, scales and starts of `w`, which are zeros, from `columns` (outputs, inputs). */
EXPORTED void pack(Product *w, const float *columns, Scratch *scratch) {
    int64_t depth = w->depth, run = RUN_8(depth);
    for (int64_t j = 0; j < w->outputs; j++) {
        int64_t panel = j / PANEL;
        w->scales[j] = round_vector(w, columns + j * w->inputs, 1, scratch, scratch->rows);
        for (int64_t k = 0; k < depth; k++)
            w->panels[(panel * depth + k) * PANEL + j % PANEL] = scratch->rows[k];
        for (int64_t first = 0; w->gains && first < depth; first += run) {
            int32_t halves[2] = {0};
            for (int64_t k = first; k < first + run; k++)
                for (int i = 0; i < 4; i++) halves[i / 2] += scratch->rows[k].weights[i];
            w->starts[(panel * depth + first) / run * PANEL + j % PANEL] = start_of_run(halves[0], halves[1]);
        }
    }
}

void multiply_rows(const Product *w, int64_t rows, float *const *x, float *const *y, Scratch *scratch) {
    /* A block of rounded rows stays in the cache while all panels pass by. */
    int64_t block = MIN(MOST_ROWS, SCRATCH / w->depth / ROWS * ROWS);
    for (int64_t first = 0; first < rows; first += block) {
        int64_t count = MIN(block, rows - first);
        float row_scales[MOST_ROWS];
        for (int64_t r = 0; r < count; r++)
            row_scales[r] = round_vector(w, x[first + r], 0, scratch, scratch->rows + r * w->depth);
        for (int64_t column = 0, width; column < w->outputs; column += width) {
            int panels = w->outputs - column >= PANELS * PANEL ? PANELS : 1;
            width = MIN(panels * PANEL, w->outputs - column);
            const float *restrict scales = w->scales + column, *restrict bias = w->bias + column;
            for (int64_t r = 0; r < count; r += ROWS) {
                Tile tile;
                int height = (int)MIN(ROWS, count - r);
                /* The rows of y lie too far apart for the processor to foresee them. */
                for (int i = 0; i < height; i++)
                    for (int p = 0; p < panels; p++) FETCH(y[first + r + i] + column + p * PANEL);
                sum_any_tile(w->gains ? 8 : 16, height, panels, w, column, scratch->rows + r * w->depth, tile);
                for (int i = 0; i < height; i++) {
                    float *restrict out = y[first + r + i] + column, scale = row_scales[r + i];
#pragma omp simd
                    for (int64_t j = 0; j < width; j++) out[j] = tile[i][j] * scale * scales[j] + bias[j];
                }
            }
        }
    }
}

EXPORTED void multiply(const Product *w, int64_t rows, float *x, float *y, Scratch *scratch) {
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
