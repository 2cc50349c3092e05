/* Code made at run time, which belongs to one VM. */
#include "ir/code/image.h"
#include "vm/interpret.h"
#include "vm/loader/loader.h"

static bool bind_variable(Vm *vm, uint32_t group, const IrVariable *variable, StoreVariable *place)
{
    const MapEntry *entry = map_find(&vm->program->groups.items[group].variables, variable->name);
    if (entry) {
        *place = *(const StoreVariable *)entry->pointer;
        return place->kind == variable->kind && place->count >= variable->count;
    }
    if (variable->kind != IR_VARIABLE_TABLE)
        return false;
    *place = (StoreVariable){IR_VARIABLE_TABLE, (uint32_t)vm_named_table(vm, group, variable->name, true), 1};
    return true;
}

static bool bind_import(const Vm *vm, Code *code, const IrFunction *function, uint32_t index)
{
    const MapEntry *entry = map_find(&vm->program->groups.items[code->group].functions, function->name);
    const Routine *routine = entry ? entry->pointer : NULL;
    if (!routine || routine->signature != code->own_routines[index].signature)
        return false;
    code->routines[index] = routine;
    return true;
}

static void number_routine(Vm *vm, Routine *routine)
{
    if (!vm->free_routines.count) {
        VECTOR_PUSH(vm->heap, &vm->routines, NULL);
        VECTOR_PUSH(vm->heap, &vm->free_routines, vm->routines.count - 1);
    }
    uint32_t index = VECTOR_POP(&vm->free_routines);
    vm->routines.items[index] = routine;
    routine->number = vm->program->routines.count + index;
    while (vm->entries.count <= routine->number)
        VECTOR_PUSH(vm->heap, &vm->entries, (Entry){0});
}

/* Returns NULL, or what the program lacks. */
static const char *bind(Vm *vm, Code *code, const IrModule *module)
{
    for (uint32_t i = 0; i < code->variable_count; i++)
        if (!bind_variable(vm, code->group, &module->variables.items[i], &code->variables[i]))
            return "it names a variable that the program does not have";
    for (uint32_t i = 0; i < code->routine_count; i++) {
        if (!module->functions.items[i]->imported)
            number_routine(vm, &code->own_routines[i]);
        else if (!bind_import(vm, code, module->functions.items[i], i))
            return "it calls a routine that the program does not have";
    }
    return code_find_builtins(code, vm->program);
}

static void free_code(Vm *vm, Code *code)
{
    for (const Routine *routine = code->own_routines; routine < code->own_routines + code->routine_count;
         routine++) {
        if (routine->number) {
            VECTOR_PUSH(vm->heap, &vm->free_routines, routine->number - vm->program->routines.count);
            vm->routines.items[VECTOR_LAST(&vm->free_routines)] = NULL;
            vm->entries.items[routine->number] = (Entry){0};
        }
        for (int tier = 0; tier < TIER_COUNT; tier++)
            vm_forget_body(vm, routine->bodies[tier]);
    }
    VECTOR_EACH (const MapEntry, string, &code->memory->strings.entries)
        value_release(vm->heap, (Value)string->number);
    Slice image = code->module->image;
    heap_destroy(code->memory->heap);
    heap_free(vm->heap, (void *)image.bytes, image.length + 1);
}

uint32_t vm_load_code(Vm *vm, uint32_t group, Slice image, bool reports_lines)
{
    image = slice_copy(vm->heap, image);
    IrModule *outline = ir_open_image(vm->heap, image);
    if (!outline) {
        vm_fail(vm, "bad-module", "code made at run time is malformed");
        return 0;
    }
    CodeMemory *memory = HEAP_NEW(outline->heap, CodeMemory);
    memory->heap = outline->heap;
    Code *code = code_create(memory, outline, group);
    code->reports_lines = reports_lines;
    const char *fault = bind(vm, code, outline);
    if (fault) {
        vm_fail(vm, "bad-module", "code made at run time cannot be loaded: %s", fault);
        free_code(vm, code);
        return 0;
    }
    if (!vm->free_codes.count) {
        VECTOR_PUSH(vm->heap, &vm->codes, NULL);
        VECTOR_PUSH(vm->heap, &vm->free_codes, vm->codes.count - 1);
    }
    uint32_t index = VECTOR_POP(&vm->free_codes);
    vm->codes.items[index] = code;
    return index + 1;
}

const Code *vm_code(const Vm *vm, uint32_t number)
{
    return number - 1 < vm->codes.count ? vm->codes.items[number - 1] : NULL;
}

static bool is_in(const Vm *vm, const Instruction *instruction, const Code *code)
{
    const Body *body = vm_body_at(vm, instruction);
    return body && body->routine->code == code;
}

static bool is_inside(const Task *task, const Code *code)
{
    for (const Instruction *const *call = task->calls + 1; call < task->call_top; call++)
        if (is_in(task->vm, *call - 1, code))
            return true;
    return task->routine->code == code || is_in(task->vm, task->next, code);
}

bool vm_unload_code(Vm *vm, uint32_t number)
{
    /* Another routine may come to have the address that the spare task remembers. */
    if (vm->spare_task)
        vm->spare_task->ready_for = NULL;
    Code *code = (Code *)vm_code(vm, number);
    if (!code)
        return true;
    for (const Task *task = vm->tasks; task; task = task->next_task) {
        vm_charge(vm, task_depth(task));
        if (is_inside(task, code))
            return false;
    }
    VECTOR_PUSH(vm->heap, &vm->free_codes, number - 1);
    vm->codes.items[number - 1] = NULL;
    free_code(vm, code);
    return true;
}
