/* The store, the random generator and errors. */
#include "vm/interpret.h"

enum {
    DEFAULT_CALL_DEPTH = 10000
};

Vm *vm_create(Heap *heap, const Program *program)
{
    Vm *vm = HEAP_NEW(heap, Vm);
    vm->heap = heap;
    vm->program = program;
    vm->finish = interpreter()->finish;
    vm->cells = HEAP_ARRAY(heap, int32_t, program->cell_count + 1);
    vm->slots = HEAP_ARRAY(heap, Value, program->slot_count + 1);
    vm->tables.items = HEAP_ARRAY(heap, Table, program->table_count);
    vm->tables.count = vm->tables.capacity = program->table_count;
    vm->entries.items = HEAP_ARRAY(heap, Entry, program->routines.count);
    vm->entries.count = vm->entries.capacity = program->routines.count;
    vm->models = HEAP_ARRAY(heap, Model *, program->groups.count);
    vm->spellers = HEAP_ARRAY(heap, Speller, program->groups.count);
    for (uint32_t group = 0; group < program->groups.count; group++)
        vm->spellers[group].fold = program->groups.items[group].fold_key;
    vm->table_names = HEAP_ARRAY(heap, Map, program->groups.count);
    vm->call_depth_limit = DEFAULT_CALL_DEPTH;
    vm->fuel = INT64_MAX / 2;
    atomic_init(&vm->interrupted, false);
    vm_create_instance(vm);
    return vm;
}

/* What named_tables holds for a table with no name that waits to be used again. */
static const char vacant[] = "";

static Slice *name_of(const Vm *vm, int32_t handle)
{
    uint32_t index = (uint32_t)handle - vm->program->table_count;
    return index < vm->named_tables.count ? &vm->named_tables.items[index] : NULL;
}

int32_t directory_find_key(const Table *directory, int32_t id)
{
    int32_t item = directory->index ? table_find_key(directory, integer_value(id)) : 0;
    return item < 0 ? 0 : item;
}

int32_t vm_create_table(Vm *vm)
{
    if (vm->free_tables.count) {
        int32_t handle = (int32_t)VECTOR_POP(&vm->free_tables);
        *name_of(vm, handle) = (Slice){0};
        return handle;
    }
    VECTOR_RESERVE(vm->heap, &vm->tables, (size_t)vm->tables.count + 1);
    VECTOR_PUSH(vm->heap, &vm->named_tables, (Slice){0});
    vm->tables.items[vm->tables.count] = (Table){0};
    return (int32_t)vm->tables.count++;
}

void vm_destroy_table(Vm *vm, int32_t handle)
{
    table_clear(vm->heap, vm_table(vm, handle));
    Slice *name = name_of(vm, handle);
    if (name && !name->bytes) {
        VECTOR_PUSH(vm->heap, &vm->free_tables, (uint32_t)handle);
        name->bytes = vacant;
    }
}

void vm_name_table(Vm *vm, uint32_t group, int32_t handle, Slice name)
{
    MapEntry *entry = map_add(vm->heap, &vm->table_names[group], name, NULL);
    entry->number = handle;
    *name_of(vm, handle) = entry->key;
}

int32_t vm_named_table(Vm *vm, uint32_t group, Slice name, bool create)
{
    const MapEntry *entry = map_find(&vm->program->groups.items[group].variables, name);
    if (entry) {
        const StoreVariable *variable = entry->pointer;
        return variable->kind == IR_VARIABLE_TABLE ? (int32_t)variable->first : 0;
    }
    entry = map_find(&vm->table_names[group], name);
    if (entry || !create)
        return entry ? (int32_t)entry->number : 0;
    int32_t handle = vm_create_table(vm);
    vm_name_table(vm, group, handle, name);
    return handle;
}

Slice vm_table_name(const Vm *vm, uint32_t group, int32_t handle)
{
    const Slices *declared = &vm->program->table_names;
    const Slice *name = (uint32_t)handle < declared->count ? &declared->items[handle] : name_of(vm, handle);
    bool named = name && name->bytes && vm_named_table((Vm *)vm, group, *name, false) == handle;
    return named ? *name : (Slice){0};
}

uint32_t vm_create_instance(Vm *vm)
{
    if (vm->free_instances.count)
        return VECTOR_POP(&vm->free_instances);
    VECTOR_PUSH(vm->heap, &vm->instances, HEAP_ARRAY(vm->heap, int32_t, vm->program->instance_size + 1));
    return vm->instances.count - 1;
}

/* Its cells stay, since a task may still be running over them. */
void vm_destroy_instance(Vm *vm, uint32_t instance)
{
    memset(vm_instance(vm, instance), 0, vm->program->instance_size * sizeof(int32_t));
    if (instance != 0 && instance < vm->instances.count)
        VECTOR_PUSH(vm->heap, &vm->free_instances, instance);
}

void vm_set_fuel(Vm *vm, int64_t fuel)
{
    /* Halved limits leave room for refunds and charges. The change is not the running task's commands. */
    fuel = fuel < 0 ? 0 : fuel > INT64_MAX / 2 ? INT64_MAX / 2 : fuel;
    vm->work += (uint64_t)vm_fuel(vm) - (uint64_t)fuel;
    vm->fuel = 0;
    vm->fuel_reserve = fuel;
}

void vm_seed(Vm *vm, uint64_t seed)
{
    vm->random_state = seed;
}

/* SplitMix64, by Steele, Lea and Flood. Saved VMs and seeded tests depend on it. */
uint32_t vm_random(Vm *vm)
{
    uint64_t mixed = vm->random_state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)((mixed ^ mixed >> 31) >> 32);
}

int32_t vm_random_between(Vm *vm, int32_t a, int32_t b)
{
    int32_t low = a < b ? a : b;
    uint64_t count = (uint64_t)((int64_t)(a < b ? b : a) - low) + 1;
    uint64_t scaled = vm_random(vm) * count;
    /* Lemire's method: the few draws that would favour some results are made again. */
    while ((uint32_t)scaled < count && (uint32_t)scaled < (UINT64_C(1) << 32) % count)
        scaled = vm_random(vm) * count;
    return (int32_t)(low + (int64_t)(scaled >> 32));
}

Value vm_fail(Vm *vm, const char *code, const char *format, ...)
{
    /* The message may quote the one before it. */
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(vm->heap, &message, format, arguments);
    va_end(arguments);
    buffer_finish(vm->heap, &message);
    VECTOR_FREE(vm->heap, &vm->error);
    vm->error = message;
    vm->error_code = code;
    value_replace(vm->heap, &vm->error_text, NO_VALUE);
    vm->signal = SIGNAL_FAIL;
    return NO_VALUE;
}
