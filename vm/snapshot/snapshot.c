/* The store and the code made at run time, in a snapshot. */
#include "ir/code/image.h"
#include "vm/snapshot/restore.h"

static bool is_blank(const Table *table)
{
    return !table->count && !table->index && !table->hidden_at;
}

/* Only those that hold something, so that a large program's idle variables cost nothing. */
static void walk_table_contents(Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    Vm *vm = snapshot->vm;
    uint32_t count = 0;
    VECTOR_EACH (const Table, table, &vm->tables)
        count += !is_blank(table);
    count = archive_list(archive, "tables", count);
    for (uint32_t handle = 0; count && archive_is_good(archive); count--, handle++) {
        while (!archive->reading && is_blank(&vm->tables.items[handle]))
            handle++;
        archive_record(archive, NULL);
        Table *table = &vm->tables.items[ARCHIVE_BELOW(archive, "handle", handle, vm->tables.count)];
        snapshot_table(snapshot, "contents", table);
        ARCHIVE_FIELD(archive, "hidden-at", table->hidden_at);
        archive_end(archive);
    }
    archive_end(archive);
}

static void walk_table_names(Archive *archive, Vm *vm, uint32_t group)
{
    const Map *names = &vm->table_names[group];
    for (uint32_t i = 0, count = archive_list(archive, NULL, names->entries.count); i < count; i++) {
        MapEntry entry = archive->reading ? (MapEntry){.key = SLICE("")} : names->entries.items[i];
        archive_record(archive, NULL);
        uint32_t handle = archive_below(archive, "handle", (uint32_t)entry.number, vm->tables.count);
        Slice name = archive_bytes(archive, "name", entry.key);
        archive_end(archive);
        if (archive->reading && archive_is_good(archive))
            archive_require(archive, restore_table_name(vm, handle, group, name));
    }
    archive_end(archive);
}

static void walk_indexes(Archive *archive, const char *name, Heap *heap, Indexes *indexes, uint64_t limit)
{
    ARCHIVE_NUMBERS(archive, name, heap, indexes);
    VECTOR_EACH (const uint32_t, index, indexes)
        archive_require(archive, *index < limit);
}

static void walk_tables(Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    Vm *vm = snapshot->vm;
    uint32_t late_count = archive_below(archive, "late-tables", vm->named_tables.count, INT32_MAX / 2);
    if (archive->reading)
        restore_tables(vm, late_count);
    walk_table_contents(snapshot);
    archive_list(archive, "table-names", vm->program->groups.count);
    for (uint32_t group = 0; group < vm->program->groups.count; group++)
        walk_table_names(archive, vm, group);
    archive_end(archive);
    Indexes vacant = archive->reading ? (Indexes){0} : vm->free_tables;
    walk_indexes(archive, "free-tables", archive->heap, &vacant, vm->tables.count);
    for (uint32_t i = 0; archive->reading && archive_is_good(archive) && i < vacant.count; i++)
        archive_require(archive, restore_table_name(vm, vacant.items[i], 0, (Slice){0}));
}

static void walk_instances(Archive *archive, Vm *vm)
{
    if (archive->reading)
        vm->free_instances.count = 0;
    for (uint32_t i = 0, count = archive_list(archive, "instances", vm->instances.count); i < count; i++)
        archive_integers(archive, NULL, vm_instance(vm, i < vm->instances.count ? i : vm_create_instance(vm)),
                         vm->program->instance_size);
    archive_end(archive);
    walk_indexes(archive, "free-instances", vm->heap, &vm->free_instances, vm->instances.count);
}

/* A vacant number is a record with no image. */
static void walk_code(Archive *archive, Vm *vm, uint32_t index)
{
    const Code *code = vm->codes.items[index];
    Slice image = archive_bytes(archive, "image",
                                code ? ir_stored_image(archive->heap, code->module, false) : SLICE(""));
    if (!image.length)
        return;
    uint32_t group = archive_below(archive, "group", code ? code->group : 0, vm->program->groups.count);
    bool reports_lines = archive_below(archive, "reports-lines", code && code->reports_lines, 2);
    Indexes numbers = {0};
    for (uint32_t i = code ? code->routine_count : 0; i-- > 0;)
        if (code->own_routines[i].number)
            VECTOR_PUSH(archive->heap, &numbers, code->own_routines[i].number - vm->program->routines.count);
    walk_indexes(archive, "routines", archive->heap, &numbers, vm->routines.count);
    if (archive->reading && archive_is_good(archive))
        archive_require(archive, restore_code(vm, index, group, image, reports_lines, &numbers));
}

static void walk_codes(Archive *archive, Vm *vm)
{
    uint32_t routine_count = archive_below(archive, "late-routines", vm->routines.count, INT32_MAX / 2);
    uint32_t count = archive_list(archive, "codes", vm->codes.count);
    restore_code_room(vm, count, routine_count);
    for (uint32_t i = 0; i < count && archive_is_good(archive); i++) {
        archive_record(archive, NULL);
        walk_code(archive, vm, i);
        archive_end(archive);
    }
    archive_end(archive);
    if (archive->reading)
        restore_free_codes(vm);
}

void snapshot_vm(Snapshot *snapshot)
{
    Archive *archive = &snapshot->archive;
    Vm *vm = snapshot->vm;
    ARCHIVE_FIELD(archive, "random", vm->random_state);
    archive_integers(archive, "cells", vm->cells, vm->program->cell_count);
    snapshot_values(snapshot, "slots", vm->slots, vm->program->slot_count);
    walk_tables(snapshot);
    walk_instances(archive, vm);
    walk_codes(archive, vm);
    snapshot_tasks(snapshot);
}
