/* Functions, the stack and the flow of control. */
#include "frontend/cob/lower/lowering.h"

#include "ir/base/stored/bytes.h"

static IrOperand slot_at(CobLowering *lowering, uint32_t depth)
{
    while (lowering->slots.count <= depth)
        VECTOR_PUSH(lowering->heap, &lowering->slots, ir_new_raw(&lowering->builder));
    return lowering->slots.items[depth];
}

void cob_push(CobLowering *lowering, IrOperand operand, bool is_truth)
{
    uint32_t depth = lowering->stack.count;
    /* Code that has popped one of its locals overwrites it with the next push, as in the engines. */
    if (depth < lowering->plan->locals) {
        IR_EMIT(&lowering->builder, IR_MOVE, slot_at(lowering, depth), operand);
        operand = slot_at(lowering, depth);
    }
    VECTOR_PUSH(lowering->heap, &lowering->stack, (CobEntry){operand, is_truth});
}

void cob_hold_stack(CobLowering *lowering, const IrOperand *local)
{
    for (uint32_t depth = lowering->settled > lowering->plan->locals ? lowering->settled
                                                                     : lowering->plan->locals;
         depth < lowering->stack.count; depth++) {
        IrOperand *operand = &lowering->stack.items[depth].operand;
        if (operand->kind == IR_CELL || (local && ir_same(*operand, *local))) {
            IrOperand copy = ir_new_raw(&lowering->builder);
            IR_EMIT(&lowering->builder, IR_MOVE, copy, *operand);
            *operand = copy;
        }
    }
}

/* Puts the stack where every path to a label leaves it. No entry is the slot of a greater depth. */
static void settle_stack(CobLowering *lowering)
{
    for (; lowering->settled < lowering->stack.count; lowering->settled++) {
        CobEntry *entry = &lowering->stack.items[lowering->settled];
        IrOperand slot = slot_at(lowering, lowering->settled);
        if (!ir_same(entry->operand, slot))
            IR_EMIT(&lowering->builder, IR_MOVE, slot, entry->operand);
        *entry = (CobEntry){slot, false};
    }
}

static void reset_stack(CobLowering *lowering, uint32_t depth)
{
    uint32_t kept = lowering->settled < depth ? lowering->settled : depth;
    for (lowering->stack.count = kept; lowering->stack.count < depth;)
        VECTOR_PUSH(lowering->heap, &lowering->stack,
                    (CobEntry){slot_at(lowering, lowering->stack.count), false});
    lowering->settled = depth;
}

void cob_call_builtin(CobLowering *lowering, const char *name, const IrOperand *result,
                      const IrOperand *arguments, size_t count)
{
    ir_call(&lowering->builder, ir_import(lowering->module, name), result, result != NULL, arguments, count);
}

void cob_emit_trap(CobLowering *lowering, const char *message)
{
    IR_EMIT(&lowering->builder, IR_TRAP, ir_text(lowering->module, slice_of(message)));
}

/* Paths that leave different depths, as a `var` in a loop or Scriptor's play-sound does, get the greatest. */
static IrOperand reach_target(CobLowering *lowering, uint32_t at)
{
    CobTarget *target = &lowering->targets[at];
    settle_stack(lowering);
    if (target->label.kind == IR_ABSENT)
        target->label = ir_new_label(&lowering->builder);
    if (lowering->stack.count > target->depth)
        target->depth = lowering->stack.count;
    target->reached = true;
    return target->label;
}

/* The parameters come before the value, so that they need not move. Those from `known` on are its own locals.
 */
static void emit_return(CobLowering *lowering, IrOperand value, const IrOperand *parameters, uint32_t known)
{
    uint32_t count = lowering->builder.function->registers[IR_CLASS_RAW].results;
    IrOperand values[COB_MOST_RESULTS + 1];
    for (uint32_t i = 0; i < count; i++)
        values[i] = i == count - 1 ? value : i < known ? parameters[i] : slot_at(lowering, i);
    ir_emit(&lowering->builder, IR_RETURN, values, count);
}

/* The next script's code runs over the same locals. */
static void run_on(CobLowering *lowering)
{
    if (!lowering->plan->next) {
        cob_call_builtin(lowering, "end-thread", NULL, NULL, 0);
        return;
    }
    const CobPlan *next = &lowering->plans[lowering->plan->next - 1];
    IrOperand values[1 + COB_MOST_RESULTS];
    for (uint32_t i = 0; i <= next->results; i++)
        values[i] = ir_new_raw(&lowering->builder);
    ir_call(&lowering->builder, next->entry, values, 1 + next->results, lowering->slots.items, next->locals);
    emit_return(lowering, values[next->results], values, next->results);
}

static void lower_jump(CobLowering *lowering, const CobInstruction *jump)
{
    IrBuilder *builder = &lowering->builder;
    if (jump->opcode == COB_JUMP) {
        IR_EMIT(builder, IR_JUMP, reach_target(lowering, (uint32_t)jump->first));
        return;
    }
    IrOperand condition = cob_pop(lowering);
    IR_EMIT(builder, IR_JUMP_EQUAL, condition, ir_integer(0), reach_target(lowering, (uint32_t)jump->first));
}

/* Both sides of an `&&` have been worked out, so one jump for each does what the `&&` and its jump would. */
static bool lower_joint_test(CobLowering *lowering, const CobScript *script, uint32_t at)
{
    const CobInstruction *code = lowering->file->code.items;
    if (code[at].opcode != COB_AND || at + 1 == script->end || code[at + 1].opcode != COB_JUMP_IF_ZERO ||
        lowering->targets[at + 1].wanted || lowering->stack.count != lowering->plan->locals + 2)
        return false;
    IrOperand right = cob_pop(lowering);
    lower_jump(lowering, &code[at + 1]);
    cob_push(lowering, right, false);
    return true;
}

static void lower_variable(CobLowering *lowering, const CobInstruction *instruction)
{
    CobOpcode opcode = instruction->opcode;
    IrOperand variable = opcode == COB_PUSH_LOCAL || opcode == COB_POP_LOCAL
                             ? slot_at(lowering, (uint32_t)instruction->first)
                             : lowering->statics[instruction->first];
    if (cob_opcodes[opcode].pushes) {
        cob_push(lowering, variable, false);
        return;
    }
    IrOperand value = cob_pop(lowering);
    cob_hold_stack(lowering, &variable);
    IR_EMIT(&lowering->builder, IR_MOVE, variable, value);
}

static void lower_instruction(CobLowering *lowering, const CobScript *script, uint32_t at)
{
    const CobInstruction *instruction = &lowering->file->code.items[at];
    switch (cob_engine_knows(lowering->file, instruction->opcode) ? instruction->opcode : COB_UNKNOWN) {
    case COB_PUSH_CONSTANT:
        cob_push(lowering, ir_integer(instruction->first), false);
        break;
    case COB_PUSH_LOCAL:
    case COB_PUSH_STATIC:
    case COB_POP_LOCAL:
    case COB_POP_STATIC:
        lower_variable(lowering, instruction);
        break;
    case COB_MAKE_LOCALS:
        /* Locals exist from the start. Scriptor also uses this to push the 0 that a script returns. */
        if (lowering->stack.count > lowering->plan->locals ||
            (at + 1 < script->end && instruction[1].opcode == COB_RETURN))
            cob_push(lowering, ir_integer(0), false);
        break;
    case COB_JUMP:
    case COB_JUMP_IF_ZERO:
        lower_jump(lowering, instruction);
        break;
    case COB_RETURN:
        emit_return(lowering, cob_pop(lowering), NULL, 0);
        break;
    case COB_UNKNOWN:
        cob_call_builtin(lowering, "end-thread", NULL, NULL, 0);
        IR_EMIT(&lowering->builder, IR_JUMP, reach_target(lowering, script->end));
        break;
    default:
        if (!cob_opcodes[instruction->opcode].pushes)
            cob_lower_command(lowering, instruction);
        else if (!lower_joint_test(lowering, script, at))
            cob_lower_operator(lowering, instruction);
    }
}

/* Returns whether the code after it can still be reached. TA never checks its stack, and released .cob
 * files do run past its end, so only a source is held to that. */
static bool check_depth(CobLowering *lowering, const CobInstruction *instruction)
{
    CobFile *file = lowering->file;
    if (lowering->stack.count <= COB_TA_STACK)
        return true;
    if (file->engine == COB_TA && file->binary && !lowering->warned_of_depth) {
        lowering->warned_of_depth = true;
        cob_report(file, SEVERITY_WARNING, "cob-stack", instruction->spot,
                   "this passes the %d words of a thread's stack; TA goes on, but writes over the threads in "
                   "the next slots",
                   COB_TA_STACK);
    }
    bool strict = file->engine == COB_TA && !file->binary;
    uint32_t limit = strict ? COB_TA_STACK : COB_DEEPEST_STACK;
    if (lowering->stack.count <= limit)
        return true;
    const char *message = slice_format(lowering->heap,
                                       "the locals and values in use here pass the limit of %u words on a "
                                       "thread's stack%s",
                                       limit, strict ? " in TA; Spring has more" : "")
                              .bytes;
    if (!lowering->repeated)
        cob_report(file, SEVERITY_TRAP, "cob-stack", instruction->spot, "%s", message);
    cob_emit_trap(lowering, message);
    return false;
}

/* Returns whether the code there can be reached. A jump back to it may come later, so a label counts. */
static bool enter(CobLowering *lowering, uint32_t at, bool reached)
{
    CobTarget *target = &lowering->targets[at];
    if (!target->wanted)
        return reached;
    if (!reached)
        reset_stack(lowering, target->reached ? 0 : lowering->plan->locals);
    ir_bind(&lowering->builder, reach_target(lowering, at));
    reset_stack(lowering, target->depth);
    return true;
}

static void lower_code(CobLowering *lowering, const CobScript *script)
{
    const CobFile *file = lowering->file;
    memset(lowering->targets + script->start, 0, (script->end - script->start + 1) * sizeof(CobTarget));
    for (uint32_t at = script->start; at < script->end; at++) {
        if (cob_is_jump(file->code.items[at].opcode))
            lowering->targets[file->code.items[at].first].wanted = true;
        else if (!cob_engine_knows(file, file->code.items[at].opcode))
            lowering->targets[script->end].wanted = true;
    }
    bool reached = true;
    for (uint32_t at = script->start; at < script->end; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        CobOpcode opcode = instruction->opcode;
        if (!(reached = enter(lowering, at, reached)))
            continue;
        Position position = cob_site(file, instruction->spot);
        if (lowering->stack.count <= lowering->plan->locals && opcode != COB_JUMP &&
            opcode != COB_MAKE_LOCALS)
            ir_command(&lowering->builder, position);
        else
            lowering->builder.position = position;
        lower_instruction(lowering, script, at);
        reached = !cob_leaves(file, opcode) && check_depth(lowering, instruction);
    }
    if (enter(lowering, script->end, reached))
        run_on(lowering);
}

static void lower_foreign(CobLowering *lowering, uint32_t argument_count)
{
    IrOperand arguments[1 + COB_MOST_LOCALS] = {ir_text(lowering->module, *lowering->plan->foreign)};
    for (uint32_t i = 0; i < argument_count; i++)
        arguments[1 + i] = slot_at(lowering, i);
    IrOperand value = ir_new_raw(&lowering->builder);
    cob_call_builtin(lowering, FOREIGN_BUILTIN, &value, arguments, 1 + argument_count);
    emit_return(lowering, value, NULL, 0);
}

static void lower_function(CobLowering *lowering, uint32_t index, IrOperand function)
{
    const CobScript *script = &lowering->file->scripts.items[index];
    const CobPlan *plan = lowering->plan = &lowering->plans[index];
    lowering->repeated = !ir_same(function, plan->entry);
    ir_begin(&lowering->builder, lowering->module, function);
    lowering->builder.position = cob_site(lowering->file, script->spot);
    lowering->slots.count = lowering->settled = 0;
    lowering->warned_of_depth = lowering->repeated;
    for (uint32_t i = 0; i < lowering->builder.function->registers[IR_CLASS_RAW].parameters; i++)
        VECTOR_PUSH(lowering->heap, &lowering->slots, ir_register(IR_CLASS_RAW, i));
    reset_stack(lowering, plan->locals);
    for (uint32_t i = 0; i < script->local_names.count && i < plan->locals; i++)
        ir_name_local(&lowering->builder, (IrLocal){script->local_names.items[i], slot_at(lowering, i)});
    if (plan->foreign)
        lower_foreign(lowering, plan->locals);
    else
        lower_code(lowering, script);
    ir_end(&lowering->builder);
}

/* Lowering warns only of a `get`, a `set` or a deep stack. Code in whole statements shows its depth at a
 * glance. */
static bool may_warn(const CobLowering *lowering, uint32_t index)
{
    const CobFile *file = lowering->file;
    const CobScript *script = &file->scripts.items[index];
    uint32_t depth = 0;
    for (uint32_t at = script->start; at < script->end; at++) {
        const CobInstruction *instruction = &file->code.items[at];
        CobOpcode opcode = instruction->opcode;
        if (opcode == COB_GET || opcode == COB_GET_VALUE || opcode == COB_SET ||
            cob_pops(instruction) > depth)
            return true;
        depth += cob_opcodes[opcode].pushes - cob_pops(instruction);
        if ((depth && !cob_opcodes[opcode].pushes) || lowering->plans[index].locals + depth >= COB_TA_STACK)
            return true;
    }
    return false;
}

static void describe_unit(const CobLowering *lowering, Slice name)
{
    const CobFile *file = lowering->file;
    Writer writer = {.heap = file->compilation->heap};
    write_slice(&writer, name);
    write_byte(&writer, file->profile.safe);
    for (uint32_t extension = 0; extension < COB_EXTENSION_COUNT; extension++)
        write_signed(&writer, file->profile.mounts[extension]);
    write_unsigned(&writer, file->scripts.count);
    write_unsigned(&writer, file->pieces.count);
    VECTOR_EACH (const Slice, piece, &file->pieces)
        write_slice(&writer, *piece);
    write_unsigned(&writer, lowering->channels.count);
    VECTOR_EACH (const uint32_t, coordinate, &lowering->channels)
        write_unsigned(&writer, *coordinate);
    ir_set_section(file->compilation->module, COB_SECTION, buffer_slice(&writer.buffer));
}

void cob_lower(CobFile *file, Slice name)
{
    Heap *heap = file->compilation->heap;
    CobLowering lowering = {
        .file = file,
        .module = file->compilation->module,
        .heap = heap,
        .plans = HEAP_ARRAY(heap, CobPlan, file->scripts.count),
        .statics = HEAP_ARRAY(heap, IrOperand, file->statics.count),
        .targets = HEAP_ARRAY(heap, CobTarget, (size_t)file->code.count + 1),
        .channel_at = HEAP_ARRAY(heap, uint16_t, file->pieces.count * COB_COORDINATES),
    };
    for (uint32_t i = 0; i < file->statics.count; i++)
        lowering.statics[i] =
            ir_variable(lowering.module, file->statics.items[i], IR_VARIABLE_INSTANCE_CELLS, 1);
    if (!cob_plan_functions(&lowering))
        return;
    for (uint32_t i = 0; i < file->scripts.count; i++) {
        if ((file->compilation->check_only || file->compilation->emit_only) && !may_warn(&lowering, i))
            continue;
        lower_function(&lowering, i, lowering.plans[i].entry);
        if (!ir_same(lowering.plans[i].callee, lowering.plans[i].entry))
            lower_function(&lowering, i, lowering.plans[i].callee);
    }
    describe_unit(&lowering, name);
}
