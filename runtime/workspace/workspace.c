#include "runtime/workspace/workspace.h"

#include "ir/base/text/path.h"

void workspace_add_path(Workspace *workspace, Slice path)
{
    while (path.length > path_root(path).length && path.bytes[path.length - 1] == '/')
        path.length--;
    VECTOR_PUSH(workspace->heap, &workspace->paths, slice_copy(workspace->heap, path).bytes);
    access_allow_scripts(workspace->access, VECTOR_LAST(&workspace->paths));
}

uint32_t workspace_thread_count(const Workspace *workspace, uint32_t most)
{
    uint32_t threads =
        workspace->threads == THREAD_FOR_EACH_CORE && most > 1 ? system_core_count() : workspace->threads;
    return threads < most ? threads : most;
}

const char *arguments_find(const Arguments *arguments, const char *name)
{
    for (uint32_t i = arguments->count; i-- > 0;)
        if (text_equal(arguments->items[i].name, name))
            return arguments->items[i].value;
    return NULL;
}

void arguments_add(Heap *heap, Arguments *arguments, const char *name, const char *value)
{
    VECTOR_PUSH(heap, arguments, (ModvmSetting){name, value});
}

void arguments_append(Heap *heap, Arguments *arguments, const Arguments *more)
{
    VECTOR_EACH (const ModvmSetting, setting, more)
        VECTOR_PUSH(heap, arguments, *setting);
}

ExitStatus exit_status_of(ModvmStatus status)
{
    if (status == MODVM_OK)
        return EXIT_FINE;
    return status == MODVM_MISUSE || status == MODVM_NOT_FOUND ? EXIT_USAGE : EXIT_FAULT;
}
