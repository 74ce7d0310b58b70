/* One direction of a BiLSTM over sentences that lie end to end. */
#include "vectors.h"

/* `rows` holds each word's row in `from_x`. Each h goes into half of a row of `states`.
 * `work` is (3 * CHUNK + 1, 4 * width), and its last row is zeros. */
EXPORTED void read_sentences(const Matrix *for_h, const float *from_x, const int64_t *rows,
                             int64_t sentences, const int64_t *lengths, int64_t backwards,
                             float *states, float *work, int16_t *scratch) {
    int64_t width = for_h->inputs, stride = backwards ? -1 : 1, next = 0;
    float *sums[CHUNK], *cells[2][CHUNK], *zeros = work + 3 * CHUNK * 4 * width;
    block_rows(work, 4 * width, 0, sums);
    block_rows(work, 4 * width, 1, cells[0]);
    block_rows(work, 4 * width, 2, cells[1]);
    states += backwards * width;
    for (int64_t first = 0; first < sentences; first += CHUNK) {
        int64_t count = MIN(CHUNK, sentences - first), origins[CHUNK];
        for (int64_t s = 0; s < count; next += lengths[first + s++])
            origins[s] = backwards ? next + lengths[first + s] - 1 : next;
        for (int64_t step = 0, live = 1; live; step++) {
            int64_t own[CHUNK];
            float *before[CHUNK];
            live = 0;
            for (int64_t s = 0; s < count; s++)
                if (step < lengths[first + s]) {
                    before[live] = step ? states + 2 * width * (origins[s] + stride * (step - 1)) : zeros;
                    own[live++] = s;
                }
            multiply_rows(for_h, live, before, sums, scratch);
            for (int64_t r = 0; r < live; r++) {
                int64_t s = own[r], word = origins[s] + stride * step;
                cell(width, from_x + 4 * width * rows[word], sums[r], step ? cells[step % 2][s] : zeros,
                     states + 2 * width * word, cells[1 - step % 2][s]);
            }
        }
    }
}
