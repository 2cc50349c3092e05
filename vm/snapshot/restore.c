#include "vm/snapshot/restore.h"

void restore_tables(Vm *vm, uint32_t count)
{
    /* Whatever the models made when they were created gives way. */
    VECTOR_EACH (Table, table, &vm->tables)
        table_clear(vm->heap, table);
    for (uint32_t group = 0; group < vm->program->groups.count; group++)
        map_free(vm->heap, &vm->table_names[group]);
    uint32_t made = vm->named_tables.count;
    vm->tables.count = vm->program->table_count;
    vm->named_tables.count = vm->free_tables.count = 0;
    for (uint32_t i = 0; i < count || i < made; i++)
        vm_create_table(vm);
}

bool restore_table_name(Vm *vm, uint32_t handle, uint32_t group, Slice name)
{
    uint32_t late = handle - vm->program->table_count;
    if (late >= vm->named_tables.count || vm->named_tables.items[late].bytes)
        return false;
    if (name.bytes)
        vm_name_table(vm, group, (int32_t)handle, name);
    else
        vm_destroy_table(vm, (int32_t)handle);
    return true;
}

void restore_code_room(Vm *vm, uint32_t code_count, uint32_t routine_count)
{
    while (vm->codes.count < code_count)
        VECTOR_PUSH(vm->heap, &vm->codes, NULL);
    while (vm->routines.count < routine_count)
        VECTOR_PUSH(vm->heap, &vm->routines, NULL);
}

/* The numbers are put where loading takes them from. */
bool restore_code(Vm *vm, uint32_t index, uint32_t group, Slice image, bool reports_lines,
                  const Indexes *numbers)
{
    if (index >= vm->codes.count || vm->codes.items[index])
        return false;
    VECTOR_EACH (const uint32_t, number, numbers) {
        if (*number >= vm->routines.count || vm->routines.items[*number])
            return false;
        VECTOR_PUSH(vm->heap, &vm->free_routines, *number);
    }
    uint32_t routine_count = vm->routines.count;
    VECTOR_PUSH(vm->heap, &vm->free_codes, index);
    if (!vm_load_code(vm, group, image, reports_lines) || vm->free_routines.count ||
        vm->routines.count != routine_count)
        return false;
    const Code *code = vm->codes.items[index];
    if (code->module->material.count)
        return false;
    for (const Routine *routine = code->own_routines; routine < code->own_routines + code->routine_count;
         routine++)
        if (routine->number && vm_routine(vm, group, (int32_t)routine->number) != routine)
            return false;
    return true;
}

void restore_free_codes(Vm *vm)
{
    for (uint32_t i = 0; i < vm->routines.count; i++)
        if (!vm->routines.items[i])
            VECTOR_PUSH(vm->heap, &vm->free_routines, i);
    for (uint32_t i = 0; i < vm->codes.count; i++)
        if (!vm->codes.items[i])
            VECTOR_PUSH(vm->heap, &vm->free_codes, i);
}

const Routine *restore_routine(const Vm *vm, uint32_t number)
{
    const Routine *routine = NULL;
    for (uint32_t group = 0; !routine && group < vm->program->groups.count; group++)
        routine = vm_routine(vm, group, (int32_t)number);
    return routine;
}

/* The first of the body's instructions whose IR instruction is `index` or later; or its end. */
static uint32_t first_from(const Body *body, uint32_t index)
{
    uint32_t low = 0;
    for (uint32_t high = body->instruction_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (body->origins[middle].instruction >> 2 < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The instruction that stands for an origin here, where the loader may have chosen other instructions. */
static uint32_t find_origin(const Body *body, uint32_t origin, bool past)
{
    uint32_t found = first_from(body, origin >> 2);
    uint32_t end = first_from(body, (origin >> 2) + 1);
    Role role = origin & 3;
    /* What is not a start is a built-in that follows an observer's call. */
    if (past || role == ROLE_INNER)
        return found < end && end < body->instruction_count ? end - 1 : UINT32_MAX;
    if (role == ROLE_START && found < end && (body->origins[found].instruction & 3) == ROLE_ENTRY)
        return found + 1;
    while (role == ROLE_CALL && found < end && body->origins[found].instruction != origin)
        found++;
    return role == ROLE_CALL && found == end ? UINT32_MAX : found;
}

bool restore_frame(Task *task, const Body *body, uint32_t origin, bool is_caller)
{
    const Code *code = body->routine->code;
    const Code *first_code = task->routine->code;
    uint32_t found = find_origin(body, origin, !is_caller && task->past_next);
    if (found >= body->instruction_count || code->group != first_code->group ||
        code->instanced != first_code->instanced)
        return false;
    task_reserve_raw(task, body->frame_size[IR_CLASS_RAW]);
    task_reserve_references(task, body->frame_size[IR_CLASS_REFERENCE]);
    const Instruction *at = body->entry + found;
    if (!is_caller) {
        task->next = at;
        return true;
    }
    if ((body->origins[found].instruction & 3) != ROLE_CALL || !task_reserve_call(task, at->f))
        return false;
    task->room -= at->f;
    *task->call_top++ = at + 1;
    task->raw_frame += (size_t)at->a / sizeof(int32_t);
    task->reference_frame += (size_t)at->b / sizeof(Value);
    return true;
}

void restore_registers(Task *task, size_t raws, size_t references)
{
    size_t used = (size_t)(task->raw_frame - task->raw_stack);
    task_reserve_raw(task, (raws > used ? raws - used : 0) * sizeof(int32_t));
    used = (size_t)(task->reference_frame - task->reference_stack);
    task_reserve_references(task, (references > used ? references - used : 0) * sizeof(Value));
}

uint32_t restore_undo_limit(const Task *task, UndoKind kind)
{
    const Vm *vm = task->vm;
    const uint32_t limits[] = {[UNDO_CELL] = vm->program->cell_count,
                               [UNDO_SLOT] = vm->program->slot_count,
                               [UNDO_HIDE] = vm->tables.count,
                               [UNDO_REVEAL] = task->undo.count};
    return limits[kind];
}

bool restore_undo_entry(Task *task, const UndoEntry *entry)
{
    if (entry->kind == UNDO_REVEAL && task->undo.items[entry->index].kind != UNDO_HIDE)
        return false;
    VECTOR_PUSH(task->vm->heap, &task->undo, *entry);
    return true;
}

Task *restore_claim(const Tasks *tasks, uint32_t number, uint32_t group)
{
    Task *task = number < tasks->count ? tasks->items[number] : NULL;
    if (!task || task->claimed || task->routine->code->group != group || task->status == TASK_KILLED)
        return NULL;
    task->claimed = true;
    return task;
}
