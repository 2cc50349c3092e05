/* Making, running and ending tasks. */
#include "vm/interpret.h"
#include "vm/store/undo.h"

enum {
    FIRST_CALL_CAPACITY = 2,
    /* One ended task is kept for the next call, unless its stacks have grown past these. */
    SPARE_STACK_SIZE = 256,
    SPARE_CALLS = 16
};

/* Grows a stack of `*size` bytes to at least `needed`. The new part is zeroed. */
static void *grow_stack(Heap *heap, void *stack, size_t *size, size_t needed)
{
    size_t old_size = *size;
    if (needed > INT32_MAX)
        heap_exhaust(heap);
    size_t new_size =
        ((needed > 2 * old_size ? needed : 2 * old_size) + HEAP_GRAIN - 1) / HEAP_GRAIN * HEAP_GRAIN;
    char *grown = stack ? heap_resize(heap, stack, old_size, new_size) : heap_allocate(heap, new_size);
    memset(grown + old_size, 0, new_size - old_size);
    *size = new_size;
    return grown;
}

static size_t span(const void *start, const void *end)
{
    return (uintptr_t)end - (uintptr_t)start;
}

void task_reserve_raw(Task *task, size_t size)
{
    size_t used = span(task->raw_stack, task->raw_frame);
    size_t capacity = span(task->raw_stack, task->raw_end);
    if (used + size <= capacity)
        return;
    task->raw_stack = grow_stack(task->vm->heap, task->raw_stack, &capacity, used + size);
    task->raw_frame = task->raw_stack + used / sizeof(int32_t);
    task->raw_end = task->raw_stack + capacity / sizeof(int32_t);
    task->grown |= capacity > SPARE_STACK_SIZE;
}

void task_reserve_references(Task *task, size_t size)
{
    size_t used = span(task->reference_stack, task->reference_frame);
    size_t capacity = span(task->reference_stack, task->reference_end);
    if (used + size <= capacity)
        return;
    task->reference_stack = grow_stack(task->vm->heap, task->reference_stack, &capacity, used + size);
    task->reference_frame = task->reference_stack + used / sizeof(Value);
    task->reference_end = task->reference_stack + capacity / sizeof(Value);
    task->grown |= capacity > SPARE_STACK_SIZE;
}

static uint32_t counted_depth(const Task *task)
{
    return (uint32_t)(task->quick_depth - task->room);
}

static void set_quick_depth(Task *task)
{
    int64_t safe_depth = (int64_t)vm_depth_limit(task->vm, task->routine->code) - IR_DEEPEST_SITE;
    int32_t quick_depth = (int32_t)(safe_depth < task->call_capacity ? safe_depth : task->call_capacity);
    task->room += quick_depth - task->quick_depth;
    task->quick_depth = quick_depth;
}

bool task_reserve_call(Task *task, int32_t steps)
{
    const Code *code = task->routine->code;
    uint64_t depth = (uint64_t)counted_depth(task) + (uint32_t)steps;
    uint64_t limit = vm_depth_limit(task->vm, code);
    if (depth > limit) {
        uint32_t shown = (uint32_t)(limit - code->uncounted_frames);
        vm_fail(task->vm, "limit-call-depth", "calls nest deeper than the limit of %u (%s)", shown,
                shown == code->call_depth_limit ? "the engine's own" : "--max-call-depth");
        return false;
    }
    if (depth > task->call_capacity) {
        Heap *heap = task->vm->heap;
        uint32_t frames = task_depth(task);
        size_t size = task->call_capacity * sizeof *task->calls;
        task->calls = grow_stack(heap, task->calls, &size, heap_array_size(heap, depth, sizeof *task->calls));
        task->call_top = task->calls + frames;
        task->call_capacity = (uint32_t)(size / sizeof *task->calls);
        task->grown |= task->call_capacity > SPARE_CALLS;
    }
    set_quick_depth(task);
    return true;
}

/* An inlined call does not look at the limit on depth, so close to it a call runs code that has none. */
const Instruction *task_prepare_call(Task *task, const Routine *callee)
{
    const Instruction *call = task->next;
    if (task->room < call->f && !task_reserve_call(task, call->f))
        return NULL;
    const Body *body =
        task->room < call->f ? vm_body(task->vm, callee, TIER_PLAIN) : vm_prepare_call(task->vm, callee);
    task_reserve_raw(task, (size_t)call->a + body->frame_size[IR_CLASS_RAW]);
    task_reserve_references(task, (size_t)call->b + body->frame_size[IR_CLASS_REFERENCE]);
    return body->entry;
}

void task_follow_pause(Task *task)
{
    const Body *body = vm_body_at(task->vm, task->next);
    uint32_t at = (uint32_t)(task->next + task->past_next - body->entry);
    uint32_t low = 0;
    for (uint32_t high = body->pause_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (body->pauses[middle].at <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || body->pauses[low - 1].at != at)
        return;
    task->next = body->entry + body->pauses[low - 1].from;
    task->past_next = false;
    task->prepaid = body->pauses[low - 1].prepaid;
}

/* The spare task is kept so. */
static void task_rewind(Task *task)
{
    task->raw_frame = task->raw_stack;
    task->reference_frame = task->reference_stack;
    task->call_top = task->calls + 1;
    task->room = task->quick_depth - 1;
    task->past_next = task->was_shown = false;
    task->prepaid = 0;
}

static Task *allocate_task(Vm *vm)
{
    Task *task = HEAP_NEW(vm->heap, Task);
    task->vm = vm;
    /* Never empty, so that the interpreter does no arithmetic on a null pointer. */
    task_reserve_raw(task, sizeof(int32_t));
    task_reserve_references(task, sizeof(Value));
    task->call_capacity = FIRST_CALL_CAPACITY;
    task->calls = heap_allocate(vm->heap, task->call_capacity * sizeof *task->calls);
    task->calls[0] = vm->finish;
    task_rewind(task);
    return task;
}

Task *task_with_room_for(Vm *vm, const Routine *routine)
{
    const Body *body = vm_prepare_call(vm, routine);
    Task *task = vm->spare_task ? vm->spare_task : allocate_task(vm);
    task->routine = routine;
    set_quick_depth(task);
    task->ready_for = vm->entries.items[routine->number].start ? routine : NULL;
    task->start = body->entry;
    task_reserve_raw(task, body->frame_size[IR_CLASS_RAW]);
    task_reserve_references(task, body->frame_size[IR_CLASS_REFERENCE]);
    return task;
}

static void free_task(Task *task)
{
    Heap *heap = task->vm->heap;
    heap_free(heap, task->raw_stack, span(task->raw_stack, task->raw_end));
    heap_free(heap, task->reference_stack, span(task->reference_stack, task->reference_end));
    heap_free(heap, task->calls, task->call_capacity * sizeof *task->calls);
    VECTOR_FREE(heap, &task->undo);
    heap_free(heap, task, sizeof *task);
}

void task_destroy_slowly(Task *task)
{
    if (!task)
        return;
    Vm *vm = task->vm;
    if (task->undo.count)
        undo_to(task, 0);
    if (task->held) {
        task->status = TASK_KILLED;
        if (task == vm->task)
            vm->signal = SIGNAL_KILL;
        return;
    }
    for (Value *value = task->reference_stack; value < task->reference_end; value++)
        if (*value != NO_VALUE)
            value_replace(vm->heap, value, NO_VALUE);
    *(task->previous_task ? &task->previous_task->next_task : &vm->tasks) = task->next_task;
    if (task->next_task)
        task->next_task->previous_task = task->previous_task;
    task->previous_task = NULL;
    task_rewind(task);
    if (!vm->spare_task && !task->grown && task->undo.capacity <= SPARE_CALLS)
        vm->spare_task = task;
    else
        free_task(task);
}

static bool may_go_on(const Task *task, uint64_t command_limit)
{
    return vm_fuel(task->vm) >= 0 && task->commands < command_limit &&
           !atomic_load_explicit(&task->vm->interrupted, memory_order_relaxed);
}

/* Returns the commands that it ran. */
static uint64_t run_slice(Task *task, uint64_t command_limit)
{
    Vm *vm = task->vm;
    int64_t before = vm_fuel(vm);
    uint64_t work_before = vm->work;
    uint64_t allowed = command_limit - task->commands;
    int64_t slice = allowed < FUEL_SLICE ? (int64_t)allowed : FUEL_SLICE;
    vm->fuel = before < slice ? before : slice;
    vm->fuel_reserve = before - vm->fuel;
    task->status = TASK_RUNNING;
    TaskStatus status = interpret(task);
    if (task->status != TASK_KILLED)
        task->status = status;
    return (uint64_t)before - (uint64_t)vm_fuel(vm) - (vm->work - work_before);
}

TaskStatus task_run(Task *task, uint64_t command_limit)
{
    if (task_has_ended(task))
        return task->status;
    Vm *vm = task->vm;
    Task *outer = vm->task;
    int64_t outer_fuel = vm->fuel;
    vm->task = task;
    task->status = TASK_READY;
    while (task->status == TASK_READY && may_go_on(task, command_limit)) {
        uint64_t commands = run_slice(task, command_limit);
        int64_t total = (int64_t)(task->commands + commands) - task->refunded;
        task->commands = total < 0 ? 0 : (uint64_t)total;
        task->refunded = total < 0 ? (int32_t)-total : 0;
        if (outer)
            vm->work += commands;
    }
    vm->task = outer;
    if (outer) {
        /* To the outer task, all this was the work of a built-in; its slice does not grow by it. */
        int64_t left = vm_fuel(vm);
        vm->fuel = left < outer_fuel ? left : outer_fuel;
        vm->fuel_reserve = left - vm->fuel;
    }
    return task->status;
}

uint32_t task_depth(const Task *task)
{
    return (uint32_t)(task->call_top - task->calls);
}

uint32_t task_call_depth(const Task *task)
{
    const Body *body = vm_body_at(task->vm, task->next);
    return counted_depth(task) + ir_site_depth(body->sites, body->origins[task->next - body->entry].site);
}

uintptr_t task_place(const Task *task)
{
    return (uintptr_t)task->next;
}

void task_stop_before_command(Task *task)
{
    task->was_shown = true;
    atomic_store_explicit(&task->vm->interrupted, true, memory_order_relaxed);
}

bool task_has_just_returned(const Task *task)
{
    return task->next->a != 0;
}
