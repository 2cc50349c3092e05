/* The files that a command line names. */
#include "runtime/cli/command.h"

#include <errno.h>
#include <inttypes.h>

Loaded load_program(const Invocation *invocation, Report *report)
{
    const Workspace *workspace = &invocation->workspace;
    ModvmHost host = {report, workspace->settings.items, workspace->settings.count,
                      .report = report ? report_add : report_show};
    Discovery discovery = discover(workspace, true, &host);
    Loaded loaded = {.settings = workspace->settings, .units = discovery.units, .status = discovery.status};
    if (loaded.status == EXIT_FINE)
        loaded.status = exit_status_of(workspace_link(workspace, &loaded.units, &host, &loaded.program));
    return loaded;
}

bool read_named_file(Heap *heap, const char *path, uint64_t size_limit, Slice *bytes)
{
    Buffer contents = {0};
    const char *real = system_real_path(heap, path);
    ReadResult result = real ? system_read_file(heap, real, size_limit, &contents) : READ_MISSING;
    if (result == READ_TOO_LARGE)
        display_error("'%s' is larger than the limit of %" PRIu64 " bytes (--max-file-size)", path,
                      size_limit);
    else if (result != READ_DONE)
        display_error("cannot read '%s': %s", path, strerror(errno));
    *bytes = buffer_finish(heap, &contents);
    return result == READ_DONE;
}

/* With NULL bytes it only claims the file. */
bool invocation_write(const Invocation *invocation, Output output, Slice bytes)
{
    Report report = {.heap = heap_create_child(invocation->heap)};
    output.access = invocation->workspace.access;
    output.report = &report;
    bool good = bytes.bytes ? output_write(&output, bytes) : output_claim(&output);
    report_print(&report);
    heap_destroy(report.heap);
    return good;
}

bool invocation_claim(const Invocation *invocation, const OutputKind *kind, const char *path)
{
    return !path || text_equal(path, "-") ||
           invocation_write(invocation, (Output){.kind = kind, .path = path}, (Slice){0});
}
