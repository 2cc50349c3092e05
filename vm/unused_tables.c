/* Scripts that make names from text can make any number of them, so those that hold nothing are let go. */
#include "vm/interpret.h"

static void mark_bound_tables(const Vm *vm, bool *needed)
{
    VECTOR_EACH (Code *const, code, &vm->codes)
        for (uint32_t i = 0; *code && i < (*code)->variable_count; i++)
            if ((*code)->variables[i].kind == IR_VARIABLE_TABLE)
                needed[(*code)->variables[i].first] = true;
}

void vm_forget_unused_tables(Vm *vm, uint32_t group, const Indexes *held)
{
    size_t count = vm->tables.count;
    bool *needed = HEAP_ARRAY(vm->heap, bool, count);
    mark_bound_tables(vm, needed);
    VECTOR_EACH (const uint32_t, handle, held)
        needed[*handle < count ? *handle : 0] = true;
    Map names = vm->table_names[group];
    vm->table_names[group] = (Map){0};
    VECTOR_EACH (const MapEntry, entry, &names.entries) {
        int32_t handle = (int32_t)entry->number;
        const Table *table = vm_table(vm, handle);
        if (needed[handle] || table->count || table->hidden_at) {
            vm_name_table(vm, group, handle, entry->key);
        } else {
            vm->named_tables.items[(uint32_t)handle - vm->program->table_count] = (Slice){0};
            vm_destroy_table(vm, handle);
        }
    }
    map_free(vm->heap, &names);
    heap_free(vm->heap, needed, count * sizeof *needed);
}
