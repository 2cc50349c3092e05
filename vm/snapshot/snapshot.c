/* The store and the code made at run time, in a snapshot. */
#include "ir/code/image.h"
#include "ir/code/verify.h"
#include "vm/interpret.h"

/* Most cells are zero, so each other one comes after the number of zeros before it. */
static void write_cells(Writer *bytes, const int32_t *cells, uint32_t count)
{
    uint32_t zeros = 0;
    for (uint32_t i = 0; i < count; i++, zeros++) {
        if (cells[i]) {
            write_unsigned(bytes, zeros);
            write_signed(bytes, cells[i]);
            zeros = UINT32_MAX;
        }
    }
    write_unsigned(bytes, zeros);
}

static void read_cells(Reader *bytes, int32_t *cells, uint32_t count)
{
    memset(cells, 0, count * sizeof *cells);
    for (uint32_t i = 0; (i += read_below(bytes, count - i + 1)) < count && !bytes->failed; i++)
        cells[i] = read_integer(bytes);
}

static void write_indexes(Writer *bytes, const Indexes *indexes)
{
    write_unsigned(bytes, indexes->count);
    VECTOR_EACH (const uint32_t, index, indexes)
        write_unsigned(bytes, *index);
}

static void write_tables(SnapshotWriter *writer, const Vm *vm)
{
    Writer *bytes = &writer->bytes;
    write_unsigned(bytes, vm->named_tables.count);
    VECTOR_EACH (const Table, table, &vm->tables) {
        write_unsigned(bytes, table->hidden_at);
        snapshot_write_table(writer, table);
    }
    for (uint32_t group = 0; group < vm->program->groups.count; group++) {
        write_unsigned(bytes, vm->table_names[group].entries.count);
        VECTOR_EACH (const MapEntry, entry, &vm->table_names[group].entries) {
            write_unsigned(bytes, (uint64_t)entry->number);
            write_slice(bytes, entry->key);
        }
    }
    write_indexes(bytes, &vm->free_tables);
}

/* A table that the program does not declare, and that has no name yet. */
static int32_t read_late_handle(SnapshotReader *reader)
{
    const Vm *vm = reader->vm;
    uint32_t handle = read_below(&reader->bytes, vm->tables.count);
    uint32_t declared = vm->program->table_count;
    return reader_require(&reader->bytes,
                          handle >= declared && !vm->named_tables.items[handle - declared].bytes)
               ? (int32_t)handle
               : 0;
}

static void read_tables(SnapshotReader *reader)
{
    Vm *vm = reader->vm;
    Reader *bytes = &reader->bytes;
    /* Whatever the models made when they were created gives way. */
    VECTOR_EACH (Table, table, &vm->tables)
        table_clear(vm->heap, table);
    for (uint32_t group = 0; group < vm->program->groups.count; group++)
        map_free(vm->heap, &vm->table_names[group]);
    uint32_t made = vm->named_tables.count;
    vm->tables.count = vm->program->table_count;
    vm->named_tables.count = vm->free_tables.count = 0;
    uint32_t count = read_count(bytes);
    for (uint32_t i = 0; i < count || i < made; i++)
        vm_create_table(vm);
    for (uint32_t i = 0; i < vm->program->table_count + count && !bytes->failed; i++) {
        vm->tables.items[i].hidden_at = read_below(bytes, UINT64_MAX);
        snapshot_read_table(reader, &vm->tables.items[i]);
    }
    for (uint32_t group = 0; group < vm->program->groups.count; group++) {
        for (int32_t handle, left = (int32_t)read_count(bytes); left && (handle = read_late_handle(reader));
             left--)
            vm_name_table(vm, group, handle, read_slice(bytes));
    }
    for (int32_t handle, left = (int32_t)read_count(bytes); left && (handle = read_late_handle(reader));
         left--)
        vm_destroy_table(vm, handle);
}

static void write_instances(Writer *bytes, const Vm *vm)
{
    write_unsigned(bytes, vm->instances.count);
    VECTOR_EACH (int32_t *const, instance, &vm->instances)
        write_cells(bytes, *instance, vm->program->instance_size);
    write_indexes(bytes, &vm->free_instances);
}

static void read_instances(Reader *bytes, Vm *vm)
{
    uint32_t count = read_count(bytes);
    vm->free_instances.count = 0;
    for (uint32_t i = 0; i < count && !bytes->failed; i++)
        read_cells(bytes, vm_instance(vm, i < vm->instances.count ? i : vm_create_instance(vm)),
                   vm->program->instance_size);
    for (uint32_t left = read_count(bytes); left; left--)
        VECTOR_PUSH(vm->heap, &vm->free_instances, read_below(bytes, vm->instances.count));
}

static void write_codes(Writer *bytes, const Vm *vm)
{
    write_unsigned(bytes, vm->routines.count);
    for (uint32_t i = 0; i < vm->routines.count; i++)
        write_byte(bytes, vm->routines.items[i] != NULL);
    write_unsigned(bytes, vm->codes.count);
    VECTOR_EACH (Code *const, entry, &vm->codes) {
        const Code *code = *entry;
        write_slice(bytes, code ? code->image : SLICE(""));
        if (!code)
            continue;
        write_unsigned(bytes, code->group);
        write_unsigned(bytes, code->reports_lines);
        for (uint32_t i = code->routine_count; i-- > 0;)
            if (code->own_routines[i].number)
                write_unsigned(bytes, code->own_routines[i].number - vm->program->routines.count);
    }
}

/* Its numbers are put where loading takes them from. `unclaimed` says which routine numbers are left. */
static void read_code(SnapshotReader *reader, Slice image, uint32_t index, bool *unclaimed)
{
    Vm *vm = reader->vm;
    Reader *bytes = &reader->bytes;
    uint32_t group = read_below(bytes, vm->program->groups.count);
    bool reports_lines = read_below(bytes, 2);
    IrModule *module = ir_read_image(reader->heap, image);
    if (!reader_require(bytes, module && !ir_verify(module)) || !module)
        return;
    VECTOR_EACH (IrFunction *const, function, &module->functions) {
        if ((*function)->imported)
            continue;
        uint32_t number = read_below(bytes, vm->routines.count);
        if (bytes->failed || !reader_require(bytes, unclaimed[number]))
            return;
        unclaimed[number] = false;
        VECTOR_PUSH(vm->heap, &vm->free_routines, number);
    }
    VECTOR_PUSH(vm->heap, &vm->free_codes, index);
    reader_require(bytes, vm_load_code_as_it_is(vm, group, module, reports_lines) != 0);
    heap_destroy(module->heap);
}

static void read_codes(SnapshotReader *reader)
{
    Vm *vm = reader->vm;
    Reader *bytes = &reader->bytes;
    uint32_t count = read_count(bytes);
    bool *unclaimed = HEAP_ARRAY(reader->heap, bool, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        unclaimed[i] = read_below(bytes, 2);
        VECTOR_PUSH(vm->heap, &vm->routines, NULL);
    }
    count = read_count(bytes);
    for (uint32_t i = 0; i < count && !bytes->failed; i++) {
        VECTOR_PUSH(vm->heap, &vm->codes, NULL);
        Slice image = read_slice(bytes);
        if (image.length)
            read_code(reader, image, i, unclaimed);
    }
    for (uint32_t i = 0; i < vm->routines.count; i++)
        if (!vm->routines.items[i])
            VECTOR_PUSH(vm->heap, &vm->free_routines, i);
    for (uint32_t i = 0; i < vm->codes.count; i++)
        if (!vm->codes.items[i])
            VECTOR_PUSH(vm->heap, &vm->free_codes, i);
}

/* The oldest first, so that reading them makes the list in the same order. */
static void write_tasks(SnapshotWriter *writer, Vm *vm)
{
    Task *oldest = NULL;
    uint32_t count = 0;
    for (Task *task = vm->tasks; task; task = task->next_task, count++)
        oldest = task;
    write_unsigned(&writer->bytes, count);
    count = 0;
    for (Task *task = oldest; task; task = task->previous_task) {
        task->number = count++;
        snapshot_write_whole_task(writer, task);
    }
}

void snapshot_write_vm(SnapshotWriter *writer, Vm *vm)
{
    Writer *bytes = &writer->bytes;
    write_word64(bytes, vm->random_state);
    write_cells(bytes, vm->cells, vm->program->cell_count);
    for (uint32_t i = 0; i < vm->program->slot_count; i++)
        snapshot_write_value(writer, vm->slots[i]);
    write_tables(writer, vm);
    write_instances(bytes, vm);
    write_codes(bytes, vm);
    write_tasks(writer, vm);
}

void snapshot_read_vm(SnapshotReader *reader)
{
    Vm *vm = reader->vm;
    Reader *bytes = &reader->bytes;
    vm->random_state = read_word64(bytes);
    read_cells(bytes, vm->cells, vm->program->cell_count);
    for (uint32_t i = 0; i < vm->program->slot_count; i++)
        value_replace(vm->heap, &vm->slots[i], snapshot_read_value(reader));
    read_tables(reader);
    read_instances(bytes, vm);
    read_codes(reader);
    for (uint32_t count = read_count(bytes); count && !bytes->failed; count--) {
        Task *task = snapshot_read_whole_task(reader);
        if (task)
            VECTOR_PUSH(reader->heap, &reader->tasks, task);
    }
    reader->claimed = HEAP_ARRAY(reader->heap, bool, reader->tasks.count + 1);
}
