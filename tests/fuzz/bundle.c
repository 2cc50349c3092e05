#include "tests/fuzz/bundle.h"

#define MARK "\n@@ "

static void add_part(Heap *heap, Bundle *bundle, Slice part)
{
    const char *end = slice_find(part, SLICE("\n"));
    char *head = (char *)slice_copy(heap, end ? slice_between(part.bytes, end) : part).bytes;
    if (strncmp(head, "--", 2) != 0) {
        Slice bytes = end ? slice_between(end + 1, part.bytes + part.length) : SLICE("");
        VECTOR_PUSH(heap, &bundle->files, (BundleFile){head, bytes});
        return;
    }
    char *blank = strchr(head, ' ');
    if (blank)
        *blank = '\0';
    VECTOR_PUSH(heap, &bundle->options, (ModvmSetting){head + 2, blank ? blank + 1 : ""});
}

Bundle bundle_parse(Heap *heap, Slice bytes)
{
    Bundle bundle = {.title = "a bundle"};
    if (!slice_starts_with(bytes, SLICE("@@ ")))
        return bundle;
    bytes = slice_after(bytes, strlen("@@ "));
    for (const char *next; (next = slice_find(bytes, SLICE(MARK)));) {
        add_part(heap, &bundle, slice_between(bytes.bytes, next));
        bytes = slice_after(bytes, (size_t)(next - bytes.bytes) + strlen(MARK));
    }
    add_part(heap, &bundle, bytes);
    return bundle;
}

Slice bundle_write(Heap *heap, const Bundle *bundle)
{
    Buffer bytes = {0};
    VECTOR_EACH (const ModvmSetting, option, &bundle->options)
        buffer_format(heap, &bytes, MARK "--%s %s", option->name, option->value);
    VECTOR_EACH (const BundleFile, file, &bundle->files) {
        buffer_format(heap, &bytes, MARK "%s\n", file->path);
        buffer_append(heap, &bytes, file->bytes);
    }
    return bytes.count ? slice_after(buffer_slice(&bytes), 1) : SLICE("");
}

/* Whether `path` is `name`, in any letter case and with any "./" in it. */
static bool leads_to(const char *path, const char *name)
{
    for (bool starts_part = true;; starts_part = *path++ == '/', name++) {
        while (starts_part && strncmp(path, "./", 2) == 0 && strncmp(name, "./", 2) != 0)
            path += 2;
        if (ascii_lower(*path) != ascii_lower(*name) || !*path)
            return !*path && !*name;
    }
}

const BundleFile *bundle_find(const Bundle *bundle, const char *path)
{
    VECTOR_EACH (const BundleFile, file, &bundle->files)
        if (leads_to(path, file->path))
            return file;
    return NULL;
}

Bundle bundle_copy(Heap *heap, const Bundle *bundle)
{
    Bundle copy = {.title = bundle->title};
    VECTOR_EACH (const ModvmSetting, option, &bundle->options)
        VECTOR_PUSH(heap, &copy.options, *option);
    VECTOR_EACH (const BundleFile, file, &bundle->files)
        VECTOR_PUSH(heap, &copy.files, *file);
    return copy;
}
