/* The store alone, by name, as JSON. It is written as it is listed, with no tree. jansson's objects are made
 * and freed outside the calls that allocate, so that running out of memory cannot jump past them. */
#include "ir/base/text/text.h"
#include "ir/code/arithmetic.h"
#include "runtime/core/runtime.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define STORE_FORMAT "modvm store"

enum {
    LONGEST_NUMBER = 32,
    PLAIN_VERSION = 1, /* written where it will do, so that 0.1.0 can read the store */
    BYTES_VERSION = 2  /* adds {"bytes": hexadecimal} for a string that is not text in its encoding */
};

typedef struct Export {
    Heap *heap; /* apart from the VM's, so that a VM near its cap can still be exported */
    Buffer text;
    Map names;
    size_t version_at;
    ModvmStatus status;
    /* The variable in hand. */
    Slice name, bytes; /* `bytes` only where its text would not bring them back */
    ModvmValue value;
} Export;

typedef struct Transfer {
    json_t *variables;
    const ModvmScript *script;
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

/* Takes the value, which may be NULL. The room for it is there. */
static void append_json(Export *export, json_t *json)
{
    Buffer *text = &export->text;
    size_t length = json_dumpb(json, text->items + text->count, text->capacity - text->count,
                               JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    text->count += (uint32_t)length;
    export->status = length ? export->status : MODVM_FAILED;
    json_decref(json);
}

static void append_string(Export *export, Slice string)
{
    size_t plain = 0;
    while (plain < string.length && (signed char)string.bytes[plain] >= ' ' && string.bytes[plain] != '"' &&
           string.bytes[plain] != '\\')
        plain++;
    if (plain < string.length) {
        VECTOR_RESERVE(export->heap, &export->text,
                       export->text.count + sizeof "\\u0000" * string.length + 2);
        append_json(export, json_stringn(string.bytes, string.length));
        return;
    }
    VECTOR_PUSH(export->heap, &export->text, '"');
    buffer_append(export->heap, &export->text, string);
    VECTOR_PUSH(export->heap, &export->text, '"');
}

static void append_variable(void *context)
{
    Export *export = context;
    Heap *heap = export->heap;
    Buffer *text = &export->text;
    bool is_new;
    /* Two keys that are not Unicode may be shown alike, and a reader refuses a name that comes twice. */
    map_add(heap, &export->names, export->name, &is_new);
    if (!is_new)
        return;
    buffer_append(heap, text, export->names.entries.count > 1 ? SLICE(",\n  ") : SLICE("\n  "));
    append_string(export, export->name);
    buffer_append(heap, text, SLICE(": "));
    if (export->bytes.length) {
        text->items[export->version_at] = '0' + BYTES_VERSION;
        buffer_append(heap, text, SLICE("{\n   \"bytes\": \""));
        for (size_t i = 0; i < export->bytes.length; i++)
            buffer_format(heap, text, "%02x", (unsigned char)export->bytes.bytes[i]);
        buffer_append(heap, text, SLICE("\"\n  }"));
    } else if (export->value.kind == MODVM_TEXT) {
        append_string(export, (Slice){export->value.text, export->value.length});
    } else if (export->value.kind == MODVM_FLOAT) {
        VECTOR_RESERVE(heap, text, text->count + LONGEST_NUMBER);
        append_json(export, json_float(export->value.real));
    } else {
        buffer_format(heap, text, "%d", export->value.integer);
    }
}

static void append_start(void *context)
{
    Export *export = context;
    buffer_append(export->heap, &export->text,
                  SLICE("{\n \"format\": \"" STORE_FORMAT "\",\n \"version\": "));
    export->version_at = export->text.count;
    buffer_format(export->heap, &export->text, "%d,\n \"variables\": {", PLAIN_VERSION);
}

static void append_end(void *context)
{
    Export *export = context;
    buffer_format(export->heap, &export->text, "%s}\n}\n", export->names.entries.count ? "\n " : "");
}

static void append(Runtime *runtime, Export *export, void (*part)(void *export))
{
    const ModvmHost *host = &runtime->host.callbacks;
    if (export->status != MODVM_OK)
        return;
    if (!export->heap || !heap_protect(export->heap, part, export))
        export->status = host_refuse(host, MODVM_NO_MEMORY, "limit-memory", NULL, "out of memory");
    else if (export->status != MODVM_OK)
        host_refuse(host, MODVM_FAILED, "bad-store", NULL, "the variable %s cannot be written as JSON",
                    export->name.bytes);
}

static void export_variable(Listing *listing, Slice name, Value value)
{
    Export *export = listing->context;
    Model *model = listing->model;
    Buffer bytes = {0};
    if (model->prepared->dialect->text_is_bytes)
        string_append_bytes(model->heap, &bytes, value);
    bool is_lossy =
        bytes.count && !survives_as_text(model->heap, buffer_slice(&bytes), model_encoding(model));
    export->name = name;
    export->bytes = is_lossy ? buffer_slice(&bytes) : (Slice){0};
    if (listing->family->type == PLACE_FLOAT)
        export->value = (ModvmValue){.kind = MODVM_FLOAT, .real = float_from_bits(value_integer(value))};
    else if (!is_lossy && export->status == MODVM_OK)
        export->status = value_hand_out(model, value, &export->value);
    append(model->runtime, export, append_variable);
    VECTOR_FREE(model->heap, &bytes);
}

static ModvmStatus export_variables(Runtime *runtime, void *context)
{
    Export *export = context;
    if (!runtime_publish_running(runtime))
        return MODVM_FAILED;
    append(runtime, export, append_start);
    runtime_list(runtime, MODVM_LIST_VARIABLES, export_variable, export);
    append(runtime, export, append_end);
    return export->status;
}

ModvmStatus modvm_store_export(ModvmVm *vm, ModvmSink sink, void *user)
{
    Export export = {.heap = heap_create_apart(vm->heap)};
    ModvmStatus status = runtime_enter(vm, export_variables, &export);
    if (status == MODVM_OK)
        status = sink(user, export.text.items, export.text.count);
    heap_destroy(export.heap);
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
    Slice text = text_of_file(host->heap, file.bytes, NULL);
    json_error_t error;
    json_t *root = json_loadb(text.bytes, text.length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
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

static bool write_bytes(const Variable *variable, const char *digits)
{
    Model *model = variable->model;
    bool written = model->prepared->dialect->text_is_bytes && variable->place.type == PLACE_TEXT;
    if (written) {
        uint16_t *units;
        Value text = string_allocate(model->heap, strlen(digits) / 2, &units);
        for (; *digits; digits += 2)
            *units++ = (uint16_t)strtoul((const char[]){digits[0], digits[1], '\0'}, NULL, 16);
        written = variable_set(variable, text) && model_publish(model);
        value_release(model->heap, text);
    } else {
        vm_fail(model->vm, "usage", "the variable does not hold bytes");
    }
    model->vm->signal = SIGNAL_NONE;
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

/* Gives false where the scripts have no such variable, or it cannot hold the value. */
static bool write_named(Runtime *runtime, const char *name, const json_t *json)
{
    Variable variable;
    if (!runtime_resolve(runtime, slice_of(name), &variable))
        return false;
    char number[LONGEST_NUMBER];
    ModvmValue value = value_of(json, number, sizeof number);
    const char *digits = digits_of(json);
    bool written = digits ? write_bytes(&variable, digits) : variable_write(&variable, &value);
    value_release(runtime->heap, variable.place.key);
    return written;
}

/* No edit of the scripts explains such a value, so the store is at fault. */
static bool is_misfit(Runtime *runtime, const char *name, const json_t *json)
{
    char number[LONGEST_NUMBER];
    ModvmValue value = value_of(json, number, sizeof number);
    Variable variable;
    /* Every name is looked up, so that those which this makes keep the store's order. */
    if (!runtime_resolve(runtime, slice_of(name), &variable))
        return false;
    const Family *family = variable.place.family;
    bool fits = digits_of(json) || (family && family->type_varies) || variable_can_hold(&variable, &value);
    value_release(runtime->heap, variable.place.key);
    return !fits;
}

/* One variable that a patch has removed or retyped must not cost the player all the others. */
static ModvmStatus replace_variables(Runtime *runtime, void *context)
{
    const Transfer *transfer = context;
    json_t *variables = transfer->variables;
    if (runtime->entries > 1)
        return RUNTIME_REFUSE(runtime, MODVM_MISUSE, "a store cannot be imported from a callback");
    for (void *item = json_object_iter(variables); item; item = json_object_iter_next(variables, item))
        if (is_misfit(runtime, json_object_iter_key(item), json_object_iter_value(item)))
            return host_refuse(&runtime->host.callbacks, MODVM_FAILED, "bad-store", transfer->script->path,
                               "cannot import %s: %s", json_object_iter_key(item), runtime->vm->error.items);
    for (Model *model = runtime->models; model < runtime->models + runtime->model_count; model++) {
        for (const Family *family = model->prepared->dialect->names->families; family->pattern; family++)
            family_clear(model, family);
        model_publish(model);
    }
    for (void *item = json_object_iter(variables); item; item = json_object_iter_next(variables, item))
        if (!write_named(runtime, json_object_iter_key(item), json_object_iter_value(item)))
            model_warn(runtime->models, "store-unknown-name", "the store's %s is left out: %s",
                       json_object_iter_key(item), runtime->vm->error.items);
    return MODVM_OK;
}

ModvmStatus modvm_store_import(ModvmVm *vm, const ModvmScript *file)
{
    Transfer transfer = {.script = file};
    ModvmStatus status = host_run_apart(&vm->host, parse_store, &transfer);
    if (status == MODVM_OK)
        status = runtime_enter(vm, replace_variables, &transfer);
    json_decref(transfer.variables);
    return status;
}
