/* The store alone, by name, as JSON. jansson's objects are made and freed outside the calls that allocate,
 * so that running out of memory cannot jump past them. */
#include "ir/base/text.h"
#include "runtime/core/runtime.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define STORE_FORMAT "modvm store"

enum {
    PLAIN_VERSION = 1, /* written where it will do, so that 0.1.0 can read the store */
    BYTES_VERSION = 2  /* adds {"bytes": hexadecimal} for a string that is not text in its encoding */
};

typedef struct Transfer {
    Runtime *runtime;
    json_t *variables;
    ModvmStatus status;
    const ModvmScript *script;
    bool has_bytes;
} Transfer;

/* JSON has no such numbers, but a float variable takes them as text. */
static json_t *json_float(float real)
{
    if (isfinite(real))
        return json_real(real);
    return json_string(isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

static bool survives_as_text(Heap *heap, Slice bytes, const char *encoding)
{
    Buffer shown = {0};
    Buffer again = {0};
    text_show(heap, &shown, bytes, encoding);
    if (encoding)
        text_convert(heap, &again, buffer_slice(&shown), NULL, encoding);
    bool same = slice_equal(buffer_slice(encoding ? &again : &shown), bytes);
    VECTOR_FREE(heap, &shown);
    VECTOR_FREE(heap, &again);
    return same;
}

/* Appends the variable's bytes in hexadecimal, if it holds some that its text would not bring back. */
static void spell_lossy_bytes(Runtime *runtime, const char *name, Buffer *digits)
{
    Slice rest = slice_of(name);
    Model *model = runtime_model_for(runtime, &rest);
    Variable variable;
    if (!model || !model->prepared->dialect->text_is_bytes ||
        !runtime_resolve(runtime, slice_of(name), &variable))
        return;
    Value value = variable_get(&variable);
    Buffer bytes = {0};
    string_append_bytes(runtime->heap, &bytes, value);
    if (bytes.count && !survives_as_text(runtime->heap, buffer_slice(&bytes), model_encoding(model)))
        VECTOR_EACH (const char, byte, &bytes)
            buffer_format(runtime->heap, digits, "%02x", (unsigned char)*byte);
    VECTOR_FREE(runtime->heap, &bytes);
    value_release(runtime->heap, value);
    value_release(runtime->heap, variable.place.key);
}

/* NULL after a failure, which `status` holds unless it was jansson's. */
static json_t *json_variable(Transfer *transfer, const char *name)
{
    Buffer digits = {0};
    spell_lossy_bytes(transfer->runtime, name, &digits);
    if (digits.count) {
        json_t *json = json_pack("{ss%}", "bytes", digits.items, (size_t)digits.count);
        VECTOR_FREE(transfer->runtime->heap, &digits);
        transfer->has_bytes = true;
        return json;
    }
    ModvmValue value;
    if ((transfer->status = modvm_get(transfer->runtime, name, &value)) != MODVM_OK)
        return NULL;
    return value.kind == MODVM_TEXT    ? json_stringn(value.text, value.length)
           : value.kind == MODVM_FLOAT ? json_float(value.real)
                                       : json_integer(value.integer);
}

static void export_variable(void *user, const char *name)
{
    Transfer *transfer = user;
    json_t *json = transfer->status == MODVM_OK ? json_variable(transfer, name) : NULL;
    if (transfer->status != MODVM_OK)
        return;
    if (json_object_set_new(transfer->variables, name, json) != 0)
        transfer->status = host_refuse(&transfer->runtime->host.callbacks, MODVM_FAILED, "bad-store", NULL,
                                       "the variable %s cannot be written as JSON", name);
}

ModvmStatus modvm_store_export(ModvmVm *vm, ModvmSink sink, void *user)
{
    Transfer transfer = {.runtime = vm, .variables = json_object()};
    ModvmStatus status = modvm_list(vm, MODVM_LIST_VARIABLES, export_variable, &transfer);
    json_t *root =
        json_pack("{ss si so}", "format", STORE_FORMAT, "version",
                  transfer.has_bytes ? BYTES_VERSION : PLAIN_VERSION, "variables", transfer.variables);
    status = status == MODVM_OK ? transfer.status : status;
    const size_t flags = JSON_INDENT(1) | JSON_REAL_PRECISION(9);
    size_t size = root && status == MODVM_OK ? json_dumpb(root, NULL, 0, flags) : 0;
    Heap *heap = size ? heap_create(vm->host.callbacks.allocate, vm->host.callbacks.user, 0) : NULL;
    char *text = heap ? heap_try_allocate(heap, size + 1) : NULL;
    if (text) {
        text[json_dumpb(root, text, size, flags)] = '\n';
        status = sink(user, text, size + 1);
    } else if (status == MODVM_OK) {
        status = host_refuse(&vm->host.callbacks, MODVM_NO_MEMORY, "limit-memory", NULL, "out of memory");
    }
    heap_destroy(heap);
    json_decref(root);
    return status;
}

/* The digits of {"bytes": hexadecimal}, or NULL for any other value. */
static const char *digits_of(const json_t *value)
{
    const json_t *member = json_object_get(value, "bytes");
    const char *digits = json_string_value(member);
    size_t length = json_string_length(member);
    return digits && length % 2 == 0 && strspn(digits, "0123456789abcdefABCDEF") == length ? digits : NULL;
}

static bool is_variable_value(const json_t *value)
{
    return digits_of(value) || json_is_string(value) || json_is_real(value) ||
           (json_is_integer(value) && json_integer_value(value) >= INT32_MIN &&
            json_integer_value(value) <= INT32_MAX);
}

/* Checks the whole file before anything is changed. */
static ModvmStatus parse_store(Host *host, void *context)
{
    Transfer *transfer = context;
    File file;
    host_allow_saved_vm(host);
    ModvmStatus status = host_read(host, transfer->script, &file);
    if (status != MODVM_OK)
        return status;
    const char *encoding = text_take_mark(&file.bytes);
    Buffer decoded = {0};
    if (encoding && text_convert(host->heap, &decoded, file.bytes, encoding, NULL) == file.bytes.length)
        file.bytes = buffer_finish(host->heap, &decoded);
    if (slice_ends_with(file.bytes, SLICE("\x1A")))
        file.bytes.length--;
    json_error_t error;
    json_t *root =
        json_loadb(file.bytes.bytes, file.bytes.length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    if (!root)
        return host_refuse(&host->callbacks, MODVM_FAILED, "bad-store", file.path,
                           "not valid JSON at line %d, column %d: %s", error.line, error.column, error.text);
    const char *format = json_string_value(json_object_get(root, "format"));
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    transfer->variables = json_incref(json_object_get(root, "variables"));
    bool is_store = format && strcmp(format, STORE_FORMAT) == 0 && json_is_object(transfer->variables);
    json_decref(root);
    if (!is_store)
        return host_refuse(&host->callbacks, MODVM_FAILED, "bad-store", file.path,
                           "this is not a store that modvm exported");
    if (version < PLAIN_VERSION || version > BYTES_VERSION)
        return host_refuse(&host->callbacks, MODVM_FAILED, "bad-store", file.path,
                           "this store has format version %lld, and this modvm reads up to version %d",
                           (long long)version, BYTES_VERSION);
    for (void *item = json_object_iter(transfer->variables); item;
         item = json_object_iter_next(transfer->variables, item))
        if (!is_variable_value(json_object_iter_value(item)))
            return host_refuse(&host->callbacks, MODVM_FAILED, "bad-store", file.path,
                               "the variable %s holds neither a text nor a 32-bit number",
                               json_object_iter_key(item));
    return MODVM_OK;
}

/* Gives false where the scripts have no such variable, or it cannot hold the value. */
static bool write_named(Runtime *runtime, const char *name, const ModvmValue *value)
{
    Variable variable;
    if (!runtime_resolve(runtime, slice_of(name), &variable))
        return false;
    bool written = variable_write(&variable, value);
    value_release(runtime->heap, variable.place.key);
    return written;
}

static bool write_bytes_named(Runtime *runtime, const char *name, const char *digits)
{
    Variable variable;
    if (!runtime_resolve(runtime, slice_of(name), &variable))
        return false;
    bool written = variable.model->prepared->dialect->text_is_bytes && variable.place.type == PLACE_TEXT;
    if (written) {
        uint16_t *units;
        Value text = string_allocate(runtime->heap, strlen(digits) / 2, &units);
        for (; *digits; digits += 2)
            *units++ = (uint16_t)strtoul((const char[]){digits[0], digits[1], '\0'}, NULL, 16);
        written = variable_set(&variable, text) && model_publish(variable.model);
        value_release(runtime->heap, text);
    } else {
        vm_fail(runtime->vm, "usage", "the variable does not hold bytes");
    }
    runtime->vm->signal = SIGNAL_NONE;
    value_release(runtime->heap, variable.place.key);
    return written;
}

/* A real that is no 32-bit whole number goes as text, which only a variable that can hold it will take. */
static ModvmValue value_of(const json_t *json, char *digits, size_t size)
{
    double real = json_real_value(json);
    if (json_is_real(json) &&
        (real != trunc(real) || real < INT32_MIN || real > INT32_MAX || (real == 0 && signbit(real)))) {
        size_t length = json_dumpb(json, digits, size, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        return (ModvmValue){.kind = MODVM_TEXT, .length = (uint32_t)length, .text = digits};
    }
    if (json_is_real(json))
        return modvm_integer((int32_t)real);
    if (json_is_integer(json))
        return modvm_integer((int32_t)json_integer_value(json));
    return (ModvmValue){
        .kind = MODVM_TEXT, .length = (uint32_t)json_string_length(json), .text = json_string_value(json)};
}

/* One variable that a patch has removed or retyped must not cost the player all the others. */
static ModvmStatus replace_variables(Runtime *runtime, void *variables)
{
    if (runtime->entries > 1)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "a store cannot be imported from a callback");
    for (Model *model = runtime->models; model < runtime->models + runtime->model_count; model++) {
        for (const Family *family = model->prepared->dialect->names->families; family->pattern; family++)
            family_clear(model, family);
        model_publish(model);
    }
    for (void *item = json_object_iter(variables); item; item = json_object_iter_next(variables, item)) {
        char number[32];
        ModvmValue value = value_of(json_object_iter_value(item), number, sizeof number);
        const char *digits = digits_of(json_object_iter_value(item));
        if (digits ? !write_bytes_named(runtime, json_object_iter_key(item), digits)
                   : !write_named(runtime, json_object_iter_key(item), &value))
            model_warn(runtime->models, "store-unknown-name", "the store's %s is left out: %s",
                       json_object_iter_key(item), runtime->vm->error.items);
    }
    return MODVM_OK;
}

ModvmStatus modvm_store_import(ModvmVm *vm, const ModvmScript *file)
{
    Transfer transfer = {.runtime = vm, .script = file};
    ModvmStatus status = host_run_apart(&vm->host, parse_store, &transfer);
    if (status == MODVM_OK)
        status = runtime_enter(vm, replace_variables, transfer.variables);
    json_decref(transfer.variables);
    return status;
}
