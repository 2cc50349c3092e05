/* Arithmetic, values of the game, and commands. A command's built-in has the command's spelling. */
#include "frontend/cob/lower/lowering.h"

static const char *const reader_builtins[COB_READER_COUNT] = {
#define X(upper, lower) "get." #lower,
    COB_READERS(X)
#undef X
};

static const IrOperation plain_operations[COB_OPCODE_COUNT] = {
    [COB_ADD] = IR_ADD,           [COB_SUBTRACT] = IR_SUBTRACT,
    [COB_MULTIPLY] = IR_MULTIPLY, [COB_BIT_AND] = IR_AND,
    [COB_BIT_OR] = IR_OR,         [COB_BIT_XOR] = IR_XOR,
    [COB_LESS] = IR_LESS,         [COB_LESS_EQUAL] = IR_LESS_EQUAL,
    [COB_GREATER] = IR_GREATER,   [COB_GREATER_EQUAL] = IR_GREATER_EQUAL,
    [COB_EQUAL] = IR_EQUAL,       [COB_NOT_EQUAL] = IR_NOT_EQUAL,
};

static void pop_into(CobLowering *lowering, IrOperand *operands, uint32_t count)
{
    while (count)
        operands[--count] = cob_pop(lowering);
}

static IrOperand pop_truth(CobLowering *lowering)
{
    bool is_truth = lowering->stack.count && VECTOR_LAST(&lowering->stack).is_truth;
    IrOperand value = cob_pop(lowering);
    return is_truth ? value : ir_binary(&lowering->builder, IR_NOT_EQUAL, value, ir_integer(0));
}

/* One test on the usual path finds both divisors that need care: 0, and -1 under the lowest integer. */
static IrOperand lower_division(CobLowering *lowering, IrOperation operation, IrOperand left, IrOperand right)
{
    IrBuilder *builder = &lowering->builder;
    if (right.kind == IR_INTEGER && right.value != 0 && right.value != -1)
        return ir_binary(builder, operation, left, right);
    IrOperand result = ir_new_raw(builder);
    IrOperand unusual = ir_new_label(builder), zero = ir_new_label(builder);
    IrOperand divide = ir_new_label(builder), done = ir_new_label(builder);
    IR_EMIT(builder, IR_JUMP_LESS_EQUAL, right, ir_integer(0), unusual);
    ir_bind(builder, divide);
    IR_EMIT(builder, operation, result, left, right);
    ir_bind(builder, done);

    builder->cold = true;
    ir_bind(builder, unusual);
    IR_EMIT(builder, IR_JUMP_EQUAL, right, ir_integer(0), zero);
    IR_EMIT(builder, IR_JUMP_NOT_EQUAL, right, ir_integer(-1), divide);
    IR_EMIT(builder, IR_JUMP_NOT_EQUAL, left, ir_integer(INT32_MIN), divide);
    ir_bind(builder, zero);
    cob_call_builtin(lowering, "bad-division", &result,
                     IR_OPERANDS(right, ir_integer(operation == IR_REMAINDER)));
    IR_EMIT(builder, IR_JUMP, done);
    builder->cold = false;
    return result;
}

static bool is_usual_index(int32_t index, const CobExtension **extension)
{
    for (*extension = cob_extensions; *extension < cob_extensions + COB_EXTENSION_COUNT; ++*extension)
        if ((*extension)->usual_index == index)
            return true;
    return false;
}

/* For a constant index that reads as 0 or cannot be set. */
static void explain_index(CobLowering *lowering, int32_t index, CobSpot spot, bool reads)
{
    CobFile *file = lowering->file;
    bool added;
    int32_t key[] = {index, reads};
    map_add(lowering->heap, &lowering->warned_indices, MAP_KEY(key), &added);
    const CobValue *value = file->engine == COB_TA && index > COB_LAST_BASE_INDEX ? cob_value(index) : NULL;
    const CobExtension *extension;
    bool usual = reads && is_usual_index(index, &extension) && !cob_value(file->engine == COB_TA ? 0 : index);
    if (!added)
        return;
    if (usual)
        cob_report(
            file, SEVERITY_WARNING, "cob-unmounted", spot,
            "get %d gives 0: it is usually the extension %s, which %s%s", index, extension->id,
            file->profile.present ? "the profile does not mount there" : "needs an oamod.yaml that mounts it",
            value ? slice_format(lowering->heap, "; for Spring's %s, use --engine spring", value->name).bytes
                  : "");
    else if (value)
        cob_report(file, SEVERITY_WARNING, "cob-spring-value", spot,
                   "%d is Spring's %s, and under TA %s; for a Spring game, use --engine spring", index,
                   value->name, reads ? "it reads as 0" : "setting it does nothing");
    else if (reads && index == COB_UNMOUNTED)
        cob_report(file, SEVERITY_WARNING, "cob-unmounted", spot,
                   "this gives 0: it reads an extension that the profile does not mount");
    else if (reads && !cob_value(index))
        cob_report(file, SEVERITY_WARNING, "cob-unmounted", spot,
                   "get %d gives 0: the engine has no such value, and no extension is mounted there", index);
}

static IrOperand lower_get(CobLowering *lowering, const CobInstruction *instruction)
{
    const CobFile *file = lowering->file;
    IrOperand arguments[5], result = ir_new_raw(&lowering->builder);
    uint32_t count = cob_pops(instruction);
    pop_into(lowering, arguments, count);
    while (count > 1 && ir_same(arguments[count - 1], ir_integer(0)))
        count--;
    const char *name = "get";
    if (arguments[0].kind == IR_INTEGER) {
        CobReader reader = cob_reader_for(&file->profile, file->engine == COB_SPRING, arguments[0].value);
        name = reader_builtins[reader];
        if (reader == COB_READ_ZERO)
            explain_index(lowering, arguments[0].value, instruction->spot, true);
    }
    /* A host that answers may call scripts. */
    cob_hold_stack(lowering, NULL);
    cob_call_builtin(lowering, name, &result, arguments, count);
    return result;
}

static IrOperand lower_question(CobLowering *lowering, const CobInstruction *instruction)
{
    IrOperand arguments[2], result = ir_new_raw(&lowering->builder);
    pop_into(lowering, arguments, cob_pops(instruction));
    cob_hold_stack(lowering, NULL);
    cob_call_builtin(lowering, cob_opcodes[instruction->opcode].spelling, &result, arguments,
                     cob_pops(instruction));
    return result;
}

static IrOperand lower_logic(CobLowering *lowering, CobOpcode opcode)
{
    IrBuilder *builder = &lowering->builder;
    if (opcode == COB_NOT)
        return ir_binary(builder, IR_EQUAL, cob_pop(lowering), ir_integer(0));
    IrOperand right = pop_truth(lowering), left = pop_truth(lowering);
    if (opcode == COB_AND)
        return ir_binary(builder, IR_AND, left, right);
    return ir_binary(builder, opcode == COB_OR ? IR_OR : IR_XOR, left, right);
}

void cob_lower_operator(CobLowering *lowering, const CobInstruction *instruction)
{
    IrBuilder *builder = &lowering->builder;
    CobOpcode opcode = instruction->opcode;
    if (lowering->file->engine == COB_TA && (opcode == COB_MODULO || opcode == COB_XOR))
        opcode = opcode == COB_MODULO ? COB_DIVIDE : COB_BIT_XOR;
    IrOperand result;
    if (plain_operations[opcode] || opcode == COB_DIVIDE || opcode == COB_MODULO) {
        IrOperand right = cob_pop(lowering), left = cob_pop(lowering);
        result = plain_operations[opcode]
                     ? ir_binary(builder, plain_operations[opcode], left, right)
                     : lower_division(lowering, opcode == COB_DIVIDE ? IR_DIVIDE : IR_REMAINDER, left, right);
    } else if (opcode == COB_BIT_NOT) {
        result = ir_binary(builder, IR_XOR, cob_pop(lowering), ir_integer(-1));
    } else if (opcode >= COB_AND && opcode <= COB_NOT) {
        result = lower_logic(lowering, opcode);
    } else if (opcode == COB_GET || opcode == COB_GET_VALUE) {
        result = lower_get(lowering, instruction);
    } else {
        result = lower_question(lowering, instruction);
    }
    cob_push(lowering, result, opcode >= COB_LESS && opcode <= COB_NOT);
}

/* Spring's call-script is a plain call, in the caller's thread. So is a call of a linked routine. */
static void lower_direct_call(CobLowering *lowering, const CobPlan *callee, IrOperand *arguments,
                              uint32_t count)
{
    const IrRegisters *registers = &ir_function(lowering->module, callee->callee)->registers[IR_CLASS_RAW];
    for (; count < registers->parameters; count++)
        arguments[count] = ir_integer(0);
    IrOperand unused = ir_new_raw(&lowering->builder);
    ir_call(&lowering->builder, callee->callee, &unused, registers->results, arguments,
            registers->parameters);
}

/* The arguments start at `operands[1]`. */
static void lower_launch(CobLowering *lowering, const CobInstruction *instruction, IrOperand *operands)
{
    const CobFile *file = lowering->file;
    const CobScript *script = &file->scripts.items[instruction->first];
    const CobPlan *callee = &lowering->plans[instruction->first];
    uint32_t count = cob_pops(instruction);
    bool spring = file->engine == COB_SPRING, calls = instruction->opcode == COB_CALL;
    operands[0] = ir_integer(instruction->first);
    if (calls && cob_calls_lua(file, (uint32_t)instruction->first) && !callee->foreign) {
        operands[0] = ir_text(lowering->module, slice_after(script->name, strlen("lua_")));
        cob_call_builtin(lowering, "lua", NULL, operands,
                         1 + (count < COB_LUA_VALUES ? count : COB_LUA_VALUES));
        return;
    }
    if (spring && script->start == script->end && !callee->foreign)
        return;
    if (calls && (spring || callee->foreign)) {
        lower_direct_call(lowering, callee, operands + 1, count);
        return;
    }
    /* Spring moves a new thread's arguments over one by one, from the top. */
    for (uint32_t low = 1, high = count; spring && low < high; low++, high--) {
        IrOperand first = operands[low];
        operands[low] = operands[high];
        operands[high] = first;
    }
    cob_call_builtin(lowering, cob_opcodes[instruction->opcode].spelling, NULL, operands, 1 + count);
}

static IrOperand channel_for(CobLowering *lowering, uint32_t coordinate)
{
    if (!lowering->channel_at[coordinate]) {
        VECTOR_PUSH(lowering->heap, &lowering->channels, coordinate);
        lowering->channel_at[coordinate] = (uint16_t)lowering->channels.count;
    }
    return ir_integer(lowering->channel_at[coordinate] - 1);
}

/* A built-in gets the piece or its channel first, and then the values as the source orders them. */
static uint32_t arrange_operands(CobLowering *lowering, const CobInstruction *instruction,
                                 IrOperand *operands)
{
    CobOpcode opcode = instruction->opcode;
    uint32_t count = cob_pops(instruction);
    operands[0] = ir_integer(instruction->first);
    if (opcode == COB_PLAY_SOUND)
        operands[0] =
            ir_text(lowering->module,
                    cob_show_name(lowering->file, lowering->file->sounds.items[instruction->first]));
    if (cob_opcodes[opcode].operands != COB_PIECE_AXIS)
        return opcode == COB_ATTACH ? 2 : count;
    bool moves = opcode == COB_MOVE || opcode == COB_MOVE_NOW || opcode == COB_WAIT_MOVE;
    operands[0] = channel_for(lowering, (uint32_t)(instruction->first * COB_COORDINATES +
                                                   (moves ? 0 : COB_AXES) + instruction->second));
    if (count == 2) {
        IrOperand first = operands[1];
        operands[1] = operands[2];
        operands[2] = first;
    }
    return count;
}

void cob_lower_command(CobLowering *lowering, const CobInstruction *instruction)
{
    CobOpcode opcode = instruction->opcode;
    IrOperand operands[1 + COB_MOST_LOCALS];
    operands[1] = ir_integer(0);
    pop_into(lowering, operands + 1, cob_pops(instruction));
    if (opcode == COB_DISCARD || opcode == COB_PIECE_IGNORED || opcode == COB_CALL_IGNORED)
        return;
    cob_hold_stack(lowering, NULL);
    if (opcode == COB_START || opcode == COB_CALL) {
        lower_launch(lowering, instruction, operands);
        return;
    }
    if (opcode == COB_SET && operands[1].kind == IR_INTEGER)
        explain_index(lowering, operands[1].value, instruction->spot, false);
    uint32_t count = arrange_operands(lowering, instruction, operands);
    bool named = cob_opcodes[opcode].operands != COB_NO_OPERANDS;
    if (opcode == COB_SHOW && lowering->plan->flares) {
        cob_call_builtin(lowering, "flare", NULL, operands, 1);
        return;
    }
    IrOperand *builtin = &lowering->imports[opcode];
    if (builtin->kind == IR_ABSENT)
        *builtin = ir_import(lowering->module, cob_opcodes[opcode].spelling);
    ir_call(&lowering->builder, *builtin, NULL, 0, operands + !named, count + named);
}
