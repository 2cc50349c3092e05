#include "runtime/cli/host.h"

#include "runtime/workspace/setup.h"

static ModvmStatus read_file(void *user, const char *path, ModvmFile *wanted)
{
    static const ModvmStatus failures[] = {[FILE_MISSING] = MODVM_NOT_FOUND,
                                           [FILE_REFUSED] = MODVM_MISUSE,
                                           [FILE_UNREADABLE] = MODVM_FAILED,
                                           [FILE_TOO_LARGE] = MODVM_NO_MEMORY};
    Host *host = user;
    if (host->made_up.path && text_equal(path, host->made_up.path))
        return modvm_file_provide(wanted, NULL, host->made_up.bytes.bytes, host->made_up.bytes.length);
    File file;
    FileStatus status = files_read(host->files, path, &file);
    if (host->on_read)
        host->on_read(host->on_read_context, path, status, status == FILE_READ ? &file : NULL);
    if (status != FILE_READ)
        return failures[status];
    return modvm_file_provide(wanted, file.path, file.bytes.bytes, file.bytes.length);
}

static void take_diagnostic(void *user, const ModvmDiagnostic *diagnostic)
{
    Host *host = user;
    if (diagnostic->severity != MODVM_NOTE)
        host->dropping = diagnostic->severity == MODVM_WARNING && host->silenced &&
                         is_silenced(host->silenced, diagnostic);
    if (host->dropping)
        return;
    if (host->report) {
        report_add(host->report, diagnostic);
        return;
    }
    Report single = {.heap = memory_new_heap()};
    report_add(&single, diagnostic);
    report_print(&single);
    heap_destroy(single.heap);
}

void host_begin(Host *host, Files *files, const Arguments *settings, Report *report)
{
    *host =
        (Host){.library = {.user = host, .read_file = files ? read_file : NULL, .report = take_diagnostic},
               .files = files,
               .report = report};
    host_set_settings(host, settings);
}

void host_set_settings(Host *host, const Arguments *settings)
{
    host->library.settings = settings->items;
    host->library.setting_count = settings->count;
}

void host_complain(Host *host, const char *code, const char *format, ...)
{
    Heap *heap = memory_new_heap();
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(heap, &text, format, arguments);
    va_end(arguments);
    take_diagnostic(host, &(ModvmDiagnostic){MODVM_ERROR, 0, 0, code, buffer_finish(heap, &text).bytes, "",
                                             "", "", 0, 0});
    heap_destroy(heap);
}
