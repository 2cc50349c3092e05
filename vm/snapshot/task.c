/* Tasks in a snapshot. A frame is named by its routine and its IR instruction, never by threaded code. */
#include "vm/interpret.h"
#include "vm/store/undo.h"

static void write_position(Writer *bytes, const Vm *vm, const Instruction *at)
{
    const Routine *routine = vm_routine_at(vm, at);
    write_unsigned(bytes, routine->number);
    write_unsigned(bytes, routine->origins[at - routine->entry]);
}

static void write_registers(SnapshotWriter *writer, const Task *task, const Routine *innermost)
{
    const int32_t *raw_end = task->raw_frame + innermost->frame_size[IR_CLASS_RAW] / sizeof(int32_t);
    write_unsigned(&writer->bytes, (uint64_t)(raw_end - task->raw_stack));
    for (const int32_t *raw = task->raw_stack; raw < raw_end; raw++)
        write_signed(&writer->bytes, *raw);
    const Value *end = task->reference_end;
    while (end > task->reference_stack && end[-1] == NO_VALUE)
        end--;
    write_unsigned(&writer->bytes, (uint64_t)(end - task->reference_stack));
    for (const Value *value = task->reference_stack; value < end; value++)
        snapshot_write_value(writer, *value);
}

static void write_undo_log(SnapshotWriter *writer, const Task *task)
{
    write_unsigned(&writer->bytes, task->undo.count);
    VECTOR_EACH (const UndoEntry, entry, &task->undo) {
        write_unsigned(&writer->bytes, entry->kind);
        write_unsigned(&writer->bytes, entry->index);
        if (entry->kind == UNDO_HIDE) {
            write_unsigned(&writer->bytes, entry->table.hidden_at);
            snapshot_write_table(writer, &entry->table);
        } else if (entry->kind != UNDO_REVEAL) {
            snapshot_write_value(writer, entry->value);
        }
    }
}

void snapshot_write_whole_task(SnapshotWriter *writer, const Task *task)
{
    Writer *bytes = &writer->bytes;
    write_unsigned(bytes, task->routine->number);
    write_unsigned(bytes, task->status);
    write_unsigned(bytes, task->instance);
    write_signed(bytes, task->tags[0]);
    write_signed(bytes, task->tags[1]);
    write_unsigned(bytes, task->commands);
    write_unsigned(bytes, (uint32_t)task->refunded);
    bool goes_on = task->status < TASK_FINISHED;
    if (goes_on) {
        write_unsigned(bytes, task->past_next);
        write_unsigned(bytes, (uint32_t)task->prepaid);
        write_unsigned(bytes, task_depth(task) - 1);
        for (const Instruction *const *call = task->calls + 1; call < task->call_top; call++)
            write_position(bytes, task->vm, *call - 1);
        write_position(bytes, task->vm, task->next);
    }
    Task registers = *task;
    if (!goes_on)
        registers.raw_frame = task->raw_stack;
    write_registers(writer, &registers, goes_on ? vm_routine_at(task->vm, task->next) : task->routine);
    write_undo_log(writer, task);
}

static const Routine *read_routine(SnapshotReader *reader)
{
    int32_t number = (int32_t)read_below(&reader->bytes, INT32_MAX);
    const Routine *routine = NULL;
    for (uint32_t group = 0; !routine && group < reader->vm->program->groups.count; group++)
        routine = vm_routine(reader->vm, group, number);
    return reader_require(&reader->bytes, routine != NULL) ? routine : NULL;
}

/* The first of the routine's instructions whose IR instruction is `index` or later; or its end. */
static uint32_t first_from(const Routine *routine, uint32_t index)
{
    uint32_t low = 0;
    for (uint32_t high = routine->instruction_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (routine->origins[middle] >> 2 < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The instruction that stands for an origin here, where the loader may have chosen other instructions. */
static uint32_t find_origin(const Routine *routine, uint32_t origin, bool past)
{
    uint32_t found = first_from(routine, origin >> 2);
    uint32_t end = first_from(routine, (origin >> 2) + 1);
    Role role = origin & 3;
    /* What is not a start is a built-in that follows an observer's call. */
    if (past || role == ROLE_INNER)
        return found < end && end < routine->instruction_count ? end - 1 : UINT32_MAX;
    if (role == ROLE_START && found < end && (routine->origins[found] & 3) == ROLE_ENTRY)
        return found + 1;
    while (role == ROLE_CALL && found < end && routine->origins[found] != origin)
        found++;
    return role == ROLE_CALL && found == end ? UINT32_MAX : found;
}

/* Reads a frame's position, and makes room for its registers. */
static const Instruction *read_frame(SnapshotReader *reader, Task *task, bool is_caller)
{
    const Routine *routine = read_routine(reader);
    uint32_t origin = read_below(&reader->bytes, UINT64_MAX);
    if (!routine)
        return NULL;
    const Code *first_code = task->routine->code;
    uint32_t found = find_origin(routine, origin, !is_caller && task->past_next);
    if (!reader_require(&reader->bytes, found < routine->instruction_count &&
                                            routine->code->group == first_code->group &&
                                            routine->code->instanced == first_code->instanced &&
                                            (!is_caller || (routine->origins[found] & 3) == ROLE_CALL)))
        return NULL;
    task_reserve_raw(task, routine->frame_size[IR_CLASS_RAW]);
    task_reserve_references(task, routine->frame_size[IR_CLASS_REFERENCE]);
    return routine->entry + found;
}

static void read_frames(SnapshotReader *reader, Task *task)
{
    Reader *bytes = &reader->bytes;
    task->past_next = read_below(bytes, 2);
    task->prepaid = (int32_t)read_below(bytes, 1 << 30);
    for (uint32_t callers = read_count(bytes); callers; callers--) {
        const Instruction *call = read_frame(reader, task, true);
        if (!call || !reader_require(bytes, task->call_top != task->call_end || task_reserve_call(task)))
            return;
        *task->call_top++ = call + 1;
        task->raw_frame += (size_t)call->a / sizeof(int32_t);
        task->reference_frame += (size_t)call->b / sizeof(Value);
    }
    const Instruction *next = read_frame(reader, task, false);
    task->next = next ? next : task->next;
}

static void read_registers(SnapshotReader *reader, Task *task)
{
    size_t raw_used = (size_t)(task->raw_frame - task->raw_stack);
    size_t count = read_count(&reader->bytes);
    task_reserve_raw(task, (count > raw_used ? count - raw_used : 0) * sizeof(int32_t));
    for (size_t i = 0; i < count; i++)
        task->raw_stack[i] = read_integer(&reader->bytes);
    size_t references_used = (size_t)(task->reference_frame - task->reference_stack);
    count = read_count(&reader->bytes);
    task_reserve_references(task, (count > references_used ? count - references_used : 0) * sizeof(Value));
    for (size_t i = 0; i < count; i++)
        task->reference_stack[i] = snapshot_read_value(reader);
}

static void read_undo_entry(SnapshotReader *reader, Task *task)
{
    const Vm *vm = reader->vm;
    const uint32_t limits[] = {vm->program->cell_count, vm->program->slot_count, vm->tables.count,
                               task->undo.count};
    UndoEntry entry = {.kind = read_below(&reader->bytes, UNDO_KIND_COUNT), .table = {0}};
    entry.index = read_below(&reader->bytes, limits[entry.kind]);
    if (entry.kind == UNDO_HIDE) {
        entry.table.hidden_at = read_below(&reader->bytes, UINT64_MAX);
        snapshot_read_table(reader, &entry.table);
    } else if (entry.kind != UNDO_REVEAL) {
        entry.value = snapshot_read_value(reader);
    }
    if (!reader->bytes.failed &&
        reader_require(&reader->bytes,
                       entry.kind != UNDO_REVEAL || task->undo.items[entry.index].kind == UNDO_HIDE))
        VECTOR_PUSH(vm->heap, &task->undo, entry);
}

Task *snapshot_read_whole_task(SnapshotReader *reader)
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
    if (task->status < TASK_FINISHED)
        read_frames(reader, task);
    read_registers(reader, task);
    for (uint32_t count = read_count(bytes); count && !bytes->failed; count--)
        read_undo_entry(reader, task);
    return task;
}

void snapshot_write_task(SnapshotWriter *writer, const Task *task)
{
    write_unsigned(&writer->bytes, task ? task->number + 1 : 0);
}

Task *snapshot_read_task(SnapshotReader *reader, uint32_t group)
{
    uint32_t number = read_below(&reader->bytes, reader->tasks.count + 1);
    if (number == 0)
        return NULL;
    Task *task = reader->tasks.items[number - 1];
    if (!reader_require(&reader->bytes, !reader->claimed[number - 1] && task->routine->code->group == group &&
                                            task->status != TASK_KILLED))
        return NULL;
    reader->claimed[number - 1] = true;
    return task;
}
