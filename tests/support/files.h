/* Reading the project's own files, and writing scratch ones. Nothing here needs Criterion. */
#ifndef MODVM_TESTS_SUPPORT_FILES_H
#define MODVM_TESTS_SUPPORT_FILES_H

#include "ir/base/slice.h"

/* Followed by a NUL. Its `bytes` are NULL if there is no such file. */
Slice read_whole_file(Heap *heap, const char *path);
/* The same for an open file, which it closes. */
Slice read_to_end(Heap *heap, int file);
/* Makes the folders that the path needs. */
bool write_whole_file(Heap *heap, const char *path, Slice bytes);
/* A new one under $TMPDIR, or NULL. */
const char *make_temporary_folder(Heap *heap);
void remove_tree(const char *folder);
/* Sorted, each followed by a NUL. */
Slices paths_matching(Heap *heap, const char *pattern);
/* Blanks are ignored. Its `bytes` are NULL if the rest is not pairs of digits. */
Slice bytes_of_hexadecimal(Heap *heap, const char *digits);

#endif
