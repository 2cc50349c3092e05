/* Constant folding, copy propagation, and reuse of a number that has just been worked out or read.
 *
 * What an instruction shows holds wherever every path has come through it, until something that it was made
 * from changes. One walk in the order of the code sees all of that, but for the paths that jump back: at
 * their labels it forgets everything. A register that is written once, with a constant, is known everywhere.
 */
#include "ir/code/arithmetic.h"
#include "ir/passes/passes.h"

enum {
    MEMORY_BUCKETS = 64,
    RECENT_VALUES = 251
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
    uint32_t *first_jump_at; /* by instruction: of the first jump to it, or 1 if any jumps back; else 0 */
    bool *passed;            /* by time: whether every path to here has come through that instruction */
    Indexes path;            /* those times, in order */
    uint32_t memory_at;      /* of the last thing that may have changed any memory */
    uint32_t
        bucket_written_at[MEMORY_BUCKETS];     /* of the last write to a cell, slot or addressable register */
    uint32_t item_written_at;                  /* of the last of those */
    uint32_t some_table_at;                    /* of the last thing that may have changed a table */
    uint32_t branch_at;                        /* of the last conditional jump */
    uint32_t tables_at;                        /* of the last thing that may have changed any table */
    uint32_t table_written_at[MEMORY_BUCKETS]; /* of the last write to a named table */
    uint32_t key_added_at[MEMORY_BUCKETS];     /* of the last of those that may have added a key */
    uint32_t made_at[RECENT_VALUES];           /* of the last instruction that gave a value of this hash */
    bool decided;                              /* some test */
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
    if (!state->passed[known->written_at])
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

/* What was moved to the cell, if both are sure to hold it still; else the cell. */
static IrOperand content_of(const Propagation *state, IrOperand cell)
{
    uint32_t time = state->bucket_written_at[bucket_of(cell)];
    if (!state->passed[time] || state->memory_at >= time)
        return cell;
    const IrInstruction *move = &state->function->code.items[time - 1];
    bool holds = move->operation == IR_MOVE && ir_same(move->operands[0], cell) &&
                 ir_is_raw(move->operands[1]) && unchanged_since(state, move->operands[1], time);
    return holds ? move->operands[1] : cell;
}

static void replace_copies(Propagation *state, IrInstruction *instruction)
{
    for (uint32_t i = instruction->result_count; i < instruction->operand_count; i++) {
        IrOperand *operand = &instruction->operands[i];
        if (operand->kind == IR_CELL && instruction->operation != IR_UNDO_SAVE) {
            *operand = content_of(state, *operand);
            continue;
        }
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
        }
    }
}

static void decide_jump(Propagation *state, IrInstruction *jump, bool taken, IrOperand label)
{
    state->decided = true;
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

static void fold_arithmetic(IrInstruction *instruction)
{
    IrOperand *operands = instruction->operands;
    int32_t sources[4] = {0};
    uint32_t known = 1;
    for (; known < instruction->operand_count && operands[known].kind == IR_INTEGER; known++)
        sources[known - 1] = operands[known].value;
    if (known == instruction->operand_count) {
        become_move(instruction, ir_integer(ir_evaluate(instruction->operation, sources)));
        return;
    }
    if (instruction->operand_count != 3)
        return;
    if (known == 2 && is_commutative(instruction->operation)) {
        operands[1] = operands[2];
        operands[2] = ir_integer(sources[0]);
    }
    if (instruction->operation == IR_SUBTRACT && operands[2].kind == IR_INTEGER) {
        instruction->operation = IR_ADD;
        operands[2].value = wrapping_subtract(0, operands[2].value);
    }
    if (leaves_unchanged(instruction->operation, operands[2]))
        become_move(instruction, operands[1]);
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
    if (definition)
        return definition->operation == IR_MOVE && ir_is_raw(definition->operands[1]) ? 1 : -1;
    uint32_t time = is_plain_register(state->function, operand) ? register_of(state, operand)->written_at : 0;
    IrOperation maker = state->passed[time] ? state->function->code.items[time - 1].operation : IR_NOTHING;
    return maker == IR_JOIN || maker == IR_TABLE_GET_TEXT ? 2 : -1;
}

/* A jump to a test whose outcome is known here goes where the test would. */
static void fold_jump(Propagation *state, IrInstruction *jump)
{
    const IrInstruction *code = state->function->code.items;
    const IrInstruction *test = &code[jump->operands[0].value];
    if (test <= jump || !ir_is(test->operation, IR_IS_INTEGER_TEST) || test->operands[1].kind != IR_INTEGER)
        return;
    const IrInstruction *definition = definition_of(state, test->operands[0]);
    if (!definition || definition->operation != IR_MOVE || definition->operands[1].kind != IR_INTEGER)
        return;
    bool taken = ir_jump_taken(test->operation, definition->operands[1].value, test->operands[1].value);
    uint32_t target = taken ? (uint32_t)test->operands[2].value : (uint32_t)(test + 1 - code);
    uint32_t weight = (uint32_t)jump->jump_weight + test->weight + (taken ? test->jump_weight : 0);
    uint32_t time = (uint32_t)(jump - code) + 1;
    if (target < time || weight > UINT8_MAX)
        return;
    jump->operands[0] = label_at(target);
    jump->jump_weight = (uint8_t)weight;
    if (!state->first_jump_at[target] || state->first_jump_at[target] > time)
        state->first_jump_at[target] = time;
    state->decided = true;
}

/* An item of the store's range that a constant names is a plain cell or slot. */
static void fold_range(const Propagation *state, IrInstruction *access)
{
    bool loads = access->operation == IR_LOAD;
    const IrOperand *range = access->operands + loads;
    if (range[0].kind != IR_STORE_RANGE || range[1].kind != IR_INTEGER || state->pass->module->instanced)
        return;
    const IrVariable *variable = &state->pass->module->variables.items[range[0].index];
    uint32_t item = (uint32_t)range[1].value - (uint32_t)range[2].value;
    IrOperand place = {variable->kind == IR_VARIABLE_CELLS ? IR_CELL : IR_SLOT, range[0].index,
                       (int32_t)item};
    if (item >= variable->count)
        return;
    if (!loads)
        access->operands[0] = place;
    become_move(access, loads ? place : range[3]);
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
        fold_arithmetic(instruction);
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
    } else if (operation == IR_JUMP) {
        fold_jump(state, instruction);
    } else if (ir_is(operation, IR_IS_RANGE)) {
        fold_range(state, instruction);
    } else if (operation == IR_JOIN && instruction->operand_count == 2 && operands[1].kind == IR_TEXT) {
        become_move(instruction, operands[1]);
    } else if (operation == IR_TEXT_LENGTH && operands[1].kind == IR_TEXT) {
        become_move(instruction,
                    ir_integer((int32_t)state->pass->module->texts.items[operands[1].index].length));
    }
}

/* A value that an instruction leaves in `holder`, as the operation that would give it again. */
typedef struct Made {
    IrOperation operation;
    IrOperand holder, left, right;
    IrOperand parts[2]; /* of a joined key */
} Made;

static bool is_key(IrOperation operation)
{
    return operation == IR_KEY_FIND || operation == IR_JOINED_KEY_FIND;
}

static bool adds_key(IrOperation operation)
{
    return operation == IR_KEY_ADD || operation == IR_JOINED_KEY_ADD;
}

/* Adding a key finds it. A long one that is not joined costs fuel each time. */
static bool finds_key(const Pass *pass, const IrInstruction *instruction, Made *made)
{
    const IrOperand *operands = instruction->operands;
    bool joined = instruction->operation == IR_JOINED_KEY_FIND || instruction->operation == IR_JOINED_KEY_ADD;
    *made =
        (Made){.operation = joined ? IR_JOINED_KEY_FIND : IR_KEY_FIND, operands[0], operands[1], operands[2]};
    if (operands[2].kind != IR_TEXT || pass->module->texts.items[operands[2].index].length > LONGEST_KEY ||
        instruction->operand_count > 3 + COUNT_OF(made->parts))
        return false;
    for (uint32_t i = 3; i < instruction->operand_count; i++)
        made->parts[i - 3] = operands[i];
    return true;
}

static bool makes_value(const Pass *pass, const IrInstruction *instruction, Made *made)
{
    IrOperation operation = instruction->operation;
    const IrOperand *operands = instruction->operands;
    if (is_key(operation) || adds_key(operation))
        return finds_key(pass, instruction, made);
    bool sets_item = operation == IR_TABLE_SET && operands[1].kind == IR_INTEGER && operands[1].value >= 0;
    if (operation == IR_TABLE_GET_TEXT || (sets_item && operands[2].kind == IR_REFERENCE)) {
        *made = sets_item ? (Made){.operation = IR_TABLE_GET_TEXT, operands[2], operands[0], operands[1]}
                          : (Made){.operation = operation, operands[0], operands[1], operands[2]};
        /* A register that held on to a text would keep it from being added to in place. */
        return made->holder.kind == IR_REFERENCE && made->left.kind == IR_TABLE &&
               !pass->module->variables.items[made->left.index].appended;
    }
    if (sets_item)
        *made = (Made){.operation = IR_TABLE_GET, operands[2], operands[0], operands[1]};
    else if (operation == IR_TABLE_STORE)
        *made = (Made){.operation = IR_TABLE_LOAD, operands[2], operands[0], operands[1]};
    else if (operation == IR_STORE && operands[0].kind == IR_STORE_RANGE)
        *made = (Made){.operation = IR_LOAD,
                       operands[3],
                       ir_item(operands[0], (uint32_t)operands[2].value),
                       operands[1]};
    else if (operation == IR_LOAD && operands[1].kind == IR_STORE_RANGE)
        *made = (Made){.operation = IR_LOAD,
                       operands[0],
                       ir_item(operands[1], (uint32_t)operands[3].value),
                       operands[2]};
    else if (operation == IR_TEXT_LENGTH || operation == IR_TABLE_LENGTH)
        *made = (Made){.operation = operation, operands[0], operands[1], ir_integer(0)};
    else if (operation == IR_TABLE_GET || operation == IR_TABLE_LOAD || operation == IR_TABLE_FIND ||
             ir_is(operation, IR_IS_INTEGER))
        *made = (Made){.operation = operation, operands[0], operands[1], operands[2]};
    else
        return false;
    return ir_is_raw(made->holder);
}

/* The value that the instruction at `time` made, if its holder has it still and it would come out the same.
 */
static bool still_holds(const Propagation *state, uint32_t time, Made *made)
{
    if (!state->passed[time])
        return false;
    const IrInstruction *maker = &state->function->code.items[time - 1];
    if (!makes_value(state->pass, maker, made) ||
        !unchanged_since(state, made->holder, time + (maker->operation != IR_STORE)) ||
        !unchanged_since(state, made->right, time))
        return false;
    if (made->operation == IR_LOAD)
        return state->memory_at <= time && state->item_written_at < time;
    if (!unchanged_since(state, made->left, time))
        return false;
    if (!ir_is(made->operation, IR_IS_TABLE))
        return true;
    for (size_t i = 0; i < COUNT_OF(made->parts) && made->parts[i].kind != IR_ABSENT; i++)
        if (!unchanged_since(state, made->parts[i], time))
            return false;
    if (made->left.kind != IR_TABLE)
        return state->some_table_at <= time;
    /* A key that is there keeps its item when others are added. */
    if (adds_key(maker->operation))
        return state->tables_at < time;
    const uint32_t *changed_at = is_key(made->operation) ? state->key_added_at : state->table_written_at;
    return state->tables_at < time && changed_at[bucket_of(made->left)] <= time;
}

static void reuse_value(Propagation *state, IrInstruction *instruction, uint32_t time)
{
    Made made;
    Made earlier;
    if (!makes_value(state->pass, instruction, &made))
        return;
    /* Only a string is read back as it was written. */
    if (made.operation == IR_TABLE_GET_TEXT && !instruction->result_count &&
        known_kind(state, made.holder) != 2)
        return;
    uint32_t hash = made.operation + bucket_of(made.left) * 5 + bucket_of(made.right) * 19 +
                    bucket_of(made.parts[0]) * 7 + bucket_of(made.parts[1]) * 11;
    uint32_t *made_at = &state->made_at[hash % RECENT_VALUES];
    if (instruction->result_count && still_holds(state, *made_at, &earlier) &&
        (!adds_key(instruction->operation) ||
         adds_key(state->function->code.items[*made_at - 1].operation)) &&
        earlier.operation == made.operation && ir_same(earlier.left, made.left) &&
        ir_same(earlier.right, made.right) && ir_same(earlier.parts[0], made.parts[0]) &&
        ir_same(earlier.parts[1], made.parts[1]))
        become_move(instruction, earlier.holder);
    else
        *made_at = time;
}

static void note_table_writes(Propagation *state, const IrInstruction *instruction, uint32_t time)
{
    IrOperation operation = instruction->operation;
    if (!(effects_of(instruction) & IR_WRITES_TABLES) && !may_stop_after(instruction))
        return;
    state->some_table_at = time;
    bool has_table = ir_is(operation, IR_IS_TABLE) && !may_stop_after(instruction);
    if (!has_table || instruction->operands[instruction->result_count].kind != IR_TABLE) {
        state->tables_at = time;
        return;
    }
    uint32_t bucket = bucket_of(instruction->operands[instruction->result_count]);
    state->table_written_at[bucket] = time;
    if (adds_key(operation))
        state->key_added_at[bucket] = time;
}

static void note_writes(Propagation *state, const IrInstruction *instruction, uint32_t time)
{
    if (effects_of(instruction) & IR_WRITES_ITEMS || may_stop_after(instruction))
        state->memory_at = time;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        IrOperand result = instruction->operands[i];
        if (is_plain_register(state->function, result))
            register_of(state, result)->written_at = time;
        else
            state->bucket_written_at[bucket_of(result)] = state->item_written_at = time;
    }
}

static void survey(Propagation *state)
{
    /* Entering writes the parameters and the cleared registers. */
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        for (uint32_t i = 0; i < state->function->registers[bank].cleared; i++)
            register_of(state, ir_register(bank, i))->write_count = 1;
    for (uint32_t time = state->function->code.count; time; time--) {
        const IrInstruction *instruction = &state->function->code.items[time - 1];
        EACH_LABEL (label, instruction) {
            uint32_t *first = &state->first_jump_at[label->value];
            *first = *first == 1 || (uint32_t)label->value < time ? 1 : time;
        }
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
    uint32_t count = function->code.count;
    state.first_jump_at = HEAP_ARRAY(pass->scratch, uint32_t, count);
    state.passed = HEAP_ARRAY(pass->scratch, bool, count + 1);
    VECTOR_RESERVE(pass->scratch, &state.path, count);
    survey(&state);
    for (uint32_t i = 0; i < function->code.count; i++) {
        IrInstruction *instruction = &function->code.items[i];
        while (state.first_jump_at[i] && state.path.count &&
               VECTOR_LAST(&state.path) >= state.first_jump_at[i])
            state.passed[VECTOR_POP(&state.path)] = false;
        replace_copies(&state, instruction);
        fold(&state, instruction);
        reuse_value(&state, instruction, i + 1);
        note_table_writes(&state, instruction, i + 1);
        note_writes(&state, instruction, i + 1);
        if (is_conditional_jump(instruction))
            state.branch_at = i + 1;
        state.passed[state.path.items[state.path.count++] = i + 1] = true;
    }
    VECTOR_FREE(pass->scratch, &state.path);
    heap_free(pass->scratch, state.passed, count + 1);
    heap_free(pass->scratch, state.first_jump_at, count * sizeof *state.first_jump_at);
    heap_free(pass->scratch, state.registers, (register_total(function) + 1) * sizeof(Register));
    return state.decided;
}
