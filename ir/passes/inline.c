/* Replaces calls of small functions that call no others by their bodies. */
#include "ir/passes/passes.h"

enum {
    LONGEST_CALLEE = 48,
    MOST_CALLEE_REGISTERS = 512,
    /* One round may double a function, and add this much more. */
    SPARE_GROWTH = 200
};

typedef struct Inlining {
    Rewrite *rewrite;
    const IrInstruction *call;
    const IrFunction *callee;
    IrOperand *registers; /* what each of the callee's has become; absent until it is met */
    uint32_t site;
} Inlining;

static const IrFunction *inlinable_callee(const Pass *pass, const IrInstruction *call)
{
    if (call->operation != IR_CALL)
        return NULL;
    const IrFunction *callee = pass_callee(pass, call->operands[call->result_count]);
    if (!callee || callee->code.count > LONGEST_CALLEE || register_total(callee) > MOST_CALLEE_REGISTERS)
        return NULL;
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        const IrRegisters *registers = &callee->registers[bank];
        if (registers->addressable || registers->cleared > registers->parameters ||
            pass->function->registers[bank].count > IR_MOST_REGISTERS / 2)
            return NULL;
    }
    VECTOR_EACH (const IrInstruction, instruction, &callee->code)
        if (ir_is_call(instruction) || instruction->operand_count > LONGEST_CALLEE)
            return NULL;
    return callee;
}

static IrOperand new_register(IrFunction *function, IrClass bank)
{
    function->registers[bank].window++;
    return ir_register(bank, function->registers[bank].count++);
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
        if (instruction->result_count && ir_same(instruction->operands[0], operand))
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
        IrInstruction copy = copy_instruction(inlining->rewrite->pass, instruction);
        copy.site += inlining->site;
        IR_EACH_OPERAND (operand, &copy)
            *operand = operand->kind == IR_LABEL
                           ? (IrOperand){IR_LABEL, LABEL_IS_NEW, (int32_t)places[operand->value]}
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

bool pass_inline(Pass *pass)
{
    const IrCode *code = &pass->function->code;
    /* An unwinding stops at the calls that such a function makes, so they must stay calls. */
    if (pass->function->catches)
        return false;
    uint32_t first = 0;
    while (first < code->count && !inlinable_callee(pass, &code->items[first]))
        first++;
    if (first == code->count)
        return false;
    Rewrite rewrite = rewrite_begin(pass);
    for (uint32_t i = 0; i < code->count; i++) {
        rewrite.places[i] = rewrite.code.count;
        bool has_room = rewrite.code.count - i < code->count + SPARE_GROWTH;
        const IrFunction *callee = has_room ? inlinable_callee(pass, &code->items[i]) : NULL;
        if (callee)
            inline_call(&rewrite, i, callee);
        else
            rewrite_add(&rewrite, code->items[i]);
    }
    rewrite_finish(&rewrite);
    return true;
}
