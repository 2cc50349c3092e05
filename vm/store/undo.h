/* A task's undo log. */
#ifndef MODVM_VM_STORE_UNDO_H
#define MODVM_VM_STORE_UNDO_H

#include "vm/tasks/task.h"

typedef enum UndoKind {
    UNDO_CELL,
    UNDO_SLOT,
    UNDO_HIDE,   /* `index` is a table's handle */
    UNDO_REVEAL, /* `index` is a hiding entry, whose table was swapped with the one in the store */
    UNDO_KIND_COUNT
} UndoKind;

struct UndoEntry {
    UndoKind kind;
    uint32_t index;
    union {
        Value value;
        Table table;
    };
};

void undo_save(Task *task, UndoKind kind, uint32_t index);
/* Whether it is this task's log that the `hidden_at` of a hidden table refers to. */
bool undo_has_hidden(const Task *task, const Table *table);

static inline void undo_hide(Task *task, Table *table, int32_t mark)
{
    if (UNLIKELY(table->hidden_at > (uint32_t)mark) && undo_has_hidden(task, table))
        return;
    VECTOR_RESERVE(task->vm->heap, &task->undo, (size_t)task->undo.count + 1);
    UndoEntry *entry = &task->undo.items[task->undo.count++];
    entry->kind = UNDO_HIDE;
    entry->index = (uint32_t)(table - task->vm->tables.items);
    entry->table = *table;
    *table = (Table){.hidden_at = task->undo.count};
}

void undo_reveal(Task *task);
void undo_to(Task *task, int32_t mark);

#endif
