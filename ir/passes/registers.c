/* Register reuse.
 *
 * Registers joined by a move become one where their lives do not overlap. One that feeds a call or takes
 * its result, and lives across no call, is put where the callee expects it. The rest share numbers by a
 * linear scan. */
#include "ir/passes/liveness.h"

#include <stdlib.h>

enum {
    MOST_MERGED_STRETCHES = 256
};

typedef struct Stretch {
    uint32_t start, end;
} Stretch;

typedef struct Life {
    VECTOR(Stretch) stretches; /* in falling order */
    uint32_t merged_into;      /* its own number, if it was not */
    uint32_t wanted;           /* 1 + the place in a call's window that would save a move, or 0 */
    uint32_t place;
    bool in_window;
} Life;

typedef struct Allocation {
    Heap *heap;
    IrFunction *function;
    Life *lives;
    uint32_t *calls_before; /* by instruction */
} Allocation;

static void note_stretch(void *context, uint32_t number, uint32_t start, uint32_t end)
{
    Allocation *allocation = context;
    Life *life = &allocation->lives[number];
    if (life->stretches.count && VECTOR_LAST(&life->stretches).start <= end + 1)
        VECTOR_LAST(&life->stretches).start = start;
    else
        VECTOR_PUSH(allocation->heap, &life->stretches, (Stretch){start, end});
}

static bool reads_twice(const IrInstruction *instruction, uint32_t operand)
{
    IrOperand read = instruction->operands[operand];
    for (uint32_t i = first_source(instruction); i < instruction->operand_count; i++)
        if (i != operand && instruction->operands[i].kind == read.kind &&
            instruction->operands[i].value == read.value)
            return true;
    return false;
}

static void find_lives(Liveness *liveness)
{
    const IrCode *code = &liveness->pass->function->code;
    for (uint32_t i = code->count; i-- > 0;) {
        IrInstruction *instruction = &code->items[i];
        liveness_arrive(liveness, i);
        liveness_pass_results(liveness, i);
        for (uint32_t j = instruction->result_count; j < instruction->operand_count; j++)
            if (!is_live(liveness, instruction->operands[j]) && !reads_twice(instruction, j))
                instruction->operands[j].index = IR_LAST_USE;
        liveness_pass_sources(liveness, i);
    }
    liveness_finish(liveness);
}

static uint32_t representative(const Allocation *allocation, IrOperand operand)
{
    Life *lives = allocation->lives;
    uint32_t number = register_number(allocation->function, operand);
    while (lives[number].merged_into != number)
        number = lives[number].merged_into = lives[lives[number].merged_into].merged_into;
    return number;
}

/* Parameters, addressable registers and any others that a call clears keep their numbers. */
static bool is_fixed(const IrFunction *function, uint32_t number)
{
    IrOperand operand = numbered_register(function, number);
    return (uint32_t)operand.value < function->registers[ir_class(operand)].cleared;
}

static void merge_if_apart(Allocation *allocation, uint32_t kept, uint32_t merged)
{
    Life *a = &allocation->lives[kept];
    Life *b = &allocation->lives[merged];
    Stretch both[MOST_MERGED_STRETCHES];
    uint32_t total = a->stretches.count + b->stretches.count;
    if (total > MOST_MERGED_STRETCHES)
        return;
    for (uint32_t i = 0, j = 0; i + j < total;) {
        bool from_a = j == b->stretches.count ||
                      (i < a->stretches.count && a->stretches.items[i].start > b->stretches.items[j].start);
        uint32_t place = i + j;
        both[place] = from_a ? a->stretches.items[i++] : b->stretches.items[j++];
        if (place && both[place].end >= both[place - 1].start)
            return;
    }
    a->stretches.count = b->stretches.count = 0;
    for (uint32_t i = 0; i < total; i++)
        note_stretch(allocation, kept, both[i].start, both[i].end);
    b->merged_into = kept;
}

static void merge_moves(Allocation *allocation)
{
    const IrFunction *function = allocation->function;
    VECTOR_EACH (const IrInstruction, move, &function->code) {
        if (move->operation != IR_MOVE || move->operands[0].kind != move->operands[1].kind ||
            !is_plain_register(function, move->operands[0]) ||
            !is_plain_register(function, move->operands[1]))
            continue;
        uint32_t a = representative(allocation, move->operands[0]);
        uint32_t b = representative(allocation, move->operands[1]);
        uint32_t later = a > b ? a : b;
        if (a != b && !is_fixed(function, later))
            merge_if_apart(allocation, a < b ? a : b, later);
    }
}

static void want_window(Allocation *allocation, const IrOperand *operands, uint32_t count)
{
    uint32_t places[IR_CLASS_COUNT] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = ++places[ir_class(operands[i])];
        if (ir_is_register(operands[i]))
            allocation->lives[representative(allocation, operands[i])].wanted = place;
    }
}

static void note_calls(Allocation *allocation)
{
    const IrCode *code = &allocation->function->code;
    allocation->calls_before = HEAP_ARRAY(allocation->heap, uint32_t, code->count + 1);
    for (uint32_t i = 0; i < code->count; i++) {
        const IrInstruction *call = &code->items[i];
        allocation->calls_before[i + 1] = allocation->calls_before[i] + ir_is_call(call);
        if (ir_is_call(call)) {
            want_window(allocation, call->operands, call->result_count);
            want_window(allocation, call->operands + call->result_count + 1,
                        call->operand_count - call->result_count - 1U);
        }
    }
}

static bool crosses_call(const Allocation *allocation, const Life *life)
{
    VECTOR_EACH (const Stretch, stretch, &life->stretches)
        if (allocation->calls_before[(stretch->end + 1) / 2] >
            allocation->calls_before[(stretch->start + 1) / 2])
            return true;
    return false;
}

/* A life's start or end: its point, then 1 for an end, then its register. */
static uint64_t scan_event(uint32_t point, bool is_end, uint32_t number)
{
    return (uint64_t)point << 32 | (uint64_t)is_end << 31 | number;
}

static int compare_events(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void place_class(Allocation *allocation, IrClass bank, IrRegisters *placed)
{
    const IrFunction *function = allocation->function;
    VECTOR(uint64_t) events = {0};
    for (uint32_t i = 0; i < placed->count; i++) {
        uint32_t number = register_number(function, ir_register(bank, i));
        Life *life = &allocation->lives[number];
        life->place = i;
        if (i >= placed->cleared && life->stretches.count) {
            VECTOR_PUSH(allocation->heap, &events,
                        scan_event(VECTOR_LAST(&life->stretches).start, false, number));
            VECTOR_PUSH(allocation->heap, &events, scan_event(life->stretches.items[0].end, true, number));
        }
    }
    if (events.count)
        qsort(events.items, events.count, sizeof *events.items, compare_events);
    bool taken[IR_MOST_PARAMETERS] = {0};
    uint32_t window_size = 0;
    Indexes vacant = {0};
    placed->window = placed->cleared;
    VECTOR_EACH (uint64_t, event, &events) {
        Life *life = &allocation->lives[*event & INT32_MAX];
        if (*event >> 31 & 1) {
            if (life->in_window)
                taken[life->place] = false;
            else
                VECTOR_PUSH(allocation->heap, &vacant, life->place);
        } else if (life->wanted && !taken[life->wanted - 1] && !crosses_call(allocation, life)) {
            life->in_window = taken[life->place = life->wanted - 1] = true;
            window_size = life->wanted > window_size ? life->wanted : window_size;
        } else {
            life->place = vacant.count ? VECTOR_POP(&vacant) : placed->window++;
        }
    }
    placed->count = placed->window + window_size;
}

static void renumber(Allocation *allocation, const IrRegisters *placed)
{
    VECTOR_EACH (IrInstruction, instruction, &allocation->function->code) {
        IR_EACH_OPERAND (operand, instruction) {
            if (!ir_is_register(*operand))
                continue;
            const Life *life = &allocation->lives[representative(allocation, *operand)];
            operand->value =
                (int32_t)(life->place + (life->in_window ? placed[ir_class(*operand)].window : 0));
        }
        const IrOperand *operands = instruction->operands;
        if (instruction->operation == IR_MOVE && ir_is_register(operands[0]) &&
            operands[0].kind == operands[1].kind && operands[0].value == operands[1].value)
            delete_instruction(instruction);
    }
}

/* Just after "a = b", reading a in place of b may let b end there, so that the two can be one. */
static void read_copies(const Pass *pass)
{
    const IrFunction *function = pass->function;
    bool *targets = find_targets(pass);
    const IrOperand *copy = NULL;
    for (uint32_t i = 0; i < function->code.count; i++) {
        IrInstruction *instruction = &function->code.items[i];
        IrOperand *operands = instruction->operands;
        copy = targets[i] || ir_is_call(instruction) ? NULL : copy;
        for (uint32_t j = instruction->result_count; copy && j < instruction->operand_count; j++)
            operands[j] = ir_same(operands[j], copy[1]) ? copy[0] : operands[j];
        if (copy && instruction->result_count &&
            (ir_same(operands[0], copy[0]) || ir_same(operands[0], copy[1])))
            copy = NULL;
        if (instruction->operation == IR_MOVE && operands[0].kind == IR_RAW && operands[1].kind == IR_RAW &&
            is_plain_register(function, operands[0]) && is_plain_register(function, operands[1]))
            copy = operands;
    }
    free_targets(pass, targets);
}

void pass_allocate_registers(Pass *pass)
{
    IrFunction *function = pass->function;
    read_copies(pass);
    Liveness liveness;
    if (liveness_compute(&liveness, pass)) {
        Allocation allocation = {.heap = liveness.heap, .function = function};
        allocation.lives = HEAP_ARRAY(liveness.heap, Life, register_total(function));
        for (uint32_t i = 0; i < register_total(function); i++)
            allocation.lives[i].merged_into = i;
        liveness.visit = note_stretch;
        liveness.context = &allocation;
        find_lives(&liveness);
        merge_moves(&allocation);
        note_calls(&allocation);
        IrRegisters placed[IR_CLASS_COUNT];
        memcpy(placed, function->registers, sizeof placed);
        for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
            place_class(&allocation, bank, &placed[bank]);
        renumber(&allocation, placed);
        memcpy(function->registers, placed, sizeof placed);
    }
    liveness_free(&liveness);
}
