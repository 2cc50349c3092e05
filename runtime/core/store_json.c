/* The store alone, by name, as JSON. It works through the public interface, each call of which is
 * protected, so that running out of memory cannot jump past jansson's objects. */
#include "runtime/core/runtime.h"

#include <jansson.h>

#define STORE_FORMAT "modvm store"

enum {
    STORE_VERSION = 1
};

typedef struct Transfer {
    Runtime *runtime;
    json_t *variables;
    ModvmStatus status;
    const ModvmScript *script;
    const char *name;
} Transfer;

static void export_variable(void *user, const char *name)
{
    Transfer *transfer = user;
    ModvmValue value;
    if (transfer->status != MODVM_OK ||
        (transfer->status = modvm_get(transfer->runtime, name, &value)) != MODVM_OK)
        return;
    json_t *json = value.kind == MODVM_TEXT    ? json_stringn(value.text, value.length)
                   : value.kind == MODVM_FLOAT ? json_real(value.real)
                                               : json_integer(value.integer);
    if (json_object_set_new(transfer->variables, name, json) != 0)
        transfer->status = host_refuse(&transfer->runtime->host.callbacks, MODVM_FAILED, "bad-store", NULL,
                                       "the variable %s cannot be written as JSON", name);
}

ModvmStatus modvm_store_export(ModvmVm *vm, ModvmSink sink, void *user)
{
    Transfer transfer = {.runtime = vm, .variables = json_object()};
    ModvmStatus status = modvm_list(vm, MODVM_LIST_VARIABLES, export_variable, &transfer);
    json_t *root = json_pack("{ss si so}", "format", STORE_FORMAT, "version", STORE_VERSION, "variables",
                             transfer.variables);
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

static bool is_variable_value(const json_t *value)
{
    return json_is_string(value) || json_is_real(value) ||
           (json_is_integer(value) && json_integer_value(value) >= INT32_MIN &&
            json_integer_value(value) <= INT32_MAX);
}

/* Checks the whole file before anything is changed. */
static ModvmStatus parse_store(Host *host, void *context)
{
    Transfer *transfer = context;
    File file;
    ModvmStatus status = host_read(host, transfer->script, &file);
    if (status != MODVM_OK)
        return status;
    if (slice_starts_with(file.bytes, SLICE("\xEF\xBB\xBF")))
        file.bytes = slice_after(file.bytes, 3);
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
    if (version != STORE_VERSION)
        return host_refuse(&host->callbacks, MODVM_FAILED, "bad-store", file.path,
                           "this store has format version %lld, and this modvm reads version %d",
                           (long long)version, STORE_VERSION);
    for (void *item = json_object_iter(transfer->variables); item;
         item = json_object_iter_next(transfer->variables, item))
        if (!is_variable_value(json_object_iter_value(item)))
            return host_refuse(&host->callbacks, MODVM_FAILED, "bad-store", file.path,
                               "the variable %s holds neither a text nor a 32-bit number",
                               json_object_iter_key(item));
    return MODVM_OK;
}

/* A store lists only what is not blank, so whatever it leaves out was blank. */
static void blank_variable(void *user, const char *name)
{
    Transfer *transfer = user;
    if (transfer->status == MODVM_OK && !json_object_get(transfer->variables, name))
        transfer->status = modvm_set(transfer->runtime, name, &(ModvmValue){.kind = MODVM_NOTHING});
}

static ModvmStatus warn_unless_known(Runtime *runtime, void *context)
{
    const Transfer *transfer = context;
    Variable variable;
    if (runtime_resolve(runtime, slice_of(transfer->name), &variable)) {
        value_release(runtime->heap, variable.place.key);
        return MODVM_OK;
    }
    model_warn(runtime->models, "store-unknown-name", "the store holds %s, which the scripts no longer have",
               transfer->name);
    return MODVM_NOT_FOUND;
}

static ModvmStatus import_variable(Transfer *transfer, const json_t *json)
{
    ModvmStatus status = runtime_enter(transfer->runtime, warn_unless_known, transfer);
    if (status != MODVM_OK)
        return status == MODVM_NOT_FOUND ? MODVM_OK : status;
    ModvmValue value = modvm_integer((int32_t)json_integer_value(json));
    if (json_is_real(json))
        value = (ModvmValue){.kind = MODVM_FLOAT, .real = (float)json_real_value(json)};
    else if (json_is_string(json))
        value = (ModvmValue){.kind = MODVM_TEXT,
                             .length = (uint32_t)json_string_length(json),
                             .text = json_string_value(json)};
    status = modvm_set(transfer->runtime, transfer->name, &value);
    return status == MODVM_MISUSE ? MODVM_FAILED : status;
}

ModvmStatus modvm_store_import(ModvmVm *vm, const ModvmScript *file)
{
    Transfer transfer = {.runtime = vm, .script = file};
    ModvmStatus status = host_run_apart(&vm->host, parse_store, &transfer);
    if (status == MODVM_OK)
        status = modvm_list(vm, MODVM_LIST_VARIABLES, blank_variable, &transfer);
    status = status == MODVM_OK ? transfer.status : status;
    for (void *item = json_object_iter(transfer.variables); item && status == MODVM_OK;
         item = json_object_iter_next(transfer.variables, item)) {
        transfer.name = json_object_iter_key(item);
        status = import_variable(&transfer, json_object_iter_value(item));
    }
    json_decref(transfer.variables);
    return status;
}
