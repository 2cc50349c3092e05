/* Tasks in a snapshot. A frame is named by an IR instruction, never by threaded code. The snapshot carries
 * the IR of each body that has a frame, so that frame ends in that code whatever the passes now make of it.
 */
#include "ir/code/body.h"
#include "vm/loader/loader.h"
#include "vm/snapshot/restore.h"

enum {
    MOST_PREPAID = 1 << 30,
    AHEAD = 4,
    CACHE_LINE = 64
};

/* To each of its entries' pointers, a Body. */
typedef Map Bodies;

static uint32_t number_body(Heap *heap, Bodies *bodies, const Body *body)
{
    MapEntry *entry = map_add(heap, bodies, MAP_KEY(body), NULL);
    entry->pointer = (void *)body;
    return map_index(bodies, entry);
}

/* Where the frame at this depth, from 1, stands. */
static const Instruction *frame_place(const Task *task, uint32_t depth)
{
    return depth < task_depth(task) ? task->calls[depth] - 1 : task->next;
}

static bool is_same_shape(const IrFunction *a, const IrFunction *b)
{
    if (a->code.count != b->code.count || a->sites.count != b->sites.count)
        return false;
    for (uint32_t i = 0; i < a->code.count; i++)
        if (a->code.items[i].operation != b->code.items[i].operation)
            return false;
    return true;
}

/* The scripts' comments may have been edited since. Where the program's own code no longer says which line is
 * which, all of the routine stands at its first. */
static void take_positions(IrFunction *carried, const IrFunction *own)
{
    bool matches = own && is_same_shape(carried, own);
    for (uint32_t i = 0; i < carried->code.count; i++) {
        Position *position = &carried->code.items[i].position;
        if (matches || *position != NO_POSITION)
            *position = matches ? own->code.items[i].position : carried->position;
    }
    for (uint32_t i = 0; i < carried->sites.count; i++)
        carried->sites.items[i].position = matches ? own->sites.items[i].position : carried->position;
}

static CodeMemory *carried_memory(Vm *vm)
{
    if (!vm->carried) {
        vm->carried = HEAP_NEW(vm->heap, CodeMemory);
        vm->carried->heap = heap_create_child(vm->heap);
    }
    return vm->carried;
}

static const Body *restore_body(Vm *vm, Heap *scratch, const Routine *routine, Tier tier, Slice image)
{
    vm_open_parts_for(vm, routine, image);
    /* Code made at run time came in the snapshot too, so its own positions are right, and it is the VM's. */
    bool is_late = !routine->code->memory->lock;
    const Body *own = is_late ? routine->bodies[tier] : vm_body(vm, routine, tier);
    if (own && (is_late || slice_equal(own->image, image)))
        return own;
    IrModule *draft = ir_draft(scratch, routine->code->module);
    const char *fault;
    IrFunction *function = routine_read(draft, routine, image, TIER_PLAIN, &fault);
    Body *body = NULL;
    if (function) {
        if (own)
            take_positions(function, ir_read_body(draft, routine->index, own->image, &fault));
        body = routine_assemble(is_late ? routine->code->memory : carried_memory(vm), vm->program, routine,
                                draft, function, (Slice){0});
        body->tier = tier;
        if (is_late)
            ((Routine *)routine)->bodies[tier] = body;
        vm_note_body(vm, body);
    }
    heap_destroy(draft->heap);
    return body;
}

static void walk_bodies(Archive *archive, Vm *vm, Bodies *bodies)
{
    for (uint32_t i = 0, count = archive_list(archive, "bodies", bodies->entries.count);
         i < count && archive_is_good(archive); i++) {
        bool is_new = archive->reading || !bodies->entries.items;
        const Body *body = is_new ? &(Body){.image = SLICE("")} : bodies->entries.items[i].pointer;
        archive_record(archive, NULL);
        const Routine *routine = restore_routine(
            vm, archive_below(archive, "routine", body->routine ? body->routine->number : 0, INT32_MAX));
        Tier tier = archive_below(archive, "optimised", body->tier == TIER_OPTIMISED, 2) ? TIER_OPTIMISED
                                                                                         : TIER_PLAIN;
        Slice image = archive_bytes(archive, "image", body->image);
        archive_end(archive);
        if (!archive->reading || !archive_require(archive, routine != NULL))
            continue;
        body = restore_body(vm, archive->heap, routine, tier, image);
        if (archive_require(archive, body != NULL))
            map_add(archive->heap, bodies, MAP_KEY(i), NULL)->pointer = (void *)body;
    }
    archive_end(archive);
}

/* The outermost first, each as its body and its origin there. */
static void walk_frames(Archive *archive, Task *task, Bodies *bodies)
{
    ARCHIVE_FIELD(archive, "past-next", task->past_next);
    ARCHIVE_BELOW(archive, "prepaid", task->prepaid, MOST_PREPAID);
    uint32_t count = archive_list(archive, "frames", task_depth(task));
    archive_require(archive, count != 0);
    for (uint32_t depth = 1; depth <= count && archive_is_good(archive); depth++) {
        uint32_t number = 0;
        uint32_t origin = 0;
        if (!archive->reading) {
            const Instruction *at = frame_place(task, depth);
            const Body *body = vm_body_at(task->vm, at);
            number = number_body(archive->heap, bodies, body);
            origin = body->origins[at - body->entry].instruction;
        }
        archive_record(archive, NULL);
        ARCHIVE_BELOW(archive, "body", number, bodies->entries.count);
        ARCHIVE_FIELD(archive, "origin", origin);
        archive_end(archive);
        if (archive->reading && archive_is_good(archive) && bodies->entries.items)
            archive_require(
                archive, restore_frame(task, bodies->entries.items[number].pointer, origin, depth < count));
    }
    archive_end(archive);
}

static void walk_registers(Snapshot *snapshot, Task *task)
{
    Archive *archive = &snapshot->archive;
    size_t raws = task->routine->results[IR_CLASS_RAW];
    if (!task_has_ended(task) && archive_is_good(archive))
        raws = (size_t)(task->raw_frame - task->raw_stack) +
               vm_body_at(task->vm, task->next)->frame_size[IR_CLASS_RAW] / sizeof(int32_t);
    uint32_t references = (uint32_t)(task->reference_end - task->reference_stack);
    while (references && task->reference_stack[references - 1] == NO_VALUE)
        references--;
    /* Another release's loader may give a frame other scratch registers. */
    raws = archive_below(archive, "raw-count", (uint32_t)raws, INT32_MAX / sizeof(int32_t));
    references = archive_count(archive, "reference-count", references);
    restore_registers(task, raws, references);
    archive_integers(archive, "raws", task->raw_stack, raws);
    snapshot_values(snapshot, "references", task->reference_stack, references);
}

static void walk_undo_log(Snapshot *snapshot, Task *task)
{
    Archive *archive = &snapshot->archive;
    for (uint32_t i = 0, count = archive_list(archive, "undo", task->undo.count);
         i < count && archive_is_good(archive); i++) {
        UndoEntry *entry = archive->reading ? &(UndoEntry){.table = {0}} : &task->undo.items[i];
        archive_record(archive, NULL);
        ARCHIVE_BELOW(archive, "kind", entry->kind, UNDO_KIND_COUNT);
        ARCHIVE_BELOW(archive, "index", entry->index, restore_undo_limit(task, entry->kind));
        if (entry->kind == UNDO_HIDE) {
            snapshot_table(snapshot, "table", &entry->table);
            ARCHIVE_FIELD(archive, "hidden-at", entry->table.hidden_at);
        } else if (entry->kind != UNDO_REVEAL) {
            snapshot_value(snapshot, "value", &entry->value);
        }
        archive_end(archive);
        if (archive->reading && archive_is_good(archive))
            archive_require(archive, restore_undo_entry(task, entry));
    }
    archive_end(archive);
}

/* Reading is given no task, and makes one. */
static Task *walk_task(Snapshot *snapshot, Task *task, Bodies *bodies)
{
    Archive *archive = &snapshot->archive;
    Vm *vm = snapshot->vm;
    const Routine *routine =
        restore_routine(vm, archive_below(archive, "routine", task ? task->routine->number : 0, INT32_MAX));
    if (!archive_require(archive, routine != NULL))
        return NULL;
    if (!task)
        task = task_create(vm, routine, NULL, 0);
    ARCHIVE_BELOW(archive, "status", task->status, TASK_KILLED + 1);
    ARCHIVE_BELOW(archive, "instance", task->instance, vm->instances.count);
    ARCHIVE_BELOW(archive, "refunded", task->refunded, MOST_PREPAID);
    ARCHIVE_FIELD(archive, "commands", task->commands);
    archive_require(archive, task->status != TASK_RUNNING && task->commands <= INT64_MAX / 2);
    archive_integers(archive, "tags", task->tags, COUNT_OF(task->tags));
    if (!task_has_ended(task))
        walk_frames(archive, task, bodies);
    walk_registers(snapshot, task);
    walk_undo_log(snapshot, task);
    return task;
}

static void prefetch_task(const Task *task)
{
    for (size_t offset = 0; offset < sizeof *task; offset += CACHE_LINE)
        __builtin_prefetch((const char *)task + offset);
}

void snapshot_tasks(Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    Vm *vm = snapshot->vm;
    Bodies bodies = {0};
    if (archive->reading)
        walk_bodies(archive, vm, &bodies);
    Tasks *tasks = &snapshot->tasks;
    for (Task *task = vm->tasks; task && !archive->reading; task = task->next_task)
        VECTOR_PUSH(archive->heap, tasks, task);
    /* The oldest first, so that reading them makes the list in the same order. */
    ARCHIVE_RECORDS (archive, "tasks", i, tasks->count) {
        if (i + AHEAD < tasks->count)
            prefetch_task(tasks->items[tasks->count - 1 - i - AHEAD]);
        Task *task =
            walk_task(snapshot, archive->reading ? NULL : tasks->items[tasks->count - 1 - i], &bodies);
        if (!task)
            break;
        task->number = i;
        if (archive->reading)
            VECTOR_PUSH(archive->heap, tasks, task);
    }
    if (!archive->reading)
        walk_bodies(archive, vm, &bodies);
}

void snapshot_task(Snapshot *snapshot, const char *name, Task **place, uint32_t group)
{
    Archive *archive = &snapshot->archive;
    uint32_t number =
        archive_below(archive, name, !archive->reading && *place ? (*place)->number + 1 : 0, UINT32_MAX);
    if (!archive->reading)
        return;
    *place = number ? restore_claim(&snapshot->tasks, number - 1, group) : NULL;
    archive_require(archive, *place || !number);
}
