/* Listing routines, variables and pieces by their qualified names. */
#include "runtime/core/runtime.h"

void listing_add(Listing *listing, Value value, Slice name)
{
    if (listing->family && listing->family->type == PLACE_FLAG)
        value = integer_value(value_integer(value) != 0);
    buffer_append(listing->heap, &listing->name, name);
    listing->visit(listing, buffer_finish(listing->heap, &listing->name), value);
    listing->name.count = listing->prefix_length;
    listing->order++;
}

void listing_format(Listing *listing, Value value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(listing->heap, &listing->name, format, arguments);
    va_end(arguments);
    listing_add(listing, value, SLICE(""));
}

/* Gives how many items the family has, and the place of the first. */
static uint32_t find_range(Model *model, const Family *family, Place *first)
{
    uint32_t count = 1;
    for (const NameRange *range = family->ranges; range < family->ranges + MOST_NAME_PARTS; range++)
        count *= (uint32_t)(range->highest - range->lowest + 1);
    return name_find(model, &(Name){.family = family}, first) ? count : 0;
}

static void spell_item(Listing *listing, int32_t item)
{
    const NameRange *range = listing->family->ranges;
    for (const char *at = listing->family->pattern; *at; at++) {
        if (*at != '#' && *at != '{') {
            buffer_append(listing->heap, &listing->name, (Slice){at, *at != '<' && *at != '>'});
            continue;
        }
        int32_t number = range->lowest + item / range->stride % (range->highest - range->lowest + 1);
        range++;
        if (*at == '#') {
            buffer_format(listing->heap, &listing->name, "%d", number);
            continue;
        }
        while (number-- > 0)
            at = strchr(at + 1, '|');
        buffer_append(listing->heap, &listing->name, (Slice){at + 1, strcspn(at + 1, "|}")});
        at = strchr(at, '}');
    }
}

static void list_item(Listing *listing, Place first, uint32_t item)
{
    const Vm *vm = listing->model->vm;
    uint32_t at = first.index + item;
    listing->order = item;
    spell_item(listing, (int32_t)item);
    listing_add(listing, first.kind == PLACE_SLOT ? vm->slots[at] : integer_value(vm->cells[at]), SLICE(""));
}

static inline bool holds_something(const Vm *vm, PlaceKind kind, uint32_t index)
{
    return kind == PLACE_SLOT ? !value_is_blank(vm->slots[index]) : vm->cells[index] != 0;
}

void list_range(Listing *listing)
{
    const Vm *vm = listing->model->vm;
    Place first;
    uint32_t count = find_range(listing->model, listing->family, &first);
    for (uint32_t i = 0; i < count; i++)
        if (holds_something(vm, first.kind, first.index + i))
            list_item(listing, first, i);
}

static bool list_range_at(Listing *listing, StoreSpot spot)
{
    Place first;
    uint32_t count = find_range(listing->model, listing->family, &first);
    bool is_own = spot.kind == (first.kind == PLACE_SLOT ? IR_VARIABLE_SLOTS : IR_VARIABLE_CELLS) &&
                  spot.index - first.index < count;
    if (is_own && holds_something(listing->model->vm, first.kind, spot.index))
        list_item(listing, first, spot.index - first.index);
    return is_own;
}

void family_clear(Model *model, const Family *family)
{
    Place first;
    if (family->clear)
        family->clear(model);
    for (uint32_t i = family->list == list_range ? find_range(model, family, &first) : 0; i-- > 0;) {
        if (first.kind == PLACE_SLOT)
            value_replace(model->heap, &model->vm->slots[first.index + i], NO_VALUE);
        else
            model->vm->cells[first.index + i] = 0;
    }
}

static void list_module_routines(Listing *listing)
{
    VECTOR_EACH (const Code *const, code, &listing->model->prepared->codes)
        VECTOR_EACH (IrFunction *const, function, &(*code)->module->functions)
            if ((*function)->routine)
                listing_add(listing, NO_VALUE, (*function)->name);
}

/* A variable of the IR that the dialect does not know by that name is its own, or a whole range. */
static void list_declared(Listing *listing)
{
    Model *model = listing->model;
    Map seen = {0};
    VECTOR_EACH (const Code *const, code, &model->prepared->codes) {
        VECTOR_EACH (const IrVariable, variable, &(*code)->module->variables) {
            Place place = {0};
            bool is_new;
            Slice name = map_add(listing->heap, &seen, variable->name, &is_new)->key;
            if (is_new && names_find(model, name, &place))
                listing_add(listing, NO_VALUE, name);
            value_release(model->heap, place.key);
            model->vm->signal = SIGNAL_NONE;
        }
    }
}

static Listing begin_listing(Model *model, void (*visit)(Listing *listing, Slice name, Value value),
                             void *context)
{
    Listing listing = {
        .model = model, .heap = heap_create_child(model->heap), .visit = visit, .context = context};
    buffer_format(listing.heap, &listing.name, "%s:", model->prepared->dialect->frontend->name);
    listing.prefix_length = listing.name.count;
    return listing;
}

bool model_list_at(Model *model, const StoreSpot *spots, uint32_t count,
                   void (*visit)(Listing *listing, Slice name, Value value), void *context)
{
    Vm *vm = model->vm;
    int64_t fuel = vm->fuel;
    uint64_t work = vm->work;
    Listing listing = begin_listing(model, visit, context);
    uint32_t owned = 0;
    for (listing.family = model->prepared->dialect->names->families; listing.family->pattern;
         listing.family++) {
        bool (*list_at)(Listing *, StoreSpot) =
            listing.family->list == list_range ? list_range_at : listing.family->list_at;
        for (uint32_t i = 0; list_at && i < count; i++)
            owned += list_at(&listing, spots[i]);
    }
    heap_destroy(listing.heap);
    vm->fuel = fuel;
    vm->work = work;
    return owned == count;
}

static void list_model(Listing *listing, int32_t what)
{
    const Names *names = listing->model->prepared->dialect->names;
    if (what == MODVM_LIST_ROUTINES)
        (names->list_routines ? names->list_routines : list_module_routines)(listing);
    else if (what == MODVM_LIST_PIECES && names->list_pieces)
        names->list_pieces(listing);
    else if (what == MODVM_LIST_DECLARED)
        list_declared(listing);
    for (const Family *family = names->families; what == MODVM_LIST_VARIABLES && family->pattern; family++) {
        listing->family = family;
        if (family->list)
            family->list(listing);
    }
}

/* Looking is not the scripts' work: it costs no fuel, and rests nothing on a value. */
void runtime_list(Runtime *runtime, int32_t what, void (*visit)(Listing *listing, Slice name, Value value),
                  void *context)
{
    Vm *vm = runtime->vm;
    int64_t fuel = vm->fuel;
    uint64_t work = vm->work;
    for (Model *model = runtime->models; model < runtime->models + runtime->model_count; model++) {
        bool doubts = model->doubts;
        model->doubts = false;
        Listing listing = begin_listing(model, visit, context);
        list_model(&listing, what);
        heap_destroy(listing.heap);
        model->doubts = doubts;
    }
    vm->signal = SIGNAL_NONE;
    vm->fuel = fuel;
    vm->work = work;
}

typedef struct Gathering {
    int32_t what;
    void (*visit)(void *user, const char *name);
    void *user;
    Heap *heap;
    Slices names;
} Gathering;

static void gather_name(Listing *listing, Slice name, Value value)
{
    Gathering *gathering = listing->context;
    (void)value;
    VECTOR_PUSH(gathering->heap, &gathering->names, slice_copy(gathering->heap, name));
}

/* The names are gathered first, so that the host may change the store as it visits them. */
static ModvmStatus list_names(Runtime *runtime, void *context)
{
    Gathering *gathering = context;
    if ((uint32_t)gathering->what > MODVM_LIST_DECLARED)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "there is no list %d", gathering->what);
    gathering->heap = heap_create_child(runtime->heap);
    runtime_list(runtime, gathering->what, gather_name, gathering);
    VECTOR_EACH (const Slice, name, &gathering->names)
        gathering->visit(gathering->user, name->bytes);
    heap_destroy(gathering->heap);
    return MODVM_OK;
}

ModvmStatus modvm_list(ModvmVm *vm, int32_t what, void (*visit)(void *user, const char *name), void *user)
{
    return runtime_enter(vm, list_names, &(Gathering){.what = what, .visit = visit, .user = user});
}
