/* Paths as text: UTF-8, with either kind of slash. Nothing here touches the file system. */
#ifndef MODVM_IR_BASE_TEXT_PATH_H
#define MODVM_IR_BASE_TEXT_PATH_H

#include "ir/base/slice.h"

/* "a/b/c.txt" has the folder "a/b", the name "c.txt" and the stem "c". A bare name's folder is "". */
Slice path_folder(Slice path);
Slice path_name(Slice path);
Slice path_stem(Slice path);
/* "/", "C:/", the "//" before a server's name, or "" for a relative path. A root is its own folder. */
Slice path_root(Slice path);

static inline bool path_is_hidden(Slice name)
{
    return slice_starts_with(name, SLICE(".")) && !slice_equal(name, SLICE(".")) &&
           !slice_equal(name, SLICE(".."));
}

/* `relative` as seen from `folder`, with its backslashes made slashes. An absolute one stands alone. */
const char *path_join(Heap *heap, Slice folder, Slice relative);
/* With single slashes, and without "." or a ".." that follows a name. */
Slice path_normal(Heap *heap, Slice path);
/* Whether `path` is `folder` or lies in it. Both are normal. */
bool path_is_within(Slice path, Slice folder);
/* The way from a folder to a path, with ".." where it is needed. A path under another root stays as it is. */
Slice path_relative(Heap *heap, Slice folder, Slice path);
/* Equal for the spellings of one path. Mods are written on Windows, so the case of no letter matters. */
Slice path_key(Heap *heap, Slice path);

/* `*` and `?` match within one name and `**` across folders, in any letter case. A pattern with no slash
 * is matched against each name in the path, and one that matches a folder matches all that it holds. */
bool path_matches(const char *pattern, const char *path);

#endif
