#include "ir/passes/liveness.h"

enum {
    MOST_ROUNDS = 24,
    MOST_EDGE_WORDS = 1 << 21,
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

/* A register crosses a label if it is read anywhere without a write since the last label or exit. */
static void find_crossing(Liveness *liveness)
{
    const IrFunction *function = liveness->pass->function;
    uint32_t *written_in = HEAP_ARRAY(liveness->heap, uint32_t, register_total(function));
    uint32_t run = 1;
    for (uint32_t i = 0; i < function->code.count; i++) {
        const IrInstruction *instruction = &function->code.items[i];
        run += liveness->rows[i] != 0;
        for (uint32_t j = first_source(instruction); j < instruction->operand_count; j++) {
            IrOperand source = instruction->operands[j];
            if (is_plain_register(function, source) && written_in[register_number(function, source)] != run)
                mark_crossing(liveness, register_number(function, source));
        }
        for (uint32_t j = 0; j < instruction->result_count; j++)
            if (is_plain_register(function, instruction->operands[j]))
                written_in[register_number(function, instruction->operands[j])] = run;
        run += ir_leaves(instruction);
    }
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

static void set_operand_bits(Liveness *liveness, const IrOperand *operands, uint32_t start, uint32_t end,
                             bool live)
{
    const IrFunction *function = liveness->pass->function;
    for (uint32_t i = start; i < end; i++)
        if (ir_is_register(operands[i]))
            set_bit(liveness, register_number(function, operands[i]), live);
}

/* One round of the fixed point, on the sets alone. */
static bool sweep(Liveness *liveness)
{
    const IrCode *code = &liveness->pass->function->code;
    size_t size = liveness->words * sizeof(uint64_t);
    bool changed = false;
    for (uint32_t i = code->count; i-- > 0;) {
        const IrInstruction *instruction = &code->items[i];
        if (ir_leaves(instruction))
            memset(liveness->now, 0, size);
        set_operand_bits(liveness, instruction->operands, 0, instruction->result_count, false);
        EACH_LABEL (operand, instruction)
            for (uint32_t word = 0; word < liveness->words; word++)
                liveness->now[word] |= entering_set(liveness, (uint32_t)operand->value)[word];
        set_operand_bits(liveness, instruction->operands, first_source(instruction),
                         instruction->operand_count, true);
        if (liveness->rows[i] && memcmp(entering_set(liveness, i), liveness->now, size) != 0) {
            memcpy(entering_set(liveness, i), liveness->now, size);
            changed = true;
        }
    }
    memset(liveness->now, 0, size);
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
    uint32_t row_count = 0;
    uint64_t edges = 0;
    bool loops = false;
    for (uint32_t i = 0; i < code->count; i++) {
        edges += ir_leaves(&code->items[i]);
        EACH_LABEL (operand, &code->items[i]) {
            edges++;
            loops |= (uint32_t)operand->value <= i;
            if (!liveness->rows[operand->value])
                liveness->rows[operand->value] = ++row_count;
        }
    }
    find_crossing(liveness);
    liveness->words = liveness->crossing.count / WORD_BITS + 1;
    if (edges * liveness->words > MOST_EDGE_WORDS)
        return false;
    liveness->entering = HEAP_ARRAY(heap, uint64_t, (size_t)row_count * liveness->words);
    liveness->now = HEAP_ARRAY(heap, uint64_t, liveness->words);
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (row_count == 0 || !sweep(liveness) || !loops)
            return true;
    return false;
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
        open_stretch(liveness, number, 2 * index + 1);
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
