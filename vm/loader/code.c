/* A module's routines before any is assembled, and the reading of each one's IR. */
#include "ir/code/body.h"
#include "ir/code/parts.h"
#include "ir/passes/optimise.h"
#include "vm/loader/loader.h"

enum {
    MOST_COMMANDS = 1 << 29 /* in one function, so that a jump's cost fits */
};

uint64_t routine_signature(bool instanced, const uint32_t parameters[IR_CLASS_COUNT],
                           const uint32_t results[IR_CLASS_COUNT])
{
    return (uint64_t)instanced << 32 | parameters[IR_CLASS_RAW] << 24 | parameters[IR_CLASS_REFERENCE] << 16 |
           results[IR_CLASS_RAW] << 8 | results[IR_CLASS_REFERENCE];
}

void routine_describe(Routine *routine)
{
    const IrFunction *function = routine->code->module->functions.items[routine->index];
    uint32_t parameters[IR_CLASS_COUNT];
    uint32_t results[IR_CLASS_COUNT];
    for (int bank = 0; bank < IR_CLASS_COUNT; bank++) {
        routine->parameters[bank] = (uint8_t)(parameters[bank] = function->registers[bank].parameters);
        routine->results[bank] = (uint8_t)(results[bank] = function->registers[bank].results);
    }
    routine->signature = routine_signature(routine->code->instanced, parameters, results);
    routine->is_described = true;
}

Code *code_create(CodeMemory *memory, const IrModule *outline, uint32_t group)
{
    Heap *heap = memory->heap;
    Code *code = HEAP_NEW(heap, Code);
    *code = (Code){.module = outline,
                   .memory = memory,
                   .group = group,
                   .call_depth_limit = outline->call_depth_limit,
                   .uncounted_frames = outline->uncounted_frames,
                   .instanced = outline->instanced,
                   .reports_lines = true,
                   .routine_count = outline->functions.count,
                   .variable_count = outline->variables.count};
    code->routines = HEAP_ARRAY(heap, const Routine *, code->routine_count + 1);
    code->own_routines = HEAP_ARRAY(heap, Routine, code->routine_count + 1);
    code->variables = HEAP_ARRAY(heap, StoreVariable, code->variable_count + 1);
    code->builtins = HEAP_ARRAY(heap, const Builtin *, outline->imports.entries.count + 1);
    code->builtin_effects = HEAP_ARRAY(heap, IrEffects, outline->imports.entries.count + 1);
    for (uint32_t i = 0; i < code->routine_count; i++) {
        Routine *routine = &code->own_routines[i];
        routine->index = i;
        routine->code = code;
        code->routines[i] = routine;
        if (!ir_is_in_part(outline, i))
            routine_describe(routine);
    }
    return code;
}

const char *code_find_builtins(Code *code, const Program *program)
{
    const Map *imports = &code->module->imports;
    if (code->module->supplier)
        code->module->supplier->supply = program->groups.items[code->group].supply;
    VECTOR_EACH (const MapEntry, import, &imports->entries) {
        const MapEntry *builtin = map_find(&program->groups.items[code->group].builtins, import->key);
        if (!builtin)
            return slice_format(code->memory->heap, "there is no built-in '%.*s'", SLICE_FORMAT(import->key))
                .bytes;
        uint32_t index = map_index(imports, import);
        code->builtins[index] = builtin->pointer;
        code->builtin_effects[index] = code->builtins[index]->effects;
    }
    return NULL;
}

/* What the verifier cannot know. */
static const char *check_fit(Heap *heap, const Code *code, const IrFunction *function)
{
    uint64_t commands = 0;
    VECTOR_EACH (const IrInstruction, instruction, &function->code) {
        commands += instruction->weight;
        if (instruction->operation != IR_BUILTIN)
            continue;
        const Builtin *builtin = code->builtins[instruction->operands[instruction->result_count].index];
        int count = instruction->operand_count - instruction->result_count - 1;
        if (count < builtin->fewest_arguments || count > builtin->most_arguments)
            return slice_format(heap, "calls the built-in '%s' with %d arguments", builtin->name, count)
                .bytes;
    }
    return commands > MOST_COMMANDS || function->code.count > MOST_COMMANDS
               ? "has more commands than the limit of 2^29"
               : NULL;
}

IrFunction *routine_read(IrModule *draft, const Routine *routine, Slice image, Tier tier, const char **fault)
{
    IrFunction *function = ir_read_body(draft, routine->index, image, fault);
    if (function && !(*fault = check_fit(draft->heap, routine->code, function)) && tier == TIER_OPTIMISED) {
        ir_optimise(draft, function, routine->code->builtin_effects);
        /* Again, for what has been inlined. */
        *fault = check_fit(draft->heap, routine->code, function);
    }
    if (!*fault)
        return function;
    *fault =
        slice_format(draft->heap, "this module cannot be run: function %u %s", routine->index, *fault).bytes;
    return NULL;
}
