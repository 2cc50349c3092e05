#include "vm/store/undo.h"

void undo_save(Task *task, UndoKind kind, uint32_t index)
{
    const Vm *vm = task->vm;
    VECTOR_PUSH(vm->heap, &task->undo,
                (UndoEntry){.kind = kind,
                            .index = index,
                            .value = kind == UNDO_CELL ? integer_value(vm->cells[index])
                                                       : value_retain(vm->slots[index])});
}

bool undo_has_hidden(const Task *task, const Table *table)
{
    /* The table may have been hidden by another task, whose log this number would then refer to. */
    const UndoEntry *entry =
        table->hidden_at <= task->undo.count ? &task->undo.items[table->hidden_at - 1] : NULL;
    return entry && entry->kind == UNDO_HIDE && entry->index == (uint32_t)(table - task->vm->tables.items);
}

static void swap_with_store(Task *task, UndoEntry *entry)
{
    Table *table = &task->vm->tables.items[entry->index];
    Table shown = *table;
    *table = entry->table;
    entry->table = shown;
}

static bool holds_outermost(const UndoEntry *entry)
{
    return entry->kind == UNDO_HIDE && entry->table.hidden_at == 0;
}

void undo_reveal(Task *task)
{
    uint32_t count = task->undo.count;
    for (uint32_t i = 0; i < count; i++) {
        if (holds_outermost(&task->undo.items[i])) {
            VECTOR_PUSH(task->vm->heap, &task->undo, (UndoEntry){.kind = UNDO_REVEAL, .index = i});
            swap_with_store(task, &task->undo.items[i]);
        }
    }
}

void undo_to(Task *task, int32_t mark)
{
    Vm *vm = task->vm;
    while (task->undo.count > (uint32_t)mark) {
        const UndoEntry *entry = &VECTOR_POP(&task->undo);
        if (entry->kind == UNDO_HIDE) {
            Table *table = &vm->tables.items[entry->index];
            if (UNLIKELY(table->index))
                table_clear(vm->heap, table);
            table_free_items(vm->heap, table);
            *table = entry->table;
        } else if (entry->kind == UNDO_CELL) {
            vm->cells[entry->index] = value_integer(entry->value);
        } else if (entry->kind == UNDO_SLOT) {
            value_replace(vm->heap, &vm->slots[entry->index], entry->value);
        } else {
            swap_with_store(task, &task->undo.items[entry->index]);
        }
    }
}

Table *vm_outermost_table(Vm *vm, int32_t handle)
{
    Table *table = vm_table(vm, handle);
    for (Task *task = vm->tasks; task && table->hidden_at; task = task->next_task)
        VECTOR_EACH (UndoEntry, entry, &task->undo)
            if (holds_outermost(entry) && entry->index == (uint32_t)handle)
                return &entry->table;
    return table;
}
