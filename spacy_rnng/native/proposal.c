/* The loop of search/sampling/proposal.py, under top_down.py or in_order.py of trees/transitions. */
#include "stacks.h"

/* The samples that have taken the same actions so far. search/sampling/proposal.py has the fields. */
typedef struct {
    int64_t node, samples, is_greedy;
    double log_q, log_width, offset;
    uint64_t key;
    double regret;
} Group;

typedef struct {
    Pass *stacks;
    int64_t max_open, max_unary;
    int64_t finish;     /* the in-order system's last action, or 0 for the top-down one */
    int64_t *word_ends; /* (sentences,) */
    double flattening, regret, survival_rate;
    /* Each (samples + sentences,): the groups before and after the step, and those with a whole tree. */
    Group *groups, *next, *finished;
    int64_t count, finished_count;
    float *weights; /* (actions,) */
    int32_t *legal; /* (actions,) */
} Proposal;

/* The next random key, by SplitMix64. */
static uint64_t mix(uint64_t key) {
    key += 0x9E3779B97F4A7C15u;
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9u;
    key = (key ^ (key >> 27)) * 0x94D049BB133111EBu;
    return key ^ (key >> 31);
}

/* A number in [0, 1) from the top 53 bits. */
static double uniform(uint64_t key) { return (key >> 11) / 9007199254740992.0; }

static int64_t run_before_opening(const Pass *pass, int64_t at) {
    return NODE(ACTION, at) >= NT ? NODE(RUN, at) : 0;
}

static int64_t debt_after_opening(const Proposal *search, int64_t at) {
    const Pass *pass = search->stacks;
    int64_t run = run_before_opening(pass, at);
    return NODE(DEBT, at) + (run > 0 && run % search->max_unary == 0);
}

/* Whether each action is legal at a node. */
static void find_legal(const Proposal *search, int64_t at, int64_t actions, int32_t *legal) {
    const Pass *pass = search->stacks;
    int64_t open = NODE(OPEN_COUNT, at), left = search->word_ends[NODE(SENTENCE, at)] - NODE(WORD, at);
    int64_t last = NODE(ACTION, at);
    int is_full = NODE(CHAIN, at) >= search->max_unary, opens = open < search->max_open;
    if (search->finish) {
        legal[SHIFT] = (open > 0 || last == START) && left > 0;
        legal[REDUCE] = open > 0 && !(last >= NT && is_full);
        opens &= last != START && last < NT && (left > 0 || !is_full);
    } else {
        int long_chain = NODE(BELOW, at) == NODE(OPENER, at) && is_full;
        legal[SHIFT] = open > 0 && left > NODE(DEBT, at);
        legal[REDUCE] = open > 0 && last < NT && !long_chain && (open > 1 || left == 0);
        opens &= left > debt_after_opening(search, at);
    }
    for (int64_t a = NT; a < actions; a++) legal[a] = opens;
    if (search->finish) legal[search->finish] = !open && last == REDUCE && left == 0;
}

/* Writes the `node` that an action makes of the node `at`. */
static void advance(const Proposal *search, int64_t at, int64_t action, int64_t node) {
    Pass *pass = search->stacks;
    int opens = action >= NT && action != search->finish, closes = action == REDUCE;
    int64_t base = closes ? NODE(BELOW, NODE(OPENER, at)) : at;
    if (closes && search->finish) base = NODE(BELOW, base);
    NODE(SENTENCE, node) = NODE(SENTENCE, at);
    NODE(ACTION, node) = action;
    NODE(PREVIOUS, node) = at;
    NODE(BELOW, node) = base;
    NODE(DEPTH, node) = NODE(DEPTH, base) + 1;
    NODE(WORD, node) = NODE(WORD, at) + (action == SHIFT);
    NODE(OPENER, node) = opens ? node : NODE(OPENER, base);
    NODE(OPEN_COUNT, node) = NODE(OPEN_COUNT, base) + opens;
    NODE(TALLEST, node) = opens ? 0 : MAX(NODE(TALLEST, base), (NODE(TALLEST, at) + 1) * closes);
    if (search->finish) {
        if (opens && NODE(ACTION, at) == REDUCE) NODE(TALLEST, node) = NODE(TALLEST, NODE(PREVIOUS, at)) + 1;
        NODE(CHAIN, node) = opens ? NODE(CHAIN, at) : (1 + NODE(CHAIN, at) * (NODE(ACTION, at) >= NT)) * closes;
        NODE(RUN, node) = NODE(RUN, at), NODE(DEBT, node) = NODE(DEBT, at);
        return;
    }
    NODE(CHAIN, node) = (1 + NODE(CHAIN, at) * (NODE(BELOW, at) == NODE(OPENER, at))) * closes;
    NODE(RUN, node) = opens ? run_before_opening(pass, at) + 1 : NODE(RUN, base);
    NODE(DEBT, node) = opens ? debt_after_opening(search, at) : NODE(DEBT, base);
}

/* exp(factor (logit − top)) for each legal action. Returns their sum. */
static double weigh(int64_t actions, const float *restrict logits, const int32_t *legal, float top,
                    float factor, float *restrict weights) {
    double sum = 0;
    for (int64_t a = 0; a < actions; a++) weights[a] = quick_exp(factor * (logits[a] - top));
    for (int64_t a = 0; a < actions; a++) sum += weights[a] = legal[a] ? weights[a] : 0;
    return sum;
}

/* Splits each group among its next actions, and returns the number of new nodes. The table holds
 * `size` nodes, and has room for one more for each sample and each greedy tree. */
static int64_t take_step(Proposal *search, int64_t size, double *log_q) {
    Pass *pass = search->stacks;
    int64_t actions = pass->network->actions->outputs, node = size, going = 0;
    double flattening = search->flattening;
    float *weights = search->weights;
    int32_t *legal = search->legal;
    update(pass, size);
    for (const Group *group = search->groups; group < search->groups + search->count; group++) {
        const float *logits = logits_of(pass, group->node);
        find_legal(search, group->node, actions, legal);
        int64_t best = -1;
        for (int64_t a = 0; a < actions; a++)
            if (legal[a] && (best < 0 || logits[a] > logits[best])) best = a;
        if (best < 0) continue;
        float top = logits[best];
        double total = weigh(actions, logits, legal, top, 1, weights), flat_total = total;
        if (flattening != 1) flat_total = weigh(actions, logits, legal, top, flattening, weights);
        double log_total = log(total), log_flat_total = flattening != 1 ? log(flat_total) : log_total;
        /* A lone sample lies anywhere in its group. Placing it afresh keeps its precision. */
        double offset = group->log_width <= 0 ? uniform(group->key) : group->offset;
        double width = exp(MAX(group->log_width, 0)), sum = 0, edge = 0;
        int64_t before = (int64_t)MIN(MAX(ceil(-offset), 0), group->samples);
        for (int64_t a = 0; a < actions; a++) {
            if (!legal[a]) continue;
            if (before == group->samples && a > best) break;
            sum += weights[a];
            double next_edge = sum / flat_total * width;
            int64_t after = group->samples;
            if (next_edge < width) after = (int64_t)MIN(MAX(ceil(next_edge - offset), 0), after);
            int is_greedy = group->is_greedy && a == best;
            if (after > before || is_greedy) {
                double shortfall = (double)top - logits[a];
                Group child = {
                    .node = node,
                    .samples = after - before,
                    .is_greedy = is_greedy,
                    .log_q = group->log_q - shortfall - log_total,
                    .log_width = group->log_width - log_flat_total - flattening * shortfall,
                    .offset = MAX(offset + before - edge, 0),
                    .key = mix(group->key + a),
                    .regret = group->regret + shortfall,
                };
                int is_due = group->regret <= search->regret && child.regret > search->regret &&
                             child.log_width <= 0;
                if (is_due) child.log_width += log(search->survival_rate);
                if (!is_due || uniform(mix(~child.key)) < search->survival_rate) {
                    advance(search, group->node, a, node);
                    if (search->finish ? a == search->finish : a == REDUCE && !NODE(OPEN_COUNT, node))
                        search->finished[search->finished_count++] = child;
                    else search->next[going++] = child;
                    log_q[node++ - size] = child.log_q;
                }
            }
            before = after, edge = next_edge;
        }
    }
    Group *spare = search->groups;
    search->groups = search->next, search->next = spare, search->count = going;
    return node - size;
}

/* Takes steps while they surely stay within `room` new nodes, of which each has at most `most`.
 * Gives each step's number of nodes and each node's log q, and returns the number of steps. */
EXPORTED int64_t propose(Proposal *search, int64_t size, int64_t room, int64_t most, int64_t *counts,
                         double *log_q) {
    int64_t steps = 0;
    for (int64_t added = 0; search->count && added + most <= room && steps < room; added += counts[steps++])
        counts[steps] = take_step(search, size + added, log_q + added);
    return steps;
}
