/* Constant folding, copy propagation, and reuse of a number that has just been worked out or read.
 *
 * What is known of a register holds from its write to the next label, or until something that it was
 * made from changes. A register that is written once, with a constant, is known everywhere. */
#include "ir/code/arithmetic.h"
#include "ir/passes/passes.h"

enum {
    MEMORY_BUCKETS = 64,
    RECENT_VALUES = 64
};

/* Times are instruction indexes + 1. */
typedef struct Register {
    uint32_t written_at;
    uint32_t write_count;
    const IrInstruction *only_write;
} Register;

typedef struct Propagation {
    Pass *pass;
    IrFunction *function;
    Register *registers;
    uint32_t label_at;  /* the time of the last label */
    uint32_t memory_at; /* of the last thing that may have changed any memory */
    uint32_t
        bucket_written_at[MEMORY_BUCKETS];     /* of the last write to a cell, slot or addressable register */
    uint32_t branch_at;                        /* of the last conditional jump */
    uint32_t tables_at;                        /* of the last thing that may have changed any table */
    uint32_t table_written_at[MEMORY_BUCKETS]; /* of the last write to a named table */
    uint32_t made_at[RECENT_VALUES];           /* of the last instruction that gave a value of this hash */
    bool changed;
} Propagation;

static uint32_t bucket_of(IrOperand operand)
{
    return ((uint32_t)operand.index * 37 + (uint32_t)operand.value) % MEMORY_BUCKETS;
}

static Register *register_of(const Propagation *state, IrOperand operand)
{
    return &state->registers[register_number(state->function, operand)];
}

static bool unchanged_since(const Propagation *state, IrOperand operand, uint32_t time)
{
    if (is_constant(operand))
        return true;
    if (is_plain_register(state->function, operand))
        return register_of(state, operand)->written_at < time;
    return state->memory_at < time && state->bucket_written_at[bucket_of(operand)] < time;
}

/* The pure instruction that would compute the register's value here too, or NULL. */
static const IrInstruction *definition_of(const Propagation *state, IrOperand operand)
{
    if (!is_plain_register(state->function, operand))
        return NULL;
    const Register *known = register_of(state, operand);
    if (known->write_count == 1 && known->only_write && known->only_write->operation == IR_MOVE &&
        is_constant(known->only_write->operands[1]))
        return known->only_write;
    if (known->written_at == 0 || known->written_at < state->label_at)
        return NULL;
    const IrInstruction *definition = &state->function->code.items[known->written_at - 1];
    if (definition->operation == IR_NOTHING ||
        !ir_is(definition->operation, IR_IS_MOVE | IR_IS_INTEGER | IR_IS_COMPARISON))
        return NULL;
    for (uint32_t i = 1; i < definition->operand_count; i++)
        if (!unchanged_since(state, definition->operands[i], known->written_at))
            return NULL;
    return definition;
}

/* Whether a raw operand means the same as its boxed copy there. */
static bool takes_either_class(const IrInstruction *instruction, uint32_t operand)
{
    return ir_operand_letter(instruction, operand) == 'a' && !ir_is_call(instruction) &&
           instruction->operation != IR_RETURN && instruction->operation != IR_SWITCH;
}

static void replace_copies(Propagation *state, IrInstruction *instruction)
{
    for (uint32_t i = instruction->result_count; i < instruction->operand_count; i++) {
        IrOperand *operand = &instruction->operands[i];
        const IrInstruction *definition = definition_of(state, *operand);
        if (!definition || definition->operation != IR_MOVE)
            continue;
        IrOperand source = definition->operands[1];
        /* Past a branch a variable is likely live anyway, and keeping its source alive too would prevent
         * their merging. */
        const Register *known = register_of(state, *operand);
        if (source.kind == operand->kind && known->write_count > 1 && known->written_at < state->branch_at)
            continue;
        if (ir_class(source) == ir_class(*operand) ||
            (ir_is_raw(source) && takes_either_class(instruction, i))) {
            *operand = source;
            state->changed = true;
        }
    }
}

static void become_move(Propagation *state, IrInstruction *instruction, IrOperand source)
{
    instruction->operation = IR_MOVE;
    instruction->operands[1] = source;
    instruction->operand_count = 2;
    state->changed = true;
}

static void decide_jump(Propagation *state, IrInstruction *jump, bool taken, IrOperand label)
{
    state->changed = true;
    if (!taken) {
        delete_instruction(jump);
        return;
    }
    jump->operation = IR_JUMP;
    jump->operands[0] = label;
    jump->operand_count = 1;
}

static bool is_integer(IrOperand operand, int32_t value)
{
    return operand.kind == IR_INTEGER && operand.value == value;
}

static bool leaves_unchanged(IrOperation operation, IrOperand right)
{
    if (operation == IR_MULTIPLY || operation == IR_DIVIDE)
        return is_integer(right, 1);
    if (operation == IR_AND)
        return is_integer(right, -1);
    return is_integer(right, 0) && ir_is(operation, IR_IS_INTEGER) && operation != IR_REMAINDER &&
           operation != IR_MINIMUM && operation != IR_MAXIMUM;
}

static bool is_commutative(IrOperation operation)
{
    return operation == IR_ADD || operation == IR_MULTIPLY || operation == IR_AND || operation == IR_OR ||
           operation == IR_XOR;
}

static void fold_arithmetic(Propagation *state, IrInstruction *instruction)
{
    IrOperand *operands = instruction->operands;
    int32_t sources[4] = {0};
    uint32_t known = 1;
    for (; known < instruction->operand_count && operands[known].kind == IR_INTEGER; known++)
        sources[known - 1] = operands[known].value;
    if (known == instruction->operand_count) {
        become_move(state, instruction, ir_integer(ir_evaluate(instruction->operation, sources)));
        return;
    }
    if (instruction->operand_count != 3)
        return;
    if (known == 2 && is_commutative(instruction->operation)) {
        operands[1] = operands[2];
        operands[2] = ir_integer(sources[0]);
    }
    if (leaves_unchanged(instruction->operation, operands[2]))
        become_move(state, instruction, operands[1]);
}

static void fold_test(Propagation *state, IrInstruction *jump)
{
    IrOperand *operands = jump->operands;
    const IrInstruction *comparison = definition_of(state, operands[0]);
    if (comparison && ir_is(comparison->operation, IR_IS_COMPARISON) &&
        (jump->operation == IR_JUMP_EQUAL || jump->operation == IR_JUMP_NOT_EQUAL) &&
        is_integer(operands[1], 0)) {
        IrOperation test = ir_jump_for(comparison->operation);
        jump->operation = (uint8_t)(jump->operation == IR_JUMP_EQUAL ? ir_opposite_jump(test) : test);
        operands[0] = comparison->operands[1];
        operands[1] = comparison->operands[2];
        state->changed = true;
    }
    if (operands[0].kind == IR_INTEGER && operands[1].kind == IR_INTEGER)
        decide_jump(state, jump, ir_jump_taken(jump->operation, operands[0].value, operands[1].value),
                    operands[2]);
}

/* The kind that IR_JUMP_KIND would find, or -1. */
static int known_kind(const Propagation *state, IrOperand operand)
{
    if (operand.kind == IR_NO_VALUE || operand.kind == IR_TEXT)
        return operand.kind == IR_TEXT ? 2 : 0;
    const IrInstruction *definition = definition_of(state, operand);
    return definition && definition->operation == IR_MOVE && ir_is_raw(definition->operands[1]) ? 1 : -1;
}

static void fold_switch(Propagation *state, IrInstruction *instruction)
{
    const IrOperand *operands = instruction->operands;
    if (operands[0].kind != IR_INTEGER && operands[0].kind != IR_TEXT)
        return;
    uint32_t key = 2;
    while (key < instruction->operand_count && !ir_same(operands[key], operands[0]))
        key += 2;
    decide_jump(state, instruction, true, operands[key < instruction->operand_count ? key + 1 : 1]);
}

static void fold(Propagation *state, IrInstruction *instruction)
{
    IrOperation operation = instruction->operation;
    const IrOperand *operands = instruction->operands;
    if (ir_is(operation, IR_IS_ARITHMETIC)) {
        fold_arithmetic(state, instruction);
    } else if (ir_is(operation, IR_IS_INTEGER_TEST)) {
        fold_test(state, instruction);
    } else if (operation == IR_JUMP_SAME_TEXT || operation == IR_JUMP_OTHER_TEXT) {
        if (operands[0].kind == IR_TEXT && operands[1].kind == IR_TEXT)
            decide_jump(state, instruction,
                        ir_same(operands[0], operands[1]) == (operation == IR_JUMP_SAME_TEXT), operands[2]);
    } else if (operation == IR_JUMP_KIND || operation == IR_JUMP_OTHER_KIND) {
        int kind = known_kind(state, operands[0]);
        if (kind >= 0)
            decide_jump(state, instruction, (kind == operands[1].value) == (operation == IR_JUMP_KIND),
                        operands[2]);
    } else if (operation == IR_SWITCH) {
        fold_switch(state, instruction);
    } else if (operation == IR_JOIN && instruction->operand_count == 2 && operands[1].kind == IR_TEXT) {
        become_move(state, instruction, operands[1]);
    }
}

/* A raw value that an instruction leaves in `holder`, as the operation that would give it again. */
typedef struct Made {
    IrOperation operation;
    IrOperand holder, left, right;
} Made;

static bool makes_value(const IrInstruction *instruction, Made *made)
{
    IrOperation operation = instruction->operation;
    const IrOperand *operands = instruction->operands;
    if (operation == IR_TABLE_SET && operands[1].kind == IR_INTEGER && operands[1].value >= 0)
        *made = (Made){IR_TABLE_GET, operands[2], operands[0], operands[1]};
    else if (operation == IR_TABLE_GET || ir_is(operation, IR_IS_INTEGER))
        *made = (Made){operation, operands[0], operands[1], operands[2]};
    else
        return false;
    return ir_is_raw(made->holder) && (made->operation != IR_TABLE_GET || made->left.kind == IR_TABLE);
}

/* The value that the instruction at `time` made, if its holder has it still and it would come out the same.
 */
static bool still_holds(const Propagation *state, uint32_t time, Made *made)
{
    if (time == 0 || time < state->label_at)
        return false;
    const IrInstruction *maker = &state->function->code.items[time - 1];
    if (!makes_value(maker, made) || !unchanged_since(state, made->holder, time + 1) ||
        !unchanged_since(state, made->left, time) || !unchanged_since(state, made->right, time))
        return false;
    return made->operation != IR_TABLE_GET ||
           (state->tables_at < time && state->table_written_at[bucket_of(made->left)] <= time);
}

static void reuse_value(Propagation *state, IrInstruction *instruction, uint32_t time)
{
    Made made;
    Made earlier;
    if (!makes_value(instruction, &made))
        return;
    uint32_t hash = made.operation + bucket_of(made.left) * 5 + bucket_of(made.right) * 19;
    uint32_t *made_at = &state->made_at[hash % RECENT_VALUES];
    if (instruction->result_count && still_holds(state, *made_at, &earlier) &&
        earlier.operation == made.operation && ir_same(earlier.left, made.left) &&
        ir_same(earlier.right, made.right))
        become_move(state, instruction, earlier.holder);
    else
        *made_at = time;
}

static void note_table_writes(Propagation *state, const IrInstruction *instruction, uint32_t time)
{
    IrOperation operation = instruction->operation;
    if (!(ir_operations[operation].effects & IR_WRITES_TABLES))
        return;
    bool has_table = ir_is(operation, IR_IS_TABLE);
    if (has_table && instruction->operands[instruction->result_count].kind == IR_TABLE)
        state->table_written_at[bucket_of(instruction->operands[instruction->result_count])] = time;
    else
        state->tables_at = time;
}

static void note_writes(Propagation *state, const IrInstruction *instruction, uint32_t time)
{
    if (ir_operations[instruction->operation].effects & IR_WRITES_ITEMS)
        state->memory_at = time;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        IrOperand result = instruction->operands[i];
        if (is_plain_register(state->function, result))
            register_of(state, result)->written_at = time;
        else
            state->bucket_written_at[bucket_of(result)] = time;
    }
}

static void count_writes(Propagation *state)
{
    /* Entering writes the parameters and the cleared registers. */
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        for (uint32_t i = 0; i < state->function->registers[bank].cleared; i++)
            register_of(state, ir_register(bank, i))->write_count = 1;
    VECTOR_EACH (const IrInstruction, instruction, &state->function->code) {
        for (uint32_t i = 0; i < instruction->result_count; i++) {
            if (ir_is_register(instruction->operands[i])) {
                Register *known = register_of(state, instruction->operands[i]);
                known->write_count++;
                known->only_write = instruction;
            }
        }
    }
}

bool pass_propagate(Pass *pass)
{
    IrFunction *function = pass->function;
    Propagation state = {.pass = pass, .function = function};
    state.registers = HEAP_ARRAY(pass->scratch, Register, register_total(function) + 1);
    count_writes(&state);
    bool *targets = find_targets(pass);
    for (uint32_t i = 0; i < function->code.count; i++) {
        IrInstruction *instruction = &function->code.items[i];
        if (targets[i])
            state.label_at = i + 1;
        replace_copies(&state, instruction);
        fold(&state, instruction);
        reuse_value(&state, instruction, i + 1);
        note_table_writes(&state, instruction, i + 1);
        note_writes(&state, instruction, i + 1);
        if (is_conditional_jump(instruction))
            state.branch_at = i + 1;
    }
    free_targets(pass, targets);
    heap_free(pass->scratch, state.registers, (register_total(function) + 1) * sizeof(Register));
    return state.changed;
}
