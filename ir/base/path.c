#include "ir/base/path.h"

static bool is_slash(char letter)
{
    return letter == '/' || letter == '\\';
}

Slice path_name(Slice path)
{
    size_t start = path.length;
    while (start && !is_slash(path.bytes[start - 1]))
        start--;
    return slice_after(path, start);
}

Slice path_folder(Slice path)
{
    path.length -= path_name(path).length;
    if (path.length > 1)
        path.length--;
    return path;
}

Slice path_stem(Slice path)
{
    Slice name = path_name(path);
    for (size_t end = name.length; end > 1; end--)
        if (name.bytes[end - 1] == '.')
            return (Slice){name.bytes, end - 1};
    return name;
}

const char *path_join(Heap *heap, Slice folder, Slice relative)
{
    Buffer joined = {0};
    bool absolute = (relative.length && is_slash(relative.bytes[0])) ||
                    (relative.length > 2 && relative.bytes[1] == ':' && is_slash(relative.bytes[2]));
    if (!absolute && folder.length) {
        buffer_append(heap, &joined, folder);
        if (!is_slash(VECTOR_LAST(&joined)))
            VECTOR_PUSH(heap, &joined, '/');
    }
    for (size_t i = 0; i < relative.length; i++)
        VECTOR_PUSH(heap, &joined, (char)(is_slash(relative.bytes[i]) ? '/' : relative.bytes[i]));
    return buffer_finish(heap, &joined).bytes;
}
