#include "runtime/core/host.h"

#include "ir/base/text/text.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* A longer line is not shown, so that many faults in one do not take quadratic time. */
    LONGEST_SHOWN_LINE = 4096
};

const char *modvm_version(void)
{
    return MODVM_VERSION;
}

ModvmStatus host_refuse(const ModvmHost *callbacks, ModvmStatus status, const char *code, const char *file,
                        const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    message[slice_cut(slice_of(message), sizeof message - 8).length] = '\0';
    if (callbacks && callbacks->report)
        callbacks->report(callbacks->user, &(ModvmDiagnostic){MODVM_ERROR, 0, 0, code, message,
                                                              file ? file : "", "", "", 0, 0});
    return status;
}

void describe_exhaustion(const Heap *heap, HostUse use, char *message, size_t size)
{
    if (heap && heap_hit_limit(heap))
        snprintf(message, size, "this needs more memory than the limit of %" PRIu64 " bytes (%s)",
                 (uint64_t)heap_limit(heap), use == HOST_RUNS ? "--max-memory" : "--max-compile-memory");
    else
        snprintf(message, size, "out of memory");
}

typedef struct HostCall {
    Host host;
    ModvmStatus (*work)(Host *host, void *context);
    void *context;
    ModvmStatus status;
} HostCall;

void host_add_settings(Host *host, const ModvmSetting *settings, uint32_t count)
{
    Setting *all = HEAP_ARRAY(host->heap, Setting, host->settings.count + count + 1);
    for (uint32_t i = 0; i < host->settings.count; i++)
        all[i] = host->settings.items[i];
    for (uint32_t i = 0; i < count; i++)
        all[host->settings.count++] = (Setting){settings[i].name, settings[i].value};
    host->settings.items = all;
}

static void copy_settings_and_work(void *context)
{
    HostCall *call = context;
    Host *host = &call->host;
    uint32_t count = host->callbacks.setting_count;
    const ModvmSetting *given = host->callbacks.settings;
    Setting *settings = HEAP_ARRAY(host->heap, Setting, count + 1);
    for (uint32_t i = 0; i < count; i++)
        settings[i] = (Setting){text_copy(host->heap, given[i].name), text_copy(host->heap, given[i].value)};
    host->settings = (Settings){settings, count};
    call->status = call->work(host, call->context);
}

static ModvmStatus run_in_new_heap(HostCall call, HostUse use)
{
    const ModvmHost callbacks = call.host.callbacks;
    uint64_t limit = use == HOST_RUNS ? call.host.limits.memory : call.host.limits.compile_memory;
    Heap *heap = call.host.heap =
        heap_create(callbacks.allocate, callbacks.user, limit < SIZE_MAX / 2 ? (size_t)limit : SIZE_MAX / 2);
    if (!heap || !heap_protect(heap, copy_settings_and_work, &call)) {
        char message[128];
        describe_exhaustion(heap, use, message, sizeof message);
        call.status = host_refuse(&callbacks, MODVM_NO_MEMORY, "limit-memory", NULL, "%s", message);
    }
    if (call.host.heap || call.status != MODVM_OK)
        heap_destroy(heap);
    return call.status;
}

ModvmStatus host_run(const ModvmHost *given, HostUse use, ModvmStatus (*work)(Host *host, void *context),
                     void *context)
{
    HostCall call = {.host.callbacks = given ? *given : (ModvmHost){0}, .work = work, .context = context};
    ModvmStatus status = tools_check_settings(given, &call.host.limits);
    return status == MODVM_OK ? run_in_new_heap(call, use) : status;
}

ModvmStatus host_run_apart(const Host *host, ModvmStatus (*work)(Host *host, void *context), void *context)
{
    Host apart = {.callbacks = host->callbacks, .limits = host->limits};
    return run_in_new_heap((HostCall){.host = apart, .work = work, .context = context}, HOST_COMPILES);
}

Host host_keep_heap(Host *host)
{
    Host kept = *host;
    kept.callbacks.settings = NULL;
    kept.callbacks.setting_count = kept.script_count = 0;
    host->heap = NULL;
    return kept;
}

struct ModvmFile {
    Heap *heap;
    uint64_t size_limit;
    const char *path;
    Slice bytes;
    File *file;
    FileStatus status;
    bool exhausted;
};

static void copy_file(void *context)
{
    ModvmFile *file = context;
    file->file->path = slice_copy(file->heap, slice_of(file->path)).bytes;
    file->file->bytes = slice_copy(file->heap, file->bytes);
}

ModvmStatus modvm_file_provide(ModvmFile *file, const char *path, const void *bytes, size_t size)
{
    file->status = size > file->size_limit ? FILE_TOO_LARGE : FILE_READ;
    if (file->status == FILE_TOO_LARGE)
        return MODVM_NO_MEMORY;
    file->path = path ? path : file->path;
    file->bytes = (Slice){bytes, size};
    /* The host's callback is on the stack, so this must not jump past it. */
    file->exhausted = !heap_protect(file->heap, copy_file, file);
    return file->exhausted ? MODVM_NO_MEMORY : MODVM_OK;
}

static ModvmStatus ask_for_file(const Host *host, const char *path, ModvmFile *file)
{
    for (uint32_t i = 0; i < host->script_count; i++)
        if (host->scripts[i].bytes && strcmp(host->scripts[i].path, path) == 0)
            return modvm_file_provide(file, NULL, host->scripts[i].bytes, host->scripts[i].size);
    return host->callbacks.read_file ? host->callbacks.read_file(host->callbacks.user, path, file)
                                     : MODVM_NOT_FOUND;
}

static FileStatus read_file(void *context, Heap *heap, const char *path, File *file)
{
    const Host *host = context;
    ModvmFile request = {.heap = heap,
                         .size_limit = host->limits.file_size,
                         .path = path,
                         .file = file,
                         .status = FILE_UNREADABLE};
    ModvmStatus status = ask_for_file(host, path, &request);
    if (request.exhausted)
        heap_exhaust(heap);
    switch (status) {
    case MODVM_OK:
        return request.status;
    case MODVM_NOT_FOUND:
        return host->disk.read ? host->disk.read(host->disk.context, heap, path, file) : FILE_MISSING;
    case MODVM_MISUSE:
        return FILE_REFUSED;
    default:
        return status == MODVM_NO_MEMORY ? FILE_TOO_LARGE : FILE_UNREADABLE;
    }
}

FileReader host_reader(Host *host)
{
    return (FileReader){read_file, host};
}

void host_allow_saved_vm(Host *host)
{
    if (host->limits.file_size < host->limits.memory)
        host->limits.file_size = host->limits.memory;
}

ModvmStatus host_read(Host *host, const ModvmScript *script, File *file)
{
    const char *path = script->path ? script->path : "";
    if (script->bytes && script->size <= host->limits.file_size) {
        *file = (File){path, {script->bytes, script->size}};
        return MODVM_OK;
    }
    FileStatus status = script->bytes ? FILE_TOO_LARGE : read_file(host, host->heap, path, file);
    if (status == FILE_READ)
        return MODVM_OK;
    Compilation *compilation = host_begin_compilation(host, host->heap, NULL);
    compilation_report_file(compilation, path, NO_POSITION, status);
    host_report_compilation(host, compilation, true);
    heap_destroy(compilation->heap);
    return status == FILE_TOO_LARGE ? MODVM_FAILED : MODVM_NOT_FOUND;
}

static Slice shown(Heap *heap, Slice bytes, const char *encoding)
{
    Buffer text = {0};
    text_show(heap, &text, bytes, encoding);
    /* A NUL would cut the text short. */
    VECTOR_EACH (char, letter, &text)
        *letter = (char)(*letter ? *letter : ' ');
    return buffer_finish(heap, &text);
}

static uint32_t column_of(Heap *heap, Location location)
{
    if (!location.source->text.bytes)
        return 0;
    if (location.offset > LONGEST_SHOWN_LINE)
        return location.offset + 1;
    Slice before = {location.line_text.bytes, location.offset};
    return (uint32_t)text_character_count(shown(heap, before, location.source->encoding)) + 1;
}

static void describe_place(Heap *heap, Location location, Location end, ModvmDiagnostic *report)
{
    const Source *source = location.source;
    report->file = source->path;
    report->part = source->part ? source->part : "";
    report->line = location.line;
    report->column = column_of(heap, location);
    if (!source->text.bytes)
        return;
    if (end.source == source) {
        report->end_line = end.line;
        report->end_column = column_of(heap, end);
    }
    if (location.line_text.length <= LONGEST_SHOWN_LINE)
        report->line_text = shown(heap, location.line_text, source->encoding).bytes;
}

bool host_report(const Host *host, Heap *heap, const Sources *sources, const Diagnostic *diagnostic)
{
    static const int32_t severities[] = {MODVM_NOTE, MODVM_WARNING, MODVM_ERROR, MODVM_ERROR};
    Location location = sources ? sources_locate(sources, diagnostic->position) : (Location){0};
    if (!host->callbacks.report ||
        (diagnostic->severity == SEVERITY_WARNING &&
         is_silenced(host->settings, diagnostic->code, location.source ? location.source->path : "")))
        return false;
    heap = heap_create_child(heap);
    const char *encoding = location.source && !diagnostic->is_utf8 ? location.source->encoding : NULL;
    ModvmDiagnostic report = {.severity = severities[diagnostic->severity],
                              .code = diagnostic->code,
                              .message = shown(heap, diagnostic->message, encoding).bytes,
                              .file = "",
                              .part = "",
                              .line_text = ""};
    if (location.source)
        describe_place(heap, location, sources_locate(sources, diagnostic->end), &report);
    host->callbacks.report(host->callbacks.user, &report);
    heap_destroy(heap);
    return true;
}

Compilation *host_begin_compilation(Host *host, Heap *heap, const Dialect *dialect)
{
    heap = heap_create_child(heap);
    Compilation *compilation = HEAP_NEW(heap, Compilation);
    compilation->heap = compilation->diagnostics.heap = heap;
    compilation->module = ir_module_create(heap, dialect ? dialect->frontend->name : "");
    compilation->settings = host->settings;
    compilation->limits = host->limits;
    compilation->reader = host_reader(host);
    compilation->encoding = settings_find(host->settings, "encoding");
    return compilation;
}

static int compare_keys(const void *a, const void *b)
{
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A library's faults are not the user's, unless they stop the module from being made, or come of the user's
 * merge. */
static bool is_hidden(const Compilation *compilation, const Map *libraries, const Diagnostic *diagnostic)
{
    if (!libraries->entries.count || (diagnostic->severity == SEVERITY_ERROR && !compilation->check_only))
        return false;
    const Source *source = sources_locate(&compilation->module->sources, diagnostic->position).source;
    return source && strcmp(diagnostic->code, "merge-conflict") != 0 &&
           map_find(libraries, slice_of(source->path));
}

uint32_t host_report_compilation(const Host *host, Compilation *compilation, bool strict)
{
    Heap *heap = compilation->heap;
    const Diagnostic *list = compilation->diagnostics.list.items;
    uint32_t count = compilation->diagnostics.list.count;
    Map libraries = {0};
    for (uint32_t i = 0; count && compilation->program && i < compilation->program->files.count; i++)
        if (compilation->program->files.items[i].library && !compilation->program->files.items[i].is_own_data)
            map_add(heap, &libraries, slice_of(compilation->program->files.items[i].path), NULL);
    VECTOR(uint64_t) order = {0};
    for (uint32_t i = 0; i < count; i++)
        if (list[i].severity != SEVERITY_NOTE && (strict || list[i].severity != SEVERITY_TRAP) &&
            !is_hidden(compilation, &libraries, &list[i]))
            VECTOR_PUSH(heap, &order, (uint64_t)list[i].position << 32 | i);
    VECTOR_SORT(&order, compare_keys);
    uint32_t errors = 0;
    VECTOR_EACH (uint64_t, key, &order) {
        uint32_t index = (uint32_t)*key;
        errors += list[index].severity >= SEVERITY_TRAP;
        while (host_report(host, heap, &compilation->module->sources, &list[index]) && ++index < count &&
               list[index].severity == SEVERITY_NOTE)
            continue;
    }
    return errors;
}
