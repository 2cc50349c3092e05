#include "ir/code/verify.h"

typedef struct Verifier {
    const IrModule *module;
    const IrFunction *function;
} Verifier;

#define BIT(kind) (1U << (kind))

static uint32_t kinds_for(char letter)
{
    const uint32_t raw_places = BIT(IR_RAW) | BIT(IR_CELL);
    const uint32_t reference_places = BIT(IR_REFERENCE) | BIT(IR_SLOT);
    const uint32_t raw_sources = raw_places | BIT(IR_INTEGER) | BIT(IR_FUNCTION) | BIT(IR_TABLE);
    const uint32_t reference_sources = reference_places | BIT(IR_TEXT) | BIT(IR_NO_VALUE);
    switch (letter) {
    case 'd':
        return raw_places;
    case 'D':
    case 'M':
        return reference_places;
    case 'x':
        return raw_places | reference_places;
    case 's':
        return raw_sources;
    case 'S':
        return reference_sources;
    case 'a':
        return raw_sources | reference_sources;
    case 'r':
        return BIT(IR_STORE_RANGE) | BIT(IR_RAW_RANGE) | BIT(IR_REFERENCE_RANGE);
    case 'k':
        return BIT(IR_INTEGER) | BIT(IR_TEXT);
    case 'l':
        return BIT(IR_LABEL);
    case 'f':
        return BIT(IR_FUNCTION);
    case 'b':
        return BIT(IR_IMPORT);
    case 'g':
        return BIT(IR_CELL) | BIT(IR_SLOT);
    default:
        return 0;
    }
}

static bool is_in_store(const Verifier *verifier, IrOperand operand)
{
    if (operand.index >= verifier->module->variables.count)
        return false;
    const IrVariable *variable = &verifier->module->variables.items[operand.index];
    if ((uint32_t)operand.value >= variable->count)
        return false;
    switch (operand.kind) {
    case IR_CELL:
        return variable->kind ==
               (verifier->module->instanced ? IR_VARIABLE_INSTANCE_CELLS : IR_VARIABLE_CELLS);
    case IR_SLOT:
        return variable->kind == IR_VARIABLE_SLOTS;
    case IR_TABLE:
        return variable->kind == IR_VARIABLE_TABLE;
    default:
        return variable->kind == IR_VARIABLE_CELLS || variable->kind == IR_VARIABLE_SLOTS;
    }
}

static bool is_in_bounds(const Verifier *verifier, IrOperand operand)
{
    const IrModule *module = verifier->module;
    const IrRegisters *registers = verifier->function->registers;
    switch (operand.kind) {
    case IR_RAW:
    case IR_REFERENCE:
        return (uint32_t)operand.value < registers[ir_class(operand)].count &&
               operand.index <= (verifier->function->optimised ? IR_LAST_USE : 0);
    case IR_RAW_RANGE:
    case IR_REFERENCE_RANGE:
        return (uint64_t)operand.index + (uint32_t)operand.value <=
               registers[operand.kind == IR_RAW_RANGE ? IR_CLASS_RAW : IR_CLASS_REFERENCE].addressable;
    case IR_FUNCTION:
        return operand.index < module->functions.count;
    case IR_TEXT:
        return operand.index < module->texts.count;
    case IR_IMPORT:
        return operand.index < module->imports.entries.count;
    case IR_LABEL:
        return (uint32_t)operand.value < verifier->function->code.count;
    case IR_INTEGER:
    case IR_NO_VALUE:
        return true;
    default:
        return is_in_store(verifier, operand);
    }
}

static bool has_operand_count(const IrInstruction *instruction)
{
    const char *letters = ir_operations[instruction->operation].operands;
    uint32_t count = instruction->operand_count;
    if (letters[0] == '[' && letters[1] == 'x')
        return count > instruction->result_count;
    uint32_t fixed = 0;
    while (letters[fixed] && letters[fixed] != '[')
        fixed++;
    if (instruction->result_count != ir_has_result(instruction->operation) || count < fixed)
        return false;
    if (instruction->operation == IR_SWITCH)
        return count % 2 == 0;
    return instruction->operation == IR_RETURN || count - fixed <= (letters[fixed] ? IR_MOST_PARAMETERS : 0);
}

/* Counts a list by class. Raw operands must come first. */
static bool count_classes(const IrOperand *operands, uint32_t count, uint32_t counts[IR_CLASS_COUNT])
{
    counts[IR_CLASS_RAW] = counts[IR_CLASS_REFERENCE] = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (ir_is_raw(operands[i]) && counts[IR_CLASS_REFERENCE])
            return false;
        counts[ir_class(operands[i])]++;
    }
    return counts[IR_CLASS_RAW] <= IR_MOST_PARAMETERS && counts[IR_CLASS_REFERENCE] <= IR_MOST_PARAMETERS;
}

static const char *check_call(const Verifier *verifier, const IrInstruction *call)
{
    const IrOperand *callee = call->operands + call->result_count;
    uint32_t results[IR_CLASS_COUNT];
    uint32_t arguments[IR_CLASS_COUNT];
    if (!count_classes(call->operands, call->result_count, results) ||
        !count_classes(callee + 1, call->operand_count - call->result_count - 1U, arguments))
        return "has too many operands, or a raw one after a reference";
    for (int bank = 0; call->operation == IR_CALL && bank < IR_CLASS_COUNT; bank++) {
        const IrRegisters *registers = &ir_function(verifier->module, *callee)->registers[bank];
        if (results[bank] != registers->results || arguments[bank] != registers->parameters)
            return "does not match the function's signature";
    }
    return NULL;
}

static const char *check_return(const Verifier *verifier, const IrInstruction *instruction)
{
    const IrRegisters *registers = verifier->function->registers;
    uint32_t counts[IR_CLASS_COUNT];
    bool matches = count_classes(instruction->operands, instruction->operand_count, counts) &&
                   counts[IR_CLASS_RAW] == registers[IR_CLASS_RAW].results &&
                   counts[IR_CLASS_REFERENCE] == registers[IR_CLASS_REFERENCE].results;
    return matches ? NULL : "does not match the function's results";
}

static const char *check_particulars(const Verifier *verifier, const IrInstruction *instruction)
{
    const IrOperand *operands = instruction->operands;
    switch (instruction->operation) {
    case IR_CALL:
    case IR_CALL_INDIRECT:
        return check_call(verifier, instruction);
    case IR_RETURN:
        return check_return(verifier, instruction);
    case IR_BUILTIN:
        if (instruction->result_count > 1 ||
            instruction->operand_count - instruction->result_count - 1 > IR_MOST_PARAMETERS)
            return "has too many results or arguments";
        return NULL;
    case IR_SWITCH:
        for (uint32_t i = 2; i < instruction->operand_count; i += 2)
            if (ir_class(operands[i]) != ir_class(operands[0]))
                return "has a key of the wrong class";
        return NULL;
    case IR_LOAD:
    case IR_STORE:
        return operands[instruction->operation == IR_LOAD ? 3 : 2].kind == IR_INTEGER ? NULL
                                                                                      : "needs an integer";
    case IR_JUMP_KIND:
    case IR_JUMP_OTHER_KIND:
        return operands[1].kind == IR_INTEGER ? NULL : "needs an integer";
    case IR_PAUSE:
        return verifier->function->optimised &&
                       operands[0].value >= instruction - verifier->function->code.items
                   ? NULL
                   : "is out of place";
    case IR_UNDO_SAVE:
        return operands[0].kind == IR_CELL && verifier->module->instanced ? "cannot log an instance's cell"
                                                                          : NULL;
    default:
        return NULL;
    }
}

static const char *check_instruction(const Verifier *verifier, const IrInstruction *instruction)
{
    if (!has_operand_count(instruction))
        return "has the wrong number of operands";
    if (instruction->site > verifier->function->sites.count)
        return "names an inlined call that does not exist";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        IrOperand operand = instruction->operands[i];
        if (!(kinds_for(ir_operand_letter(instruction, i)) & BIT(operand.kind)))
            return slice_format(verifier->module->heap, "has the wrong kind of operand %u", i + 1).bytes;
        if (!is_in_bounds(verifier, operand))
            return slice_format(verifier->module->heap, "has operand %u out of bounds", i + 1).bytes;
    }
    return check_particulars(verifier, instruction);
}

bool ir_charges_on_entry(const IrFunction *function)
{
    VECTOR_EACH (const IrInstruction, instruction, &function->code)
        if (instruction->weight || (!ir_is_pure(instruction) && instruction->operation != IR_PAUSE))
            return instruction->weight != 0;
    return false;
}

/* Adds `change` to the count of each instruction that follows `index`, and queues any that reach 0. */
static void visit_edges(const IrCode *code, uint32_t index, bool only_free, uint32_t *incoming, int change,
                        Indexes *ready)
{
    const IrInstruction *instruction = &code->items[index];
    if (only_free && instruction->weight)
        return;
    if (!ir_leaves(instruction) && (incoming[index + 1] += (uint32_t)change) == 0)
        ready->items[ready->count++] = index + 1;
    if (instruction->operation == IR_PAUSE)
        return;
    IR_EACH_OPERAND (operand, instruction)
        if (operand->kind == IR_LABEL && !(only_free && instruction->jump_weight) &&
            (incoming[operand->value] += (uint32_t)change) == 0)
            ready->items[ready->count++] = (uint32_t)operand->value;
}

static bool jumps_back(const IrCode *code)
{
    for (uint32_t i = 0; i < code->count; i++)
        IR_EACH_OPERAND (operand, &code->items[i])
            if (operand->kind == IR_LABEL && (uint32_t)operand->value <= i)
                return true;
    return false;
}

/* Sorts the edges, or those that cost nothing, topologically; what cannot be sorted is a loop. */
static bool has_loop(Heap *heap, const IrCode *code, bool only_free)
{
    if (!jumps_back(code))
        return false;
    uint32_t *incoming = HEAP_ARRAY(heap, uint32_t, code->count);
    Indexes ready = {0};
    VECTOR_RESERVE(heap, &ready, code->count);
    for (uint32_t i = 0; i < code->count; i++)
        visit_edges(code, i, only_free, incoming, 1, &ready);
    for (uint32_t i = 0; i < code->count; i++)
        if (incoming[i] == 0)
            ready.items[ready.count++] = i;
    uint32_t sorted = 0;
    for (; ready.count; sorted++)
        visit_edges(code, VECTOR_POP(&ready), only_free, incoming, -1, &ready);
    VECTOR_FREE(heap, &ready);
    heap_free(heap, incoming, code->count * sizeof *incoming);
    return sorted != code->count;
}

bool ir_has_loop(Heap *scratch, const IrFunction *function)
{
    return has_loop(scratch, &function->code, false);
}

static bool are_sound(const IrRegisters *registers, bool optimised)
{
    if (!optimised && (registers->cleared != registers->count || registers->window != registers->count))
        return false;
    return registers->count <= IR_MOST_REGISTERS && registers->window <= registers->count &&
           registers->cleared <= registers->window && registers->addressable <= registers->cleared &&
           registers->parameters <= registers->cleared;
}

const char *ir_verify_function(const IrModule *module, const IrFunction *function)
{
    const Verifier *verifier = &(Verifier){module, function};
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        if (function->registers[bank].parameters > IR_MOST_PARAMETERS ||
            function->registers[bank].results > IR_MOST_PARAMETERS)
            return "has too many parameters or results";
    if (function->imported)
        return function->code.count ? "is imported, yet has a body" : NULL;
    if (!function->code.count || !ir_leaves(&VECTOR_LAST(&function->code)))
        return "runs off its end";
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++)
        if (!are_sound(&function->registers[bank], function->optimised))
            return "has too many registers, or counts of them that disagree";
    for (uint32_t i = 0; i < function->sites.count; i++)
        if (function->sites.items[i].parent > i ||
            function->sites.items[i].function >= module->functions.count)
            return "has a malformed inlined call";
    VECTOR_EACH (const IrLocal, local, &function->locals)
        if (function->locals.count > IR_MOST_LOCALS ||
            (local->home.kind != IR_RAW && local->home.kind != IR_REFERENCE) ||
            !is_in_bounds(verifier, local->home))
            return "has a malformed local";
    for (uint32_t i = 0; i < function->code.count; i++) {
        const IrInstruction *instruction = &function->code.items[i];
        const char *fault = check_instruction(verifier, instruction);
        if (fault)
            return slice_format(module->heap, "has an instruction %u, %s, that %s", i,
                                ir_operations[instruction->operation].name, fault)
                .bytes;
    }
    if (!ir_charges_on_entry(function) || has_loop(module->heap, &function->code, true))
        return "can run without spending fuel";
    return NULL;
}

const char *ir_verify(const IrModule *module)
{
    uint64_t totals[IR_VARIABLE_KIND_COUNT] = {0};
    VECTOR_EACH (const IrVariable, variable, &module->variables)
        if ((totals[variable->kind] += variable->count) > IR_MOST_ITEMS)
            return "the variables have more items than the limit of 2^26";
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        const char *fault = function->body.bytes ? NULL : ir_verify_function(module, function);
        if (fault)
            return slice_format(module->heap, "function %u ('%.*s') %s", i, SLICE_FORMAT(function->name),
                                fault)
                .bytes;
    }
    return NULL;
}
