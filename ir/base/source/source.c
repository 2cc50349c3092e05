#include "ir/base/source/source.h"

static Source *add_source(Heap *heap, Sources *sources, const char *path, const char *part, size_t length)
{
    const Source *last = sources->count ? VECTOR_LAST(sources) : NULL;
    Position base = last ? last->base + last->length + 1 : 1;
    if (length >= UINT32_MAX - base)
        heap_exhaust(heap);
    Source *source = HEAP_NEW(heap, Source);
    source->path =
        last && strcmp(last->path, path) == 0 ? last->path : slice_copy(heap, slice_of(path)).bytes;
    source->part = part ? slice_copy(heap, slice_of(part)).bytes : NULL;
    source->length = (uint32_t)length;
    source->base = base;
    VECTOR_PUSH(heap, sources, source);
    return source;
}

Source *sources_add(Heap *heap, Sources *sources, const char *path, const char *part, Slice text)
{
    Source *source = add_source(heap, sources, path, part, text.length);
    source_borrow_text(heap, source, slice_copy(heap, text));
    return source;
}

void source_borrow_text(Heap *heap, Source *source, Slice text)
{
    source->text = text;
    const char *start = text.bytes;
    const char *end = start + text.length;
    VECTOR_PUSH(heap, &source->line_starts, 0);
    for (const char *at = start; (at = memchr(at, '\n', (size_t)(end - at)));)
        VECTOR_PUSH(heap, &source->line_starts, (uint32_t)(++at - start));
}

Source *sources_add_binary(Heap *heap, Sources *sources, const char *path, const char *part,
                           uint32_t command_count)
{
    return add_source(heap, sources, path, part, command_count);
}

static const Source *find_source(const Sources *sources, Position position)
{
    uint32_t low = 0;
    uint32_t high = sources->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const Source *source = sources->items[middle];
        if (position < source->base)
            high = middle;
        else if (position - source->base > source->length)
            low = middle + 1;
        else
            return source;
    }
    return NULL;
}

Location sources_locate(const Sources *sources, Position position)
{
    const Source *source = find_source(sources, position);
    if (!source)
        return (Location){0};
    uint32_t offset = position - source->base;
    if (!source->line_starts.count)
        return (Location){.source = source, .line = source->length ? offset + 1 : 0};

    const Indexes *starts = &source->line_starts;
    uint32_t line = 0;
    for (uint32_t high = starts->count; high - line > 1;) {
        uint32_t middle = line + (high - line) / 2;
        if (starts->items[middle] <= offset)
            line = middle;
        else
            high = middle;
    }
    if (!source->text.bytes)
        return (Location){.source = source, .line = line + 1};
    uint32_t start = starts->items[line];
    uint32_t end = line + 1 < starts->count ? starts->items[line + 1] - 1 : source->length;
    if (end > start && source->text.bytes[end - 1] == '\r')
        end--;
    return (Location){
        source, line + 1, {source->text.bytes + start, end - start}, (offset < end ? offset : end) - start};
}
