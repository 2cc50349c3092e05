#include "ir/base/text/path.h"

#include "ir/base/text/text.h"

static bool is_slash(char letter)
{
    return letter == '/' || letter == '\\';
}

Slice path_root(Slice path)
{
    size_t length = 0;
    while (length < 2 && length < path.length && is_slash(path.bytes[length]))
        length++;
    if (length == 0 && path.length > 2 && path.bytes[1] == ':' && is_slash(path.bytes[2]))
        length = 3;
    return (Slice){path.bytes, length};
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
    if (path.length > path_root(path).length)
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
    char *joined = heap_allocate(heap, folder.length + relative.length + 2);
    char *end = joined;
    if (!path_root(relative).length && folder.length) {
        end = (char *)memcpy(joined, folder.bytes, folder.length) + folder.length;
        if (!is_slash(end[-1]))
            *end++ = '/';
    }
    for (size_t i = 0; i < relative.length; i++)
        *end++ = (char)(is_slash(relative.bytes[i]) ? '/' : relative.bytes[i]);
    *end = '\0';
    return joined;
}

Slice path_normal(Heap *heap, Slice path)
{
    Buffer normal = {0};
    VECTOR_RESERVE(heap, &normal, path.length + 1);
    uint32_t root = (uint32_t)path_root(path).length;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < root; i++)
        VECTOR_PUSH(heap, &normal, (char)(is_slash(path.bytes[i]) ? '/' : path.bytes[i]));
    for (size_t start = root, end = root; start < path.length; start = ++end) {
        while (end < path.length && !is_slash(path.bytes[end]))
            end++;
        Slice part = {path.bytes + start, end - start};
        bool up = slice_equal(part, SLICE(".."));
        if (up && depth) {
            normal.count = (uint32_t)path_folder(buffer_slice(&normal)).length;
            depth--;
        } else if (part.length && !slice_equal(part, SLICE("."))) {
            buffer_append(heap, &normal, normal.count > root ? SLICE("/") : SLICE(""));
            buffer_append(heap, &normal, part);
            depth += !up;
        }
    }
    return buffer_finish(heap, &normal);
}

bool path_is_within(Slice path, Slice folder)
{
    return slice_starts_with(path, folder) &&
           (path.length == folder.length || path.bytes[folder.length] == '/' ||
            slice_ends_with(folder, SLICE("/")));
}

Slice path_relative(Heap *heap, Slice folder, Slice path)
{
    Slice common = path_normal(heap, folder);
    path = path_normal(heap, path);
    if (!slice_equal(path_root(common), path_root(path)))
        return path;
    Buffer way = {0};
    for (; common.length && !path_is_within(path, common); common = path_folder(common))
        buffer_append(heap, &way, SLICE("../"));
    Slice rest = slice_after(path, common.length);
    buffer_append(heap, &way, slice_after(rest, slice_starts_with(rest, SLICE("/"))));
    return buffer_finish(heap, &way);
}

Slice path_key(Heap *heap, Slice path)
{
    Buffer key = {0};
    text_append_lower(heap, &key, path_normal(heap, path));
    return buffer_finish(heap, &key);
}
