#include "tests/support/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

bool write_whole_file(Heap *heap, const char *path, Slice bytes)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0) {
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
            mkdir(slice_copy(heap, slice_between(path, slash)).bytes, 0777);
        file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    }
    bool written =
        file >= 0 && (!bytes.length || write(file, bytes.bytes, bytes.length) == (ssize_t)bytes.length);
    return close(file) == 0 && written;
}

const char *make_temporary_folder(Heap *heap)
{
    const char *temporary = getenv("TMPDIR");
    return mkdtemp((char *)slice_format(heap, "%s/modvm-test-XXXXXX", temporary ? temporary : "/tmp").bytes);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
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
