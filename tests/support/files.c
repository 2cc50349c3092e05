#include "tests/support/files.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

Slice read_to_end(Heap *heap, int file)
{
    Buffer contents = {0};
    char block[4096];
    for (ssize_t count; (count = read(file, block, sizeof block)) > 0;)
        buffer_append(heap, &contents, (Slice){block, (size_t)count});
    close(file);
    return buffer_finish(heap, &contents);
}

Slice read_whole_file(Heap *heap, const char *path)
{
    int file = open(path, O_RDONLY);
    return file < 0 ? (Slice){0} : read_to_end(heap, file);
}

Slices paths_matching(Heap *heap, const char *pattern)
{
    Slices paths = {0};
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        VECTOR_PUSH(heap, &paths, slice_copy(heap, slice_of(found.gl_pathv[i])));
    globfree(&found);
    return paths;
}

Slice bytes_of_hexadecimal(Heap *heap, const char *digits)
{
    Buffer bytes = {0};
    for (digits += strspn(digits, " \n"); *digits; digits += strspn(digits, " \n")) {
        char pair[] = {digits[0], digits[1], '\0'};
        if (strspn(pair, "0123456789abcdefABCDEF") != 2)
            return (Slice){0};
        VECTOR_PUSH(heap, &bytes, (char)strtol(pair, NULL, 16));
        digits += 2;
    }
    return buffer_finish(heap, &bytes);
}
