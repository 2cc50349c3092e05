#include "runtime/workspace/output.h"

#include "ir/base/text/path.h"
#include "ir/base/text/text.h"

#include <errno.h>

enum {
    MARKED_HEAD = 512
};

static bool fail(const Output *output)
{
    report_about(output->report, MODVM_ERROR, "output-unwritable", output->path,
                 "this file cannot be written: %s", strerror(errno));
    return false;
}

static bool refuse(const Output *output, const char *why, const char *detail)
{
    report_about(output->report, MODVM_ERROR, "output-clash", output->path,
                 "%s%s, so it is not replaced by %s", why, detail, output->kind->noun);
    return false;
}

/* A text of ours may have been through an editor, which gave it a byte-order mark or other blanks. A mark
 * that opens a JSON object must open the file. */
static bool has_mark(Heap *heap, Slice head, Slice mark)
{
    head.length = head.length < MARKED_HEAD ? head.length : MARKED_HEAD;
    if (slice_starts_with(head, mark))
        return true;
    const char *encoding = text_take_mark(&head);
    Buffer text = {0};
    text_convert(heap, &text, head, encoding, NULL);
    head = slice_trim(buffer_slice(&text));
    if (mark.bytes[0] == '{')
        return slice_starts_with(head, mark);
    return head.length && (head.bytes[0] == '{' || head.bytes[0] == '<') && slice_find(head, mark);
}

static bool holds_other_kind(const Output *output)
{
    char head[MARKED_HEAD];
    errno = 0;
    size_t length = system_read_head(output->target, head, sizeof head);
    return length ? !has_mark(output->report->heap, (Slice){head, length}, output->kind->mark) : errno != 0;
}

/* Sets `target` and `earlier`. */
static bool find_target(Output *output)
{
    Heap *heap = output->report->heap;
    const char *path = output->path;
    output->earlier = system_describe(path);
    output->is_link = output->earlier.kind == ENTRY_LINK;
    if (output->is_link) {
        if (!(path = system_follow_link(heap, path)))
            return fail(output);
        if (output->ending && !slice_ends_with_caseless(slice_of(path), slice_of(output->ending)))
            return refuse(output, "this is a link to a file of another kind, ", path);
        output->earlier = system_describe(path);
    }
    if (output->earlier.kind == ENTRY_FOLDER || output->earlier.kind == ENTRY_OTHER) {
        errno = output->earlier.kind == ENTRY_FOLDER ? EISDIR : EINVAL;
        return fail(output);
    }
    const char *folder = folder_of(heap, path);
    const char *real =
        output->files ? files_real_folder(output->files, folder) : system_real_path(heap, folder);
    if (!real && output->ending && !output->is_link && system_make_folders(heap, folder))
        real = system_real_path(heap, folder);
    output->target = real ? path_join(heap, slice_of(real), path_name(slice_of(path))) : NULL;
    return output->target || fail(output);
}

bool output_claim(Output *output)
{
    if (!output->path[0]) {
        errno = ENOENT;
        return fail(output);
    }
    output->is_stream = !output->ending && system_is_stream(output->path);
    if (output->is_stream || !find_target(output))
        return output->is_stream;
    const OutputKind *kind = output->kind;
    if (!kind->keeps_copy && output->earlier.kind == ENTRY_FILE && holds_other_kind(output))
        return refuse(output, "this file holds something else", "");
    const void *other;
    if (access_claim(output->access, output->target, kind, &other))
        return true;
    return other ? refuse(output, "this file is to be written as ", ((const OutputKind *)other)->noun)
                 : refuse(output, "this file is one of the command's inputs", "");
}

static bool open_output(Output *output)
{
    if (output->is_stream) {
        fflush(NULL);
        output->stream = system_open_stream(output->path);
    } else if (system_begin_draft(output->report->heap, output->target, &output->draft)) {
        output->stream = output->draft.stream;
        output->draft.is_first = output->in_bulk && output->earlier.kind == ENTRY_MISSING;
    }
    return output->stream || fail(output);
}

static bool close_output(Output *output, uint64_t stamp)
{
    if (output->is_stream) {
        bool failed = ferror(output->stream);
        return (fclose(output->stream) == 0 && !failed) || fail(output);
    }
    /* A link may lead to another disk. */
    if (!system_commit_draft(&output->draft, stamp, !output->in_bulk || output->is_link))
        return fail(output);
    if (output->earlier.names > 1)
        report_about(
            output->report, MODVM_WARNING, "output-hard-link", output->path,
            "this file had a hard link elsewhere, which still holds the old contents; a symbolic link "
            "would follow them");
    return true;
}

static bool store(Output *output, Slice bytes, uint64_t stamp)
{
    if (!open_output(output))
        return false;
    setvbuf(output->stream, NULL, _IONBF, 0);
    if (bytes.length)
        fwrite(bytes.bytes, 1, bytes.length, output->stream);
    return close_output(output, stamp);
}

bool output_begin(Output *output)
{
    return output_claim(output) && open_output(output);
}

/* The command may have read the file since it began. */
bool output_end(Output *output)
{
    if (output->is_stream || output_claim(output))
        return close_output(output, 0);
    system_drop_draft(&output->draft);
    return false;
}

static uint64_t stamp_of(Slice bytes)
{
    return hash_bytes(bytes.length ? bytes.bytes : "", bytes.length) | 1;
}

bool output_is_stamped(File file)
{
    return system_read_stamp(file.path) == stamp_of(file.bytes);
}

static bool is_own_file(const Output *output, Slice bytes)
{
    Slice mark = output->kind->mark;
    return mark.length ? has_mark(output->report->heap, bytes, mark)
                       : output_is_stamped((File){output->target, bytes});
}

/* Under the first of NAME.bak, NAME.2.bak and so on that is free, or that holds these very bytes. */
static bool keep_copy(const Output *output, Slice bytes)
{
    Heap *heap = output->report->heap;
    Output copy = {.report = output->report};
    Buffer held = {0};
    ReadResult result = READ_FAILED;
    for (uint32_t number = 1; result != READ_MISSING; number++) {
        const char *ending = number == 1 ? ".bak" : slice_format(heap, ".%u.bak", number).bytes;
        copy.path = copy.target = slice_format(heap, "%s%s", output->path, ending).bytes;
        result = system_read_file(heap, copy.path, bytes.length, &held);
        if (result == READ_DONE && slice_equal(buffer_slice(&held), bytes))
            break;
        if (result == READ_FAILED && system_describe(copy.path).kind == ENTRY_MISSING)
            return fail(&copy);
    }
    if (result == READ_MISSING && !store(&copy, bytes, 0))
        return false;
    report_about(output->report, MODVM_WARNING, "output-replaced", output->path,
                 "modvm did not write the file that was here, so that is kept as '%s'", copy.path);
    return true;
}

bool output_write(Output *output, Slice bytes)
{
    if (!output_claim(output))
        return false;
    if (output->kind->keeps_copy && output->earlier.kind == ENTRY_FILE) {
        Buffer held = {0};
        if (system_read_file(output->report->heap, output->target, UINT64_MAX, &held) != READ_DONE)
            return fail(output);
        Slice earlier = buffer_finish(output->report->heap, &held);
        /* Replacing a file makes some file systems write it out at once, which takes longer than compiling.
         */
        if (slice_equal(earlier, bytes) && system_touch_file(output->target))
            return true;
        if (earlier.length && !is_own_file(output, earlier) && !keep_copy(output, earlier))
            return false;
        output->replaced = earlier;
    }
    return store(output, bytes, output->kind->mark.length ? 0 : stamp_of(bytes));
}
