/* Replaces a call by the callee's code, where that is short for how often it is likely to run. Of another
 * callee that starts by testing whether to return at once, only that much is copied. */
#include "ir/passes/flow.h"

enum {
    OFTEN = ROUNDS_OF_A_LOOP / 2, /* for one call of the caller */
    LONGEST_CALLEE = 128,         /* where it is called often */
    LONGEST_LEAF = 48,
    LONGEST_CALLER = 20,
    LONGEST_EXIT = 6,
    MOST_CALLEE_REGISTERS = 512,
    /* One round may double a function, and add this much more. */
    SPARE_GROWTH = 200,
    SPARE_GROWTH_IN_LOOPS = 1000
};

typedef struct Inlining {
    Rewrite *rewrite;
    const IrInstruction *call;
    const IrFunction *callee;
    IrOperand *registers; /* what each of the callee's has become; absent until it is met */
    uint32_t site;
} Inlining;

static bool can_be_inlined(const Pass *pass, const IrInstruction *call, const IrFunction *callee)
{
    if (register_total(callee) > MOST_CALLEE_REGISTERS || callee->code.count > LONGEST_CALLEE)
        return false;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        const IrRegisters *registers = &callee->registers[bank];
        if (registers->addressable || registers->cleared > registers->parameters ||
            pass->function->registers[bank].count > IR_MOST_REGISTERS / 2)
            return false;
    }
    uint32_t depth = ir_site_depth(pass->function->sites.items, call->site) + 1;
    VECTOR_EACH (const IrInstruction, instruction, &callee->code)
        if ((callee->catches && ir_is_call(instruction)) || instruction->operand_count > LONGEST_CALLEE ||
            depth + ir_site_depth(callee->sites.items, instruction->site) > IR_DEEPEST_SITE)
            return false;
    return true;
}

static bool is_worth_inlining(const IrFunction *callee, float frequency)
{
    bool calls = false;
    VECTOR_EACH (const IrInstruction, instruction, &callee->code)
        calls |= ir_is_call(instruction);
    return frequency >= OFTEN || callee->code.count <= (calls ? LONGEST_CALLER : LONGEST_LEAF);
}

/* Adds the few instructions that run from `start` to a return with no test or call, if there are such. */
static bool add_exit(const Pass *pass, IrCode *part, const IrCode *code, uint32_t start)
{
    uint32_t count = part->count;
    for (uint32_t i = start; part->count < count + LONGEST_EXIT; i++) {
        IrInstruction instruction = code->items[i];
        if (instruction.operation == IR_JUMP && instruction.weight + instruction.jump_weight <= UINT16_MAX) {
            i = (uint32_t)instruction.operands[0].value - 1;
            instruction.weight += instruction.jump_weight;
            delete_instruction(&instruction);
        }
        VECTOR_PUSH(pass->scratch, part, instruction);
        if (instruction.operation == IR_RETURN)
            return true;
        if (effects_of(&instruction) & (IR_BRANCHES | IR_LEAVES | IR_SUSPENDS))
            break;
    }
    part->count = count;
    return false;
}

/* Where the callee's first test is, if all before it can be done twice; else its length. */
static uint32_t first_test(const IrFunction *callee)
{
    const IrCode *code = &callee->code;
    for (uint32_t i = 0; i < LONGEST_EXIT && !code->items[i].site; i++) {
        const IrInstruction *instruction = &code->items[i];
        if (ir_is(instruction->operation, IR_IS_INTEGER_TEST))
            return i;
        IrOperand result = instruction->result_count ? instruction->operands[0] : (IrOperand){0};
        if (instruction->operation != IR_NOTHING &&
            (!ir_is_pure(instruction) || may_stop_after(instruction) || result.kind != IR_RAW ||
             (uint32_t)result.value < callee->registers[IR_CLASS_RAW].parameters))
            break;
    }
    return code->count;
}

/* The callee as far as its early exit. Its other way leads to a last instruction, a call that stands for the
 * whole callee. That will charge for the start again, so here only the exit pays for it. */
static const IrFunction *early_exit(const Pass *pass, const IrFunction *callee)
{
    const IrCode *code = &callee->code;
    uint32_t test = first_test(callee);
    if (test == code->count)
        return NULL;
    IrCode part = {0};
    uint32_t weight = 0;
    for (uint32_t i = 0; i <= test; i++) {
        VECTOR_PUSH(pass->scratch, &part, copy_instruction(pass, &code->items[i]));
        weight += part.items[i].weight;
        part.items[i].weight = 0;
    }
    VECTOR_PUSH(pass->scratch, &part, (IrInstruction){.position = code->items[test].position});
    bool exits_by_jump = !add_exit(pass, &part, code, test + 1);
    if (exits_by_jump && !add_exit(pass, &part, code, (uint32_t)code->items[test].operands[2].value))
        return NULL;
    IrInstruction *branch = &part.items[test];
    if (exits_by_jump) {
        weight += branch->jump_weight;
        branch->operation = (uint8_t)ir_opposite_jump(branch->operation);
    }
    branch->operands[2] = label_at(part.count);
    branch->jump_weight = 0;
    branch[1].weight = (uint16_t)weight;
    VECTOR_PUSH(pass->scratch, &part, (IrInstruction){.operation = IR_CALL});
    IrFunction *function = heap_copy(pass->scratch, callee, sizeof *callee);
    function->code = part;
    function->catches = false;
    return weight <= UINT16_MAX ? function : NULL;
}

static IrOperand renamed(const Inlining *inlining, IrOperand operand)
{
    if (!ir_is_register(operand))
        return operand;
    IrOperand *name = &inlining->registers[register_number(inlining->callee, operand)];
    if (name->kind == IR_ABSENT)
        *name = new_register(inlining->rewrite->pass->function, ir_class(operand));
    return *name;
}

static void add_move(const Inlining *inlining, IrOperand destination, IrOperand source)
{
    const IrOperand operands[] = {destination, source};
    rewrite_add(inlining->rewrite,
                make_instruction(inlining->rewrite->pass, inlining->call, IR_MOVE, operands, 2));
}

static void add_weight_of(const Inlining *inlining, IrInstruction instruction)
{
    delete_instruction(&instruction);
    instruction.site = inlining->call->site;
    rewrite_add(inlining->rewrite, instruction);
}

static bool writes(const IrFunction *function, IrOperand operand)
{
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        for (uint32_t i = 0; i < instruction->result_count; i++)
            if (ir_same(instruction->operands[i], operand))
                return true;
    return false;
}

static void pass_arguments(Inlining *inlining)
{
    const IrInstruction *call = inlining->call;
    uint32_t passed[IR_CLASS_COUNT] = {0};
    for (uint32_t i = call->result_count + 1U; i < call->operand_count; i++) {
        IrOperand argument = call->operands[i];
        IrOperand parameter = ir_register(ir_class(argument), passed[ir_class(argument)]++);
        bool steady = is_constant(argument) || is_plain_register(inlining->rewrite->pass->function, argument);
        if (steady && !writes(inlining->callee, parameter))
            inlining->registers[register_number(inlining->callee, parameter)] = argument;
        else
            add_move(inlining, renamed(inlining, parameter), argument);
    }
}

/* All results are read before any is written, since one's destination may be another's source. */
static void add_return(const Inlining *inlining, const IrInstruction *instruction, uint32_t after_call)
{
    Pass *pass = inlining->rewrite->pass;
    IrOperand values[LONGEST_CALLEE];
    uint32_t count = instruction->operand_count;
    add_weight_of(inlining, *instruction);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = new_register(pass->function, ir_class(instruction->operands[i]));
        add_move(inlining, values[i], renamed(inlining, instruction->operands[i]));
    }
    for (uint32_t i = 0; i < count; i++)
        add_move(inlining, inlining->call->operands[i], values[i]);
    IrOperand label = label_at(after_call);
    rewrite_add(inlining->rewrite, make_instruction(pass, inlining->call, IR_JUMP, &label, 1));
}

static void add_body(const Inlining *inlining, uint32_t after_call)
{
    const IrCode *code = &inlining->callee->code;
    uint32_t places[LONGEST_CALLEE];
    for (uint32_t i = 0, place = inlining->rewrite->code.count; i < code->count; i++) {
        places[i] = place;
        place += code->items[i].operation == IR_RETURN ? 2U * code->items[i].operand_count + 2 : 1;
    }
    VECTOR_EACH (const IrInstruction, instruction, code) {
        if (instruction->operation == IR_RETURN) {
            add_return(inlining, instruction, after_call);
            continue;
        }
        if (instruction->operation == IR_CALL && !instruction->operand_count) {
            rewrite_add(inlining->rewrite, *inlining->call);
            VECTOR_LAST(&inlining->rewrite->code).weight = 0;
            continue;
        }
        IrInstruction copy = copy_instruction(inlining->rewrite->pass, instruction);
        copy.site += inlining->site;
        IR_EACH_OPERAND (operand, &copy)
            *operand = operand->kind == IR_LABEL ? new_label_at(places[operand->value])
                                                 : renamed(inlining, *operand);
        rewrite_add(inlining->rewrite, copy);
    }
}

static void inline_call(Rewrite *rewrite, uint32_t index, const IrFunction *callee)
{
    Pass *pass = rewrite->pass;
    IrFunction *function = pass->function;
    const IrInstruction *call = &function->code.items[index];
    IrOperand registers[MOST_CALLEE_REGISTERS];
    memset(registers, 0, register_total(callee) * sizeof *registers);
    VECTOR_PUSH(pass->module->heap, &function->sites,
                (IrSite){call->operands[call->result_count].index, call->position, call->site});
    Inlining inlining = {rewrite, call, callee, registers, function->sites.count};
    VECTOR_EACH (const IrSite, site, &callee->sites)
        VECTOR_PUSH(pass->module->heap, &function->sites,
                    (IrSite){site->function, site->position, site->parent + inlining.site});
    add_weight_of(&inlining, *call);
    pass_arguments(&inlining);
    add_body(&inlining, index + 1);
}

/* Reading and simplifying a callee is most of the cost, so one that is unlikely to repay that is not read. */
static uint32_t longest_worth_reading(float frequency, bool only_exits)
{
    if (frequency >= OFTEN)
        return only_exits ? 2 * LONGEST_CALLEE : LONGEST_CALLEE;
    if (frequency >= 1.0F / ROUNDS_OF_A_LOOP)
        return LONGEST_LEAF;
    return frequency > RARELY ? LONGEST_CALLER : 0;
}

static const IrFunction *choose_code(const Pass *pass, const IrInstruction *call, float frequency,
                                     bool only_exits)
{
    const IrFunction *callee =
        pass_callee(pass, call->operands[call->result_count], longest_worth_reading(frequency, only_exits));
    if (callee && only_exits)
        callee = early_exit(pass, callee);
    return callee && is_worth_inlining(callee, frequency) && can_be_inlined(pass, call, callee) ? callee
                                                                                                : NULL;
}

bool pass_inline(Pass *pass, bool only_exits)
{
    const IrCode *code = &pass->function->code;
    uint32_t first = 0;
    while (first < code->count && code->items[first].operation != IR_CALL)
        first++;
    /* An unwinding stops at the calls that a function which catches makes, so they must stay calls. */
    if (first == code->count || pass->function->catches)
        return false;
    Heap *heap = heap_create_child(pass->scratch);
    Flow flow;
    bool knows_flow = flow_find(&flow, heap, pass);
    Rewrite rewrite = rewrite_begin(pass);
    bool changed = false;
    for (uint32_t i = 0, block = 0; i < code->count; i++) {
        rewrite.places[i] = rewrite.code.count;
        block += knows_flow && i == flow.blocks.items[block].end;
        float frequency = knows_flow ? flow.blocks.items[block].frequency : 0;
        bool in_loop = knows_flow && flow.blocks.items[block].loop && !pass->depth;
        bool has_room =
            rewrite.code.count - i < code->count + (in_loop ? SPARE_GROWTH_IN_LOOPS : SPARE_GROWTH);
        const IrFunction *callee = has_room && code->items[i].operation == IR_CALL
                                       ? choose_code(pass, &code->items[i], frequency, only_exits)
                                       : NULL;
        if (callee)
            inline_call(&rewrite, i, callee);
        else
            rewrite_add(&rewrite, code->items[i]);
        changed |= callee != NULL;
    }
    rewrite_finish(&rewrite);
    heap_destroy(heap);
    return changed;
}
