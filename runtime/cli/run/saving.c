/* A session's snapshots and stores, as files. */
#include "runtime/cli/report/json.h"
#include "runtime/cli/run/session.h"
#include "runtime/cli/run/trace.h"

const OutputKind snapshot_kind = {"a snapshot", STATIC_SLICE("modvm\0ss"), false};
const OutputKind store_kind = {"a store", STATIC_SLICE("\"modvm store\""), false};

static void interrupt(void *vm)
{
    modvm_interrupt(vm);
}

void session_catch_interrupts(Session *session)
{
    system_on_interrupt(interrupt, session->vm);
}

ModvmStatus session_adopt(Session *session, ModvmVm *vm)
{
    ModvmVm *old = session->vm;
    session->vm = vm;
    session_catch_interrupts(session);
    if (old)
        modvm_vm_free(old);
    session->paused = false;
    /* A call that comes after the clock has run is not the start. */
    uint32_t early = 0;
    while (early < session->steps.count &&
           !text_is_among(session->steps.items[early].verb, (const char *[]){"frames", "expect", NULL}))
        early++;
    tools_offer_first_calls(vm, session->steps.items, early);
    const Arguments *options = &session->invocation->options;
    ModvmStatus status = MODVM_OK;
    VECTOR_EACH (const ModvmSetting, option, options)
        if (status == MODVM_OK && text_equal(option->name, "bind"))
            status = binding_apply(session->heap, vm, option->value);
    if (status != MODVM_OK || !trace_is_wanted(options))
        return status;
    session->trace = trace_begin(session->heap, vm, options);
    return session->trace ? MODVM_OK : MODVM_NOT_FOUND;
}

typedef struct Saving {
    const Invocation *invocation;
    Output output;
} Saving;

static ModvmStatus write_file(void *context, const void *bytes, size_t size)
{
    const Saving *saving = context;
    return invocation_write(saving->invocation, saving->output, (Slice){bytes, size}) ? MODVM_OK
                                                                                      : MODVM_MISUSE;
}

static ModvmStatus print_json(void *heap, const void *bytes, size_t size)
{
    Buffer shown = {0};
    json_append_escaped(heap, &shown, (Slice){bytes, size});
    fwrite(shown.items, 1, shown.count, stdout);
    return MODVM_OK;
}

ModvmStatus session_save(Session *session, const char *path)
{
    return modvm_snapshot_save(session->vm, write_file,
                               &(Saving){session->invocation, {.kind = &snapshot_kind, .path = path}});
}

ModvmStatus session_export_store(Session *session, const char *path)
{
    if (!text_equal(path, "-"))
        return modvm_store_export(session->vm, write_file,
                                  &(Saving){session->invocation, {.kind = &store_kind, .path = path}});
    session_end_line(session);
    return modvm_store_export(session->vm, print_json, session->heap);
}

/* A saved VM may be as large as its memory, whatever the limit on a script's size. */
static bool read_file(const Session *session, Heap *heap, const char *path, ModvmScript *file)
{
    const Limits *limits = &session->invocation->limits;
    Slice bytes;
    bool good = read_named_file(
        heap, path, limits->memory > limits->file_size ? limits->memory : limits->file_size, &bytes);
    *file = (ModvmScript){path, bytes.bytes, bytes.length};
    return good;
}

ModvmStatus session_load(Session *session, const char *path)
{
    Heap *heap = memory_new_heap();
    ModvmScript file;
    ModvmVm *vm = NULL;
    ModvmStatus status = MODVM_MISUSE;
    if (read_file(session, heap, path, &file))
        status = modvm_snapshot_load(&session->host, session->loaded->program, &file, &vm);
    heap_destroy(heap);
    if (status == MODVM_OK) {
        session->inherited_errors = tools_error_count(vm);
        status = session_adopt(session, vm);
    }
    return status == MODVM_OK ? session_ran(session, modvm_resume(vm)) : status;
}

bool session_had_errors(const Session *session)
{
    return tools_error_count(session->vm) != session->inherited_errors;
}

ModvmStatus session_import_store(Session *session, const char *path)
{
    Heap *heap = memory_new_heap();
    ModvmScript file;
    ModvmStatus status =
        read_file(session, heap, path, &file) ? modvm_store_import(session->vm, &file) : MODVM_MISUSE;
    heap_destroy(heap);
    return status;
}
