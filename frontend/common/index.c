#include "frontend/common/index.h"

#include <stdlib.h>

static uint32_t find_symbol(Index *index, SymbolKind kind, uint32_t scope, bool computed, Slice key,
                            Slice name)
{
    const uint32_t head[] = {kind, scope, computed};
    Buffer whole = {0};
    buffer_append(index->heap, &whole, MAP_KEY(head));
    buffer_append(index->heap, &whole, key);
    bool added;
    const MapEntry *entry = map_add(index->heap, &index->keys, buffer_slice(&whole), &added);
    VECTOR_FREE(index->heap, &whole);
    if (added)
        VECTOR_PUSH(index->heap, &index->symbols,
                    (Symbol){.kind = kind, .name = slice_copy(index->heap, name), .scope = scope});
    return map_index(&index->keys, entry) + 1;
}

uint32_t index_symbol(Index *index, SymbolKind kind, uint32_t scope, Slice key, Slice name)
{
    return index ? find_symbol(index, kind, scope, false, key, name) : 0;
}

void index_describe(Index *index, uint32_t symbol, Slice home, Slice detail)
{
    if (index && symbol && home.bytes)
        index->symbols.items[symbol - 1].home = slice_copy(index->heap, home);
    if (index && symbol && detail.bytes)
        index->symbols.items[symbol - 1].detail = slice_copy(index->heap, detail);
}

void index_use(Index *index, UseKind kind, uint32_t symbol, Span span)
{
    if (!index || !symbol)
        return;
    VECTOR_PUSH(index->heap, &index->uses, (Use){kind, false, symbol, index->open_region, span});
    Span *defined = &index->symbols.items[symbol - 1].span;
    if (kind == USE_DEFINE && defined->start == NO_POSITION)
        *defined = span;
}

void index_computed_use(Index *index, UseKind kind, SymbolKind symbol_kind, Slice prefix, Span span)
{
    if (!index)
        return;
    uint32_t symbol = find_symbol(index, symbol_kind, 0, true, prefix, prefix);
    VECTOR_PUSH(index->heap, &index->uses, (Use){kind, true, symbol, index->open_region, span});
}

void index_lexeme(Index *index, LexemeKind kind, Span span)
{
    if (index && span.end > span.start)
        VECTOR_PUSH(index->heap, &index->lexemes, (Lexeme){kind, span});
}

uint32_t index_open(Index *index, RegionKind kind, uint32_t symbol, Position start)
{
    if (!index)
        return 0;
    VECTOR_PUSH(index->heap, &index->regions, (Region){kind, index->open_region, symbol, {start, start}});
    return index->open_region = index->regions.count;
}

void index_close(Index *index, Position end)
{
    if (!index || !index->open_region)
        return;
    Region *region = &index->regions.items[index->open_region - 1];
    region->span.end = end;
    index->open_region = region->parent;
}

static int compare_spans(Span a, Span b)
{
    return a.start != b.start ? ORDER_OF(a.start, b.start) : ORDER_OF(a.end, b.end);
}

static int compare_lexemes(const void *first, const void *second)
{
    const Lexeme *a = first;
    const Lexeme *b = second;
    int order = compare_spans(a->span, b->span);
    return order ? order : ORDER_OF(a->kind, b->kind);
}

static int compare_uses(const void *first, const void *second)
{
    const Use *a = first;
    const Use *b = second;
    int order = compare_spans(a->span, b->span);
    order = order ? order : ORDER_OF(a->symbol, b->symbol);
    order = order ? order : ORDER_OF(a->kind, b->kind);
    return order ? order : ORDER_OF(a->region, b->region);
}

/* A header or a macro may be read several times. Returns how many items are left. */
static uint32_t sort_once_each(void *items, uint32_t count, size_t size,
                               int (*compare)(const void *, const void *))
{
    if (count == 0)
        return 0;
    qsort(items, count, size, compare);
    char *last = items;
    for (char *item = last + size; item < (char *)items + count * size; item += size)
        if (compare(last, item) != 0)
            memmove(last += size, item, size);
    return (uint32_t)((size_t)(last - (char *)items) / size) + 1;
}

void index_finish(Index *index)
{
    index->uses.count = sort_once_each(index->uses.items, index->uses.count, sizeof(Use), compare_uses);
    index->lexemes.count =
        sort_once_each(index->lexemes.items, index->lexemes.count, sizeof(Lexeme), compare_lexemes);
}
