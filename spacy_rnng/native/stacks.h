/* The structs of stacks.py. Every field takes 8 bytes. */
#pragma once

#include "vectors.h"

/* The actions and the columns of trees/transitions/derivations.py. */
enum { START = -1, SHIFT, REDUCE, NT };
enum { SENTENCE, ACTION, PREVIOUS, BELOW, DEPTH, WORD, OPENER, OPEN_COUNT, TALLEST, CHAIN, RUN, DEBT };

typedef struct {
    int64_t width, summary_width, layers, labels;
    /* For each layer of the stack LSTM. */
    Matrix **for_x, **for_h;
    Matrix *from_stack, *actions;
    /* The first layer's sums for each open nonterminal, and for the bottom of the stack. */
    float *opened;
    /* The composition. That of a phrase's ends has only `label` and `output`. */
    float *label;
    Matrix *output, *query, *gate;
    /* Keys for a child's place from the left, then from the right: (2 * place_count, width). */
    float *places;
    int64_t place_count;
} Network;

typedef struct {
    /* The first node with the same state, and that state's row. */
    int64_t first, row;
    /* Of a first node: its stamp, the latest first node on it, and the one before on its parent. */
    int64_t stamp, child, sibling;
} Links;

typedef struct {
    Network *network;
    /* The table of the derivations, and the length of its columns. */
    int64_t *nodes, capacity;
    /* Each word's item and the first layer's sums for it, and any buffer's part of u. */
    float *words, *word_sums, *buffer;
    /* A row for each state: each layer's h and c, then u, its item, and the actions' logits. */
    float *states;
    int64_t state_size, state_count;
    /* An entry for each node, of which so many are done. */
    Links *links;
    int64_t done;
    /* Whether nodes with the same items on their stacks have one state. That is so under the
     * composition of ends, which forgets a phrase's inside. If not, a node's row is its number. */
    int64_t shares_states;
    /* A node's h' W serves every node that is pushed on it. The latest of those are kept in a ring,
     * in which a stamp counts the slot that it got. */
    float *ring;
    int64_t ring_size, last_stamp;
    /* Three blocks of CHUNK rows, and one row of zeros. */
    float *work;
    int64_t work_size;
    int16_t *scratch;
} Pass;

#define NODE(column, node) pass->nodes[(column) * pass->capacity + (node)]

static inline float *h_of(const Pass *pass, int64_t node, int64_t layer) {
    return pass->states + pass->links[node].row * pass->state_size + 2 * layer * pass->network->width;
}
static inline float *u_of(const Pass *pass, int64_t node) {
    return h_of(pass, node, pass->network->layers);
}
static inline float *phrase_of(const Pass *pass, int64_t node) {
    return u_of(pass, node) + pass->network->summary_width;
}
static inline float *logits_of(const Pass *pass, int64_t node) {
    return phrase_of(pass, node) + pass->network->width;
}

/* Compute the nodes from `done` up to `size`. */
EXPORTED void update(Pass *pass, int64_t size);
