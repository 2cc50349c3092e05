#include "ir/passes/liveness.h"

enum {
    MOST_ROUNDS = 24,
    MOST_STEP_WORDS = 1 << 23,
    WORD_BITS = 64
};

static uint64_t *entering_set(const Liveness *liveness, uint32_t index)
{
    return liveness->entering + (size_t)(liveness->rows[index] - 1) * liveness->words;
}

static void mark_crossing(Liveness *liveness, uint32_t number)
{
    if (liveness->bits[number])
        return;
    VECTOR_PUSH(liveness->heap, &liveness->crossing, number);
    liveness->bits[number] = liveness->crossing.count;
}

/* The code cut down to what the sets depend on, so that the rounds to their fixed point are short. */
typedef enum StepKind {
    STEP_READ, /* of a register */
    STEP_WRITE,
    STEP_EDGE, /* to an instruction */
    STEP_LABEL,
    STEP_EXIT
} StepKind;

typedef struct Step {
    StepKind kind;
    uint32_t number;
} Step;

typedef VECTOR(Step) Steps;

/* A register crosses a label if it is read anywhere without a write since the last label or exit. */
static Steps find_steps(Liveness *liveness, uint32_t room)
{
    const IrFunction *function = liveness->pass->function;
    uint32_t *met_in = HEAP_ARRAY(liveness->heap, uint32_t, register_total(function));
    Step *steps = heap_allocate(liveness->heap, heap_array_size(liveness->heap, room, sizeof *steps));
    Step *next = steps;
    uint32_t run = 1;
    for (uint32_t i = 0; i < function->code.count; i++) {
        const IrInstruction *instruction = &function->code.items[i];
        const IrOperand *operands = instruction->operands;
        if (liveness->rows[i]) {
            *next++ = (Step){STEP_LABEL, i};
            run++;
        }
        for (uint32_t j = first_source(instruction); j < instruction->operand_count; j++) {
            uint32_t number = register_number(function, operands[j]);
            if (is_plain_register(function, operands[j]) && met_in[number] != run) {
                met_in[number] = run;
                mark_crossing(liveness, number);
                *next++ = (Step){STEP_READ, number};
            }
        }
        EACH_LABEL (label, instruction)
            *next++ = (Step){STEP_EDGE, (uint32_t)label->value};
        for (uint32_t j = 0; j < instruction->result_count; j++) {
            uint32_t number = register_number(function, operands[j]);
            if (is_plain_register(function, operands[j]) && met_in[number] != run) {
                met_in[number] = run;
                *next++ = (Step){STEP_WRITE, number};
            }
        }
        if (ir_leaves(instruction)) {
            *next++ = (Step){.kind = STEP_EXIT};
            run++;
        }
    }
    Steps kept = {.items = steps};
    for (const Step *step = steps; step < next; step++)
        if (step->kind != STEP_WRITE || liveness->bits[step->number])
            steps[kept.count++] = *step;
    return kept;
}

static void set_bit(Liveness *liveness, uint32_t number, bool live)
{
    if (!liveness->bits[number])
        return;
    uint32_t bit = liveness->bits[number] - 1;
    uint64_t mask = (uint64_t)1 << (bit % WORD_BITS);
    uint64_t *word = &liveness->now[bit / WORD_BITS];
    *word = live ? *word | mask : *word & ~mask;
}

/* One round of the fixed point, on one word of the sets. */
static bool sweep(Liveness *liveness, Steps steps, uint32_t word)
{
    uint64_t now = 0;
    bool changed = false;
    for (const Step *step = steps.items + steps.count; step-- != steps.items;) {
        if (step->kind == STEP_READ || step->kind == STEP_WRITE) {
            uint32_t bit = liveness->bits[step->number] - 1;
            uint64_t mask = (uint64_t)(bit / WORD_BITS == word) << (bit % WORD_BITS);
            now = step->kind == STEP_READ ? now | mask : now & ~mask;
        } else if (step->kind == STEP_EDGE) {
            now |= entering_set(liveness, step->number)[word];
        } else if (step->kind == STEP_LABEL) {
            uint64_t *entering = entering_set(liveness, step->number) + word;
            changed |= *entering != now;
            *entering = now;
        } else {
            now = 0;
        }
    }
    return changed;
}

bool liveness_compute(Liveness *liveness, Pass *pass)
{
    const IrCode *code = &pass->function->code;
    Heap *heap = heap_create_child(pass->scratch);
    *liveness = (Liveness){.pass = pass, .heap = heap};
    liveness->rows = HEAP_ARRAY(heap, uint32_t, code->count);
    liveness->bits = HEAP_ARRAY(heap, uint32_t, register_total(pass->function));
    liveness->ends = HEAP_ARRAY(heap, uint32_t, register_total(pass->function));
    uint32_t row_count = liveness->rows[0] = 1;
    uint64_t room = 0;
    bool loops = false;
    for (uint32_t i = 0; i < code->count; i++) {
        room += code->items[i].operand_count + 3U;
        EACH_LABEL (operand, &code->items[i]) {
            loops |= (uint32_t)operand->value <= i;
            if (!liveness->rows[operand->value])
                liveness->rows[operand->value] = ++row_count;
        }
    }
    if (room > UINT32_MAX)
        return false;
    Steps steps = find_steps(liveness, (uint32_t)room);
    liveness->words = liveness->crossing.count / WORD_BITS + 1;
    if ((uint64_t)steps.count * liveness->words > MOST_STEP_WORDS)
        return false;
    liveness->entering = HEAP_ARRAY(heap, uint64_t, (size_t)row_count * liveness->words);
    liveness->now = HEAP_ARRAY(heap, uint64_t, liveness->words);
    for (uint32_t word = 0; liveness->crossing.count && word < liveness->words; word++)
        for (int round = 1; sweep(liveness, steps, word) && loops; round++)
            if (round == MOST_ROUNDS)
                return false;
    return true;
}

bool is_live_on_entry(const Liveness *liveness, uint32_t bit)
{
    return liveness->entering[bit / WORD_BITS] >> bit % WORD_BITS & 1;
}

void liveness_free(Liveness *liveness)
{
    heap_destroy(liveness->heap);
}

static void open_stretch(Liveness *liveness, uint32_t number, uint32_t end)
{
    if (liveness->ends[number])
        return;
    liveness->ends[number] = end + 1;
    set_bit(liveness, number, true);
}

static void close_stretch(Liveness *liveness, uint32_t number, uint32_t start)
{
    if (liveness->visit)
        liveness->visit(liveness->context, number, start, liveness->ends[number] - 1);
    liveness->ends[number] = 0;
    set_bit(liveness, number, false);
}

static uint32_t lowest_register(const Liveness *liveness, uint32_t word, uint64_t bits)
{
    return liveness->crossing.items[word * WORD_BITS + (uint32_t)__builtin_ctzll(bits)];
}

/* `kept` may be NULL. */
static void close_all_but(Liveness *liveness, const uint64_t *kept, uint32_t start)
{
    for (uint32_t word = 0; word < liveness->words; word++)
        for (uint64_t bits = liveness->now[word] & ~(kept ? kept[word] : 0); bits; bits &= bits - 1)
            close_stretch(liveness, lowest_register(liveness, word, bits), start);
}

void liveness_arrive(Liveness *liveness, uint32_t index)
{
    const IrInstruction *instruction = &liveness->pass->function->code.items[index];
    if (!ir_leaves(instruction))
        return;
    /* What a jump's target needs would only be opened again. */
    bool jumps = instruction->operation == IR_JUMP;
    close_all_but(liveness, jumps ? entering_set(liveness, (uint32_t)instruction->operands[0].value) : NULL,
                  2 * index + 2);
}

void liveness_pass_results(Liveness *liveness, uint32_t index)
{
    const IrFunction *function = liveness->pass->function;
    const IrInstruction *instruction = &function->code.items[index];
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        if (!is_plain_register(function, instruction->operands[i]))
            continue;
        uint32_t number = register_number(function, instruction->operands[i]);
        if (!liveness->ends[number])
            liveness->ends[number] = 2 * index + 2;
        close_stretch(liveness, number, 2 * index + 1);
    }
    EACH_LABEL (operand, instruction) {
        const uint64_t *needed = entering_set(liveness, (uint32_t)operand->value);
        for (uint32_t word = 0; word < liveness->words; word++)
            for (uint64_t bits = needed[word] & ~liveness->now[word]; bits; bits &= bits - 1)
                open_stretch(liveness, lowest_register(liveness, word, bits), 2 * index);
    }
}

void liveness_pass_sources(Liveness *liveness, uint32_t index)
{
    const IrFunction *function = liveness->pass->function;
    const IrInstruction *instruction = &function->code.items[index];
    for (uint32_t i = first_source(instruction); i < instruction->operand_count; i++)
        if (is_plain_register(function, instruction->operands[i]))
            open_stretch(liveness, register_number(function, instruction->operands[i]), 2 * index);
}

void liveness_finish(Liveness *liveness)
{
    close_all_but(liveness, NULL, 0);
}
