/* The linker: gives each module's variables their places in the store, and its routines their numbers. */
#include "ir/code/body.h"
#include "ir/code/parts.h"
#include "ir/code/print.h"
#include "vm/loader/loader.h"

enum {
    /* So that a byte offset fits in an instruction. */
    MOST_STORE_ITEMS = 1 << 27
};

Program *program_create(Heap *heap, Optimising optimising, bool observe)
{
    Program *program = HEAP_NEW(heap, Program);
    *program = (Program){.heap = heap,
                         .optimising = observe ? OPTIMISE_NEVER : optimising,
                         .observe = observe,
                         .memory = HEAP_NEW(heap, CodeMemory),
                         .table_count = 1};
    *program->memory = (CodeMemory){.heap = heap, .lock = lock_create(heap)};
    VECTOR_PUSH(heap, &program->routines, NULL);
    VECTOR_PUSH(heap, &program->table_names, (Slice){0});
    return program;
}

uint32_t program_group(Program *program, const char *dialect)
{
    for (uint32_t i = 0; i < program->groups.count; i++)
        if (strcmp(program->groups.items[i].dialect, dialect) == 0)
            return i;
    VECTOR_PUSH(program->heap, &program->groups,
                (Group){.dialect = slice_copy(program->heap, slice_of(dialect)).bytes});
    return program->groups.count - 1;
}

void program_add_builtins(Program *program, uint32_t group, const Builtin *builtins)
{
    for (; builtins->name; builtins++)
        map_add(program->heap, &program->groups.items[group].builtins, slice_of(builtins->name), NULL)
            ->pointer = (void *)builtins;
}

static bool place_variable(Program *program, Group *group, const IrVariable *variable, StoreVariable *place)
{
    MapEntry *entry = map_add(program->heap, &group->variables, variable->name, NULL);
    const StoreVariable *shared = entry->pointer;
    if (shared) {
        *place = *shared;
        return shared->kind == variable->kind && shared->count >= variable->count;
    }
    uint32_t *const counts[] = {&program->cell_count, &program->slot_count, &program->table_count};
    *place = (StoreVariable){variable->kind, *counts[variable->kind], variable->count};
    *counts[variable->kind] += variable->count;
    entry->pointer = place;
    if (variable->kind == IR_VARIABLE_TABLE)
        VECTOR_PUSH(program->heap, &program->table_names, entry->key);
    return true;
}

static const char *place_variables(Program *program, Code *code)
{
    uint32_t instance_size = 0;
    for (uint32_t i = 0; i < code->variable_count; i++) {
        const IrVariable *variable = &code->module->variables.items[i];
        if (variable->kind == IR_VARIABLE_INSTANCE_CELLS) {
            code->variables[i] = (StoreVariable){variable->kind, instance_size, variable->count};
            instance_size += variable->count;
        } else if (!place_variable(program, &program->groups.items[code->group], variable,
                                   &code->variables[i])) {
            return slice_format(program->heap,
                                "two modules disagree on the kind or size of the variable '%.*s'",
                                SLICE_FORMAT(variable->name))
                .bytes;
        }
    }
    if (instance_size > program->instance_size)
        program->instance_size = instance_size;
    if (program->cell_count > MOST_STORE_ITEMS || program->slot_count > MOST_STORE_ITEMS ||
        program->table_count > MOST_STORE_ITEMS)
        return "the variables have more items than the limit of 2^27";
    return NULL;
}

const char *program_add_module(Program *program, const IrModule *outline)
{
    Heap *heap = program->heap;
    Code *code = code_create(program->memory, outline, program_group(program, outline->dialect));
    const char *fault = place_variables(program, code);
    if (fault)
        return fault;
    VECTOR_RESERVE(heap, &program->routines, (size_t)program->routines.count + code->routine_count);
    for (uint32_t i = 0; i < code->routine_count; i++) {
        const IrFunction *function = outline->functions.items[i];
        if (function->imported)
            return "only code made at run time can import a function";
        Routine *routine = &code->own_routines[i];
        routine->number = program->routines.count;
        VECTOR_PUSH(heap, &program->routines, routine);
        if (ir_is_in_part(outline, i))
            continue;
        MapEntry *entry = map_add(heap, &program->groups.items[code->group].functions, function->name, NULL);
        if (!entry->pointer)
            entry->pointer = routine;
    }
    VECTOR_PUSH(heap, &program->codes, code);
    return code_find_builtins(code, program);
}

const char *program_print(Heap *heap, Buffer *output, const Program *program)
{
    VECTOR_EACH (Code *const, code, &program->codes) {
        buffer_append(heap, output, output->count ? SLICE("\n") : SLICE(""));
        const IrModule *outline = ir_whole_outline(heap, (*code)->module);
        ir_print_outline(heap, output, outline);
        for (uint32_t i = 0; i < (*code)->routine_count; i++) {
            /* A part need not use all its room, but one with no first function is malformed. */
            const IrPart *part = ir_part_of(outline, i);
            if (part && i != part->first && !outline->functions.items[i]->body.length)
                continue;
            IrModule *draft = ir_draft(heap, outline);
            const char *fault;
            const IrFunction *function =
                routine_read(draft, (*code)->routines[i], draft->functions.items[i]->body,
                             program->optimising == OPTIMISE_NEVER ? TIER_PLAIN : TIER_OPTIMISED, &fault);
            if (!function)
                return fault;
            ir_print_function(heap, output, draft, i, function);
            heap_destroy(draft->heap);
        }
    }
    return NULL;
}

const StoreVariable *code_find_variable(const Code *code, Slice name)
{
    const Map *names = &code->module->variable_names;
    const MapEntry *entry = map_find(names, name);
    return entry ? &code->variables[map_index(names, entry)] : NULL;
}

const Routine *code_find_routine(const Code *code, Slice name)
{
    for (uint32_t i = 0; i < code->routine_count && !ir_is_in_part(code->module, i); i++)
        if (slice_equal(code->module->functions.items[i]->name, name))
            return code->routines[i];
    return NULL;
}
