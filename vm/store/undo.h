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
void undo_hide(Task *task, Table *table, int32_t mark);
void undo_reveal(Task *task);
void undo_to(Task *task, int32_t mark);

#endif
