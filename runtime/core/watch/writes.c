/* Tells a tool which variables a command may have changed, so that it need not read them all again. */
#include "runtime/core/runtime.h"

static void visit_before(Listing *listing, Slice name, Value value)
{
    const ToolsFollower *follower = listing->context;
    (void)value;
    follower->before(follower->user, name.bytes);
}

static void visit_after(Listing *listing, Slice name, Value value)
{
    const ToolsFollower *follower = listing->context;
    (void)value;
    const Model *model = listing->model;
    uint32_t family = (uint32_t)(listing->family - model->prepared->dialect->names->families);
    follower->after(follower->user, name.bytes, (ToolsRank){model->prepared->group, family, listing->order});
}

/* A table that grows may change the names of its first and last items too. */
static bool note_spot(Vm *vm, Writes *writes, StoreSpot spot)
{
    uint32_t first = writes->spots.count;
    int32_t count =
        spot.kind == IR_VARIABLE_TABLE ? (int32_t)vm_outermost_table(vm, (int32_t)spot.index)->count : 0;
    spot.item = spot.item < 0 ? count : spot.item;
    if (count && spot.item >= count) {
        VECTOR_PUSH(vm->heap, &writes->spots, (StoreSpot){spot.kind, spot.index, 0});
        VECTOR_PUSH(vm->heap, &writes->spots, (StoreSpot){spot.kind, spot.index, count - 1});
    }
    VECTOR_PUSH(vm->heap, &writes->spots, spot);
    return model_list_at(writes->model, writes->spots.items + first, writes->spots.count - first,
                         visit_before, (void *)writes->follower);
}

static void note_write(void *context, IrEffects effects, const StoreSpot *spot)
{
    Runtime *runtime = context;
    Writes *writes = &runtime->writes;
    writes->model = &runtime->models[runtime->vm->task->routine->code->group];
    if (writes->are_known && effects & ~writes->model->prepared->dialect->names->unlisted)
        writes->are_known = spot && note_spot(runtime->vm, writes, *spot);
}

void tools_follow_writes(ModvmVm *vm, const ToolsFollower *follower)
{
    vm->writes.follower = follower;
    vm->vm->write_observer = note_write;
    vm->vm->observer_context = vm;
}

static int compare_spots(const void *first, const void *second)
{
    const StoreSpot *a = first;
    const StoreSpot *b = second;
    if (a->kind != b->kind)
        return ORDER_OF(a->kind, b->kind);
    return a->index != b->index ? ORDER_OF(a->index, b->index) : ORDER_OF(a->item, b->item);
}

static ModvmStatus list_written(Runtime *runtime, void *context)
{
    Writes *writes = &runtime->writes;
    bool *is_whole = context;
    *is_whole = !writes->are_known || !runtime->vm->task;
    if (*is_whole) {
        runtime_list(runtime, MODVM_LIST_VARIABLES, visit_after, (void *)writes->follower);
    } else if (writes->spots.count) {
        VECTOR_SORT(&writes->spots, compare_spots);
        model_list_at(writes->model, writes->spots.items, writes->spots.count, visit_after,
                      (void *)writes->follower);
    }
    writes->spots.count = 0;
    /* A link copies with no instruction. */
    writes->are_known = !runtime->links.count;
    return MODVM_OK;
}

bool tools_list_written(ModvmVm *vm)
{
    bool is_whole = true;
    runtime_enter(vm, list_written, &is_whole);
    return is_whole;
}
