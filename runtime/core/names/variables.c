/* Variables by qualified name and by handle. */
#include "ir/code/arithmetic.h"
#include "runtime/core/runtime.h"
#include "vm/store/key.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* What a failed look-up gives, so that using it is refused. */
#define NO_HANDLE UINT32_MAX

static Model *model_of(Runtime *runtime, Slice *name)
{
    Slice rest = *name;
    const Dialect *dialect = take_dialect(&rest);
    Model *model = runtime_model_for(runtime, name);
    if (!dialect) {
        Choices choices = option_choices("dialect");
        vm_fail(runtime->vm, "unknown-name", "'%.*s' must start with its dialect and a colon%s",
                SLICE_FORMAT(*name), choices.text);
    } else if (!model) {
        vm_fail(runtime->vm, "unknown-name", "'%.*s' needs a script of the dialect %s, and none is loaded",
                SLICE_FORMAT(*name), dialect->frontend->name);
    }
    return model;
}

/* Finds a variable's place, or with none to fill in, a routine. */
static bool look_up(Runtime *runtime, Slice name, Model **found_model, Place *place, Callee *callee)
{
    Slice copy = slice_copy(runtime->heap, name);
    Slice rest = copy;
    Model *model = *found_model = model_of(runtime, &rest);
    const Dialect *dialect = model ? model->prepared->dialect : NULL;
    bool found =
        model &&
        (place ? names_find(model, rest, place)
               : (dialect->find_routine ? dialect->find_routine : model_find_routine)(model, rest, callee));
    bool is_unexplained = model && !found && runtime->vm->signal != SIGNAL_FAIL;
    if (is_unexplained && place && dialect->names->refuse)
        dialect->names->refuse(model, rest);
    else if (is_unexplained)
        vm_fail(runtime->vm, "unknown-name", "there is no %s '%.*s'", place ? "variable" : "routine",
                SLICE_FORMAT(name));
    heap_free(runtime->heap, (void *)copy.bytes, copy.length + 1);
    runtime->vm->signal = SIGNAL_NONE;
    return found;
}

bool runtime_resolve(Runtime *runtime, Slice name, Variable *variable)
{
    *variable = (Variable){0};
    return look_up(runtime, name, &variable->model, &variable->place, NULL);
}

bool runtime_find_target(Runtime *runtime, Slice name, Target *target)
{
    *target = (Target){0};
    return look_up(runtime, name, &target->model, NULL, &target->callee);
}

/* NULL after vm_fail(). */
static int32_t *cell_of(Model *model, const Place *place)
{
    if (place->kind != PLACE_OTHER)
        return (place->kind == PLACE_CELL ? model->vm->cells : vm_instance(model->vm, 0)) + place->index;
    if (place->family && place->family->cell)
        return place->family->cell(model, place);
    vm_fail(model->vm, "usage", "this name can only be read");
    return NULL;
}

Value variable_get(const Variable *variable)
{
    const Place *place = &variable->place;
    Model *model = variable->model;
    Value value;
    if (place->kind == PLACE_OTHER && place->family->read) {
        /* Looking at a value, as a link or a trace does, rests nothing on it. */
        bool doubts = model->doubts;
        model->doubts = false;
        value = place->family->read(model, place);
        model->doubts = doubts;
    } else if (place->kind == PLACE_SLOT) {
        value = value_retain(model->vm->slots[place->index]);
    } else {
        const int32_t *cell = cell_of(model, place);
        value = integer_value(cell ? *cell : 0);
    }
    if (value == NO_VALUE)
        return place->type == PLACE_TEXT ? empty_string_value() : integer_value(0);
    return place->type == PLACE_FLAG ? integer_value(value_integer(value) != 0) : value;
}

bool variable_set(const Variable *variable, Value value)
{
    const Place *place = &variable->place;
    Model *model = variable->model;
    model->runtime->writes.are_known = false;
    if (place->type == PLACE_FLAG)
        value = integer_value(value_integer(value) != 0);
    if (place->family && place->family->write)
        return place->family->write(model, place, value);
    if (place->kind == PLACE_SLOT) {
        value_replace(model->heap, &model->vm->slots[place->index], value_retain(value));
        return true;
    }
    int32_t *cell = cell_of(model, place);
    if (cell)
        *cell = value_integer(value);
    return cell != NULL;
}

bool is_same_variable(const Variable *a, const Variable *b)
{
    const Place *left = &a->place;
    const Place *right = &b->place;
    return a->model == b->model && left->kind == right->kind && left->type == right->type &&
           left->index == right->index &&
           (left->kind != PLACE_OTHER ||
            (left->family->read == right->family->read && left->owner == right->owner &&
             left->item == right->item && left->part == right->part && left->variant == right->variant &&
             keys_equal(left->key, right->key)));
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

/* strtof() follows the host's locale, so it is given the digits with no point, and an exponent. */
static bool parse_float(Slice text, float *real)
{
    char plain[96];
    size_t length = 0;
    size_t at = 0;
    int64_t exponent = 0;
    int64_t decimals = -1;
    for (; at < text.length && ascii_lower(text.bytes[at]) != 'e' && length < sizeof plain - 16; at++) {
        if (text.bytes[at] == '.' && decimals < 0) {
            decimals = 0;
        } else {
            decimals += decimals >= 0;
            plain[length++] = text.bytes[at];
        }
    }
    if (at < text.length && (ascii_lower(text.bytes[at]) != 'e' ||
                             !slice_to_integer(slice_after(text, at + 1), -9999, 9999, &exponent)))
        return false;
    snprintf(plain + length, sizeof plain - length, "e%" PRId64, exponent - (decimals < 0 ? 0 : decimals));
    char *end;
    *real = strtof(plain, &end);
    /* "inf" and "nan" take no exponent, and digits that overflow are not a way to write "inf". */
    return length && end == (isfinite(*real) ? plain + strlen(plain) : plain + length) &&
           !strpbrk(plain, "xX.,");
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

bool variable_can_hold(const Variable *variable, const ModvmValue *given)
{
    PlaceType type = variable->place.type;
    bool good = type == PLACE_TEXT || convert_number(variable->model, type, *given, &(Value){0});
    variable->model->vm->signal = SIGNAL_NONE;
    return good;
}

bool variable_write(const Variable *variable, const ModvmValue *given)
{
    Model *model = variable->model;
    Value value = NO_VALUE;
    bool good = convert(model, variable->place.type, given, &value) && variable_set(variable, value) &&
                model_publish(model);
    value_release(model->heap, value);
    model->vm->signal = SIGNAL_NONE;
    return good;
}

static ModvmStatus write_variable(Runtime *runtime, const Variable *variable, const Access *access)
{
    if (variable_write(variable, access->written))
        return MODVM_OK;
    return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "cannot set %s: %s",
                          access->name ? access->name : "a variable", runtime->vm->error.items);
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
    ModvmStatus status = MODVM_FAILED;
    if (runtime_publish_running(runtime))
        status = access->read ? read_variable(&variable, access->read)
                              : write_variable(runtime, &variable, access);
    if (access->name)
        value_release(runtime->heap, variable.place.key);
    return status;
}

ModvmStatus modvm_read(ModvmVm *vm, ModvmHandle variable, ModvmValue *value)
{
    *value = (ModvmValue){.kind = MODVM_NOTHING};
    return runtime_enter(vm, access_variable, &(Access){.handle = variable, .read = value});
}

ModvmStatus modvm_write(ModvmVm *vm, ModvmHandle variable, const ModvmValue *value)
{
    return runtime_enter(vm, access_variable, &(Access){.handle = variable, .written = value});
}

ModvmStatus modvm_get(ModvmVm *vm, const char *name, ModvmValue *value)
{
    *value = (ModvmValue){.kind = MODVM_NOTHING};
    return runtime_enter(vm, access_variable, &(Access){.name = name, .read = value});
}

ModvmStatus modvm_set(ModvmVm *vm, const char *name, const ModvmValue *value)
{
    return runtime_enter(vm, access_variable, &(Access){.name = name, .written = value});
}

typedef struct Finding {
    const char *name;
    ModvmHandle *handle;
} Finding;

/* A name that leads where it did gets its old handle, so a host may look it up on every frame. */
static ModvmStatus find_variable(Runtime *runtime, void *context)
{
    const Finding *finding = context;
    Variable variable;
    if (!runtime_resolve(runtime, slice_of(finding->name), &variable))
        return refuse_name(runtime);
    bool is_new;
    MapEntry *entry = map_add(runtime->heap, &runtime->variable_handles, slice_of(finding->name), &is_new);
    if (is_new || !is_same_variable(&runtime->variables.items[entry->number], &variable)) {
        entry->number = runtime->variables.count;
        VECTOR_PUSH(runtime->heap, &runtime->variables, variable);
    } else {
        value_release(runtime->heap, variable.place.key);
    }
    *finding->handle = (ModvmHandle)entry->number;
    return MODVM_OK;
}

static ModvmStatus find_routine(Runtime *runtime, void *context)
{
    const Finding *finding = context;
    Target target;
    if (!runtime_find_target(runtime, slice_of(finding->name), &target))
        return refuse_name(runtime);
    bool is_new;
    MapEntry *entry = map_add(runtime->heap, &runtime->target_handles, slice_of(finding->name), &is_new);
    if (is_new ||
        memcmp(&runtime->targets.items[entry->number].callee, &target.callee, sizeof(Callee)) != 0) {
        entry->number = runtime->targets.count;
        VECTOR_PUSH(runtime->heap, &runtime->targets, target);
    }
    *finding->handle = (ModvmHandle)entry->number;
    return MODVM_OK;
}

ModvmStatus modvm_find_variable(ModvmVm *vm, const char *name, ModvmHandle *variable)
{
    *variable = NO_HANDLE;
    return runtime_enter(vm, find_variable, &(Finding){name, variable});
}

ModvmStatus modvm_find_routine(ModvmVm *vm, const char *name, ModvmHandle *routine)
{
    *routine = NO_HANDLE;
    return runtime_enter(vm, find_routine, &(Finding){name, routine});
}
