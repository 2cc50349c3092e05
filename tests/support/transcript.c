#include "tests/support/transcript.h"

static Slices split_lines(Heap *heap, const char *text)
{
    Slices lines = {0};
    while (*text) {
        Slice line = {text, strcspn(text, "\n")};
        text += line.length + (text[line.length] != '\0');
        while (line.length && strchr(" \r", line.bytes[line.length - 1]))
            line.length--;
        VECTOR_PUSH(heap, &lines, slice_copy(heap, line));
    }
    while (lines.count && VECTOR_LAST(&lines).length == 0)
        lines.count--;
    return lines;
}

static bool lines_match(const Slice *shown, size_t shown_count, const Slice *printed, size_t printed_count)
{
    if (shown_count == 0)
        return printed_count == 0;
    bool is_gap = slice_equal(slice_trim(*shown), SLICE("..."));
    if (is_gap && lines_match(shown + 1, shown_count - 1, printed, printed_count))
        return true;
    return printed_count && (is_gap || slice_equal(*shown, *printed)) &&
           lines_match(shown + !is_gap, shown_count - !is_gap, printed + 1, printed_count - 1);
}

typedef struct Block {
    const char *page;
    const Slices *lines;
    uint32_t at;
    Scratch scratch;
    const char *folder;
} Block;

static bool is_at(const Block *block, Slice start)
{
    return block->at < block->lines->count && slice_starts_with(block->lines->items[block->at], start);
}

static void run_shown_command(Block *block)
{
    Heap *heap = block->scratch.heap;
    const Slice *lines = block->lines->items;
    uint32_t number = block->at + 1;
    Slice command = slice_after(lines[block->at++], 2);
    while (slice_ends_with(command, SLICE("\\")) && block->at < block->lines->count)
        command = slice_format(heap, "%s\n%s", command.bytes, lines[block->at++].bytes);
    uint32_t first = block->at;
    bool shows_failure = false;
    for (; block->at < block->lines->count && !is_at(block, SLICE("$ ")) && !is_at(block, SLICE("```"));
         block->at++)
        shows_failure |= strstr(lines[block->at].bytes, "error") || strstr(lines[block->at].bytes, "FAIL");
    uint32_t end = block->at;
    while (end > first && lines[end - 1].length == 0)
        end--;

    /* The shell's own stderr brings back the folder that the command left it in. */
    Slice script = slice_format(heap, "{ %s\n} 2>&1; status=$?; pwd >&2; exit $status", command.bytes);
    Outcome outcome = scratch_shell(&block->scratch, block->folder, script.bytes);
    block->folder = slice_copy(heap, slice_trim(slice_of(outcome.err))).bytes;
    Slices printed = split_lines(heap, outcome.out);
    cr_expect(lines_match(lines + first, end - first, printed.items, printed.count) &&
                  (outcome.exit == 0 || (shows_failure && outcome.exit <= 2)),
              "%s:%u: '%s' gave exit status %d and printed:\n%s", block->page, number, command.bytes,
              outcome.exit, outcome.out);
}

uint32_t run_transcripts(Heap *heap, const char *page, Scratch (*begin)(const char *page))
{
    Slices lines = split_lines(heap, read_whole_file(heap, page).bytes);
    uint32_t count = 0;
    for (Block block = {.page = page, .lines = &lines}; block.at < lines.count;) {
        if (!slice_equal(lines.items[block.at++], SLICE("```console")))
            continue;
        cr_expect(is_at(&block, SLICE("$ ")), "%s:%u: a console block must begin with a command", page,
                  block.at);
        block.scratch = begin(page);
        block.folder = NULL;
        for (; is_at(&block, SLICE("$ ")); count++)
            run_shown_command(&block);
        scratch_end(&block.scratch);
    }
    return count;
}
