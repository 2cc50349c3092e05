/* Listing routines, variables and pieces by their qualified names. */
#include "runtime/core/runtime.h"

typedef struct Listing {
    int32_t what;
    void (*visit)(void *user, const char *name);
    void *user;
    Heap *heap;
    Model *model;
    Slices names;
} Listing;

static void collect_name(void *context, NameKind kind, Slice name)
{
    Listing *listing = context;
    (void)kind;
    Buffer qualified = {0};
    buffer_format(listing->heap, &qualified, "%s:", listing->model->prepared->dialect->frontend->name);
    buffer_append(listing->heap, &qualified, name);
    VECTOR_PUSH(listing->heap, &listing->names, buffer_finish(listing->heap, &qualified));
}

/* A variable of the IR that the dialect does not know by that name is its own, or a whole range. */
static void collect_declared(Listing *listing)
{
    Model *model = listing->model;
    Map seen = {0};
    VECTOR_EACH (const Code *const, code, &model->prepared->codes) {
        VECTOR_EACH (const IrVariable, variable, &(*code)->module->variables) {
            Place place = {0};
            bool is_new;
            Slice name = map_add(listing->heap, &seen, variable->name, &is_new)->key;
            if (is_new && model->prepared->dialect->resolve(model, name, &place))
                collect_name(listing, NAME_VARIABLE, name);
            value_release(model->heap, place.key);
        }
    }
}

/* The names are gathered first, so that the host may change the store as it visits them. */
static ModvmStatus list_names(Runtime *runtime, void *context)
{
    static const NameKind kinds[] = {NAME_ROUTINE, NAME_VARIABLE, NAME_PIECE};
    Listing *listing = context;
    if ((uint32_t)listing->what > MODVM_LIST_DECLARED)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "there is no list %d", listing->what);
    listing->heap = heap_create_child(runtime->heap);
    for (uint32_t i = 0; i < runtime->model_count; i++) {
        Model *model = listing->model = &runtime->models[i];
        if (listing->what == MODVM_LIST_DECLARED)
            collect_declared(listing);
        else
            model->prepared->dialect->list(model, kinds[listing->what], collect_name, listing);
    }
    runtime->vm->signal = SIGNAL_NONE;
    VECTOR_EACH (const Slice, name, &listing->names)
        listing->visit(listing->user, name->bytes);
    heap_destroy(listing->heap);
    return MODVM_OK;
}

ModvmStatus modvm_list(ModvmVm *vm, int32_t what, void (*visit)(void *user, const char *name), void *user)
{
    return runtime_enter(vm, list_names, &(Listing){.what = what, .visit = visit, .user = user});
}
