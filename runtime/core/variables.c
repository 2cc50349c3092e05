/* Variables by qualified name and by handle. */
#include "ir/arithmetic.h"
#include "runtime/core/runtime.h"

static Model *model_of(Runtime *runtime, Slice *name)
{
    Slice rest = *name;
    const Dialect *dialect = take_dialect(&rest);
    Model *model = runtime_model_for(runtime, name);
    if (!dialect)
        vm_fail(runtime->vm, "unknown-name",
                "'%.*s' must start with its dialect: erm:, qsp:, wolf: or cob:", SLICE_FORMAT(*name));
    else if (!model)
        vm_fail(runtime->vm, "unknown-name", "'%.*s' needs a script of the dialect %s, and none is loaded",
                SLICE_FORMAT(*name), dialect->frontend->name);
    return model;
}

/* Sees to it that a failed look-up has a message. */
static bool end_lookup(Runtime *runtime, bool found, const char *what, Slice name)
{
    if (!found && runtime->vm->signal != SIGNAL_FAIL)
        vm_fail(runtime->vm, "unknown-name", "there is no %s '%.*s'", what, SLICE_FORMAT(name));
    runtime->vm->signal = SIGNAL_NONE;
    return found;
}

bool runtime_resolve(Runtime *runtime, Slice name, Variable *variable)
{
    Slice rest = slice_copy(runtime->heap, name);
    Slice copy = rest;
    Model *model = model_of(runtime, &rest);
    *variable = (Variable){.model = model};
    bool found = model && model->prepared->dialect->resolve(model, rest, &variable->place);
    heap_free(runtime->heap, (void *)copy.bytes, copy.length + 1);
    return end_lookup(runtime, found, "variable", name);
}

bool runtime_find_target(Runtime *runtime, Slice name, Target *target)
{
    Slice rest = slice_copy(runtime->heap, name);
    Slice copy = rest;
    Model *model = model_of(runtime, &rest);
    *target = (Target){.model = model};
    bool found = model && model->prepared->dialect->find_routine(model, rest, &target->callee);
    heap_free(runtime->heap, (void *)copy.bytes, copy.length + 1);
    return end_lookup(runtime, found, "routine", name);
}

static int32_t *cell_of(const Variable *variable)
{
    const Vm *vm = variable->model->vm;
    const Place *place = &variable->place;
    return (place->kind == PLACE_CELL ? vm->cells : vm_instance(vm, place->instance)) + place->index;
}

Value variable_get(const Variable *variable)
{
    const Place *place = &variable->place;
    Model *model = variable->model;
    Value value;
    if (place->kind == PLACE_OTHER)
        value = model->prepared->dialect->get(model, place);
    else if (place->kind == PLACE_SLOT)
        value = value_retain(model->vm->slots[place->index]);
    else
        value = integer_value(*cell_of(variable));
    if (value == NO_VALUE)
        return place->type == PLACE_TEXT ? empty_string_value() : integer_value(0);
    return place->type == PLACE_FLAG ? integer_value(value_integer(value) != 0) : value;
}

bool variable_set(const Variable *variable, Value value)
{
    const Place *place = &variable->place;
    Model *model = variable->model;
    if (place->type == PLACE_FLAG)
        value = integer_value(value_integer(value) != 0);
    if (place->kind == PLACE_OTHER)
        return model->prepared->dialect->set(model, place, value);
    if (place->kind == PLACE_SLOT)
        value_replace(model->heap, &model->vm->slots[place->index], value_retain(value));
    else
        *cell_of(variable) = value_integer(value);
    return true;
}

typedef struct Access {
    const char *name; /* or NULL, for the handle */
    ModvmHandle handle;
    ModvmValue *read;
    const ModvmValue *written;
} Access;

static ModvmStatus read_variable(const Variable *variable, ModvmValue *result)
{
    Model *model = variable->model;
    Value value = variable_get(variable);
    ModvmStatus status = MODVM_OK;
    if (model->vm->signal == SIGNAL_FAIL) {
        runtime_report_error(model->runtime, model, NULL);
        status = MODVM_FAILED;
    } else if (variable->place.type == PLACE_FLOAT) {
        *result = (ModvmValue){.kind = MODVM_FLOAT, .real = float_from_bits(value_integer(value))};
    } else {
        status = value_hand_out(model, value, result);
    }
    value_release(model->heap, value);
    return status;
}

/* With a point, whatever the host's locale says. */
static bool parse_float(Slice text, float *real)
{
    const char *point = slice_find(text, SLICE("."));
    Slice fraction = point ? slice_after(text, (size_t)(point - text.bytes) + 1) : SLICE("0");
    int64_t whole;
    int64_t part;
    fraction.length = fraction.length < 18 ? fraction.length : 18;
    if (!slice_to_integer(point ? slice_between(text.bytes, point) : text, INT64_MIN, INT64_MAX, &whole) ||
        !slice_to_integer(fraction, 0, INT64_MAX, &part) || !ascii_is_digit(fraction.bytes[0]))
        return false;
    double scale = text.bytes[0] == '-' ? -1 : 1;
    for (size_t i = 0; i < fraction.length; i++)
        scale *= 10;
    *real = (float)((double)whole + (double)part / scale);
    return true;
}

static bool convert_number(Model *model, PlaceType type, ModvmValue given, Value *value)
{
    if (given.kind == MODVM_TEXT) {
        Slice text = slice_trim((Slice){given.text, given.length});
        int64_t integer = 0;
        if (type == PLACE_FLOAT ? !parse_float(text, &given.real)
                                : !slice_to_integer(text, INT32_MIN, INT32_MAX, &integer)) {
            vm_fail(model->vm, "usage", "the variable holds a %s, and '%.*s' is not one",
                    type == PLACE_FLOAT ? "number" : "32-bit whole number", SLICE_FORMAT(text));
            return false;
        }
        given.kind = type == PLACE_FLOAT ? MODVM_FLOAT : MODVM_INTEGER;
        given.integer = (int32_t)integer;
    }
    if (given.kind != MODVM_FLOAT && given.kind != MODVM_INTEGER)
        given = modvm_integer(0);
    if (type != PLACE_FLOAT)
        return value_from_host(model, &given, value);
    *value = integer_value(float_to_bits(given.kind == MODVM_FLOAT ? given.real : (float)given.integer));
    return true;
}

static bool convert(Model *model, PlaceType type, const ModvmValue *given, Value *value)
{
    if (type != PLACE_TEXT)
        return convert_number(model, type, *given, value);
    if (!value_from_host(model, given, value))
        return false;
    if (value_kind(*value) != VALUE_STRING)
        *value = string_join(model->heap, value, 1);
    return true;
}

static ModvmStatus write_variable(const Variable *variable, const ModvmValue *given)
{
    Model *model = variable->model;
    Value value = NO_VALUE;
    bool good = convert(model, variable->place.type, given, &value) && variable_set(variable, value) &&
                model_publish(model);
    value_release(model->heap, value);
    if (good)
        return MODVM_OK;
    model->vm->signal = SIGNAL_NONE;
    return RUNTIME_REFUSE(model->runtime, MODVM_MISUSE, "%.*s",
                          SLICE_FORMAT(buffer_slice(&model->vm->error)));
}

static ModvmStatus refuse_name(Runtime *runtime)
{
    return host_refuse(&runtime->host.callbacks, MODVM_NOT_FOUND, "unknown-name", NULL, "%s",
                       runtime->vm->error.items);
}

static ModvmStatus access_variable(Runtime *runtime, void *context)
{
    const Access *access = context;
    Variable variable;
    if (access->name && !runtime_resolve(runtime, slice_of(access->name), &variable))
        return refuse_name(runtime);
    if (!access->name && access->handle >= runtime->variables.count)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "%u is not a variable's handle", access->handle);
    if (!access->name)
        variable = runtime->variables.items[access->handle];
    /* From a callback, the running script may have changed the other end of a link. */
    if (runtime->vm->task && !model_publish(runtime->vm->models[runtime->vm->task->routine->code->group]))
        return MODVM_FAILED;
    ModvmStatus status =
        access->read ? read_variable(&variable, access->read) : write_variable(&variable, access->written);
    if (access->name)
        value_release(runtime->heap, variable.place.key);
    return status;
}

ModvmStatus modvm_read(ModvmVm *vm, ModvmHandle variable, ModvmValue *value)
{
    return runtime_enter(vm, access_variable, &(Access){.handle = variable, .read = value});
}

ModvmStatus modvm_write(ModvmVm *vm, ModvmHandle variable, const ModvmValue *value)
{
    return runtime_enter(vm, access_variable, &(Access){.handle = variable, .written = value});
}

ModvmStatus modvm_get(ModvmVm *vm, const char *name, ModvmValue *value)
{
    return runtime_enter(vm, access_variable, &(Access){.name = name, .read = value});
}

ModvmStatus modvm_set(ModvmVm *vm, const char *name, const ModvmValue *value)
{
    return runtime_enter(vm, access_variable, &(Access){.name = name, .written = value});
}

typedef struct Finding {
    const char *name;
    bool is_routine;
    ModvmHandle *handle;
} Finding;

static bool add_handle(Runtime *runtime, const Finding *finding)
{
    Variable variable;
    Target target;
    if (finding->is_routine ? !runtime_find_target(runtime, slice_of(finding->name), &target)
                            : !runtime_resolve(runtime, slice_of(finding->name), &variable))
        return false;
    *finding->handle = finding->is_routine ? runtime->targets.count : runtime->variables.count;
    if (finding->is_routine)
        VECTOR_PUSH(runtime->heap, &runtime->targets, target);
    else
        VECTOR_PUSH(runtime->heap, &runtime->variables, variable);
    return true;
}

static ModvmStatus find_handle(Runtime *runtime, void *context)
{
    return add_handle(runtime, context) ? MODVM_OK : refuse_name(runtime);
}

ModvmStatus modvm_find_variable(ModvmVm *vm, const char *name, ModvmHandle *variable)
{
    return runtime_enter(vm, find_handle, &(Finding){name, false, variable});
}

ModvmStatus modvm_find_routine(ModvmVm *vm, const char *name, ModvmHandle *routine)
{
    return runtime_enter(vm, find_handle, &(Finding){name, true, routine});
}

typedef struct Listing {
    int32_t what;
    void (*visit)(void *user, const char *name);
    void *user;
    Heap *heap;
    const char *dialect;
    Slices names;
} Listing;

static void collect_name(void *context, NameKind kind, Slice name)
{
    Listing *listing = context;
    (void)kind;
    Buffer qualified = {0};
    buffer_format(listing->heap, &qualified, "%s:", listing->dialect);
    buffer_append(listing->heap, &qualified, name);
    VECTOR_PUSH(listing->heap, &listing->names, buffer_finish(listing->heap, &qualified));
}

/* The names are gathered first, so that the host may change the store as it visits them. */
static ModvmStatus list_names(Runtime *runtime, void *context)
{
    static const NameKind kinds[] = {NAME_ROUTINE, NAME_VARIABLE, NAME_PIECE};
    Listing *listing = context;
    if ((uint32_t)listing->what >= COUNT_OF(kinds))
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "there is no list %d", listing->what);
    listing->heap = heap_create_child(runtime->heap);
    for (uint32_t i = 0; i < runtime->model_count; i++) {
        const Dialect *dialect = runtime->models[i].prepared->dialect;
        listing->dialect = dialect->frontend->name;
        dialect->list(&runtime->models[i], kinds[listing->what], collect_name, listing);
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
