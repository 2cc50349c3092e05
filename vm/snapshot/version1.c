/* The store, the code made at run time and the tasks, in version 1. */
#include "vm/snapshot/version1.h"

#include "ir/code/image.h"
#include "vm/snapshot/restore.h"

/* Most cells are zero, so each other one comes after the number of zeros before it. */
static void read_cells(Reader *bytes, int32_t *cells, uint32_t count)
{
    memset(cells, 0, count * sizeof *cells);
    for (uint32_t i = 0; (i += read_below(bytes, count - i + 1)) < count && !bytes->failed; i++)
        cells[i] = read_integer(bytes);
}

static void read_tables(SnapshotReader *reader)
{
    Vm *vm = reader->vm;
    Reader *bytes = &reader->bytes;
    uint32_t count = read_count(bytes);
    restore_tables(vm, count);
    for (uint32_t i = 0; i < vm->program->table_count + count && !bytes->failed; i++) {
        vm->tables.items[i].hidden_at = read_below(bytes, UINT64_MAX);
        snapshot_read_table(reader, &vm->tables.items[i]);
    }
    for (uint32_t group = 0; group < vm->program->groups.count; group++) {
        for (count = read_count(bytes); count && !bytes->failed; count--) {
            uint32_t handle = read_unsigned32(bytes);
            reader_require(bytes, restore_table_name(vm, handle, group, read_slice(bytes)));
        }
    }
    for (count = read_count(bytes); count && !bytes->failed; count--)
        reader_require(bytes, restore_table_name(vm, read_unsigned32(bytes), 0, (Slice){0}));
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

static void read_code(SnapshotReader *reader, Slice stored, uint32_t index)
{
    Reader *bytes = &reader->bytes;
    uint32_t group = read_below(bytes, reader->vm->program->groups.count);
    bool reports_lines = read_below(bytes, 2);
    Heap *heap = heap_create_child(reader->heap);
    Slice image = ir_convert_image_version1(heap, stored, &(const char *){0});
    const IrModule *outline = image.bytes ? ir_open_image(heap, image) : NULL;
    Indexes numbers = {0};
    for (uint32_t i = 0; outline && i < outline->functions.count; i++)
        if (!outline->functions.items[i]->imported)
            VECTOR_PUSH(heap, &numbers, read_unsigned32(bytes));
    if (reader_require(bytes, outline != NULL))
        reader_require(bytes, restore_code(reader->vm, index, group, image, reports_lines, &numbers));
    heap_destroy(heap);
}

static void read_codes(SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    /* Which of these are in use shows from the codes. */
    uint32_t routine_count = (uint32_t)read_slice(bytes).length;
    uint32_t count = read_count(bytes);
    restore_code_room(reader->vm, count, routine_count);
    for (uint32_t i = 0; i < count && !bytes->failed; i++) {
        Slice image = read_slice(bytes);
        if (image.length)
            read_code(reader, image, i);
    }
    restore_free_codes(reader->vm);
}

static const Routine *read_routine(SnapshotReader *reader)
{
    const Routine *routine = restore_routine(reader->vm, read_below(&reader->bytes, INT32_MAX));
    return reader_require(&reader->bytes, routine != NULL) ? routine : NULL;
}

static void read_frames(SnapshotReader *reader, Task *task)
{
    Reader *bytes = &reader->bytes;
    task->past_next = read_below(bytes, 2);
    task->prepaid = (int32_t)read_below(bytes, 1 << 30);
    for (uint32_t left = read_count(bytes) + 1; left && !bytes->failed; left--) {
        const Routine *routine = read_routine(reader);
        uint32_t origin = read_unsigned32(bytes);
        /* The origins are in the IR as it was stored. */
        if (routine)
            reader_require(bytes,
                           restore_frame(task, vm_body(task->vm, routine, TIER_PLAIN), origin, left > 1));
    }
}

static void read_registers(SnapshotReader *reader, Task *task)
{
    size_t count = read_count(&reader->bytes);
    restore_registers(task, count, 0);
    for (size_t i = 0; i < count; i++)
        task->raw_stack[i] = read_integer(&reader->bytes);
    count = read_count(&reader->bytes);
    restore_registers(task, 0, count);
    for (size_t i = 0; i < count; i++)
        task->reference_stack[i] = snapshot_read_value(reader);
}

static void read_undo_entry(SnapshotReader *reader, Task *task)
{
    UndoEntry entry = {.kind = read_below(&reader->bytes, UNDO_KIND_COUNT), .table = {0}};
    entry.index = read_below(&reader->bytes, restore_undo_limit(task, entry.kind));
    if (entry.kind == UNDO_HIDE) {
        entry.table.hidden_at = read_below(&reader->bytes, UINT64_MAX);
        snapshot_read_table(reader, &entry.table);
    } else if (entry.kind != UNDO_REVEAL) {
        entry.value = snapshot_read_value(reader);
    }
    if (!reader->bytes.failed)
        reader_require(&reader->bytes, restore_undo_entry(task, &entry));
}

static Task *read_whole_task(SnapshotReader *reader)
{
    Reader *bytes = &reader->bytes;
    const Routine *routine = read_routine(reader);
    if (!routine)
        return NULL;
    Task *task = task_create(reader->vm, routine, NULL, 0);
    task->status = read_below(bytes, TASK_KILLED + 1);
    reader_require(bytes, task->status != TASK_RUNNING);
    task->instance = read_below(bytes, reader->vm->instances.count);
    task->tags[0] = read_integer(bytes);
    task->tags[1] = read_integer(bytes);
    task->commands = read_unsigned(bytes) & INT64_MAX >> 1;
    task->refunded = (int32_t)read_below(bytes, 1 << 30);
    if (!task_has_ended(task))
        read_frames(reader, task);
    read_registers(reader, task);
    for (uint32_t count = read_count(bytes); count && !bytes->failed; count--)
        read_undo_entry(reader, task);
    return task;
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
        Task *task = read_whole_task(reader);
        if (task)
            VECTOR_PUSH(reader->heap, &reader->tasks, task);
    }
}

Task *snapshot_read_task(SnapshotReader *reader, uint32_t group)
{
    uint32_t number = read_unsigned32(&reader->bytes);
    Task *task = number ? restore_claim(&reader->tasks, number - 1, group) : NULL;
    reader_require(&reader->bytes, task || !number);
    return task;
}
