/* Toy at run time. Its whole model is the list of the routines that are under way. */
#include "ir/code/arithmetic.h"
#include "tests/toy/toy.h"

#define WAKING_TAG 0 /* of a task: the frame in which it goes on */

static BUILTIN(say)
{
    model_print_utf8(model, slice_of(model_show(model, arguments[0])));
    model_print_utf8(model, SLICE("\n"));
    return NO_VALUE;
}

static BUILTIN(wait_frames)
{
    model->vm->task->tags[WAKING_TAG] =
        wrapping_add((int32_t)runtime_frame(model->runtime), value_integer(arguments[0]));
    return vm_wait(model->vm);
}

static const Builtin builtins[] = {
    {"say", say, 1, 1, IR_USES_MODEL, NULL}, {"wait", wait_frames, 1, 1, IR_ANY_EFFECT, NULL}, {0}};

/* A module may come from a file, so nothing in it is taken on trust. */
static const char *prepare(Heap *heap, Prepared *prepared)
{
    (void)heap;
    const StoreVariable *numbers = prepared->data = code_find_variable(prepared->codes.items[0], SLICE("n"));
    return numbers && numbers->kind == IR_VARIABLE_CELLS && numbers->count == TOY_VARIABLES
               ? NULL
               : "it lacks n1 to n99";
}

static bool find_number(Model *model, const Name *name, Place *place)
{
    const StoreVariable *numbers = model->prepared->data;
    return place_in_store(place, PLACE_INTEGER, numbers->first + (uint32_t)name->item);
}

static const Family families[] = {{"n#", .ranges = {{1, TOY_VARIABLES, 1}}, find_number, .list = list_range},
                                  {0}};

static bool find_routine(Model *model, Slice name, void *callee)
{
    return model_find_routine(model, name, callee);
}

static RequestStatus request(Model *model, const char *verb, Slice argument)
{
    Tasks *tasks = model->state;
    bool starts = strcmp(verb, "start") == 0;
    if (strcmp(verb, "frame") == 0 || (strcmp(verb, "settle") == 0 && tasks->count))
        return REQUEST_ACCEPTED;
    Callee callee;
    CallText call;
    int32_t it = 0;
    if ((!starts && strcmp(verb, "call") != 0) ||
        !call_read(model, starts && !argument.length ? SLICE("main") : argument, find_routine, &callee,
                   &call))
        return REQUEST_UNKNOWN;
    call_take_number(&call, INT32_MAX, &it);
    if (call.arguments.length || !call.is_closed) {
        vm_fail(model->vm, "toy-call", "a routine takes one whole number, as in main(5)");
        return REQUEST_FAILED;
    }
    VECTOR_PUSH(model->heap, tasks, task_create(model->vm, callee.routine, (Value[]){integer_value(it)}, 1));
    return REQUEST_ACCEPTED;
}

static Task *next_task(Model *model)
{
    VECTOR_EACH (Task *, task, (Tasks *)model->state)
        if ((*task)->tags[WAKING_TAG] <= (int64_t)runtime_frame(model->runtime))
            return *task;
    return NULL;
}

static void drop_task(Model *model, Task *task)
{
    Tasks *tasks = model->state;
    Task **place = tasks->items;
    while (*place != task)
        place++;
    memmove(place, place + 1, (size_t)(tasks->items + --tasks->count - place) * sizeof(Task *));
    task_destroy(task);
}

static void task_stopped(Model *model, Task *task)
{
    if (task->status != TASK_WAITING)
        drop_task(model, task);
}

static void abandon(Model *model)
{
    for (Task *task; (task = next_task(model));)
        drop_task(model, task);
}

/* One walk both saves and loads. The VM sees to the variables, and to each task's frames and tags. */
static void archive(Model *model, Snapshot *snapshot)
{
    Tasks *tasks = model->state;
    (void)ARCHIVE_VECTOR(&snapshot->archive, "tasks", model->heap, tasks);
    VECTOR_EACH (Task *, task, tasks) {
        snapshot_task(snapshot, NULL, task, model->prepared->group);
        archive_require(&snapshot->archive, *task != NULL);
    }
    archive_end(&snapshot->archive);
}

const Dialect toy_dialect = {
    .frontend = &toy_frontend,
    .about = {"Toy", "count.toy --print toy:n1"},
    .names = &(const Names){.families = families},
    .builtins = builtins,
    .state_size = sizeof(Tasks),
    .prepare = prepare,
    .request = request,
    .next_task = next_task,
    .task_stopped = task_stopped,
    .abandon = abandon,
    .archive = archive,
};
